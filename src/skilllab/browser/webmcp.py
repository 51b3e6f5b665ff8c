"""A context's WebMCP tools, and every call to them, through Chromium's own domain."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import TypeAlias

from skilllab.browser.frame import Frame, thrown
from skilllab.browser.protocol import Channel, Gone, Message, ProtocolError, decode
from skilllab.browser.results import opened
from skilllab.browser.signal import Signal
from skilllab.browser.tab import Tab
from skilllab.core.errors import SkillLabError, ToolError
from skilllab.core.tool import Call, Caller, Tool
from skilllab.core.values import Json

Handler: TypeAlias = Callable[[dict[str, Json], Caller], Awaitable[Json]]

ANSWER_AFTER_NAVIGATION_SECONDS = 3
"""A tool that navigates is answered from the new page. Others that it cuts off never are."""


@dataclass(frozen=True)
class Offer:
    """A tool, and where it lives."""

    tool: Tool
    frame: Frame
    channel: Channel


@dataclass(eq=False)
class Invocation:
    offer: Offer
    arguments: dict[str, Json]
    caller: Caller
    nested: bool = False
    """The page made it while another call was under way."""
    quiet: bool = False
    """A probe of the lab's, of which nobody is told."""
    id: str | None = None
    accepted: bool = False
    navigated: bool = False
    began: float = field(default_factory=time.perf_counter)
    done: asyncio.Future[Call] = field(default_factory=asyncio.Future)


