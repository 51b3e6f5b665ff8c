"""The task "buy the cheapest one within a budget": demonstrations of it, and unseen cases."""

import math
import random

from skilllab.core.demo import Demo
from skilllab.core.errors import UsageError
from skilllab.core.values import Json
from skilllab.sites.scripting import Case, Means, Page

GOAL = "Buy the cheapest {query} under ${budget}"
LESSONS = (("mug", 20), ("lamp", 40))
"""The searches and budgets of two demonstrations. They have matches on every seed."""
SPARE_DOLLARS = 40
"""How far above the cheapest price a case's budget can be."""


def demonstrate(page: Page, query: str, budget: int, by: Means = "ui") -> Demo:
    """Records the task on an open Market page."""
    product = _cheapest(_products(page), query)
    if product["price"] > budget:
        raise UsageError(f"The cheapest {query} costs ${product['price']}. Raise the budget.")
    goal = GOAL.format(query=query, budget=budget)
    with page.record(goal, {"query": query, "budget": budget}, f"cheapest-{query}") as recording:
        if by == "ui":
            page.fill("Search", query)
            page.fill("Budget", str(budget))
            page.click("Add to cart", within=product["name"])
        else:
            page.call("search_products", {"query": query, "max_price": budget})
            page.call("add_to_cart", {"product_id": product["id"]})
    return recording.demo


def unseen(page: Page, count: int, seed: int = 0) -> list[Case]:
    """Distinct cases for this page's shop. Each has a match, and none is one of the lessons."""
    products = _products(page)
    kinds = sorted({product["name"].split()[-1].lower() for product in products})
    cases = []
    for kind in kinds:
        best = _cheapest(products, kind)
        line = {"product_id": best["id"], "name": best["name"], "price": best["price"]}
        end_state = {"cart": [line | {"quantity": 1}], "orders": []}
        least = math.ceil(best["price"])
        cases += [
            Case(inputs={"query": kind, "budget": budget}, end_state=end_state)
            for budget in range(least, least + SPARE_DOLLARS)
            if (kind, budget) not in LESSONS
        ]
    if count > len(cases):
        raise UsageError(f"One seed of Market has {len(cases)} cases. Open another for more.")
    return random.Random(seed).sample(cases, count)


def _products(page: Page) -> Json:
    return page.call("search_products", {})["products"]


def _cheapest(products: Json, query: str) -> Json:
    named = [product for product in products if query.lower() in product["name"].lower()]
    if not named:
        raise UsageError(f"Market sells no {query}. Try mug, lamp or kettle.")
    return min(named, key=lambda product: product["price"])
