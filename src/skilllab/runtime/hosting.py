"""Offers protocols on a page as WebMCP tools of its own, beside the site's."""

import asyncio
import json
from collections.abc import Iterable
from contextlib import suppress

from skilllab.browser import scripts
from skilllab.browser.context import Context
from skilllab.browser.protocol import Channel, Gone, Message
from skilllab.browser.signal import until
from skilllab.browser.tab import Tab
from skilllab.core.errors import UsageError
from skilllab.core.protocol import Protocol
from skilllab.core.skill import Skill

LISTING_SECONDS = 5


def protocols_of(sources: Iterable[object]) -> tuple[Protocol, ...]:
    """Protocols, and those of skills and of lists, each once."""
    found: dict[str, Protocol] = {}
    for source in sources:
        source = source.protocols if isinstance(source, Skill) else source
        if not isinstance(source, Protocol | list | tuple):
            raise UsageError(f"{source!r} is no protocol. Give an sl.Protocol or a skill.")
        for protocol in (source,) if isinstance(source, Protocol) else protocols_of(source):
            if found.setdefault(protocol.tool_name, protocol) != protocol:
                raise UsageError(f"Two protocols would be {protocol.tool_name}. Rename one.")
    return tuple(found.values())


class Host:
    """The tools come back with each document of the origin, in every tab, and on no other."""

    def __init__(self, context: Context, origin: str) -> None:
        self.protocols: dict[str, Protocol] = {}
        self._context = context
        self._origin = origin
        self._scripts: list[tuple[Channel, asyncio.Future[Message]]] = []
        context.joined.connect(self._arm)

    async def add(self, protocols: Iterable[Protocol]) -> None:
        """One that has the name of an earlier one takes its place."""
        added = {protocol.tool_name: protocol for protocol in protocols}
        if taken := (added.keys() - self.protocols.keys()) & self._listed():
            raise UsageError(f"The page has a tool {min(taken)} already. Rename the protocol.")
        await self._offer(self.protocols | added)

    async def remove(self, protocols: Iterable[Protocol]) -> None:
        gone = {protocol.tool_name for protocol in protocols}
        await self._offer({name: p for name, p in self.protocols.items() if name not in gone})

    async def _offer(self, protocols: dict[str, Protocol]) -> None:
        context, dropped = self._context, self.protocols.keys() - protocols.keys()
        context.prompts.check_clear()
        self.protocols = protocols
        for channel, added in self._scripts:
            with suppress(Gone):
                await channel.send("Page.removeScriptToEvaluateOnNewDocument", **await added)
        self._scripts.clear()
        offered: dict[Tab, list[str]] = {}
        for tab in context.tabs:
            self._arm(tab, tab.channel)
            with suppress(Gone):  # its next document will have them
                offered[tab] = await tab.main.lab.value(self._source)
        due = set(offered.get(context.tab, ()))
        await until(
            context.changed,
            lambda: context.closed or (due <= self._listed() and not dropped & self._listed()),
            LISTING_SECONDS,
        )

    def _listed(self) -> set[str]:
        return {offer.tool.name for offer in self._context.webmcp.offers(self._context.tab)}

    @property
    def _source(self) -> str:
        tools = [
            {"name": name, "description": p.summary, "inputSchema": p.input_schema, "text": p.text}
            for name, p in self.protocols.items()
        ]
        return f"hostProtocols(...{json.dumps([self._origin, tools])})"

    def _arm(self, tab: Tab, channel: Channel) -> None:
        if self.protocols and channel is tab.channel:
            added = channel.send(
                "Page.addScriptToEvaluateOnNewDocument",
                source=self._source,
                worldName=scripts.WORLD,
            )
            self._scripts.append((channel, added))
