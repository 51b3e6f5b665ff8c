import json
import threading

import pytest
from faces import LAMP, publish, settled
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from jsonschema import Draft202012Validator
from providers import StandIn, data, finish
from providers import call as calling
from waiting import eventually

import skilllab as sl
from skilllab.serve.operations import OPERATIONS
from skilllab.serve.toolset import listed

READS = ("get_", "list_", "search_", "wait_", "await_")
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=3), inner),
    max_leaves=3,
)


def field_of(reply):
    assert reply["error"]["message"].startswith(reply["error"]["field"])
    return reply["error"]["field"]


def approved(lab, call, reply):
    lab.approve(reply["request_id"])
    return settled(call, reply)["result"]


def test_the_fixed_list_is_small_and_says_what_comes_back():
    tools = listed(OPERATIONS.values())
    assert len(json.dumps(tools).encode()) < 24_000
    for tool in tools:
        Draft202012Validator.check_schema(tool["inputSchema"])
        assert "eturns" in tool["description"], tool["name"]
        assert tool["annotations"]["readOnlyHint"] == tool["name"].startswith(READS)
        if tool["name"].startswith(("list_", "search_")):
            assert {"offset", "limit"} <= tool["inputSchema"]["properties"].keys()


@pytest.mark.parametrize(
    ("tool", "arguments", "field"),
    [
        ("get_skill", {}, "skill"),
        ("get_skill", {"skill": "buys"}, "skill"),
        ("get_skill", {"name": "buy"}, "name"),
        ("list_runs", {"limit": 0}, "limit"),
        ("go_to_view", {"view": "attic"}, "view"),
        ("get_run", {"run_id": "none"}, "run_id"),
        ("await_action_decision", {"request_id": "none"}, "request_id"),
        ("dispatch_skill", {"skill": "buy", "inputs": {"query": "mug"}}, "inputs.budget"),
        (
            "dispatch_skill",
            {"skill": "buy", "rows": [LAMP, LAMP | {"budget": "x"}]},
            "rows.1.budget",
        ),
        ("dispatch_slot", {"slot": 5}, "slot"),
        ("dispatch_slot", {"slot": 1}, "slot"),
        ("propose_tool_contract", {"name": "x", "demos": ["nope"]}, "demos"),
        ("propose_tool_contract", {"name": "?", "demos": ["ada", "bo"]}, "name"),
        ("request_tool_publish", {"skill": "buy"}, "skill"),
    ],
)
def test_an_error_names_its_field(call, tool, arguments, field):
    assert field_of(call(tool, **arguments)) == field


@settings(
    derandomize=True, max_examples=150, deadline=None, suppress_health_check=list(HealthCheck)
)
@given(st.data())
def test_no_arguments_crash_a_read(call, drawn):
    tool = drawn.draw(st.sampled_from([o for o in OPERATIONS.values() if o.read_only]))
    names = dict.fromkeys(tool.input_schema["properties"], JSON)
    reply = call(tool.name, **drawn.draw(st.fixed_dictionaries({}, optional=names)))
    assert "isError" not in reply or field_of(reply)


def test_lists_are_paged_and_searched(call):
    first = call("list_skills", limit=1)
    second = call("list_skills", offset=first["next_offset"])
    assert [page["skills"][0]["name"] for page in (first, second)] == ["buy", "sign"]
    assert (second["total"], second["next_offset"]) == (2, None)
    assert [s["name"] for s in call("search_skills", query="a cheapest kettle")["skills"]] == [
        "buy"
    ]


