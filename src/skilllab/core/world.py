"""What a program runs against: a live page, or a demonstration played back."""

from typing import Protocol

from skilllab.core.action import Action
from skilllab.core.screen.snapshot import Snapshot
from skilllab.core.values import Json


class Stale(Exception):
    """The page moved on between a look and an action. Nothing was done: look again."""


class World(Protocol):
    async def call(self, tool: str, arguments: dict[str, Json]) -> Json:
        """The tool's result, once the tool is there. Raises `ToolError`."""

    async def look(self) -> Snapshot:
        """The page, once it has settled. While a dialog is open, that is all there is."""

    async def act(self, action: Action) -> Action:
        """Carries out an action on the last snapshot, and returns it as done, with its downloads.

        The world itself checks that a field took its value. Raises `Stale` or `StepError`.
        """

    async def state(self) -> Json:
        """The site's own state, once the page has settled. None if it does not opt in."""

    async def changes(self) -> bool:
        """Waits for the page to differ from the last look. False when it is no use waiting."""
