import json
import subprocess
import sys

import pytest
from asking import Errand
from kennel import Kennel, reworded, shopper
from providers import call
from teaching import teach

import skilllab as sl
from skilllab.trust import desk

LAMP = {"query": "lamp", "budget": 40}
NAMES = "async () => (await document.modelContext.getTools()).map((tool) => tool.name)"
CALL = """async ([name, input]) => {
  const tool = (await document.modelContext.getTools()).find((each) => each.name === name);
  window.answer = document.modelContext.executeTool(tool, input).then(JSON.parse);
}"""


def begin(page, name, arguments):
    """Calls a tool as a script of the page's does. `page.evaluate("answer")` awaits it."""
    page.evaluate(CALL, [name, arguments])


def ask(page, name, arguments):
    begin(page, name, arguments)
    return page.evaluate("answer")


def tool_of(skill):
    return "skilllab_" + skill.name.replace("-", "_")


def publish(lab, skill, suite=None, **options):
    report = lab.verify(skill, suite, **options)
    assert report.ok, report.reason
    lab.approve(lab.request_publish(skill))
    return tool_of(skill)


@pytest.fixture(scope="module")
def taught(lab):
    """With one demonstration to repeat, since each publication verifies twice."""
    skill = shopper(lab)
    return skill.changed(demos=skill.demos[:1], examples=skill.examples[:1])


@pytest.fixture
def buy(lab, taught, request):
    return lab.skills.save(taught.changed(name=f"buy-{request.node.name[-24:].strip('_')}"))


@pytest.fixture(autouse=True)
def nothing_stays(lab):
    yield
    for skill in lab.published:
        lab.revoke(skill)
    for request in lab.decisions.pending:
        lab.reject(request)


def test_the_tool_comes_with_approval_asks_before_it_writes_and_goes_when_revoked(lab, buy):
    name = tool_of(buy)
    with lab.open("market", seed=1) as page, lab.open("factory") as elsewhere:
        own = page.evaluate(NAMES)
        with pytest.raises(sl.UsageError, match="not been verified"):
            lab.request_publish(buy)
        assert lab.verify(buy).ok
        request = lab.request_publish(buy)
        assert page.evaluate(NAMES) == own and lab.request_publish(buy) == request
        lab.approve(request)
        assert {name, *own} <= set(page.evaluate(NAMES))
        assert name not in elsewhere.evaluate(NAMES)
        page.reload()

        begin(page, name, LAMP)
        lab.reject(lab.decisions.next(30), "No more lamps")
        assert "No more lamps" in str(page.evaluate("answer"))
        assert page.state["cart"] == []
        begin(page, name, LAMP)
        lab.approve(lab.decisions.next(30))
        assert page.evaluate("answer")["cart_total"] == page.state["cart"][0]["price"]

        page.call(name, {"query": "mug", "budget": 20})  # the user is not asked
        assert len(page.state["cart"]) == 2
        assert "budget" in str(ask(page, name, {"query": "mug", "budget": "a lot"}))
        with pytest.raises(sl.ToolError, match="no_match"):
            page.call(name, {"query": "mug", "budget": 0})

        begin(page, name, LAMP)
        waiting = lab.decisions.next(30)
        lab.revoke(buy)
        assert page.evaluate(NAMES) == own
        assert page.evaluate("answer")["isError"]
        with pytest.raises(sl.SkillLabError):
            lab.approve(waiting)
        assert len(page.state["cart"]) == 2
        page.reload()
        assert page.evaluate(NAMES) == own


@pytest.mark.parametrize("edited", ["program", "suite", "demonstration"])
def test_an_edit_after_verifying_is_refused(lab, edited):
    skill = shopper(lab)
    assert lab.verify(skill).ok
    request = lab.request_publish(skill)
    if edited == "suite":
        lab.suites[skill.name] = [{"name": "new", "steps": [{"do": "expect_unchanged"}]}]
    else:
        path = (
            lab.skills.path(skill.name) if edited == "program" else lab.demos.path("cheapest-mug")
        )
        old, new = ("lowest", "highest") if edited == "program" else ("Buy the", "Get the")
        path.write_text(path.read_text().replace(old, new))
    with pytest.raises(sl.UsageError, match="edited after it was verified"):
        lab.approve(request)
    with pytest.raises(sl.UsageError, match="not been verified as it is now"):
        lab.request_publish(skill.name)
    assert lab.published == []


def test_an_open_question_stops_a_request(lab, buy):
    program = buy.program.model_dump(mode="json")
    yes = {"kind": "const", "value": True}
    doubt = {"kind": "either", "about": "Sure", "options": [yes, yes]}
    steps = [{"kind": "require", "test": doubt}, *program["steps"]]
    unsure = buy.edited(program | {"steps": steps})
    assert lab.verify(unsure).ok
    with pytest.raises(sl.UsageError, match="question is open"):
        lab.request_publish(unsure)