def test_a_dispatch_to_a_real_site_waits_for_a_person(lab, call, book):
    asked = call("dispatch_skill", skill="sign", rows=[{"guest": "Cy"}, {"guest": "Di"}])
    request = lab.decisions.next()
    assert (asked["request_id"], request.title) == (request.id, "Run sign 2 times")
    assert request.arguments == {"run 1": {"guest": "Cy"}, "run 2": {"guest": "Di"}}
    lab.reject(request, "Not today")
    assert settled(call, asked)["reason"] == "Not today"
    assert book.requests == []

    started = approved(lab, call, call("dispatch_skill", skill="sign", inputs={"guest": "Cy"}))
    assert call("wait_for_run", run_id=started["run_id"])["status"] == "ok"
    assert call("get_run", run_id=started["run_id"])["inputs"] == {"guest": "Cy"}
    assert book.guests == ["Cy"]


@pytest.mark.parametrize("way", ["run_goal", "dispatch_slot", "dispatch_agent"])
def test_so_does_each_way_through_the_composer(lab, call, book, way):
    lab.goals.save("cy", "Sign in Cy")
    call("set_slot_goal", slot=2, goal="Sign in Cy")
    given = {"run_goal": {"goal": "Sign in Cy"}, "dispatch_slot": {"slot": 2}}
    asked = call(way, **given.get(way, {"agent": "cy"}))
    call("set_slot_goal", slot=2, goal="Sign in Mallory")
    assert asked["status"] == "pending" and book.requests == []
    assert call("wait_for_run", run_id=approved(lab, call, asked)["run_id"])["status"] == "ok"
    assert book.guests == ["Cy"]


def test_a_skill_that_changed_after_its_card_is_not_run(lab, call, book):
    asked = call("dispatch_skill", skill="sign", inputs={"guest": "Cy"})
    lab.skills.save(lab.skills["sign"].changed(description="Another"))
    lab.approve(asked["request_id"])
    assert "has changed" in settled(call, asked)["reason"]
    assert book.requests == []


def test_an_agent_on_a_real_site_is_asked_about_again_at_its_write(lab, call, book, start_server):
    model = StandIn(start_server, "openai", [calling("sign", guest="Cy"), finish()])
    lab.composer.use(model.model)
    asked = call("run_goal", goal="Let Cy in somehow", site="guests")
    assert model.heard == book.requests == []
    started = approved(lab, call, asked)
    lab.reject(lab.decisions.next(60), "No")
    call("wait_for_run", run_id=started["run_id"])
    assert book.guests == []


def test_a_cancelled_dispatch_starts_no_more_rows(lab, call, book):
    arrived, released = threading.Event(), threading.Event()
    book.hook = lambda _: arrived.set() or not released.wait(60)
    rows = [{"guest": f"G{n}"} for n in range(12)]
    run_id = approved(lab, call, call("dispatch_skill", skill="sign", rows=rows))["run_id"]
    assert arrived.wait(60)
    assert call("wait_for_run", run_id=run_id, seconds=0)["status"] == "running"
    assert call("cancel_run", run_id=run_id)["cancelled"]
    released.set()
    ended = call("wait_for_run", run_id=run_id)
    assert (ended["status"], ended["finished"], ended["total"]) == ("cancelled", 4, 12)
    assert call("list_runs", dispatch=run_id)["total"] == len(book.guests) == 4
    assert not call("cancel_run", run_id=run_id)["cancelled"]


def test_a_failed_run_is_told_as_one(call):
    ended = call("run_goal", goal="Buy the cheapest lamp under $1")
    assert (ended["status"], ended["runs"][0]["error"]["code"]) == ("failed", "no_match")
    assert call("list_runs", outcome="failed")["total"] == 1
    assert call("list_runs", outcome="ok")["total"] == 0


def test_deleting_waits_and_takes_the_tool_away(lab, call):
    publish(lab, "buy")
    asked = call("delete_skill", skill="buy")
    assert "buy" in lab.skills
    assert approved(lab, call, asked) == {"deleted": "buy"}
    assert "buy" not in lab.skills and lab.published == []


