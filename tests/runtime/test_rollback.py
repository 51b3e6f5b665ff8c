import pytest
from asking import Errand
from providers import call
from teaching import teach

BASKET = """<ul id=list></ul><button onclick="add()">Add</button><button onclick="pay()">Pay</button>
<p id=said></p><script>
let items = JSON.parse(localStorage.items ?? "[]");
const draw = () => (list.innerHTML = items.map((item) => `<li>${item}`).join(""));
const opening = indexedDB.open("shop");
opening.onupgradeneeded = () => opening.result.createObjectStore("log", {autoIncrement: true});
const log = () => opening.result.transaction("log", "readwrite").objectStore("log");
function add() {
  items.push("Tea"); localStorage.items = JSON.stringify(items); draw();
  sessionStorage.n = items.length; document.cookie = `n${items.length}=1`; log().add({at: new Date()});
  window.also?.();
}
const pay = () => (said.textContent = "Paid");
draw()</script>"""
HELD = """Promise.all([list.textContent, {...localStorage}, {...sessionStorage}, document.cookie,
  new Promise((r) => (log().getAll().onsuccess = (e) => r(e.target.result.map((x) => x.at.getTime()))))])"""


@pytest.fixture(scope="module")
def basket_skill(lab):
    from servers import Server

    server = Server({"index.html": BASKET})
    yield server.url, teach(lab, server.url, lambda page: (page.click("Add"), page.click("Pay")))
    server.close()


@pytest.fixture
def basket(lab, basket_skill):
    """A page with an item in its basket, and a function that runs a skill which fails there."""
    url, skill = basket_skill
    with lab.open(url) as page:
        page.click("Add")
        page.evaluate("document.querySelectorAll('button')[1].remove()")
        yield page, lambda: lab.run(skill, page=page)


def add_two(page, first, second):
    for product in (first, second):
        page.call("add_to_cart", {"product_id": product})


def test_a_market_run_that_fails_halfway_leaves_the_cart_as_it_was(lab):
    with lab.open("market", seed=1) as page:
        a, b, c, d = (each["id"] for each in page.call("search_products")["products"][:4])
        lessons = {"first": a, "second": b}, {"first": c, "second": d}
        skill = teach(lab, "market", add_two, *lessons, seed=1)
        page.call("add_to_cart", {"product_id": d})
        before = page.state
        run = lab.run(skill, {"first": a, "second": "none-such"}, page=page)
        assert (run.steps[0].error, run.rollback.outcome, page.state) == (None, "restored", before)
        assert "restored" in run._repr_html_()
        assert (
            lab.run(skill, {"first": "none-such", "second": a}, page=page).rollback.outcome
            == "unchanged"
        )
        assert lab.run(skill, {"first": a, "second": b}, page=page).rollback is None


def test_a_django_run_that_fails_halfway_is_partly_done(lab, admin):
    def add(page, name, email):
        page.fill("Name", name)
        page.fill("Email", email)
        page.select("Tier", "Gold")
        page.click("Save and add another")

    def add_both(page, one, other, email):
        add(page, one, "first@example.org")
        add(page, other, email)

    lessons = [
        {"one": f"Fern {n}", "other": f"Moss {n}", "email": f"m{n}@example.org"} for n in (1, 2)
    ]
    skill = teach(lab, f"{admin.url}crm/customer/add/", add_both, *lessons, login="clerk")
    before = admin.customers()
    run = lab.run(skill, {"one": "Reed", "other": "Too long " * 10, "email": "r@example.org"})
    assert admin.customers() - before == {("Reed", "first@example.org", "Gold", 0)}
    [saved] = run.rollback.sent
    assert (run.rollback.outcome, saved.method, saved.fields["name"]) == (
        "partly done",
        "POST",
        "Reed",
    )
    assert "partly done: POST /admin/crm/customer/add/" in repr(run)
    assert "first@example.org" in run._repr_html_()
    assert lab.workspace.runs.get(run.id).rollback == run.rollback


def test_browser_storage_is_put_back_and_shown(basket):
    page, fail = basket
    before = page.evaluate(HELD)
    assert fail().rollback.outcome == "restored"
    assert page.evaluate(HELD) == before


def test_what_was_sent_stands_even_where_storage_is_restored(basket):
    page, fail = basket
    page.evaluate("void (window.also = () => navigator.sendBeacon('/orders', 'tea'))")
    rollback = fail().rollback
    assert (rollback.outcome, rollback.sent[0].fields) == ("partly done", {"(body)": "tea"})
    assert page.evaluate("items") == ["Tea"]


@pytest.mark.parametrize(
    ("path", "outcome"),
    [("/cart/addItem", "partly done"), ("/basket", "not restored"), ("/search", "restored")],
)
def test_no_rollback_is_claimed_past_a_get_that_may_have_written(basket, path, outcome):
    page, fail = basket
    page.evaluate(f"void (window.also = () => fetch('{path}?item=tea'))")
    run = fail()
    assert (run.rollback.outcome, page.evaluate("items")) == (outcome, ["Tea"])
    assert (f"GET {path}" in f"{run.error} {run.rollback.detail}") == (outcome != "restored")


@pytest.mark.parametrize("set_state", ["() => {}", "() => { throw new Error('No') }"])
def test_a_rollback_that_did_not_take_is_not_claimed(basket, set_state):
    page, fail = basket
    page.evaluate(
        f"void (window.skilllab = {{getState: () => ({{items}}), setState: {set_state}}})"
    )
    assert fail().rollback.outcome == "not restored"
    assert page.evaluate("items") == ["Tea", "Tea"]


def test_what_the_person_did_during_a_run_is_not_undone(lab, start_server):
    with lab.open("market", seed=1, sandbox=True) as page:
        a, b = (each["id"] for each in page.call("search_products")["products"][:2])

        def meanwhile(_):
            page.call("add_to_cart", {"product_id": b})
            return call("give_up", reason="Tired")

        run = Errand(lab, start_server, page, call("add_to_cart", product_id=a), meanwhile).run
        assert (run.rollback.outcome, len(page.state["cart"])) == ("not restored", 2)


def test_approved_writes_stand_when_an_agent_gives_up(lab, start_server):
    with lab.open("market", seed=1) as page:
        product = page.call("search_products")["products"][0]["id"]
        script = call("add_to_cart", product_id=product), call("give_up", reason="Tired")
        agent = Errand(lab, start_server, page, *script)
        lab.approve(lab.decisions.next())
        assert (agent.run.rollback.outcome, len(page.state["cart"])) == ("partly done", 1)
        assert "add_to_cart" in agent.run.error.message
