import json

import pytest
from providers import Say, call, data, finish, refuse
from teaching import teach

import skilllab as sl
from skilllab.sites.factory import script as factory
from skilllab.sites.market import script

NO_CRITICISM = data({"fixed": []})
WORDS = data({"name": "send-parcel", "description": "Sends a parcel.", "inputs": {"to": "Who."}})
POST = """<script>
window.sent = [];
const [tool, key] = localStorage.renamed ? ["dispatch", "recipient"] : ["send", "to"];
document.modelContext.registerTool({name: tool, description: "Sends.",
  inputSchema: {type: "object", properties: {[key]: {type: "string"}, by: {type: "string"}}},
  execute: (input) => { sent.push(input); return {ok: true} }});
</script>"""


def given(name):
    return {"kind": "input", "name": name}


def const(value):
    return {"kind": "const", "value": value}


def apply(function, *args):
    return {"kind": "apply", "function": function, "args": args}


def proposal(*steps, inputs=("to",)):
    return data({"program": {"inputs": [{"name": name} for name in inputs], "steps": steps}})


def send(to, by="air"):
    return {"kind": "call", "tool": "send", "arguments": {"to": to, "by": const(by)}}


@pytest.fixture
def post(show):
    return show(POST, sandbox=True)


def shown(page, *lessons):
    """A demonstration for each input and the recipients that it led to."""
    demos = []
    for to, recipients in lessons:
        with page.record(f"Send to {to}", {"to": to}) as recording:
            for recipient in recipients:
                page.call("send", {"to": recipient, "by": "air"})
        demos.append(recording.demo)
    return demos


@pytest.mark.parametrize("provider", ["gemini", "openai"])
def test_a_model_describes_criticizes_and_documents(lab, post, stand_in, provider):
    demos = shown(post, ("Ada", ["Ada"]), ("Bo", ["Bo"]))
    invented = data({"fixed": [{"value": "sea", "input": "by"}]})
    critique = data({"fixed": [{"value": "air", "input": "by", "why": "Some go by sea."}]})
    told = (Say("Sent to Ada."), Say("Sent to Bo."), invented, critique, WORDS)
    fake = stand_in(*told, provider=provider)
    skill = lab.synthesize(demos, model=fake.model)
    assert "image/jpeg" in fake.heard[0].wire
    assert '{"to":"Ada","by":"air"}' in fake.heard[0].last
    assert (skill.name, skill.description) == ("send-parcel", "Sends a parcel.")
    assert skill.input_schema["properties"]["to"]["description"] == "Who."
    assert lab.skills["send-parcel"].tokens.total == 5 * 127
    assert "Sent to Bo." in skill._repr_html_()
    assert lab.run(skill, {"to": "Cy"}, page=post).ok
    assert lab.run(skill, {"to": "Di", "by": "sea"}, page=post).ok
    assert post.evaluate("sent")[2:] == [{"to": "Cy", "by": "air"}, {"to": "Di", "by": "sea"}]
    assert (lab.synthesize(demos, model=fake.model), len(fake.heard)) == (skill, 5)
    assert lab.synthesize(demos, "send-parcel", save=False).tokens.total == 0


def test_a_model_with_no_eyes_and_nothing_to_say_leaves_the_induced_skill(lab, post, stand_in):
    demos = shown(post, ("Ada", ["Ada"]), ("Bo", ["Bo"]))
    fake = stand_in(refuse(500, "image input is not supported"), Say("Hmm."))
    skill = lab.synthesize(demos, "plain", model=fake.model, save=False)
    assert skill.program == lab.synthesize(demos, "plain", save=False).program
    assert "no pictures" in skill.authorship.notes[0]


def test_a_proposal_is_taken_only_if_it_repeats_the_demonstrations(lab, post, stand_in):
    demos = shown(post, ("Anna Lee", ["LEE#24"]), ("Bo Park", ["PARK#21"]), ("Al Ng", ["NG#15"]))
    with pytest.raises(sl.SynthesisError):
        lab.synthesize(demos, save=False)
    surname = apply("upper", apply("word", const(2), given("to")))
    code = apply("multiply", apply("count", given("to")), const(3))
    right = send(apply("concat", surname, const("#"), code))
    unseen = {"kind": "if", "test": apply("empty", given("to")), "then": [send(const("Eve"))]}
    wrong = (proposal(send(surname)), proposal(right, unseen))
    described = [Say("Sent.")] * 3

    fake = stand_in(*described, *wrong, proposal(right), NO_CRITICISM, WORDS)
    skill = lab.synthesize(demos, "coded", model=fake.model)
    assert "departs from the demonstration" in fake.heard[4].last
    assert "No demonstration does step 3" in fake.heard[5].last
    assert (skill.name, skill.unverified) == ("coded", False)
    assert skill.program.steps[0].expect.values == {"ok": True}
    assert lab.run(skill, {"to": "Cy Young"}, page=post).ok
    assert post.evaluate("sent")[-1]["to"] == "YOUNG#24"

    stubborn = stand_in(*described, proposal(send(const("LEE#24"))))
    with pytest.raises(sl.SynthesisError, match="left fixed"):
        lab.synthesize(demos, "never", model=stubborn.model)
    assert "never" not in lab.skills


