"""Market's task: buy the cheapest product of a kind within a budget."""

from skilllab.core.values import Json
from skilllab.sites.market import script
from skilllab.sites.scripting import Page


def setup(page: Page, seed: int) -> tuple[str, dict[str, Json], Json]:
    [case] = script.unseen(page, 1, seed)
    return script.GOAL.format(**case.inputs), case.inputs, case.end_state["cart"]


def check(page: Page, expected: Json) -> bool:
    """One of that product and nothing else, whether it is still in the cart or ordered."""
    state = page.state or {"cart": [], "orders": []}
    ordered = [line for order in state["orders"] for line in order["items"]]
    return bool(state["cart"] + ordered == expected)
