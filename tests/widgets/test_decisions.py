"""Decision cards and passkeys, in real JupyterLab."""

import json

import pytest
from authenticator import VirtualAuthenticator
from axe_playwright_python.sync_playwright import Axe
from desks import Asker, write
from playwright.sync_api import expect
from providers import StandIn, call, finish

import skilllab as sl

TOOL = "skilllab_find_and_add"
NAMES = "document.modelContext.getTools().then((tools) => tools.map((tool) => tool.name))"
CALL = f"""void (async () => {{
  window.answer = null;
  const tool = (await document.modelContext.getTools()).find((tool) => tool.name == "{TOOL}");
  window.answer = await document.modelContext.executeTool(tool, %s).catch(String);
}})()"""
CART = "[item['name'] for item in page.call('get_cart')['items']]"
TEACH = """
def demonstrate(query, budget, cheapest):
    with page.record("Buy the cheapest", inputs={"query": query, "budget": budget}) as recording:
        page.fill("Search", query)
        page.fill("Budget", budget)
        page.click("Add to cart", within=cheapest)
    page.click("Remove", within=cheapest)
    return recording.demo

demos = [demonstrate("mug", 20, "Ember Mug"), demonstrate("lamp", 40, "Nook Lamp")]
skill = lab.synthesize(demos, name="find-and-add")
"""


@pytest.fixture
def authenticator(notebook):
    plugged = VirtualAuthenticator(notebook.tab)
    yield plugged
    plugged.unplug()
    notebook.value(
        after="from skilllab.trust.passkeys import reset_passkeys; reset_passkeys(lab.workspace)"
    )


def press(where, name):
    where.get_by_role("button", name=name, exact=True).click()


def pending(where):
    return where.locator(".sl-request[data-status=pending]")


def test_teach_verify_publish_call_and_revoke_with_a_passkey(notebook, authenticator):
    inbox = notebook.run("lab.decisions")
    press(inbox, "Enrol a passkey")
    expect(inbox).to_contain_text("Key 1 on localhost")

    live = notebook.show("lab.open('market', seed=1)")
    notebook.run(TEACH)
    assert notebook.value("lab.verify(skill).ok")
    card = notebook.run("request = lab.request_publish(skill)\nrequest")
    expect(pending(card)).to_have_count(1)
    expect(inbox).to_contain_text("1 pending")

    refusal = notebook.start("lab.approve(request)")
    expect(refusal).to_contain_text("only it can do this")
    expect(pending(refusal)).to_have_count(1)
    authenticator.verifies_user(False)
    press(card, "Approve")
    expect(card).to_contain_text("The passkey was not confirmed")
    assert TOOL not in live.evaluate(NAMES)
    authenticator.verifies_user(True)
    press(card, "Approve")
    expect(card.locator(".sl-badge")).to_have_text("done")
    assert notebook.value("lab.decisions[request].by") == "passkey Key 1"
    assert TOOL in live.evaluate(NAMES)

    live.evaluate(CALL % '{query: "kettle", budget: 45}')
    expect(pending(live.output)).to_contain_text("Kettle")
    press(live.output, "Reject…")
    notebook.type("We have one\n")
    live.until("window.answer")
    assert notebook.value(CART) == []

    live.evaluate(CALL % '{query: "mug", budget: 20}')
    expect(pending(live.output)).to_contain_text("Ember Mug")
    assert notebook.value(CART) == []
    press(live.output, "Approve")
    live.until("window.answer")
    assert notebook.value(CART) == ["Ember Mug"]

    notebook.run("lab.revoke(skill)")
    assert TOOL not in live.evaluate(NAMES)
    press(inbox, "Remove Key 1")
    expect(inbox).to_contain_text("None is enrolled")


def test_an_agents_write_is_decided_while_its_cell_waits(notebook, start_server):
    live = notebook.show("lab.open('market', seed=1)")
    first, *others = notebook.value("page.call('search_products', {})['products'][:4]")
    adding = [call("add_to_cart", product_id=each["id"]) for each in (first, *others)]
    model = StandIn(start_server, "openai", [*adding, finish("Shopped")])
    agent = f"sl.Agent(sl.OpenAICompatible('stand-in', '{model.url}v1'))"
    output = notebook.start(f"lab.run({agent}, 'Shop', page=page).output")

    expect(pending(live.output)).to_contain_text(first["name"])
    expect(pending(output)).to_contain_text(first["name"])
    findings = Axe().run(notebook.tab, context=".sl-requests").response["violations"]
    assert [each["id"] for each in findings if each["impact"] in ("serious", "critical")] == []
    press(output, "Reject…")
    notebook.type("Too <b>dear</b>\n")
    expect(output).to_contain_text("Too <b>dear</b>")

    expect(pending(output)).to_contain_text(others[0]["name"])
    press(output, "Lease…")
    output.get_by_label("Writes").fill("5")
    press(output, "Grant lease")
    expect(output).to_contain_text("Shopped")
    assert json.loads(model.heard[1].last)["error"].endswith("Too <b>dear</b>")
    assert notebook.value(CART) == [each["name"] for each in others]


def test_the_inbox_shows_a_request_from_another_process_and_revokes_its_lease(notebook):
    inbox = notebook.run("lab.decisions")
    markup = "<img src=x onerror=alert(1)>"
    with sl.Lab(notebook.value("str(lab.path)")) as other:
        asker = Asker(other)
        answer = asker.pending(write(markup, arguments={markup: markup}, notes=(markup,)))
        expect(pending(inbox).get_by_text(markup)).to_have_count(4)
        expect(inbox.locator("img")).to_have_count(0)
        press(inbox, "Lease…")
        press(inbox, "Grant lease")
        expect(inbox).to_contain_text("2 writes left")
        assert answer.result() == {"did": markup}
        press(inbox, "Revoke")
        expect(inbox.get_by_role("group", name="Lease")).to_have_count(0)
        assert other.decisions.leases == []
