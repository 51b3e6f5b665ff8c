"""Keeps widgets in step with what they show."""

import asyncio
from abc import ABC, abstractmethod
from typing import Protocol

from skilllab.core.values import Json
from skilllab.widgets.actions import Action

REFRESH_SECONDS = 0.04
"""The least time between updates. Jupyter drops messages that come too fast."""


class Outlet(Protocol):
    """The Python end of a view's link: a notebook's `Panel`, or another transport's."""

    def offer(self, *actions: Action) -> None: ...

    def show(self, **topics: Json) -> None: ...


class Wiring(ABC):
    """Lives on the core's thread. Call `touch` whenever the topics may have changed."""

    def __init__(self, *actions: Action) -> None:
        self.panels: list[Outlet] = []
        self._actions = actions
        self._is_stale = False
        self._refreshing: asyncio.Task[None] | None = None

    @abstractmethod
    async def topics(self) -> dict[str, Json]:
        """What the widgets should show now."""

    async def attach(self, panel: Outlet) -> None:
        panel.offer(*self._actions)
        self.panels.append(panel)
        await self._publish()

    def detach(self, panel: Outlet) -> None:
        self.panels.remove(panel)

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
