import pytest

import skilllab as sl

EMPTY = {"cart": [], "orders": []}


@pytest.fixture
def page(lab):
    with lab.open("market", seed=1) as page:
        yield page


def search(page, **filters):
    return page.call("search_products", filters)["products"]


def texts(page, selector):
    return page.evaluate(f"[...document.querySelectorAll('{selector}')].map(e => e.textContent)")


@pytest.mark.parametrize("seed", [0, 1, 2, 77, 123456])
def test_every_seed_is_fit_for_teaching(lab, seed):
    with lab.open("market", seed=seed) as page:
        products = search(page)
        assert len(search(page, query="mug", max_price=20)) >= 4
        assert len(search(page, query="lamp", max_price=40)) >= 4
    prices = [product["price"] for product in products]
    assert len(set(prices)) == len({product["id"] for product in products}) == 60
    assert all(price % 1 for price in prices)
    for kind in {product["name"].split()[-1] for product in products}:
        alike = [product for product in products if kind.lower() in product["name"].lower()]
        assert len(alike) == 6
        cheapest, second, third, *_ = sorted(alike, key=lambda product: product["price"])
        for key in (alike.index, lambda product: product["rating"]):
            assert sorted([cheapest, second, third], key=key)[1] == cheapest


def test_the_seed_decides_the_shop(lab, page):
    with lab.open("market", seed=1) as same, lab.open("market", seed=2) as other:
        assert search(same) == search(page) != search(other)


def test_a_search_filters_sorts_and_shows(page):
    everything = search(page)
    found = search(page, category="kitchen", max_price=25, sort="price_high")
    wanted = [p for p in everything if p["category"] == "kitchen" and p["price"] <= 25]
    assert found == sorted(wanted, key=lambda product: -product["price"])
    assert texts(page, "#products h3") == [product["name"] for product in found]
    assert page.evaluate("[...new FormData(filters).values()]") == [
        "",
        "25",
        "price_high",
        "kitchen",
    ]
    assert search(page, query=" MUGS ") == search(page, query="mug")
    assert search(page, query="piano") == []
    assert page.evaluate("nothing.checkVisibility()")


def test_the_ui_is_recorded_as_calls_with_only_what_the_person_set(page):
    with page.record() as recording:
        page.click("Search")
        page.keyboard.type("mug")
        page.keyboard.press("Enter")
        page.click("Add to cart", within="Harbour Mug")
        page.click("More")
        page.fill("Budget", "99.5")
        page.select("Sort", "Best rated")
        page.click("Fern Mug")
        page.fill("Recipient", "<b>Ada</b>")
        page.click("Checkout")
    assert [(step.tool, step.arguments) for step in recording.demo.steps] == [
        ("search_products", {"query": "mug"}),
        ("add_to_cart", {"product_id": "P101"}),
        ("set_quantity", {"product_id": "P101", "quantity": 2}),
        ("search_products", {"query": "mug", "max_price": 99.5, "sort": "rating"}),
        ("get_product", {"product_id": "P111"}),
        ("checkout", {"recipient": "<b>Ada</b>"}),
    ]
    [order] = page.state["orders"]
    assert order["total"] == 2 * order["items"][0]["price"]
    assert page.state["cart"] == []
    assert texts(page, "#receipt")[0].endswith("for <b>Ada</b>")


def test_the_cart_survives_a_reload_and_belongs_to_one_context(lab, page):
    page.call("add_to_cart", {"product_id": "P101", "quantity": 2})
    page.call("add_to_cart", {"product_id": "P104"})
    page.call("add_to_cart", {"product_id": "P101"})
    page.reload()
    assert [line["quantity"] for line in page.call("get_cart")["items"]] == [3, 1]
    with lab.open("market", seed=1) as other:
        assert other.state == EMPTY
        other.restore(page.state)
        assert texts(other, "#lines h3") == ["Harbour Mug", "Halo Lamp"]
        other.call("remove_from_cart", {"product_id": "P101"})
        assert texts(other, "#lines h3") == ["Halo Lamp"]
    assert len(page.state["cart"]) == 2


def test_refusals_say_why_and_change_nothing(page):
    with pytest.raises(sl.ToolError, match="cart is empty"):
        page.call("checkout")
    page.call("add_to_cart", {"product_id": "P101", "quantity": 99})
    before = page.state
    for tool, product_id, reason in [
        ("add_to_cart", "P999", "No product has the id P999"),
        ("add_to_cart", "P101", "from 1 to 99"),
        ("remove_from_cart", "P104", "Halo Lamp is not in the cart"),
    ]:
        with pytest.raises(sl.ToolError, match=reason):
            page.call(tool, {"product_id": product_id})
    with pytest.raises(sl.SkillLabError, match="cart and orders"):
        page.restore({"cart": 3})
    page.click("More")
    assert "from 1 to 99" in texts(page, "#problem")[0]
    assert page.state == before
