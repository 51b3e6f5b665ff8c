"""Views of what changes without a signal, as when another process changes it."""

import asyncio
from contextlib import suppress

from skilllab.core.errors import SkillLabError
from skilllab.views.wiring import Outlet, Wiring

POLL_SECONDS = 0.25


class Polled(Wiring):
    """Looks at its topics several times a second while it has panels, until it is closed."""

    _is_closed = False
    _polling: asyncio.Task[None] | None = None

    async def attach(self, panel: Outlet) -> None:
        await super().attach(panel)
        if self._polling is None or self._polling.done():
            self._polling = asyncio.create_task(self._poll())

    def close(self) -> None:
        self._is_closed = True

    async def _poll(self) -> None:
        last = None
        await asyncio.sleep(POLL_SECONDS)
        while self.panels and not self._is_closed:
            with suppress(SkillLabError):  # the workspace is damaged, as any action will say
                if (topics := await self.topics()) != last:
                    for panel in self.panels:
                        panel.show(**topics)
                last = topics
            await asyncio.sleep(POLL_SECONDS)