def test_a_proposal_holds_no_code_and_must_repeat_the_demonstrations(lab, call):
    program = call("get_skill", skill="sign", program=True)["program"]
    propose = lambda p: call("propose_tool_contract", name="mine", demos=["ada", "bo"], program=p)  # noqa: E731
    code = {"kind": "eval", "source": "fetch('/x')"}
    script = {"kind": "act", "verb": "goto", "value": {"kind": "const", "value": "javascript:1"}}
    for extra in (code, script, program["steps"][0]):
        assert field_of(propose(program | {"steps": [*program["steps"], extra]})) == "program"
    assert "mine" not in lab.skills
    program["steps"][0]["read_only"] = True
    assert propose(program)["read_only"] is False
    lab.skills.delete("sign")
    with pytest.raises(sl.UsageError):
        lab.run("Sign in Cy")


VAULT = """<label>Password <input type=password></label> <button onclick="done.hidden = false">
Unlock</button><p id=done role=status hidden>Unlocked</p>"""


def test_a_client_gets_at_no_secret_and_no_login_by_testing(lab, call, start_server):
    server = start_server({"index.html": VAULT})
    site, lab.secrets["password"] = sl.Site(server.url, "vault"), "hunter-two"
    with lab.open(site) as page:
        page.evaluate("localStorage.session = 'open-sesame'")
        page.save_login("work")
        with page.record("Unlock", {"password": "hunter-two"}, "typed"):
            page.fill("Password", "hunter-two")
            page.click("Unlock")
    with lab.open(site, login="work") as page, page.record("Unlock", {}, "signed-in"):
        page.click("Unlock")

    propose = lambda demo, **more: call("propose_tool_contract", name=demo, demos=[demo], **more)  # noqa: E731
    propose("typed")
    assert "cases" in call("run_candidate_tests", skill="typed")  # all of it is the person's
    program = call("get_skill", skill="typed", program=True)["program"]
    shout = {"kind": "apply", "function": "upper", "args": [{"kind": "input", "name": "password"}]}
    assert field_of(propose("typed", program=program | {"output": shout})) == "program"
    assert propose("typed", program=program)["name"] == "typed"
    propose("signed-in")
    server.requests.clear()
    assert call("run_candidate_tests", skill="typed")["status"] == "pending"
    peek = [{"name": "peek", "steps": [{"do": "expect_state", "equals": 0}]}]
    asked = call("run_candidate_tests", skill="signed-in", cases=peek)
    secret, login = (" ".join(request.notes) for request in lab.decisions.pending)
    assert "secret password" in secret and "login 'work'" in login and "expect_state" in login
    assert server.requests == [] and not lab.suites["signed-in"].cases
    assert approved(lab, call, asked)["cases"][-1]["name"] == "peek"


def test_a_client_cannot_hide_a_thing_behind_another_kind_of_that_name(lab, call):
    lab.protocols.save(sl.Protocol("refund", "For refunds.", "Ask."))
    sign = lab.skills["sign"]
    lab.skills.save(sign.changed(name="far", start=sign.start.model_copy(update={"site": "crm"})))
    for refused in (
        call("propose_tool_contract", name="Refund", demos=["ada", "bo"]),
        call("create_skill", name="Buy", text="Buy the dearest."),
        call("create_applet", name="buy"),
        call("revise_applet", applet="back-office", replace={"name": "crm"}),
    ):
        assert field_of(refused) == "name"


def test_a_client_redoes_its_own_draft_and_asks_before_replacing_a_persons(lab, call):
    for words in ("First", "Second"):
        made = call("propose_tool_contract", name="mine", demos=["ada", "bo"], description=words)
        assert made["description"] == words
    before = lab.skills["sign"]
    asked = call("propose_tool_contract", name="sign", demos=["ada", "bo"], description="Mine")
    assert lab.skills["sign"] == before and "+Mine" in lab.decisions.next().diff
    assert approved(lab, call, asked)["description"] == lab.skills["sign"].description == "Mine"
    cases = [{"name": "lax", "steps": [{"do": "expect_unchanged"}]}]
    assert field_of(call("run_candidate_tests", skill="buy", cases=cases)) == "cases"


