import json

import httpx2
import pytest
from applet_samples import GUESTS
from authenticator import VirtualAuthenticator
from axe_playwright_python.sync_playwright import Axe
from faces import LAMP, ConsoleTab, mcp, publish, settled
from playwright.sync_api import expect
from waiting import eventually
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect
from widgets.jupyter import chromium, jupyterlab

import skilllab as sl
from skilllab.browser.install import find_chromium
from skilllab.serve.operations import OPERATIONS
from skilllab.trust import desk

MARKUP = '<img src=x onerror="window.ran=1"><b>bold</b>'
VIEWS = ("Library", "Runs", "Composer", "Decisions", "Tools")
CREATE = """async (options) => (await navigator.credentials.create(
  {publicKey: PublicKeyCredential.parseCreationOptionsFromJSON(options)})).toJSON()"""


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def console(browser, lab):
    tab = ConsoleTab(browser, lab.serve().url)
    yield tab
    assert tab.errors == []
    tab.tab.context.close()


def enrol(lab, console):
    """As a notebook would have, on another port of localhost."""
    VirtualAuthenticator(console.tab)
    keys = lab._authority.passkeys
    keys.enrol(console.tab.evaluate(CREATE, keys.begin_enrolment(lab.serve().origin)))


def approve(console, reply):
    assert reply["status"] == "pending"
    console.view("Decisions").get_by_role("button", name="Approve").click()
    return settled(console, reply)["result"]


def ask(lab, route, action, **args):
    served = lab.serve()
    with connect(f"ws://localhost:{served.port}/{route}?token={served.token}", proxy=None) as link:
        link.send(json.dumps({"action": action, "args": args, "request": "1"}))
        return next(said for said in map(json.loads, link) if "reply" in said)


def test_every_tool_is_called_natively_from_evidence_to_revocation(lab, console):
    call = console
    enrol(lab, console)
    assert console.tools == OPERATIONS.keys()
    expect(console.badge).to_have_text(f"{len(OPERATIONS)} tools")

    evidence = call("get_workflow_evidence", site="market", language=True)
    assert evidence["demos"][0]["steps"][0]["tool"] == "search_products" and evidence["language"]
    demos = [demo["name"] for demo in evidence["demos"]]
    name = call("propose_tool_contract", name="shop", demos=demos, inputs={"query": "What"})["name"]
    steps = [{"do": "run", "inputs": LAMP}, {"do": "expect_state", "path": "cart", "count": 1}]
    report = call("run_candidate_tests", skill=name, cases=[{"name": "one", "steps": steps}])
    assert (report["status"], len(report["cases"])) == ("passed", 4)
    asked = call("request_tool_publish", skill=name)
    assert call("get_status")["published"] == []
    assert approve(console, asked)["published"] == "shop"
    expect(console.badge).to_have_text(f"{len(OPERATIONS) + 2} tools")
    assert call("skilllab_shop", **LAMP)["result"]["name"].endswith("Lamp")
    assert "add_to_cart" in call("skill_shop")["text"]
    lab.revoke("shop")
    expect(console.badge).to_have_text(f"{len(OPERATIONS)} tools")
    assert console.tools == OPERATIONS.keys()
    assert approve(console, call("delete_skill", skill="shop")) == {"deleted": "shop"}

    assert call("create_skill", name="refund", text="Ask first.")["kind"] == "protocol"
    assert [each["name"] for each in call("list_skills")["skills"]] == ["buy", "sign", "refund"]
    name = call("search_skills", query="cheapest")["skills"][0]["name"]
    assert call("get_skill", skill=name)["input_schema"]["required"] == ["query", "budget"]
    assert call("get_skill_markdown", skill=name)["markdown"] == lab.skills["buy"].markdown
    run_id = call("dispatch_skill", skill=name, inputs=LAMP)["run_id"]
    assert call("wait_for_run", run_id=run_id)["status"] == "ok"
    assert call("cancel_run", run_id=run_id)["cancelled"] is False
    run_id = call("list_runs", skill="buy")["runs"][0]["run_id"]
    assert call("get_run", run_id=run_id)["steps"][1]["tool"] == "add_to_cart"

    assert call("set_slot_goal", slot=1, goal="Buy the cheapest mug under $30")["state"] == "ready"
    plan = call("plan_slot", slot=1)
    assert (
        plan["inputs"] == {"query": "mug", "budget": 30} and call("get_slot_plan", slot=1) == plan
    )
    run_id = call("dispatch_slot", slot=1)["run_id"]
    assert call("wait_for_run", run_id=run_id)["status"] == "ok"
    assert call("get_composer")["slots"][0]["state"] == "ok"
    assert call("run_goal", goal="Buy the cheapest kettle under $90")["status"] == "ok"
    assert [run["run_id"] for run in call("search_runs", goal="mug")["runs"]] == [run_id]
    assert call("get_run_statistics", skill="buy")["groups"][0]["runs"] == 3

    lab.goals.save("weekly", "Buy the cheapest lamp under $50")
    agent = call("list_agents")["agents"][0]["name"]
    run_id = call("dispatch_agent", agent=agent)["run_id"]
    assert call("wait_for_run", run_id=run_id)["status"] == "ok"
    assert call("get_agent", agent=agent)["runs"][0]["run_id"] == run_id
    assert call("archive_agent", agent=agent)["archived"]
    assert call("get_agents_overview")["archived"] == 1
    assert approve(console, call("delete_agent", agent=agent)) == {"deleted": "weekly"}

    assert call("get_applet_guide")["guide"]
    applet = call("create_applet", name="list", **GUESTS)["applet"]
    call("revise_applet", applet=applet, replace={"description": "Guests."})
    assert applet in [each["applet"] for each in call("list_applets")["applets"]]
    assert call("get_applet_source", applet=applet)["description"] == "Guests."
    assert call("run_applet_suite", applet=applet)["status"] == "passed"
    assert call("request_applet_publish", applet=applet)["status"] == "pending"

    assert call("show_notice", text="x" * 5_000_000)["error"]["code"] == "limit"
    call("go_to_view", view="runs")
    expect(console.tab.locator("nav [aria-current]")).to_have_text("Runs")
    call("show_notice", text="All done")
    expect(console.tab.get_by_text("An outside client: All done")).to_be_visible()
    assert console.called >= OPERATIONS.keys()


