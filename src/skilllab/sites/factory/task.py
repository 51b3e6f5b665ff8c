"""Factory's task: build an electric motor."""

from typing import Protocol

from skilllab.core.values import Json
from skilllab.sites import scripting
from skilllab.sites.factory import script


class Page(scripting.Page, Protocol):
    def restore(self, state: Json) -> None: ...


def setup(page: Page) -> str:
    """A seed that has too little gets copper, and then worn gears to salvage, until it will do."""
    state = page.state
    if script.solve(state) is None:
        state["deposits"]["copper_ore"] = max(state["deposits"]["copper_ore"], 1)
        while script.solve(state) is None:
            state["inventory"]["worn_gear"] += 1
        page.restore(state)
    return script.GOAL


def check(page: Page) -> bool:
    """The motor may have been put in a tray."""
    state = page.state
    places = [state["inventory"], *state["trays"].values()] if state else []
    return any(place.get("electric_motor") for place in places)