def test_a_proposals_questions_can_be_answered(lab, call):
    ada = lab.demos["ada"]
    lab.demos.save(ada.model_copy(update={"id": "twin", "inputs": {"guest": "Ada", "host": "Ada"}}))
    one = {"name": "one", "demos": ["ada"]}
    questions = call("propose_tool_contract", **one)["questions"]
    answers = {question["id"]: 0 for question in questions}
    assert answers and call("propose_tool_contract", **one, answers=answers)["questions"] == []
    assert field_of(call("propose_tool_contract", **one, answers={"x": 0})) == "answers.x"


def test_testing_a_candidate_writes_to_no_real_server(call, book):
    assert call("run_candidate_tests", skill="sign")["status"] == "unproved"
    assert book.guests == [] and field_of(call("request_tool_publish", skill="sign")) == "skill"


def test_a_protocol_becomes_a_tool_only_as_a_person_saw_it(lab, call):
    text = "---\nname: x\ndescription: For refunds.\n---\n\nAsk first."
    assert call("create_skill", name="refund", text=text)["description"] == "For refunds."
    assert call("skill_refund")["error"]["code"] == "tool_missing"
    asked = call("request_tool_publish", skill="refund")
    call("create_skill", name="refund", text="Never ask.")
    approved(lab, call, asked)
    assert call("skill_refund") == {"text": "Ask first."}
    assert call("create_skill", name="refund", text="Never ask.")["status"] == "pending"
    assert call("skill_refund") == {"text": "Ask first."}


def test_a_model_drafts_a_program_from_words(lab, call, book, start_server):
    words = {"name": "drafted", "text": "Sign {guest}", "kind": "program", "site": "guests"}
    assert field_of(call("create_skill", **words)) == "kind"
    program = call("get_skill", skill="sign", program=True)["program"]
    about = {"name": "x", "description": "Signs."}
    lab.composer.use(
        StandIn(start_server, "openai", [data({"program": program}), data(about)]).model
    )
    asked = call("create_skill", **words)
    assert book.requests == []
    assert approved(lab, call, asked)["unverified"] and lab.skills["drafted"].unverified


def test_a_published_skill_that_writes_for_real_shows_its_card(lab, call, book):
    lab.verify("sign", allow_writes=True)
    lab.approve(lab.request_publish("sign"))
    book.reset()
    assert field_of(call("skilllab_sign", guest=3)) == "guest"
    asked = call("skilllab_sign", guest="Cy")
    assert asked["status"] == "pending" and book.guests == []
    while (reply := call("await_action_decision", request_id=asked["request_id"]))[
        "status"
    ] == "pending":
        for request in lab.decisions.pending:
            lab.approve(request)
    assert (reply["status"], book.guests) == ("done", ["Cy"])


def test_an_agent_on_a_sites_own_page_helps_it_gain_a_tool(lab):
    with lab.open("market", seed=1) as page:
        lab.add_teaching_tools(page)
        page.reload()

        def call(tool, **arguments):
            script = """async ([name, input]) => document.modelContext.executeTool(
              (await document.modelContext.getTools()).find((tool) => tool.name === name), input)"""
            return json.loads(page.evaluate(script, [tool, arguments]))

        eventually(lambda: "get_workflow_evidence" in [tool.name for tool in page.tools])
        demos = [demo["name"] for demo in call("get_workflow_evidence")["demos"]]
        assert sorted(demos) == ["cheapest-lamp", "cheapest-mug"]
        assert call("get_workflow_evidence", site="guests")["demos"] == []
        for refused in (
            call("propose_tool_contract", name="x", demos=["ada"]),
            call("run_candidate_tests", skill="sign"),
        ):
            assert refused["isError"] and "is named" in refused["content"][0]["text"]
        call("propose_tool_contract", name="shop", demos=demos)
        assert call("run_candidate_tests", skill="shop")["status"] == "passed"
        lab.approve(call("request_tool_publish", skill="shop")["request_id"])
        assert "skilllab_shop" in [tool.name for tool in page.tools]
