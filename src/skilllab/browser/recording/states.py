"""Keeps up with a site's state during a recording, so that each call's effect can be seen."""

import asyncio
import re
from contextlib import suppress

from skilllab.browser.context import Context
from skilllab.browser.frame import ScriptError
from skilllab.browser.optin import NO_STATE, read_state
from skilllab.browser.protocol import Gone
from skilllab.browser.webmcp import Offer
from skilllab.core.errors import StepError
from skilllab.core.publication import PREFIX
from skilllab.core.values import Json

PROBE_SECONDS = 2
"""A tool that takes longer is not probed again."""
MOVES_ON = re.compile(r"next|more|prev|scroll|random|open|close|toggle|go_?to|navigate", re.I)
"""A tool so named may page through a list or change the view, however it is marked."""


class States:
    """Reads the opt-in's state or, failing that, probes the read-only tools with no arguments."""

    def __init__(self, context: Context) -> None:
        self.latest: asyncio.Future[Json] | None = None
        """The state since the last write, which may still be on its way."""
        self.readers: dict[str, None] = {}
        """The tools that were probed, in order."""
        self._context = context
        self._writes = 0
        self._read_at: tuple[int, list[str]] | None = None
        self._slow: set[str] = set()
        self._reading = asyncio.Lock()

    def wrote(self, *, read_now: bool = False) -> None:
        """Notes a write. One that the page made is read at once, as the next can come any time."""
        self._writes += 1
        self.latest = asyncio.create_task(self._read()) if read_now else None

    async def refresh(self) -> Json:
        """The state of a page that has settled. It is read only if it may have changed."""
        async with self._reading:
            moment = self._writes, [offer.tool.name for offer in self._probed()]
            if moment != self._read_at:
                state = await self._read()
                if self._writes == moment[0]:
                    self.latest, self._read_at = asyncio.Future(), moment
                    self.latest.set_result(state)
            return arrived(self.latest)

    def _probed(self) -> list[Offer]:
        listed = self._context.webmcp.offers(self._context.tab)
        offers = [offer for offer in listed if not offer.tool.name.startswith(PREFIX)]
        names = [offer.tool.name for offer in offers]
        if all(offer.tool.read_only for offer in offers):
            return []
        return [
            offer
            for offer in offers
            if (tool := offer.tool).read_only and not tool.input_schema.get("properties")
            if not (tool.form or tool.name in self._slow or MOVES_ON.search(tool.name))
            if names.count(tool.name) == 1
        ]

    async def _read(self) -> Json:
        with suppress(StepError, Gone, ScriptError):
            if (state := await read_state(self._context)) is not NO_STATE:
                return state
            results: dict[str, Json] = {}
            await asyncio.gather(*(self._probe(offer, results) for offer in self._probed()))
            return results or None
        return None

    async def _probe(self, offer: Offer, results: dict[str, Json]) -> None:
        name = offer.tool.name
        try:
            async with asyncio.timeout(PROBE_SECONDS):
                call = await self._context.webmcp.invoke(offer, {}, "user", quiet=True)
        except TimeoutError:
            self._slow.add(name)
        else:
            if call.error is None:
                results[name], self.readers[name] = call.result, None


def arrived(state: asyncio.Future[Json] | None) -> Json:
    return state.result() if state and state.done() and not state.cancelled() else None
