"""The context that the next run will use, made and warmed while the lab is idle."""

import asyncio
from contextlib import suppress

from skilllab.browser.browser import Browser
from skilllab.browser.context import Context
from skilllab.core.errors import SkillLabError


class Spares:
    def __init__(self, browser: Browser) -> None:
        self._browser = browser
        self._next: asyncio.Task[Context] | None = None

    def prepare(self) -> None:
        self._next = self._next or asyncio.create_task(self._make())

    async def take(self) -> Context:
        making, self._next = self._next, None
        if making:
            with suppress(SkillLabError):  # it went down with its browser
                has_waited = making.done()
                spare = await making
                if has_waited:  # so it may have died unheard
                    await spare.tab.channel.send("Runtime.evaluate", expression="0")
                return spare
        return await self._browser.new_context(watched=False)

    async def finish(self) -> None:
        if self._next:
            await self._next

    async def _make(self) -> Context:
        context = await self._browser.new_context(watched=False)
        if asyncio.current_task() is self._next:  # no run is waiting for it yet
            await context.tab.warm_up()
        return context
