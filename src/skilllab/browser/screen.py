"""Waiting for a context's page to settle, and reading it whole, frames included."""

import asyncio
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple
from weakref import WeakKeyDictionary

from skilllab.browser.context import POPUP_SECONDS, Context
from skilllab.browser.frame import Frame
from skilllab.browser.prompts import Blocked
from skilllab.browser.protocol import Gone, ProtocolError
from skilllab.browser.scripts import SETTLE
from skilllab.browser.signal import until
from skilllab.core.screen import Snapshot

VARYING = re.compile(r"(?<=/)[^/ ]*\d[^/ ]*")
"""A part of a path that is likely to be an id."""
FRESH_SECONDS = 0.03
"""With no step in between, a page is not asked again so soon. Aiming checks its target anyway."""


class Calm(NamedTuple):
    waited: bool = False
    """The page was still at work when asked."""
    busy: bool = False
    """It has long timers, polls or sockets, so more may come."""
    aftermath: float = 0
    """Seconds until the last of the timers that actions set, and that were not waited for."""


class Screen:
    def __init__(self, context: Context) -> None:
        self.context = context
        self.working_frame: Frame | None = None
        """The child frame last acted in. The others, such as adverts, are not waited for."""
        self.sockets: set[str] = set()
        """Those that actions have sent messages down."""
        self.calm = Calm()
        """How the page was when it last settled."""
        self._fresh_until = 0.0
        self._fresh_page: Snapshot | None = None
        self._failures: dict[tuple[int, str, str], str] = {}
        self._last: WeakKeyDictionary[Frame, Snapshot] = WeakKeyDictionary()
        context.changed.connect(self.unsettle)
        context.webmcp.ended.connect(lambda *_: self.unsettle())

    @property
    def failures(self) -> list[str]:
        """What has gone wrong after actions, as in "the request POST /orders/*/pay failed"."""
        return list(self._failures.values())

    def unsettle(self) -> None:
        """Something has happened to the page, so what was seen a moment ago no longer holds."""
        self._fresh_until, self._fresh_page = 0, None

    async def rest(self) -> None:
        """Settles, unless the page has only just done so."""
        if time.monotonic() > self._fresh_until:
            self.calm = await self.settle()
            self._fresh_until, self._fresh_page = time.monotonic() + FRESH_SECONDS, None

    async def look_at_rest(self) -> Snapshot:
        """After `rest`: the page, which is read again only if it had to settle again."""
        if (page := self._fresh_page) is None:
            self._fresh_page = page = await self.look()
            self._fresh_until = time.monotonic() + FRESH_SECONDS
        return page

    async def settle(self) -> Calm:
        """Waits for what the last action set off: navigation, requests, timers and downloads."""
        context = self.context
        while True:
            tab = context.tab
            calm = Calm()
            if (child := self.working_frame) and child.id in tab.frames:
                calm = await self.settle_frame(child)
            main = await self.settle_frame(tab.main)
            if context.expects_popup:
                await until(context.changed, lambda: not context.expects_popup, POPUP_SECONDS)
            await context.downloads.finish()
            if context.tab is tab and (context.prompts.dialog or not tab.main.navigating):
                is_busy = main.busy or len(tab.frames) > 1
                return Calm(
                    calm.waited or main.waited, is_busy, max(calm.aftermath, main.aftermath)
                )

    async def outlast(self) -> None:
        """Stays for what actions have put off, such as a save after a pause in typing."""
        await asyncio.sleep((await self.settle()).aftermath)
        self.unsettle()

    async def settle_frame(self, frame: Frame) -> Calm:
        tab, prompts = self.context.tab, self.context.prompts
        waited = False
        while True:
            waited |= frame.navigating
            await tab.arrive(frame, unless=lambda: prompts.dialog)
            if prompts.dialog or tab.closed or frame.id not in tab.frames:
                return Calm(waited)
            with suppress(Gone, Blocked):
                report = await frame.page.value(f"{SETTLE}?.()") or {}
                self.context.downloads.expect(report.get("downloads", 0))
                self.sockets.update(report.get("sockets", ()))
                for what, when in report.get("failures", ()):
                    self._failures[frame.document, what, when] = VARYING.sub("*", what)
                if not frame.navigating:
                    waited |= report.get("waited", False)
                    return Calm(
                        waited, report.get("busy", False), report.get("aftermath", 0) / 1000
                    )
            waited = True

    async def look(self) -> Snapshot:
        """The front tab as it is now. While a dialog is open, that is all there is."""
        while True:
            if dialog := self.context.prompts.dialog:
                return Snapshot.of_dialog(dialog.url, dialog.kind, dialog.message)
            tab = self.context.tab
            try:
                await self._read(tab.main)
            except (Gone, Blocked):
                await self.settle()
            else:
                return self.composed(tab.main, {})

    def composed(self, frame: Frame, known: Mapping[Frame, Snapshot]) -> Snapshot:
        """A frame with its children inside, each as in `known` or else as last read."""
        snapshot = known.get(frame) or self._last.get(frame) or Snapshot(url=frame.url)
        for child in self._children(frame):
            host = frame.hosts.get(child.id)
            if host is not None and snapshot.has(host):
                snapshot = snapshot.graft(host, self.composed(child, known))
        return snapshot

    async def next_change(self, seconds: float) -> None:
        """Waits until the page changes, but no longer than this."""
        if not self.context.prompts.dialog:
            with suppress(Gone, Blocked):
                await self.context.tab.main.run("nextChange", seconds * 1000)
        self.unsettle()

    def _children(self, frame: Frame) -> list[Frame]:
        return [each for each in self.context.frames if each.parent is frame]

    async def _read(self, frame: Frame) -> None:
        last = self._last.get(frame) or Snapshot(url=frame.url)
        self._last[frame] = snapshot = last.updated(await frame.run("look", last.stamp))
        if children := self._children(frame):
            await asyncio.gather(*(self._read_child(frame, snapshot, each) for each in children))

    async def _read_child(self, parent: Frame, around: Snapshot, child: Frame) -> None:
        try:
            if around.has(await parent.host(child)):
                await self._read(child)
        except (Gone, ProtocolError):  # it is loading, or has just been removed
            self._last.pop(child, None)
