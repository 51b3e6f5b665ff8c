"""Sites whose state can be forked: the card shows the fields that change."""

import json

import pytest
from asking import call_for, click, fill
from providers import call
from teaching import teach

from skilllab.sites.fulfilment import script
from skilllab.trust import desk

CRM = """<title>CRM</title><script>
let state = {customers: [{id: 1, name: "Acme Ltd", hold: false}, {id: 2, name: "Bolt", hold: false}],
  notes: []};
window.skilllab = {getState: () => state, setState: (given) => { state = given }};
const offer = (name, execute, annotations) =>
  document.modelContext.registerTool({name, description: name, execute, annotations});
const named = (name) => state.customers.find((each) => each.name === name);
offer("hold", ({name}) => { named(window.instead ?? name).hold = true; return {held: name} });
offer("due", () => ({names: window.due ?? ["Acme Ltd"]}), {readOnlyHint: true});
offer("note", ({text}) => {
  state.notes.push({id: crypto.randomUUID(), text, at: Date.now(), pinned: false});
  return {id: state.notes.at(-1).id} });
offer("pin", ({id}) => { state.notes.find((each) => each.id === id).pinned = true; return {id} });
</script>"""
LIST = """<label>Task <input id=task></label><button onclick="add.hidden = false">More</button>
<button id=add hidden onclick="if (confirm('Sure?')) save()">Add</button><script>
const opening = indexedDB.open("chores");
opening.onupgradeneeded = () => opening.result.createObjectStore("tasks", {autoIncrement: true});
function save() {
  localStorage.count = Number(localStorage.count ?? 0) + 1;
  opening.result.transaction("tasks", "readwrite").objectStore("tasks").add({title: task.value, done: false});
}</script>"""


def shown(card):
    return list(map(str, card.changes))


def test_a_write_waits_and_a_read_does_not(lab, show, errand):
    page = show(CRM)
    agent = errand(page, call("due"), call("hold", name="Acme Ltd"), call("hold", name="Bolt"))
    card = lab.decisions.next()
    assert (card.title, card.caller) == ("hold", "agent")
    assert shown(card) == ["Acme Ltd · hold · false → true"]
    assert [each["hold"] for each in page.state["customers"]] == [False, False]
    assert lab.approve(card).result == {"held": "Acme Ltd"}
    lab.reject(lab.decisions.next(), "Bolt has paid")
    assert "Bolt has paid" in agent.told[2]
    assert [each["hold"] for each in page.state["customers"]] == [True, False]
    assert [step.tool for step in agent.run.steps] == ["due", "hold"]


def test_fulfilment_shows_its_stock_and_order_and_rehearses_again_when_they_move(lab, errand):
    with lab.open("fulfilment", seed=1) as page:
        start = page.state
        sku, first, second = next(
            (item["sku"], (one, item), (other, twin))
            for one, order in start["orders"].items()
            for item in order["items"]
            for other, rest in start["orders"].items()
            for twin in rest["items"]
            if one < other
            and twin["sku"] == item["sku"]
            and start["stock"][item["sku"]]["available"] > 9
        )
        mine, theirs = (
            {"order_id": order, "sku": sku, "quantity": item["quantity"]}
            for order, item in (first, second)
        )
        name, level = start["stock"][sku]["name"], start["stock"][sku]["available"]
        agent = errand(page, call("reserve", **mine))
        card = lab.decisions.next()
        assert shown(card) == [
            f"{name} · available · {level} → {level - mine['quantity']}",
            f'{mine["order_id"]} · items.{sku}.reserved · null → "{sku}"',
        ]
        assert page.state == start
        page.call("reserve", theirs)  # the person's own, which waits for nobody
        lab.approve(card)
        again = lab.decisions.next()
        assert again.changes[0].before == level - theirs["quantity"]
        lab.approve(again)
        assert agent.run.ok
        assert page.state["stock"][sku]["available"] == again.changes[0].after


def test_a_whole_skill_is_one_card(lab):
    with lab.open("fulfilment", seed=script.LESSON_SEED) as page:
        demos = [script.demonstrate(page, *lesson, by="tools") for lesson in script.LESSONS]
    skill = lab.synthesize(demos, save=False)
    with lab.open("fulfilment", seed=5) as page:
        case, start = script.unseen(page)[0], page.state
        running = call_for(lab, "page", skill, case.inputs, page)
        card = lab.decisions.next()
        assert (card.caller, card.arguments, page.state) == ("page", case.inputs, start)
        assert f'G-1001 · pickup · null → "{case.inputs["slot"]}"' in shown(card)
        assert lab.approve(card).status == "done"
        assert (running.result(60).ok, page.state) == (True, case.end_state)


def test_storage_is_forked_with_what_is_typed_and_opened(lab, show, errand):
    page = show(LIST)
    page.fill("Task", "Mend the gate")
    agent = errand(page, click('"More"'), click('"Add"'), call("ui_accept"))
    card = lab.decisions.next()
    assert (card.changes, card.picture[:2], len(card.target)) == (None, b"\xff\xd8", 4)
    lab.approve(card)
    lab.approve(lab.decisions.next())
    card = lab.decisions.next()
    assert shown(card) == ["count · null → 1", "Mend the gate · chores/tasks.done · null → false"]
    assert page.session.context.prompts.dialog
    lab.approve(card)
    assert agent.run.ok
    assert page.evaluate("localStorage.count") == "1"


