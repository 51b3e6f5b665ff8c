"""Keeps widgets in step with a page."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING

from skilllab.core.values import Json
from skilllab.runtime.session import Session

if TYPE_CHECKING:
    from skilllab.widgets.panel import Panel

REFRESH_SECONDS = 0.04
"""The least time between updates. Jupyter drops messages that come too fast."""


class Wiring(ABC):
    """Lives on the core's thread."""

    def __init__(self, session: Session, *actions: Callable[..., Awaitable[Json]]) -> None:
        self.session = session
        self.panels: list[Panel] = []
        self._actions = actions
        self._is_stale = False
        self._refreshing: asyncio.Task[None] | None = None
        session.changed.connect(self.touch)

    @abstractmethod
    async def topics(self) -> dict[str, Json]:
        """What the widgets should show now."""

    async def attach(self, panel: "Panel") -> None:
        panel.offer(*self._actions)
        self.panels.append(panel)
        await self._publish()

    def touch(self) -> None:
        self._is_stale = True
        if self._refreshing is None or self._refreshing.done():
            self._refreshing = asyncio.create_task(self._refresh())

    async def _refresh(self) -> None:
        while self._is_stale:
            self._is_stale = False
            await self._publish()
            await asyncio.sleep(REFRESH_SECONDS)

    async def _publish(self) -> None:
        topics = await self.topics()
        for panel in self.panels:
            panel.show(**topics)
