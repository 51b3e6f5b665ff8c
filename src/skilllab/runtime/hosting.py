"""Offers tools on a page as WebMCP tools of its own, beside the site's. Python answers them."""

import asyncio
import json
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from skilllab.browser import scripts
from skilllab.browser.context import Context
from skilllab.browser.frame import Frame, Realm
from skilllab.browser.protocol import Channel, Gone, Message
from skilllab.browser.signal import until
from skilllab.browser.tab import Tab
from skilllab.core.errors import SkillLabError, ToolError, UsageError
from skilllab.core.protocol import Protocol
from skilllab.core.site import origin_of
from skilllab.core.skill import Skill
from skilllab.core.tool import Caller, Tool
from skilllab.core.values import Json
from skilllab.runtime.schemas import fault

LISTING_SECONDS = 5


@dataclass(frozen=True)
class Asked:
    """A call to a hosted tool. Its arguments fit the tool's schema."""

    arguments: dict[str, Json]
    caller: Caller
    """The lab's own callers never go through the page, so a script cannot pass for one."""
    tab: Tab


@dataclass(frozen=True)
class Hosted:
    tool: Tool
    handle: Callable[[Asked], Awaitable[Json]]
    """Gives the result, or raises a `SkillLabError`."""
    origins: tuple[str, ...] = ()
    """The only ones whose documents get it. By default, the site's."""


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


def delivering(protocol: Protocol) -> Hosted:
    async def deliver(_: Asked) -> str:
        return protocol.text

    tool = Tool(
        name=protocol.tool_name,
        description=protocol.summary,
        input_schema=protocol.input_schema,
        annotations={"readOnly": True},
    )
    return Hosted(tool, deliver)


class Host:
    """The tools come back with each document of their origin, in every tab, and on no other."""

    def __init__(self, context: Context, origin: str) -> None:
        self._context = context
        self._origin = origin
        self._groups: dict[str, dict[str, Hosted]] = {}
        self._scripts: list[tuple[Channel, asyncio.Future[Message]]] = []
        self._calls: set[asyncio.Task[None]] = set()
        context.joined.connect(self._arm)
        context.heard.connect(self._heard)

    def group(self, name: str) -> dict[str, Hosted]:
        return dict(self._groups.get(name, {}))

    def put(self, group: str, tools: Iterable[Hosted]) -> None:
        """Offers these in place of the group's earlier ones. A site's own tool keeps its name."""
        self._groups[group] = {hosted.tool.name: hosted for hosted in tools}
        for channel, added in self._scripts:
            added.add_done_callback(partial(_remove_script, channel))
        self._scripts.clear()
        for tab in self._context.tabs:
            self._arm(tab, tab.channel)
            with suppress(Gone):  # its next document will have them
                tab.main.lab.post(self._source)

    async def offer(self, group: str, tools: Iterable[Hosted]) -> None:
        """As `put`, and waits until the page in front lists just what it should."""
        context, before = self._context, set(self._ours())
        self.put(group, tools)
        if context.closed or context.prompts.dialog:
            return
        with suppress(Gone, TimeoutError):
            async with asyncio.timeout(LISTING_SECONDS):
                due = set(await context.tab.main.lab.value(self._source))
                await until(
                    context.changed,
                    lambda: context.closed or self._listed() & (before | due) == due,
                    None,
                )

    async def add(self, group: str, tools: Iterable[Hosted]) -> None:
        """One that has the name of an earlier one takes its place."""
        self._context.prompts.check_clear()
        added, kept = {hosted.tool.name: hosted for hosted in tools}, self.group(group)
        if taken := (added.keys() - kept.keys()) & self._listed():
            raise UsageError(f"The page has a tool {min(taken)} already. Give yours another name.")
        await self.offer(group, (kept | added).values())

    async def remove(self, group: str, names: Iterable[str]) -> None:
        gone = set(names)
        await self.offer(group, [each for n, each in self.group(group).items() if n not in gone])

    @property
    def _tools(self) -> dict[str, Hosted]:
        return {name: each for group in self._groups.values() for name, each in group.items()}

    def _listed(self) -> set[str]:
        return {offer.tool.name for offer in self._context.webmcp.offers(self._context.tab)}

    def _ours(self) -> list[str]:
        front = None if self._context.closed else self._context.tab.main
        return [name for frame, name in self._context.webmcp.handlers if frame is front]

    @property
    def _source(self) -> str:
        tools = [
            {
                "origins": hosted.origins or [self._origin],
                "name": name,
                "description": hosted.tool.description,
                "inputSchema": hosted.tool.input_schema,
                "annotations": {f"{key}Hint": on for key, on in hosted.tool.annotations.items()},
            }
            for name, hosted in self._tools.items()
        ]
        return f"hostTools(JSON.parse({json.dumps(json.dumps(tools))}))"

    def _arm(self, tab: Tab, channel: Channel) -> None:
        if channel is tab.channel and self._tools:
            tab.left_document.connect(self._forget)
            added = channel.send(
                "Page.addScriptToEvaluateOnNewDocument",
                source=self._source,
                worldName=scripts.WORLD,
            )
            self._scripts.append((channel, added))

    def _forget(self, frame: Frame) -> None:
        handlers = self._context.webmcp.handlers
        for key in [key for key in handlers if key[0] is frame]:
            del handlers[key]

    def _heard(self, tab: Tab, frame: Frame, message: Message) -> None:
        if frame is not tab.main:
            return
        if message["type"] == "hosting":
            self._forget(frame)
            for name in message["names"]:
                self._context.webmcp.handlers[frame, name] = partial(self._handle, tab, name)
        elif message["type"] == "hostedCall":
            self._calls.add(task := asyncio.create_task(self._answer(tab, frame.lab, message)))
            task.add_done_callback(self._calls.discard)

    async def _answer(self, tab: Tab, realm: Realm, call: Message) -> None:
        """A failure goes as a result, since WebMCP would keep a thrown message from the caller."""
        answer = _failure("It was cut off.")
        try:
            answer = await self._handle(tab, call["tool"], call["input"], "page")
        except SkillLabError as error:
            answer = _failure(error.reason if isinstance(error, ToolError) else str(error))
        finally:
            realm.post(f"answerCall({call['id']}, {json.dumps(json.dumps(answer))})")

    async def _handle(
        self, tab: Tab, name: str, arguments: dict[str, Json], caller: Caller
    ) -> Json:
        hosted = self._tools.get(name)
        if hosted is None or origin_of(tab.main.url) not in (hosted.origins or [self._origin]):
            raise ToolError(name, "it is not offered on this page.", "tool_missing")
        if problem := fault(hosted.tool.input_schema, arguments):
            raise ToolError(name, problem, "invalid_input")
        return await hosted.handle(Asked(arguments, caller, tab))


def _failure(message: str) -> Json:
    return {"isError": True, "content": [{"type": "text", "text": message}]}


def _remove_script(channel: Channel, added: asyncio.Future[Message]) -> None:
    if not added.cancelled() and added.exception() is None:
        channel.send("Page.removeScriptToEvaluateOnNewDocument", **added.result())
