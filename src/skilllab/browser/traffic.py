"""The one place where a context's requests are intercepted."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from skilllab.browser.outgoing import ASKED_FOR, is_deliberate, outgoing
from skilllab.browser.protocol import Channel, Message
from skilllab.browser.seal import Seal
from skilllab.browser.signal import Signal
from skilllab.browser.tab import Tab
from skilllab.core.decision import Outgoing

MAY_WRITE = (*ASKED_FOR, "Ping", "Other")
ANSWER_SECONDS = 30
LINGER_SECONDS = 0.1


@dataclass(eq=False)
class Watch:
    """A run's say over what its pages send."""

    lets_tab_go: Callable[[str], bool]
    """Is put each navigation of a tab, redirects included."""
    lets_send: Callable[[Outgoing, bool], bool | Awaitable[bool]] | None = None
    """Is put each request that a page chose to send, and whether it is a navigation."""
    held: set[str] = field(default_factory=set)
    """Requests that were made to wait, until they are refused or their response comes."""


class Traffic:
    def __init__(self, seal: Seal | None, changed: Signal[[]]) -> None:
        self.dropped_page: Signal[[]] = Signal()
        """A tab's navigation was kept back, so it will come to nothing."""
        self._seal = seal
        self._changed = changed
        self._channels: list[tuple[Tab | None, Channel]] = []
        self._watches: list[Watch] = []
        self._tasks: set[asyncio.Task[None]] = set()

    def attach(self, tab: Tab | None, channel: Channel) -> None:
        """A service worker or a shared one has no tab."""
        self._channels.append((tab, channel))
        channel.on("Fetch.requestPaused", lambda event: self._paused(channel, event))
        if self._seal:
            channel.send("Fetch.enable")
        elif self._watches:
            self._intercept(tab, channel)

    @property
    def is_holding(self) -> bool:
        return any(watch.held for watch in self._watches)

    @contextmanager
    def watched(self, watch: Watch) -> Iterator[None]:
        """Requests that are still held at the end are dropped."""
        self._watches.append(watch)
        self._update()
        try:
            yield
        finally:
            self._watches.remove(watch)
            for _, channel in self._channels:
                for request in watch.held:
                    _fail(channel, request)
            # Most contexts are closed at once, so changing what they intercept would be wasted.
            asyncio.get_running_loop().call_later(LINGER_SECONDS, self._update)

    def _update(self) -> None:
        self._channels = [each for each in self._channels if not each[1].has_ended]
        for tab, channel in () if self._seal else self._channels:
            self._intercept(tab, channel)

    def _intercept(self, tab: Tab | None, channel: Channel) -> None:
        if any(watch.lets_send for watch in self._watches):
            channel.send("Fetch.enable", patterns=[{"resourceType": kind} for kind in MAY_WRITE])
        elif self._watches and tab and channel is tab.channel:
            channel.send("Fetch.enable", patterns=[{"resourceType": "Document"}])
        else:
            channel.send("Fetch.disable")

    def _paused(self, channel: Channel, event: Message) -> None:
        name, request = event["requestId"], event["request"]
        if "responseStatusCode" in event or "responseErrorReason" in event:
            channel.send("Fetch.continueRequest", requestId=name)
            return self._release(name)
        if self._is_tabs(event) and not all(
            watch.lets_tab_go(request["url"]) for watch in self._watches
        ):
            return self._drop(channel, event)
        is_page = event["resourceType"] == "Document"
        for watch in self._watches if is_deliberate(event) else ():
            verdict = not watch.lets_send or watch.lets_send(outgoing(request), is_page)
            if verdict is False:
                return self._drop(channel, event)
            if verdict is not True:
                watch.held.add(name)
                return self._start(self._hold(channel, event, verdict))
        return self._settle(channel, event, True, follow=False)

    async def _hold(self, channel: Channel, event: Message, verdict: Awaitable[bool]) -> None:
        name, goes = event["requestId"], False
        try:
            goes = await verdict and any(name in watch.held for watch in self._watches)
        finally:
            self._settle(channel, event, goes, follow=True)
            wait = ANSWER_SECONDS if goes else 0
            asyncio.get_running_loop().call_later(wait, self._release, name)

    def _settle(self, channel: Channel, event: Message, goes: bool, *, follow: bool) -> None:
        name = event["requestId"]
        if not goes:
            self._drop(channel, event)
        elif self._seal:
            self._start(self._answer(self._seal, channel, event))
        else:
            sent = channel.send("Fetch.continueRequest", requestId=name, interceptResponse=follow)
            if follow:  # the page may have given it up meanwhile
                sent.add_done_callback(lambda s: self._release(name) if s.exception() else None)

    async def _answer(self, seal: Seal, channel: Channel, event: Message) -> None:
        name = event["requestId"]
        if response := await seal.answer(event):
            channel.send("Fetch.fulfillRequest", requestId=name, **response)
        else:
            self._drop(channel, event)
        self._release(name)

    def _is_tabs(self, event: Message) -> bool:
        tabs = (tab.id for tab, _ in self._channels if tab)
        return event["resourceType"] == "Document" and event["frameId"] in tabs

    def _drop(self, channel: Channel, event: Message) -> None:
        _fail(
            channel,
            event["requestId"],
            "Aborted" if event["resourceType"] == "Document" else "Failed",
        )
        if self._is_tabs(event):
            self.dropped_page.emit()

    def _release(self, name: str) -> None:
        for watch in self._watches:
            if name in watch.held:
                watch.held.remove(name)
                self._changed.emit()

    def _start(self, work: Coroutine[Any, Any, None]) -> None:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)


def _fail(channel: Channel, request: str, reason: str = "Aborted") -> None:
    """An aborted navigation leaves a tab on the page that it shows."""
    channel.send("Fetch.failRequest", requestId=request, errorReason=reason)