def test_approval_verifies_again(lab, start_server):
    kennel = Kennel(start_server)
    skill = teach(lab, kennel.url + "tools.html", lambda page: page.call("list_dogs"))
    assert lab.verify(skill).ok
    request = lab.request_publish(skill)
    kennel.server.files["dogs"] = '{"error": "The kennel has closed."}'
    with pytest.raises(sl.UsageError, match=r"Verified again.*has closed"):
        lab.approve(request)
    assert lab.published == []


def test_a_regression_is_named_and_versions_have_a_diff_and_a_way_back(lab, buy):
    cheap = {"do": "run", "inputs": {"query": "mug", "budget": 0}, "fails": "no_match"}
    name = publish(lab, buy, [{"name": "thrifty", "steps": [cheap, {"do": "expect_unchanged"}]}])
    second = buy.changed(description="Buys a thing.")
    publish(lab, second)
    assert "+Buys a thing." in lab.publication(buy).diff()
    assert "Buys a thing." in lab.publication(buy)._repr_html_()

    report = lab.verify(reworded(second, "max_price", "other").changed(demos=()), suite=[])
    assert (report.status, report.regressions) == ("failed", ("thrifty",))

    with lab.open("market", seed=1) as page:
        request = lab.revert(buy)
        assert lab.published == [second] and "-Buys a thing." in request.diff
        lab.approve(request)
        assert lab.published == [buy]
        assert {tool.name: tool.description for tool in page.tools}[name] == buy.description
    assert [release.version for release in lab.publication(buy).versions] == [
        skill.version for skill in (buy, second, buy)
    ]


def test_a_skill_that_navigates_gives_its_page_a_run_id_and_others_the_result(lab, start_server):
    kennel = Kennel(start_server)
    name = publish(lab, kennel.teach(lab), allow_writes=True)
    with lab.open(kennel.url + "about.html") as page:
        run_id = ask(page, name, {"dog": "Luna"})["run_id"]
        request = lab.decisions.next(30)
        assert kennel.meals["Luna"] == 0
        lab.lease(request, writes=5)
        assert ask(page, "skilllab.get_result", {"run_id": run_id})["status"] == "done"
        assert kennel.meals["Luna"] == 1
        page.call(name, {"dog": "Skye"})
        assert kennel.meals["Skye"] == 1
    with lab.open(kennel.url) as other:
        assert ask(other, "skilllab.get_result", {"run_id": run_id})["isError"]


def test_a_call_that_waits_too_long_is_pending_and_its_result_can_be_fetched(lab, buy, monkeypatch):
    name = publish(lab, buy)
    with lab.open("market", seed=1) as page:
        with monkeypatch.context() as patch:
            patch.setattr(desk, "WAIT_SECONDS", 0.05)
            fetch = {"run_id": ask(page, name, LAMP)["run_id"]}
            request = lab.decisions.next(30)
            assert ask(page, "skilllab.get_result", fetch)["request_id"] == request.id
        lab.approve(request)
        assert ask(page, "skilllab.get_result", fetch)["result"]["cart_total"] > 0


def test_a_call_from_another_origin_is_refused(lab, start_server):
    kennel = Kennel(start_server)
    skill = teach(lab, kennel.url + "tools.html", lambda page: page.call("list_dogs"))
    name, server = publish(lab, skill), kennel.server
    server.files["framed.html"] = """<script>onmessage = async ({data: {tool, origin}}) => {
      const context = document.modelContext;
      const listed = await context.getTools({fromOrigins: [origin]});
      const called = context.executeTool({...tool, window: top}, {});
      top.postMessage([listed.map((t) => t.name), await called.catch(() => "refused")], "*");
    }</script>"""
    in_frame = """async ([src, name]) => {
      const frame = Object.assign(document.createElement("iframe"), {src, allow: "tools"});
      await new Promise((loaded) => document.body.appendChild(frame).onload = loaded);
      const found = (await document.modelContext.getTools()).find((t) => t.name === name);
      frame.contentWindow.postMessage({tool: {...found, window: null}, origin}, "*");
      return new Promise((resolve) => onmessage = (event) => resolve(event.data));
    }"""
    with lab.open(kennel.url + "tools.html") as page:
        assert len(ask(page, name, {})["dogs"]) == 5  # a read answers at once
        reads = server.requests.count("GET /dogs")
        framed = [server.cross_site_url + "framed.html", name]
        assert page.evaluate(in_frame, framed) == [[], "refused"]
        page.goto(server.cross_site_url + "tools.html")
        assert page.evaluate(NAMES) == ["feed", "list_dogs"]
        with pytest.raises(sl.ToolError, match="no such tool"):
            page.call(name)
        assert server.requests.count("GET /dogs") == reads
        page.goto(kennel.url + "about.html")
        assert len(page.call(name)["dogs"]) == 5


