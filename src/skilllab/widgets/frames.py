"""Sends a page's frames no faster than a view paints them."""

import asyncio
import time
from collections.abc import Awaitable, Callable

IN_FLIGHT = 2
"""Frames that may be on their way. More would only add to the lag of a slow connection."""
PATIENCE = 2.0
"""Seconds without a painted frame after which nobody is taken to be looking."""


class FrameFeed:
    """Keeps only the newest frame, and has the stream stopped while no view is on screen."""

    def __init__(
        self, send: Callable[[int, bytes], None], stream: Callable[[bool], Awaitable[None]]
    ) -> None:
        self._send = send
        self._stream = stream
        self._newest: bytes | None = None
        self._is_unsent = False
        self._sent = 0
        self._sent_at = 0.0
        self._painted = 0
        self._is_streaming = False
        self._giving_up: asyncio.Task[None] | None = None

    def put(self, jpeg: bytes) -> None:
        """Drops repeats, apart from one now and then that finds out whether anyone still looks."""
        if jpeg != self._newest or time.monotonic() - self._sent_at >= PATIENCE:
            self._newest, self._is_unsent = jpeg, True
            self._pump()

    async def watch(self) -> None:
        """A view has come on screen, and may have missed frames."""
        self._is_unsent = self._newest is not None
        await self.painted(self._sent)

    async def wake(self) -> None:
        """Input shows that someone is looking, even if a dropped connection lost their frames."""
        if not self._is_streaming:
            await self.watch()

    async def painted(self, number: int) -> None:
        self._painted = max(self._painted, number)
        if self._giving_up:
            self._giving_up.cancel()
            self._giving_up = None
        self._pump()
        if not self._is_streaming:
            self._is_streaming = True
            await self._stream(True)

    def _pump(self) -> None:
        if not (self._newest and self._is_unsent):
            return
        if self._sent - self._painted < IN_FLIGHT:
            self._sent += 1
            self._sent_at = time.monotonic()
            self._is_unsent = False
            self._send(self._sent, self._newest)
        elif not self._giving_up:
            self._giving_up = asyncio.create_task(self._give_up())

    async def _give_up(self) -> None:
        await asyncio.sleep(PATIENCE)
        self._is_streaming = False
        await asyncio.shield(self._stream(False))
