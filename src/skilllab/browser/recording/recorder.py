"""Listens to a context, and puts what is done there on a timeline, in order."""

import asyncio
import math
import re
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from functools import partial

from skilllab.browser import scripts
from skilllab.browser.frame import Frame
from skilllab.browser.optin import reported_call
from skilllab.browser.prompts import Blocked, Dialog
from skilllab.browser.protocol import Channel, Gone, Message, ProtocolError
from skilllab.browser.recording.aftermath import Aftermath
from skilllab.browser.recording.gestures import Gestures
from skilllab.browser.recording.hovers import Trail
from skilllab.browser.recording.states import States
from skilllab.browser.recording.timeline import Entry, Timeline
from skilllab.browser.screen import Screen
from skilllab.browser.screencast import Screencast
from skilllab.browser.tab import Tab
from skilllab.browser.webmcp import Invocation
from skilllab.core.action import MARKS, Action
from skilllab.core.demo import Scene
from skilllab.core.errors import RecordingError, StepError
from skilllab.core.screen import Snapshot
from skilllab.core.tool import Call
from skilllab.core.values import Json

CAUSE_SECONDS = 0.3
"""What the page does this soon after it came to rest is still put down to the person."""
PICTURE_SECONDS = 2
WINDOW_KEYS = re.compile(r"ControlOrMeta\+(Shift\+)?([lrtw]|Tab)|Alt\+(d|Arrow(Left|Right))|F[56]")
"""Shortcuts of a headed window itself. What they lead to is recorded instead."""


