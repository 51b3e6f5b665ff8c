import pytest

import skilllab as sl
from skilllab.sites.fulfilment import api, script


@pytest.fixture
def page(lab):
    with lab.open("fulfilment", seed=script.LESSON_SEED) as page:
        yield page


def reserve_all(page, order_id):
    for item in page.call("get_order", {"order_id": order_id})["items"]:
        wanted = {"sku": item["sku"], "quantity": item["quantity"]}
        sku = page.call("find_substitute", wanted)["sku"] if is_short(page, wanted) else item["sku"]
        page.call("reserve", {**wanted, "order_id": order_id, "sku": sku})


def is_short(page, wanted):
    return not page.call("check_stock", wanted)["in_stock"]


def test_the_ui_and_the_tools_are_recorded_alike_and_end_alike(page):
    start = page.state
    by_tools = script.demonstrate(page, "G-1005", "evening", by="tools")
    assert "Gift-wrapped" in page.evaluate("slip.textContent")
    page.restore(start)
    by_ui = script.demonstrate(page, "G-1005", "evening", by="ui")
    ui, tools = ([(s.tool, s.arguments, s.result) for s in d.steps] for d in (by_ui, by_tools))
    assert ui == tools
    assert by_ui.end_state == by_tools.end_state != start


def test_steps_out_of_order_are_refused_and_change_nothing(page):
    before, order = page.state, {"order_id": "G-1005"}
    for tool, arguments, reason in [
        ("gift_wrap", order, "Reserve every item first"),
        ("make_packing_slip", order, "Reserve every item first"),
        ("book_pickup", {**order, "slot": "morning"}, "packing slip first"),
        ("reserve", {**order, "sku": "TEA-C", "quantity": 4}, "0 left. Find a substitute"),
        ("reserve", {**order, "sku": "TEA-A", "quantity": 3}, "needs 4, not 3"),
        ("reserve", {**order, "sku": "JAR-A", "quantity": 1}, "nor anything like it"),
        ("release", {**order, "sku": "TEA-A"}, "not reserved"),
        ("find_substitute", {"sku": "TEA-A", "quantity": 500}, "Nothing in stock"),
        ("check_stock", {"sku": "TEA-Z", "quantity": 1}, "No product has the SKU"),
        ("get_order", {"order_id": "G-9"}, "No order has the id"),
    ]:
        with pytest.raises(sl.ToolError, match=reason):
            page.call(tool, arguments)
    assert page.state == before


def test_a_slip_holds_only_for_the_final_contents(page):
    stock, order = page.state["stock"], {"order_id": "G-1005"}
    reserve_all(page, "G-1005")
    slip = page.call("make_packing_slip", order)
    assert slip["contents"][0] == {"sku": "TEA-A", "name": "Jasmine Tea", "quantity": 4}
    page.call("gift_wrap", order)
    assert page.state["orders"]["G-1005"]["slip"] is None
    page.call("make_packing_slip", order)
    for line in slip["contents"]:
        page.call("release", {**order, "sku": line["sku"]})
    released = page.state["orders"]["G-1005"]
    assert (released["slip"], released["wrapped"], page.state["stock"]) == (None, False, stock)


def test_there_is_stock_for_every_order_and_a_booked_one_is_final(page):
    for order_id in page.state["orders"]:
        reserve_all(page, order_id)
    page.call("make_packing_slip", {"order_id": "G-1001"})
    page.call("book_pickup", {"order_id": "G-1001", "slot": "morning"})
    statuses = [order["status"] for order in page.call("list_orders")["orders"]]
    assert statuses == ["booked"] + ["packing"] * 11
    with pytest.raises(sl.ToolError, match="cannot be changed"):
        page.call("gift_wrap", {"order_id": "G-1001"})


def test_each_context_has_its_own_instance_and_a_restored_state_is_a_fork(lab, page):
    fresh = page.state
    reserve_all(page, "G-1001")
    changed = page.state
    page.reload()
    assert page.state == changed != fresh
    with lab.open("fulfilment", seed=script.LESSON_SEED) as other:
        assert other.state == fresh
        # Even a copy of the browser's storage does not lead a fork back to the original.
        other.evaluate(
            "all => Object.assign(localStorage, all)", page.evaluate("({...localStorage})")
        )
        other.restore(changed)
        reserve_all(other, "G-1002")
        assert other.state != changed
    assert page.state == changed


@pytest.mark.parametrize(
    ("spoil", "reason"),
    [
        (lambda state: state.pop("stock"), "state.stock: Field required"),
        (lambda state: state["stock"].pop("TEA-C"), "TEA-C, which is not in the stock"),
        (lambda state: state["orders"]["G-1001"].update(customer="x" * 70_000), "at most 64,000"),
    ],
)
def test_a_bad_state_is_refused(page, spoil, reason):
    before, state = page.state, page.state
    spoil(state)
    with pytest.raises(sl.SkillLabError, match=reason):
        page.restore(state)
    assert page.state == before


def test_the_longest_unused_instance_expires_and_a_reload_replaces_it(lab, page, monkeypatch):
    fresh = page.state
    monkeypatch.setattr(api, "MAX_INSTANCES", 1)
    with lab.open("fulfilment") as other:
        assert other.state != fresh
    with pytest.raises(sl.ToolError, match="expired"):
        page.call("list_orders")
    page.reload()
    assert page.state == fresh