def test_a_read_that_uses_a_secret_asks_first(lab, serve, monkeypatch):
    html = """<script>document.modelContext.registerTool({name: "balance", description: "Reads.",
      annotations: {readOnlyHint: true}, execute: ({api_key}) => ({owed: api_key.length})})</script>"""
    site, key = serve({"index.html": html}), "correct-horse-battery"
    skill = teach(lab, site, lambda page, **given: page.call("balance", given), {"api_key": key})
    assert lab.verify(skill).status == "unproved"
    monkeypatch.setitem(lab.secrets, "api_key", key)
    name = publish(lab, skill)
    with lab.open(site) as page:
        begin(page, name, {})
        request = lab.decisions.next(30)
        lab.approve(request)
        assert page.evaluate("answer") == {"owed": len(key)}
    files = (path for path in lab.path.rglob("*") if path.is_file())
    assert not any(key.encode() in path.read_bytes() for path in files)


def test_a_sites_own_tool_keeps_its_name(lab, start_server):
    kennel = Kennel(start_server)
    skill = teach(lab, kennel.url + "tools.html", lambda page: page.call("list_dogs"), name="feed")
    with lab.open(kennel.url + "tools.html") as page:
        page.evaluate("tool('skilllab_feed', true, () => ({mine: true}))")
        publish(lab, skill)
        assert page.call("skilllab_feed") == {"mine": True}
        assert page.call("feed", {"id": "Rex"}) == {"fed": "Rex"}


def test_it_survives_a_restart_and_follows_another_process(tmp_path):
    with sl.Lab(tmp_path / "lab") as lab:
        name = publish(lab, shopper(lab, "ui", name="buy"))
    with sl.Lab(tmp_path / "lab") as lab, lab.open("market", seed=2) as page:
        page.call(name, LAMP)
        assert "Lamp" in page.state["cart"][0]["name"]
        page.evaluate("void (gone = new Promise((r) => document.modelContext.ontoolchange = r))")
        revoke = f"import skilllab; skilllab.Lab({json.dumps(str(lab.path))}).revoke('buy')"
        subprocess.run([sys.executable, "-c", revoke], check=True)
        page.evaluate("gone.then(() => {})")
        assert name not in page.evaluate(NAMES)


def test_an_agent_is_asked_once_for_the_whole_skill(lab, buy, start_server):
    name = publish(lab, buy)
    with lab.open("market", seed=1) as page:
        errand = Errand(lab, start_server, page, call(name, **LAMP))
        request = lab.decisions.next(60)
        assert (request.caller, page.state["cart"]) == ("agent", [])
        assert "Lamp" in str(request.changes)
        lab.approve(request)
        assert errand.run.ok and "cart_total" in errand.told[0]
        assert len(page.state["cart"]) == 1


def test_a_recording_keeps_the_steps_of_a_published_skill_and_not_the_call_to_it(lab, buy):
    name = publish(lab, buy)
    with lab.open("market", seed=1) as page, page.record() as recording:
        page.call(name, LAMP)
    assert [step.tool for step in recording.demo.steps] == ["search_products", "add_to_cart"]


def test_the_result_can_be_fetched_even_if_the_navigation_was_not_foreseen(lab, serve):
    html = """<script>document.modelContext.registerTool({name: "leave", description: "Leaves.",
      execute() { if (sessionStorage.far) location = "?far"; return {left: true} }});
      if (location.search) document.write("<button>Arrived</button>")</script>"""
    site = sl.Site(serve({"index.html": html}), "door", sandbox=True)
    name = publish(lab, teach(lab, site, lambda page: page.call("leave")))
    with lab.open(site, sandbox=True) as page:
        page.evaluate("sessionStorage.far = 1")
        begin(page, name, {})
        page.click("Arrived")
        assert ask(page, "skilllab.get_result", {})["result"] == {"left": True}


def test_approval_allows_for_data_that_verifying_used_up_but_not_for_a_broken_site(
    lab, start_server
):
    kennel, hungry = Kennel(start_server), lambda dog: not kennel.meals[dog]

    def dogs(_):
        return json.dumps({"dogs": [{"id": dog} for dog in kennel.meals if hungry(dog)]})

    def feed(page, dog):
        page.call("list_dogs")
        page.call("feed", {"id": dog})

    kennel.server.files["dogs"] = dogs
    skill = teach(lab, kennel.url + "tools.html", feed, {"dog": "Fido"}, {"dog": "Rex"})
    listed = {"do": "call", "tool": "list_dogs"}
    luna = {"do": "expect_result", "path": "dogs", "contains": {"id": "Luna"}}
    suite = [{"name": "Luna", "steps": [listed, luna, {"do": "run", "inputs": {"dog": "Luna"}}]}]
    publish(lab, skill, suite, allow_writes=True)
    assert kennel.meals["Luna"] == 1
    lab.revoke(skill)
    kennel.server.files["tools.html"] = "<h1>Kennel</h1>"
    with pytest.raises(sl.UsageError, match=r"Verified again.*no such tool"):
        lab.approve(lab.revert(skill))