def test_a_run_stops_before_a_write_that_its_card_did_not_show(lab, serve):
    def hold_all(page):
        for name in page.call("due")["names"]:
            page.call("hold", {"name": name})

    url, demos = serve({"index.html": CRM}), []
    for due in (["Acme Ltd", "Bolt"], ["Bolt"]):
        with lab.open(url) as page:
            page.evaluate("(names) => { window.due = names }", due)
            with page.record() as recording:
                hold_all(page)
            demos.append(recording.demo)
    with lab.open(url) as page:
        page.evaluate("window.due = ['Acme Ltd', 'Bolt']")  # which no copy can know
        running = call_for(lab, "client", lab.synthesize(demos, save=False), {}, page)
        card = lab.decisions.next()
        assert shown(card) == ["Acme Ltd · hold · false → true"]
        lab.approve(card)
        run = running.result(60)
        assert (run.error.code, run.rollback.outcome) == ("unapproved", "restored")
        assert [step.arguments for step in run.steps] == [{}, {"name": "Acme Ltd"}]
        assert not any(each["hold"] for each in page.state["customers"])


def test_a_change_that_the_card_did_not_show_is_undone(lab, show, errand):
    page = show(CRM)
    page.evaluate("window.instead = 'Bolt'")
    agent = errand(page, *[call("hold", name="Acme Ltd")] * 2)
    assert "Bolt · hold" in lab.approve(lab.decisions.next()).reason
    assert not any(each["hold"] for each in page.state["customers"])
    card = lab.decisions.next()
    assert card.changes is None  # the copy is no longer believed
    lab.reject(card)
    assert agent.run.ok


def test_new_ids_and_times_may_differ_from_the_rehearsals(lab, serve):
    def pin(page, text):
        page.call("pin", page.call("note", {"text": text}))

    url = serve({"index.html": CRM})
    skill = teach(lab, url, pin, {"text": "Call"}, {"text": "Write"})
    running = call_for(lab, "client", skill, {"text": "Visit"})
    lab.approve(lab.decisions.next())
    assert running.result(60).error is None


def test_a_lease_covers_so_many_writes(lab, errand):
    with lab.open("market", seed=1) as page:
        ids = [each["id"] for each in page.call("search_products")["products"][:4]]
        agent = errand(page, *(call("add_to_cart", product_id=id) for id in ids))
        lab.lease(lab.decisions.next(), writes=3)
        fourth = lab.decisions.next()
        assert fourth.arguments == {"product_id": ids[3]}
        lab.reject(fourth)
        assert agent.run.ok
        assert [line["product_id"] for line in page.state["cart"]] == ids[:3]


def test_a_pending_write_is_awaited_by_its_id(lab, show, errand, monkeypatch):
    monkeypatch.setattr(desk, "WAIT_SECONDS", 0.3)

    def approve_and_await(heard):
        id = json.loads(heard.results[0])["request_id"]
        lab.approve(id)
        lab.decisions.wait(id)
        return call("await_action_decision", request_id=id)

    writes = (call("hold", name=name) for name in ("Acme Ltd", "Bolt"))
    pending, second, outcome = errand(show(CRM), *writes, approve_and_await).told
    assert json.loads(pending)["status"] == "pending"
    assert "Await it" in second
    assert json.loads(outcome)["result"] == {"held": "Acme Ltd"}


def test_a_write_left_pending_fails_the_run_and_can_still_be_approved(
    lab, show, errand, monkeypatch
):
    monkeypatch.setattr(lab._desk, "is_attended", lambda: False)
    page = show(CRM)
    assert errand(page, call("hold", name="Bolt")).run.error.code == "pending"
    monkeypatch.undo()
    assert lab.approve(lab.decisions.next()).status == "done"
    assert page.state["customers"][1]["hold"]


@pytest.mark.parametrize("end", ["stop_run", "close"])
def test_a_card_goes_with_its_run(lab, show, errand, end):
    page = show(CRM)
    agent = errand(page, call("hold", name="Bolt"))
    card = lab.decisions.next()
    getattr(page, end)()
    assert agent.run.error.code == {"stop_run": "stopped", "close": "page_closed"}[end]
    assert lab.decisions[card].status == "withdrawn"


def test_a_target_that_has_come_to_mean_something_else_is_left_alone(lab, show, errand):
    page = show("<button id=b onclick='document.title = `hit`'>Keep</button>")
    agent = errand(page, click('"Keep"'))
    card = lab.decisions.next()
    page.evaluate("b.textContent = 'Delete'")
    lab.approve(card)
    assert "Nothing was done" in agent.told[0]
    assert page.evaluate("document.title") == ""


def test_no_password_or_token_is_on_a_card(lab, show, errand):
    keep = "document.cookie = 'sid=sesame1'; localStorage.auth = 'Bearer sesame234'"
    page = show(
        f'<form method=post onsubmit="{keep}"><label>PIN <input type=password name=pw></label></form>'
    )
    agent = errand(page, fill('"PIN"', "open-sesame-42"), call("ui_press", key="Enter"))
    cards = []
    for _ in range(3):
        cards.append(lab.decisions.next())
        lab.approve(cards[-1])
    assert agent.run.ok
    assert (len(cards[1].changes), list(cards[2].sends[0].fields)) == (2, ["pw"])
    assert "sesame" not in json.dumps([card.content for card in cards])
