"""The task "fulfil an order": demonstrations of it, and unseen cases.

Reserve each item, or its substitute if it is short; wrap if asked; make the slip; book the pickup.
"""

import copy
import random
from typing import get_args

from skilllab.core.demo import Demo
from skilllab.core.values import Json
from skilllab.sites.fulfilment.depot import Slot
from skilllab.sites.scripting import Case, Means, Page

LESSON_SEED = 1
LESSONS = (
    ("G-1001", "morning"),
    ("G-1005", "evening"),
    ("G-1008", "evening"),
    ("G-1011", "afternoon"),
)
"""Orders of that seed which show items in stock, sold out and short, with and without gift wrap."""


def demonstrate(page: Page, order_id: str, slot: str, by: Means = "ui") -> Demo:
    """Records the task on an open Fulfilment page."""
    state = page.state
    goal = f"Fulfil {order_id} for pickup in the {slot}"
    inputs = {"order_id": order_id, "slot": slot}
    with page.record(goal, inputs, f"fulfil-{order_id.lower()}") as recording:
        if by == "ui":
            _click_through(page, order_id, slot, state)
        else:
            _call_through(page, order_id, slot)
    return recording.demo


def unseen(page: Page, seed: int = 0) -> list[Case]:
    """A case for each order of a fresh page. The answers are worked out without the site's help."""
    start, chance = page.state, random.Random(seed)
    slots = {order_id: chance.choice(get_args(Slot)) for order_id in start["orders"]}
    return [
        Case(inputs={"order_id": order, "slot": slot}, end_state=_fulfilled(start, order, slot))
        for order, slot in slots.items()
    ]


def _call_through(page: Page, order_id: str, slot: str) -> None:
    this_order = {"order_id": order_id}
    order = page.call("get_order", this_order)
    for item in order["items"]:
        wanted = {"sku": item["sku"], "quantity": item["quantity"]}
        if not page.call("check_stock", wanted)["in_stock"]:
            wanted["sku"] = page.call("find_substitute", wanted)["sku"]
        page.call("reserve", this_order | wanted)
    if order["gift_wrap"]:
        page.call("gift_wrap", this_order)
    page.call("make_packing_slip", this_order)
    page.call("book_pickup", this_order | {"slot": slot})


def _click_through(page: Page, order_id: str, slot: str, state: Json) -> None:
    order = state["orders"][order_id]
    page.click(order_id)
    for item in order["items"]:
        product = state["stock"][item["sku"]]
        page.click("Check stock", within=product["name"])
        if product["available"] < item["quantity"]:
            page.click("Find substitute", within=product["name"])
        page.click("Reserve", within=product["name"])
    if order["gift_wrap"]:
        page.click("Gift-wrap")
    page.click("Make packing slip")
    page.select("Pickup time", slot)
    page.click("Book pickup")


def _fulfilled(start: Json, order_id: str, slot: str) -> Json:
    state = copy.deepcopy(start)
    stock, order = state["stock"], state["orders"][order_id]
    for item in order["items"]:
        sku = item["sku"]
        if stock[sku]["available"] < item["quantity"]:
            family = [other for other in stock if stock[other]["family"] == stock[sku]["family"]]
            sku = max(family, key=lambda other: stock[other]["available"])
        stock[sku]["available"] -= item["quantity"]
        item["reserved"] = sku
    contents = {item["reserved"]: item["quantity"] for item in order["items"]}
    wrapped = order["gift_wrap"]
    order.update(wrapped=wrapped, slip={"contents": contents, "wrapped": wrapped}, pickup=slot)
    return state
