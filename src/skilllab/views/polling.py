"""Views of what changes without a signal, as when another process changes it."""

import asyncio
from contextlib import suppress

from skilllab.core.errors import SkillLabError
from skilllab.core.values import Json
from skilllab.views.wiring import Outlet, Wiring
from skilllab.widgets.actions import Action

POLL_SECONDS = 0.25


class Polled(Wiring):
    """Looks at its topics several times a second while it has panels, until it is closed."""

    def __init__(self, *actions: Action) -> None:
        super().__init__(*actions)
        self._is_closed = False
        self._polling: asyncio.Task[None] | None = None
        self._in_turn = asyncio.Lock()
        """A slow look must not overwrite a later one."""
        self._shown: dict[str, Json] = {}

    async def attach(self, panel: Outlet) -> None:
        await super().attach(panel)
        panel.show(**self._shown)
        if self._polling is None or self._polling.done():
            self._polling = asyncio.create_task(self._poll())

    def close(self) -> None:
        self._is_closed = True

    async def _publish(self) -> None:
        async with self._in_turn:
            topics = await self.topics()
            news = {name: value for name, value in topics.items() if value != self._shown.get(name)}
            self._shown = topics
            for panel in self.panels if news else ():
                panel.show(**news)

    async def _poll(self) -> None:
        await asyncio.sleep(POLL_SECONDS)
        while self.panels and not self._is_closed:
            with suppress(SkillLabError):  # the workspace is damaged, as any action will say
                await self._publish()
            await asyncio.sleep(POLL_SECONDS)