class Recorder:
    def __init__(self, screen: Screen, screencast: Screencast) -> None:
        self.context = context = screen.context
        self.timeline = Timeline()
        self.gestures = Gestures(screen, self.timeline)
        self.aftermath = Aftermath(screen, self.timeline)
        self.states = States(context)
        self._screen = screen
        self._screencast = screencast
        self._queue: asyncio.Queue[Callable[[], Awaitable[None] | None]] = asyncio.Queue()
        self._worker = asyncio.create_task(self._work())
        self._fault: Exception | None = None
        self._resting: asyncio.Task[None] | None = None
        self._caused_until = 0.0
        self._muted = False
        self._downloads = len(context.downloads.finished)
        self._calls: dict[Invocation, Entry] = {}
        self._scripts: list[tuple[Channel, asyncio.Future[Message]]] = []
        self._undo = [
            context.heard.connect(self._heard),
            context.steered.connect(self._steered),
            context.joined.connect(lambda _, channel: self._arm(channel)),
            context.webmcp.began.connect(self._call_began),
            context.webmcp.ended.connect(self._call_ended),
            context.prompts.answered.connect(self._answered),
            context.prompts.chosen.connect(self.gestures.know_files),
            screencast.watch(lambda *_: None),
        ]
        for channel in context.channels:
            self._arm(channel)

    async def start(self) -> None:
        await self._rest()
        await self._take_picture()

    async def scene(self) -> Scene:
        """The page once it has settled, with everything before it on the timeline."""
        page = await self._rest()
        await self._take_picture()
        return Scene(
            snapshot=page, frame=self._screencast.latest, state=await self.states.refresh()
        )

    async def close(self) -> None:
        for undo in self._undo:
            undo()
        self._stir()
        for channel, added in self._scripts:
            if added.done() and not added.exception():
                channel.send("Page.removeScriptToEvaluateOnNewDocument", **added.result())
        for frame in self.context.frames:
            if frame.lab_realm:
                frame.lab_realm.post("listen(false)")
        with suppress(TimeoutError):  # a page that hangs must not cost what was recorded
            await asyncio.wait_for(self._queue.join(), 5)
        self._worker.cancel()

    def check_whole(self) -> None:
        if self._fault:
            raise RecordingError(f"A step could not be recorded: {self._fault!r}") from self._fault

    @asynccontextmanager
    async def performing(self, action: Action, before: Snapshot | None) -> AsyncIterator[None]:
        """Records an action of the lab's own as it is, in place of the events that it causes."""
        await self._queue.join()
        await self.states.refresh()
        self._stir()
        if self._downloads != (downloads := len(self.context.downloads.finished)):
            self._downloads = downloads
            self.aftermath.attribute()  # to the step before, whose rest may have been cut short
        entry = Entry(action, self._scene(before))
        if action.target is not None:
            self.aftermath.used(self.context.tab.frame_of(action.target))
        if action.verb in MARKS:
            self.gestures.add_hovers(action.target, entry.scene)
            self.timeline.keep_since_last_call()
        if action.verb in ("accept", "dismiss", "upload"):  # these report themselves
            yield
        else:
            self.timeline.add_whole(entry, action)
            self._muted, self._caused_until, self.gestures.trail = True, math.inf, None
            try:
                yield
            except BaseException:
                with suppress(ValueError):
                    self.timeline.entries.remove(entry)
                self._muted = False
                raise
            await self._unmute()
        self._come_to_rest()

    async def _unmute(self) -> None:
        """Listens again, once every frame has sent what it had to say of the lab's own input."""
        frames = [] if self.context.prompts.dialog else self.context.frames
        asked = (frame.run("forgetEdit") for frame in frames if not frame.navigating)
        try:
            await asyncio.gather(*asked, return_exceptions=True)
        finally:
            self._muted = False

    async def _take_picture(self) -> None:
        """The stream lags the page. Its latest frame stands where no picture can be taken."""
        with suppress(Blocked, Gone, ProtocolError, StepError, TimeoutError):
            taking = self._screencast.screenshot()
            self._screencast.latest = await asyncio.wait_for(taking, PICTURE_SECONDS)

    def _scene(self, page: Snapshot | None = None) -> Scene:
        page = page or self._screen.composed(self.context.tab.main, {})
        return Scene(snapshot=page, frame=self._screencast.latest)

    async def _work(self) -> None:
        """Handles events one at a time, since some need another look at the page."""
        while True:
            job = await self._queue.get()
            try:
                with suppress(Gone, StepError):  # its page has been closed
                    if waiting := job():
                        await waiting
            except Exception as fault:
                self._fault = fault
            finally:
                self._queue.task_done()
                self.context.changed.emit()

    @property
    def _is_caused(self) -> bool:
        """Whether what the page does now follows from something that a person did."""
        return time.monotonic() < self._caused_until

    def _heard(self, tab: Tab, frame: Frame, message: Message) -> None:
        kind = message["type"]
        if kind == "acted":
            if self._is_caused:
                self._queue.put_nowait(partial(self._reported, message, self.states.latest))
            self.states.wrote(read_now=True)
            return
        self.gestures.note_secret(message)
        # Files that were chosen in advance arrive during the lab's own click, as a further step.
        is_own = self._muted and message.get("verb") != "upload"
        if is_own or any(each.offer.tool.form for each in self.context.webmcp.under_way):
            return
        is_key = self.context.headed and message.get("verb") == "press"
        if is_key and WINDOW_KEYS.fullmatch(message["value"]):
            return
        if kind == "step":
            self._stir()
            self._caused_until = math.inf
            self.aftermath.used(frame)
            message["in_background"] = tab is not self.context.tab and self.context.headed
            if message["in_background"]:
                self.context.bring_forward(tab)
        picture = self._screencast.latest
        self._queue.put_nowait(partial(self.gestures.handle, tab, frame, message, picture))
        if kind in ("rest", "dragged", "scrolled") or (kind == "step" and "value" in message):
            self._come_to_rest()

    def _steered(self, url: str, is_reload: bool) -> None:
        """Notes the use of a headed window's own address bar and buttons."""
        if self.context.headed and not self._muted and not self._is_caused:
            action = Action(verb="reload") if is_reload else Action(verb="goto", value=url)
            self._queue.put_nowait(partial(self.timeline.add_action, action, self._scene()))
            self._come_to_rest()

    def _answered(self, dialog: Dialog, accept: bool, text: str | None) -> None:
        value = text if accept and dialog.kind == "prompt" else None
        action = Action(verb="accept" if accept else "dismiss", value=value)
        scene = self._scene(Snapshot.of_dialog(dialog.url, dialog.kind, dialog.message))
        during = next(iter(self._calls.values()), None)
        self._queue.put_nowait(partial(self.timeline.add_answer, action, scene, during))
        self._caused_until = math.inf
        self._come_to_rest()

    def _call_began(self, invocation: Invocation) -> None:
        tool, by_page = invocation.offer.tool, invocation.caller == "page"
        if by_page and (invocation.nested or not self._is_caused):
            return  # the page will make it again by itself
        call = Call(tool=tool.name, arguments=invocation.arguments)
        self._calls[invocation] = entry = Entry(call, self._scene(), state=self.states.latest)
        if not tool.read_only:
            self.states.wrote()
        self.aftermath.called, self.aftermath.tools[tool.name] = True, tool
        self.aftermath.used(invocation.offer.frame)
        if by_page:
            self._queue.put_nowait(partial(self.timeline.add_call, entry))
        else:
            self._caused_until = 0
            self._queue.put_nowait(partial(self.timeline.entries.append, entry))

    def _call_ended(self, invocation: Invocation, call: Call) -> None:
        if entry := self._calls.pop(invocation, None):
            entry.step = call
            if not call.read_only:
                self.states.wrote(read_now=call.caller == "page")
            self._come_to_rest()

    def _reported(self, message: Message, state: asyncio.Future[Json] | None) -> None:
        self.aftermath.called = True
        offers = self.context.webmcp.offers(self.context.tab, message["tool"])
        call = reported_call(message, offers[0].tool if offers else None)
        entry = Entry(call, self._scene(), state=state)
        self.timeline.add_call(entry, refines=bool(message.get("refines")))

    def _stir(self) -> None:
        if self._resting:
            self._resting.cancel()

    def _come_to_rest(self) -> None:
        async def rest() -> None:
            with suppress(Gone, StepError):
                await self._rest()

        self._stir()
        self._resting = asyncio.create_task(rest())

    async def _rest(self) -> Snapshot:
        await self._screen.settle()
        self._caused_until = min(self._caused_until, time.monotonic() + CAUSE_SECONDS)
        page = await self._screen.look()
        await self.aftermath.read_state()
        await self.states.refresh()
        await self._queue.join()
        self.aftermath.attribute()
        self.gestures.trail = Trail(page)
        self.context.changed.emit()
        return page

    def _arm(self, channel: Channel) -> None:
        added = channel.send(
            "Page.addScriptToEvaluateOnNewDocument",
            source="listen(true)",
            worldName=scripts.WORLD,
            runImmediately=True,
        )
        self._scripts.append((channel, added))