def test_only_its_own_page_with_the_token_is_answered(lab):
    served = lab.serve()
    assert lab.serve() is served and served.token not in repr(served)
    module = f"{served.origin}/files/{served.token}/console/console.js"
    foreign = (
        {"Host": f"lab.test:{served.port}"},
        {"Origin": "http://localhost:1"},
        {"Origin": "null"},
    )
    with httpx2.Client(trust_env=False) as http:
        for url in (served.url, module):
            assert http.get(url).status_code == 200
            assert http.get(url.replace(served.token, "é")).status_code == 403
            assert {http.get(url, headers=headers).status_code for headers in foreign} == {403}
        assert http.get(served.origin).status_code == 403
        assert "frame-ancestors 'none'" in http.get(served.url).headers["content-security-policy"]
    for query, origin in (("", None), (f"?token={served.token}", "http://localhost:1")):
        for route in ("tools", "views/decisions"):
            with pytest.raises(InvalidStatus, match="403"):
                connect(f"ws://localhost:{served.port}/{route}{query}", origin=origin, proxy=None)


def test_a_port_that_is_taken_is_named(lab, start_server):
    served = lab.serve()
    with pytest.raises(sl.SetupError, match="cannot be used"):
        lab.serve(start_server({}).port)
    assert lab.serve() is served


def test_nothing_in_the_console_approves_or_enrols_without_a_passkey(lab, console, book):
    id = console("dispatch_skill", skill="sign", inputs={"guest": "Cy"})["request_id"]
    assert "cannot be done here" in ask(lab, "tools", "approve", id=id)["error"]
    assert ask(lab, "tools", "call", name="approve", arguments={}, id="1")["value"]["isError"]
    assert "passkey" in ask(lab, "views/decisions", "approve", id=id)["error"]
    for action in ("begin_enrolment", "enrol", "remove_passkey"):
        assert "cannot be done here" in ask(lab, "views/decisions", action)["error"]
    inbox = console.view("Decisions")
    inbox.get_by_role("button", name="Approve").click()
    expect(inbox.locator(".sl-notice[data-tone=bad]")).to_contain_text("passkey")
    expect(inbox.get_by_role("button", name="Enrol a passkey")).to_have_count(0)
    assert lab.decisions[id].status == "pending" and book.requests == []


def test_aborting_a_call_withdraws_its_card(lab, console, monkeypatch):
    monkeypatch.setattr(desk, "WAIT_SECONDS", 600)
    console.tab.evaluate("""async () => {
      const tool = (await document.modelContext.getTools()).find((t) => t.name === "delete_skill");
      window.giveUp = new AbortController();
      document.modelContext.executeTool(tool, {skill: "buy"}, {signal: giveUp.signal}).catch(() => {});
    }""")
    request = lab.decisions.next(60)
    console.tab.evaluate("giveUp.abort()")
    eventually(lambda: lab.decisions[request.id].status == "withdrawn")