class WebMCP:
    def __init__(self, changed: Signal[[]]) -> None:
        self.enabled = True
        self.began: Signal[[Invocation]] = Signal()
        self.ended: Signal[[Invocation, Call]] = Signal()
        self.under_way: list[Invocation] = []
        self.handlers: dict[tuple[Frame, str], Handler] = {}
        """For tools that the lab hosts. Its own callers reach these without going by the page."""
        self._offers: dict[tuple[Frame, str], Offer] = {}
        self._changed = changed

    def watch(self, tab: Tab, channel: Channel) -> None:
        channel.on("WebMCP.toolsAdded", lambda event: self._added(tab, channel, event))
        channel.on("WebMCP.toolsRemoved", lambda event: self._removed(tab, event))
        channel.on("WebMCP.toolInvoked", lambda event: self._invoked(tab, channel, event))
        channel.on("WebMCP.toolResponded", self._responded)
        channel.send("WebMCP.enable").add_done_callback(self._note_support)

    def offers(self, tab: Tab, name: str | None = None) -> list[Offer]:
        """A tab's tools by name, the page's own before those of its frames."""
        found = (
            offer
            for offer in self._offers.values()
            if name in (None, offer.tool.name) and offer.frame.id in tab.frames
        )
        return sorted(found, key=lambda offer: (offer.tool.name, offer.frame is not tab.main))

    async def invoke(
        self, offer: Offer, arguments: dict[str, Json], caller: Caller, *, quiet: bool = False
    ) -> Call:
        """Calls a tool. Cancelling this cancels the tool. Raises `Gone` if it never started."""
        invocation = Invocation(offer, arguments, caller, quiet=quiet)
        if handler := self.handlers.get((offer.frame, offer.tool.name)):
            return await self._handle(invocation, handler)
        self.under_way.append(invocation)
        try:
            try:
                await offer.channel.send(
                    "WebMCP.invokeTool",
                    frameId=offer.frame.id,
                    toolName=offer.tool.name,
                    input=arguments,
                )
            except (ProtocolError, Gone) as error:
                if invocation.id is None:
                    raise Gone(str(error)) from None
            if invocation.id is None:  # the page may end before it says that the call began
                invocation.accepted = True
                if offer.channel.has_ended:
                    self.forget(offer.frame)
            return await asyncio.shield(invocation.done)
        finally:
            if invocation.id is None and not invocation.done.done():
                self.under_way.remove(invocation)
                invocation.done.cancel()
            elif not invocation.done.done():
                offer.channel.send("WebMCP.cancelInvocation", invocationId=invocation.id)
                self._end(invocation, error="cancelled before it answered")

    def forget(self, frame: Frame) -> None:
        """Chromium does not report the tools that go with a document."""
        self._offers = {key: offer for key, offer in self._offers.items() if key[0] is not frame}
        for invocation in self.under_way:
            if invocation.offer.frame is frame and (invocation.id or invocation.accepted):
                invocation.navigated = True
                asyncio.get_running_loop().call_later(
                    ANSWER_AFTER_NAVIGATION_SECONDS,
                    self._end,
                    invocation,
                    None,
                    "the page went away before the tool answered",
                )

    async def _handle(self, invocation: Invocation, handler: Handler) -> Call:
        invocation.id = ""  # Chromium does not know of it, and it outlives the document
        self.under_way.append(invocation)
        if not invocation.quiet:
            self.began.emit(invocation)
        try:
            self._end(invocation, await handler(invocation.arguments, invocation.caller))
        except SkillLabError as error:
            reason = error.reason if isinstance(error, ToolError) else str(error)
            self._end(invocation, error=reason)
        finally:
            self._end(invocation, error="cancelled before it answered")
        return invocation.done.result()

    def _note_support(self, reply: asyncio.Future[Message]) -> None:
        if isinstance(reply.exception(), ProtocolError):
            self.enabled = False

    def _added(self, tab: Tab, channel: Channel, event: Message) -> None:
        for about in event["tools"]:
            if frame := tab.frames.get(about["frameId"]):
                schema = about.get("inputSchema")
                tool = Tool(
                    name=about["name"],
                    description=about["description"],
                    input_schema=schema if isinstance(schema, dict) else {},
                    annotations=about.get("annotations", {}),
                    form="backendNodeId" in about,
                    frame=None if frame is tab.main else frame.url,
                )
                self._offers[frame, tool.name] = Offer(tool, frame, channel)
        self._changed.emit()

    def _removed(self, tab: Tab, event: Message) -> None:
        for about in event["tools"]:
            if frame := tab.frames.get(about["frameId"]):
                self._offers.pop((frame, about["name"]), None)
        self._changed.emit()

    def _invoked(self, tab: Tab, channel: Channel, event: Message) -> None:
        frame, name = tab.frames.get(event["frameId"], tab.main), event["toolName"]
        ours = (
            each
            for each in self.under_way
            if each.id is None and (each.offer.frame, each.offer.tool.name) == (frame, name)
        )
        if (invocation := next(ours, None)) is None:
            unlisted = Offer(Tool(name=name, description="", input_schema={}), frame, channel)
            offer = self._offers.get((frame, name), unlisted)
            given = decode(event["input"] or "{}")
            arguments = given if isinstance(given, dict) else {}
            nested = any(offer.tool.read_only or not each.quiet for each in self.under_way)
            invocation = Invocation(offer, arguments, "page", nested=nested)
            self.under_way.append(invocation)
        invocation.id = event["invocationId"]
        if not invocation.quiet:
            self.began.emit(invocation)

    def _responded(self, event: Message) -> None:
        # A tool that answers and then navigates is answered for again; the first answer counts.
        invocation = next(
            (each for each in self.under_way if each.id == event["invocationId"]), None
        )
        if invocation is None:
            return
        if event["status"] == "Completed":
            self._end(invocation, event.get("output"))
        elif "exception" in event:
            self._end(invocation, error=thrown(event["exception"]))
        else:
            self._end(invocation, error=event.get("errorText") or event["status"].lower())

    def _end(self, invocation: Invocation, output: Json = None, error: str | None = None) -> None:
        if invocation.done.done():
            return
        tool = invocation.offer.tool
        try:
            result = opened(tool.name, output)
        except ToolError as refusal:
            result, error = None, refusal.reason
        call = Call(
            tool=tool.name,
            arguments=invocation.arguments,
            result=result,
            error=error,
            caller=invocation.caller,
            read_only=tool.read_only,
            navigated_to=invocation.offer.frame.url if invocation.navigated else None,
            seconds=time.perf_counter() - invocation.began,
        )
        self.under_way.remove(invocation)
        invocation.done.set_result(call)
        if not invocation.quiet:
            self.ended.emit(invocation, call)
