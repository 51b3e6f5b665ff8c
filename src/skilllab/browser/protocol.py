"""The DevTools protocol over Chromium's private pipe."""

import asyncio
import itertools
import json
import re
from collections import defaultdict
from collections.abc import Callable
from typing import Any, TypeAlias, cast

import orjson

from skilllab.browser.signal import Signal
from skilllab.core.errors import SkillLabError, StepError

Message: TypeAlias = dict[str, Any]

GONE = re.compile("[cC]ontext|navigated or closed|was collected|Session with given id|No frame")
"""Words in the errors that Chromium gives when a command's document no longer exists."""
PATIENCE_SECONDS = 90
"""A page may be busy for any time. Chromium itself has hung if it is silent for so long."""


class ProtocolError(SkillLabError):
    """Chromium refused a command."""


class Gone(SkillLabError):
    """The document, frame or tab that a command was for has been replaced or closed."""


class Channel:
    """Commands to, and events from, the browser or one of its targets."""

    def __init__(self, connection: "Connection", session: str | None) -> None:
        self.connection = connection
        self.session = session
        self.events: defaultdict[str, Signal[[Message]]] = defaultdict(Signal)
        self._waiting: dict[int, tuple[str, asyncio.Future[Message]]] = {}
        self._ended: Callable[[], Exception] | None = None

    @property
    def has_ended(self) -> bool:
        return self._ended is not None

    def send(self, method: str, **params: Any) -> asyncio.Future[Message]:
        """Sends at once, so commands that are not awaited one by one travel together."""
        reply: asyncio.Future[Message] = asyncio.get_running_loop().create_future()
        reply.add_done_callback(lambda done: done.cancelled() or done.exception())
        if self._ended:
            reply.set_exception(self._ended())
        else:
            number = self.connection.write(self.session, method, params)
            self._waiting[number] = method, reply
            if self.session is None:
                reply.get_loop().call_later(PATIENCE_SECONDS, self._end_if_unanswered, number)
        return reply

    def on(self, event: str, listener: Callable[[Message], object]) -> Callable[[], None]:
        return self.events[event].connect(listener)

    def receive(self, message: Message) -> None:
        if "id" not in message:
            if signal := self.events.get(message["method"]):
                signal.emit(message["params"])
            return
        method, reply = self._waiting.pop(message["id"], ("", None))
        if reply is None or reply.done():
            return
        if error := message.get("error"):
            kind = Gone if GONE.search(error["message"]) else ProtocolError
            reply.set_exception(kind(f"{method}: {error['message']}"))
        else:
            reply.set_result(message["result"])

    def interrupt(self, error: Callable[[], Exception], methods: tuple[str, ...] = ("",)) -> None:
        """Fails the unanswered commands whose names begin in one of these ways."""
        for method, reply in self._waiting.values():
            if method.startswith(methods) and not reply.done():
                reply.set_exception(error())

    def end(self, error: Callable[[], Exception]) -> None:
        self._ended = self._ended or error
        self.interrupt(error)

    def _end_if_unanswered(self, number: int) -> None:
        if number in self._waiting:
            self.connection.close()


def crashed() -> StepError:
    return StepError("browser_crashed", "Chromium stopped. Open the page again to restart it.")


class Connection(asyncio.Protocol):
    """JSON messages, each ended by a zero byte."""

    def __init__(self) -> None:
        self.browser = Channel(self, None)
        self.lost = asyncio.Event()
        self.on_lost: Signal[[]] = Signal()
        self._channels: dict[str | None, Channel] = {None: self.browser}
        self._ids = itertools.count(1)
        self._partial: list[bytes] = []

    def attach(self, session: str) -> Channel:
        self._channels[session] = Channel(self, session)
        return self._channels[session]

    def detach(self, session: str | None) -> None:
        if channel := self._channels.pop(session, None):
            channel.end(lambda: Gone("The page was closed."))

    def write(self, session: str | None, method: str, params: Message) -> int:
        message = {"id": (number := next(self._ids)), "method": method, "params": params}
        if session:
            message["sessionId"] = session
        self._transport.write(orjson.dumps(message) + b"\0")
        return number

    def close(self) -> None:
        self._transport.abort()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)

    def data_received(self, data: bytes) -> None:
        *whole, rest = data.split(b"\0")
        for ending in whole:
            message = decode(b"".join((*self._partial, ending)))
            self._partial.clear()
            if channel := self._channels.get(message.get("sessionId")):
                channel.receive(message)
        self._partial.append(rest)

    def connection_lost(self, exc: Exception | None) -> None:
        for channel in self._channels.values():
            channel.end(crashed)
        self.lost.set()
        self.on_lost.emit()


def decode(text: bytes | str) -> Any:
    """JSON from a page, whose strings may hold half of a surrogate pair."""
    try:
        return orjson.loads(text)
    except orjson.JSONDecodeError:
        return json.loads(json.dumps(json.loads(text), ensure_ascii=False).encode(errors="replace"))
