"""Pictures of a context's front tab: a stream while anyone watches, or one on request."""

from base64 import b64decode
from collections.abc import Callable
from functools import partial

from skilllab.browser.context import Context
from skilllab.browser.protocol import Message, ProtocolError
from skilllab.browser.signal import Signal
from skilllab.browser.tab import Tab

JPEG = {"format": "jpeg", "quality": 75}


class Screencast:
    def __init__(self, context: Context) -> None:
        self.latest: bytes | None = None
        self._context = context
        self._frames: Signal[[bytes, int, int]] = Signal()
        self._watchers = 0
        self._tab: Tab | None = None
        self._stop_listening: Callable[[], None] = lambda: None
        context.changed.connect(self._follow)

    def watch(self, on_frame: Callable[[bytes, int, int], object]) -> Callable[[], None]:
        """Streams JPEGs with their width and height, and returns what stops that."""
        disconnect = self._frames.connect(on_frame)
        self._watchers += 1
        if self.latest:  # a still page sends nothing new
            on_frame(self.latest, *self._context.viewport)
        self._follow()

        def stop() -> None:
            disconnect()
            self._watchers -= 1
            self._follow()

        return stop

    async def screenshot(self) -> bytes:
        self._context.prompts.check_clear()
        self._context.draw_in_full()
        capture = partial(
            self._context.tab.channel.send, "Page.captureScreenshot", optimizeForSpeed=True, **JPEG
        )
        try:
            reply = await capture()
        except ProtocolError:  # a new page has nothing to show until its first paint
            await self._context.tab.main.run("painted")
            reply = await capture()
        return b64decode(reply["data"])

    def _follow(self) -> None:
        wanted = self._context.tab if self._watchers and not self._context.closed else None
        if wanted is self._tab:
            return
        if self._tab:
            self._stop_listening()
            self._tab.channel.send("Page.stopScreencast")
        self._tab, self.latest = wanted, None
        if wanted:
            self._context.draw_in_full()
            self._stop_listening = wanted.channel.on("Page.screencastFrame", self._received)
            # Chromium drops frames that we are late for, and the last may be among them.
            wanted.channel.send("Page.startScreencast", sendLastFrame=True, **JPEG)

    def _received(self, event: Message) -> None:
        if self._tab:
            self._tab.channel.send("Page.screencastFrameAck", sessionId=event["sessionId"])
        self.latest = b64decode(event["data"])
        size = event["metadata"]
        self._frames.emit(self.latest, round(size["deviceWidth"]), round(size["deviceHeight"]))