def test_a_draft_from_words_is_checked_against_the_tools_and_marked(lab, post, stand_in):
    invented = proposal(send(given("to")) | {"tool": "mail"})
    fake = stand_in(invented, proposal(send(given("to"))), NO_CRITICISM, WORDS)
    skill = lab.draft("Send a parcel to {to}", post, "drafted", model=fake.model)
    assert "no tool 'mail'" in fake.heard[1].last
    assert all("unverified" in text for text in (repr(skill), skill.markdown))
    assert ">unverified<" in lab.skills["drafted"]._repr_html_()
    assert lab.run(skill, {"to": "Ada"}).steps[0].arguments == {"to": "Ada", "by": "air"}


def test_successful_runs_become_demonstrations(lab, market, stand_in):
    def add(heard):
        products = json.loads(heard.last)["products"]
        return call("add_to_cart", product_id=min(products, key=lambda p: p["price"])["id"])

    runs = []
    for query, budget in script.LESSONS:
        fake = stand_in(call("search_products", query=query, max_price=budget), add, finish())
        task = {"goal": f"Buy the cheapest {query} under ${budget}"}
        task |= {"query": query, "budget": budget}
        runs.append(lab.run(sl.Agent(fake.model), task, site="market", seed=1, record=True))
    assert lab.demos[runs[0].demo.name].made_by == "agent"
    skill = lab.synthesize([run.demo for run in runs], "from-an-agent")
    (case,) = script.unseen(market, 1)
    assert (lab.run(skill, case.inputs, page=market).ok, market.state) == (True, case.end_state)

    kept, failing = len(lab.demos), stand_in(call("get_cart"), call("give_up", reason="No"))
    assert lab.run(sl.Agent(failing.model), "Buy", page=market, record=True).demo is None
    assert len(lab.demos) == kept


def test_an_agent_takes_over_a_renamed_tool_and_its_fix_is_only_offered(lab, post, stand_in):
    skill = lab.synthesize(shown(post, ("Ada", ["Ada"]), ("Bo", ["Bo"])), "renamed-tool")
    fake = stand_in(call("dispatch", recipient="Cy", by="air"), finish())
    agent = sl.Agent(fake.model)
    assert (lab.run(skill, {"to": "Al"}, fallback=agent).fix, fake.heard) == (None, [])
    post.evaluate("localStorage.renamed = 1")
    post.reload()

    run = lab.run(skill, {"to": "Cy"}, page=post, fallback=agent)
    assert (run.ok, run.taken_over.code) == (True, "tool_missing")
    assert (lab.skills["renamed-tool"], run.fix.tokens.total) == (skill, 2 * 127)
    assert lab.workspace.runs.get(run.id).fix == run.fix
    lab.skills.save(run.fix)
    assert lab.run("renamed-tool", {"to": "Di"}, page=post).ok
    assert post.evaluate("sent")[-1] == {"recipient": "Di", "by": "air"}


def test_a_fix_keeps_the_steps_around_a_control_that_has_moved(lab, start_server, stand_in):
    field = "<label>Name <input id=who></label><p id=said></p>"
    save = "<button id=b {} onclick='said.textContent = `Saved ${{who.value}}`'>{}</button>"
    server = start_server({"index.html": field + save.format("", "Save")})
    site = sl.Site(server.url, name="moves-its-control", sandbox=True)

    def name(page, who):
        page.fill("Name", who)
        page.click("Save")

    skill = teach(lab, site, name, {"who": "Ada"}, {"who": "Bo"})
    menu = "<button onclick='b.hidden = false'>Actions</button>"
    server.files["index.html"] = field + menu + save.format("hidden", "Commit")
    clicks = [lambda h, n=n: call("ui_click", ref=h.ref(f'"{n}"')) for n in ("Actions", "Commit")]
    agent = sl.Agent(stand_in(*clicks, finish()).model, ui=True)
    run = lab.run(skill, {"who": "Cy"}, fallback=agent)
    assert run.taken_over.step == 2
    with lab.open(site) as page:
        assert lab.run(run.fix, {"who": "Di"}, page=page).ok
        assert page.evaluate("said.textContent") == "Saved Di"


def test_no_agent_overrules_a_skill_that_finds_nothing(lab, buying, stand_in):
    fake = stand_in(finish())
    run = lab.run(buying, {"query": "mug", "budget": 1}, fallback=sl.Agent(fake.model))
    assert (run.error.code, fake.heard) == ("no_match", [])


def test_a_skill_of_recipes_is_documented_and_keeps_its_protocols(lab, stand_in):
    demos = []
    for seed in factory.LESSONS[:2]:
        with lab.open("factory", seed=seed) as page:
            demos.append(factory.demonstrate(page, by="tools"))
    words = data({"name": "build-motor", "description": "Builds a motor.", "fixed": []})
    skill = lab.synthesize(demos, model=stand_in(words).model, save=False)
    top, part, *_ = skill.protocols
    assert (skill.name, top.tool_name) == ("build-motor", "skill_build_motor")
    fake = stand_in(call(top.tool_name), call(part.tool_name), finish())
    run = lab.run(sl.Agent(fake.model, protocols=[skill]), factory.GOAL)
    assert fake.heard[2].results == [top.text, part.text]
    assert list(run.protocols) == [top.tool_name, part.tool_name]