def test_its_own_buttons_ask_as_a_tool_would(lab, console, book):
    lab.composer.set(1, "Sign in Cy")
    lab.goals.save("kept", "Sign in Di")
    composer = console.view("Composer")
    expect(composer.get_by_role("textbox").first).to_have_value("Sign in Cy")
    composer.get_by_role("button", name="Dispatch all").click()
    expect(console.tab.get_by_text("That waits for approval")).to_be_visible()
    for action in ("run_saved", "delete"):
        assert "error" not in ask(lab, "views/composer", action, name="kept")
    expect(console.tab.get_by_text("3 waiting")).to_be_visible()
    assert book.requests == [] and "kept" in lab.goals
    lab.approve(lab.decisions.pending[0])
    assert lab.composer.wait(1).ok and book.guests == ["Cy"]


def test_a_notebook_the_console_and_the_mcp_server_see_each_other(browser, lab, console, tmp_path):
    with jupyterlab(browser, tmp_path) as notebook, mcp(lab) as other:
        notebook.run("import skilllab as sl\nlab = sl.Lab('lab')")
        other("create_skill", name="from-mcp", text="Ask first.")
        expect(console.view("Library")).to_contain_text("from-mcp")
        console("create_skill", name="from-console", text="Ask twice.")
        notebook.run("lab.synthesize(['ada', 'bo'], 'from-notebook');")
        expect(console.view("Library")).to_contain_text("from-notebook")
        assert {"from-console", "from-notebook"} < {
            s["name"] for s in other("list_skills")["skills"]
        }
        assert notebook.value("list(lab.protocols)") == ["from-console", "from-mcp"]

        run_id = other("run_goal", goal="Buy the cheapest kettle under $90")["run_id"]
        expect(console.view("Runs")).to_contain_text("kettle")
        assert notebook.value("lab.runs.runs[0].id") == run_id
        other("go_to_view", view="composer")
        expect(console.tab.locator("nav [aria-current]")).to_have_text("Composer")

        # The passkey that the notebook enrols approves in a console on another port.
        VirtualAuthenticator(notebook.tab)
        inbox = notebook.run("lab.decisions")
        inbox.get_by_role("button", name="Enrol a passkey").click()
        expect(inbox).to_contain_text("on localhost")
        asked = other("request_tool_publish", skill="from-mcp")
        expect(inbox).to_contain_text("Publish the protocol from-mcp")
        link = notebook.run("lab.serve()").get_by_role("link", name="Open the console")
        notebook.tab.goto(link.get_attribute("href") + "#decisions")
        notebook.tab.get_by_role("button", name="Approve").click()
        assert settled(other, asked)["status"] == "done"
        eventually(lambda: "skill_from_mcp" in console.tools)


def test_markup_shows_as_text_and_axe_finds_nothing_serious(lab, console, book):
    lab.skills.save(lab.skills["buy"].changed(name=MARKUP, description=MARKUP, goals=()))
    publish(lab, MARKUP)
    lab.composer.set(1, MARKUP, skill="sign", inputs={"guest": MARKUP})
    lab.composer.save(1, MARKUP)
    assert lab.composer.wait(lab.composer.dispatch(1)).output == {"signed": MARKUP}
    console("dispatch_skill", skill="sign", inputs={"guest": MARKUP})
    console("show_notice", text=MARKUP)
    expect(console.tab.locator("main > .sl-notice[role=status]")).to_contain_text(MARKUP)
    for title in VIEWS:
        view = console.view(title)
        shown = view.get_by_text("<b>bold</b>").filter(visible=True)
        expect(shown.first).to_be_visible()
        if title in ("Library", "Runs"):
            shown.first.click()
            expect(view.locator(".sl-root .sl-card")).to_contain_text("<b>bold</b>")
        for scheme in ("dark", "light"):
            console.tab.emulate_media(color_scheme=scheme)
            body = console.tab.locator("body")
            expect(body).to_have_attribute("data-jp-theme-light", str(scheme == "light").lower())
            found = Axe().run(console.tab).response["violations"]
            serious = [v for v in found if v["impact"] in ("serious", "critical")]
            assert [(v["id"], node["html"]) for v in serious for node in v["nodes"]] == [], title
    assert console.tab.locator("img[src=x], b:text-is('bold')").count() == 0


def test_it_works_unchanged_without_webmcp_and_says_when_it_has_stopped(browser, lab):
    plain = browser.browser_type.launch(executable_path=find_chromium())
    console = ConsoleTab(plain, lab.serve().url)
    assert console.tab.evaluate("document.modelContext") is None
    expect(console.badge).to_have_text(f"{len(OPERATIONS)} tools · no WebMCP here")
    composer = console.view("Composer")
    composer.get_by_role("textbox").first.fill("Buy the cheapest mug under $30")
    composer.get_by_role("button", name="Dispatch", exact=True).first.click()
    expect(console.view("Runs")).to_contain_text("cheapest mug")
    assert console.errors == []
    lab.serve().close()
    expect(console.tab.get_by_role("alert").first).to_contain_text("has stopped")
    plain.close()
