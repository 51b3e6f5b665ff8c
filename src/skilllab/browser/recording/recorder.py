"""Listens to a context, and puts what is done there on a timeline."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from functools import partial
from pathlib import Path

from skilllab.browser import scripts
from skilllab.browser.frame import Frame, ScriptError
from skilllab.browser.optin import NO_STATE, read_state, reported_call
from skilllab.browser.prompts import Blocked, Dialog
from skilllab.browser.protocol import Channel, Gone, Message
from skilllab.browser.recording.hovers import Trail
from skilllab.browser.recording.states import States
from skilllab.browser.recording.timeline import Entry, Timeline
from skilllab.browser.screen import Screen
from skilllab.browser.screencast import Screencast
from skilllab.browser.tab import Tab
from skilllab.browser.webmcp import Invocation
from skilllab.core.action import MARKS, Action
from skilllab.core.demo import Scene
from skilllab.core.errors import StepError
from skilllab.core.screen import Snapshot
from skilllab.core.site import origin_of
from skilllab.core.tool import Call, Tool
from skilllab.core.values import Json

CAUSE_SECONDS = 0.3
"""A call that the page makes this soon after it came to rest is still put down to the person."""


class Recorder:
    def __init__(self, screen: Screen, screencast: Screencast) -> None:
        self.timeline = Timeline()
        self.secrets: dict[int, tuple[str, str]] = {}
        """By field, what kind of secret was typed there, and its text."""
        self.paths: dict[str, str] = {}
        """Where the files that may be uploaded are, by name. A page learns only the name."""
        self.tools: dict[str, Tool] = {}
        self._frame_origins: set[str] = set()
        self._visits = len(screen.context.visited)
        self.state: Json = NO_STATE
        self.states = States(screen.context)
        self._screen = screen
        self._screencast = screencast
        self.context = context = screen.context
        self._tab = context.tab
        self._queue: asyncio.Queue[Callable[[], Awaitable[None] | None]] = asyncio.Queue()
        self._worker = asyncio.create_task(self._work())
        self._resting: asyncio.Task[None] | None = None
        self._caused_until = 0.0
        self._muted = False
        self._trail: Trail | None = None
        self._calls: dict[Invocation, Entry] = {}
        self._surroundings: Json = None
        self._called = False
        self._downloads = len(context.downloads.finished)
        self._scripts: list[tuple[Channel, asyncio.Future[Message]]] = []
        self._undo = [
            context.heard.connect(self._heard),
            context.joined.connect(lambda _, channel: self._arm(channel)),
            context.webmcp.began.connect(self._call_began),
            context.webmcp.ended.connect(self._call_ended),
            context.prompts.answered.connect(self._answered),
            context.prompts.chosen.connect(self.know_files),
            screencast.watch(lambda *_: None),
        ]
        for channel in context.channels:
            self._arm(channel)

    @property
    def origins(self) -> set[str]:
        """Those that a tab visited, and those of the frames that were used."""
        return {*self.context.visited[self._visits :], *self._frame_origins}

    def know_files(self, paths: list[str]) -> None:
        self.paths |= {Path(path).name: path for path in paths}

    async def start(self) -> None:
        await self._rest()
        if self._screencast.latest is None and not self.context.prompts.dialog:
            self._screencast.latest = await self._screencast.screenshot()

    async def scene(self) -> Scene:
        """The page once it has settled, with everything before it on the timeline."""
        await self._rest()
        page, state = await self._screen.look(), await self.states.refresh()
        return Scene(snapshot=page, frame=self._screencast.latest, state=state)

    async def close(self) -> None:
        for undo in self._undo:
            undo()
        await self._queue.join()
        self._worker.cancel()
        self._stir()
        for channel, added in self._scripts:
            if added.done() and not added.exception():
                channel.send("Page.removeScriptToEvaluateOnNewDocument", **added.result())
        await self._in_every_frame("listen", False)

    @asynccontextmanager
    async def performing(self, action: Action, before: Snapshot | None) -> AsyncIterator[None]:
        """Records an action of the lab's own as it is, in place of the events that it causes."""
        await self._queue.join()
        await self.states.refresh()
        self._stir()
        entry = Entry(action, Scene(snapshot=before, frame=self._screencast.latest))
        self._note_use(self.context.tab.frame_of(action.target or 0))
        if action.verb in MARKS:
            self._add_hovers(action, before)
            for earlier in self.timeline.since_last_call():
                earlier.matters = True
        if action.verb in ("accept", "dismiss", "upload"):  # these report themselves
            yield
        else:
            self.timeline.add_whole(entry, action)
            self._muted, self._caused_until, self._trail = True, float("inf"), None
            try:
                yield
            except BaseException:
                with suppress(ValueError):
                    self.timeline.entries.remove(entry)
                raise
            finally:
                await self._in_every_frame("forgetEdit")
                self._muted = False
                if not self.context.closed:
                    self._tab = self.context.tab
        self._come_to_rest()

    # Events are handled in order by one worker, since some need another look at the page.

    async def _work(self) -> None:
        while True:
            job = await self._queue.get()
            try:
                if waiting := job():
                    await waiting
            except (Gone, StepError):  # its page has been closed
                pass
            finally:
                self._queue.task_done()
                self.context.changed.emit()

    def _heard(self, tab: Tab, frame: Frame, message: Message) -> None:
        kind = message["type"]
        if kind == "acted":
            if time.monotonic() < self._caused_until:
                self._queue.put_nowait(partial(self._reported, message, self.states.latest))
            self.states.wrote(read_now=True)
            return
        filling = any(each.offer.tool.form for each in self.context.webmcp.under_way)
        if self._muted or filling:
            if message.get("secret") and self._muted:
                self.secrets[message["target"]] = message["secret"], message["value"]
            return
        if kind == "step":
            self._stir()
            self._caused_until = float("inf")
        self._queue.put_nowait(partial(self._handle, tab, frame, message, self._screencast.latest))
        if kind in ("rest", "dragged", "scrolled") or (kind == "step" and "value" in message):
            self._come_to_rest()

    async def _handle(
        self, tab: Tab, frame: Frame, message: Message, picture: bytes | None
    ) -> None:
        last = self.timeline.last
        match message["type"]:
            case "step":
                await self._step(tab, frame, message, picture)
            case "doubled":
                self.timeline.double(message["target"])
            case "dragged" if last and last.did("click", "check"):
                self._dragged(last, message)
            case "abandoned" if last and last.did("click"):
                self.timeline.entries.pop()
            case "scrolled" if last and last.did("scroll"):
                last.change(value=message["edge"])
            case "over" if self._trail:
                self._trail.over(message["target"])
            case "seen" if self._trail:
                seen = {frame: Snapshot.model_validate(message["snapshot"])}
                self._trail.see(self._screen.composed(tab.main, seen))

    async def _step(self, tab: Tab, frame: Frame, message: Message, picture: bytes | None) -> None:
        verb, target, value = message["verb"], message["target"], message.get("value")
        last = self.timeline.last
        page = last.scene.snapshot if last else None
        if message.get("snapshot"):
            page = await self._whole_page(tab, frame, Snapshot.model_validate(message["snapshot"]))
        if message.get("newline") and last and last.did("press", target=target):
            self.timeline.entries.pop()
        if message.get("secret"):
            self.secrets[target] = message["secret"], value
        if verb == "upload":
            paths = [self.paths.get(name, name) for name in value]
            value = paths[0] if len(paths) == 1 else paths
        scene = Scene(snapshot=page, frame=picture)
        if tab is not self._tab and tab is not self.context.tab and not tab.closed:
            switch = Action(verb="switch_tab", value=self.context.tabs.index(tab))
            self.timeline.add_action(switch, scene)  # as in a headed window
            self.context.bring_forward(tab)
        self._tab = tab
        self._note_use(frame)
        if target is not None and not (page and page.has(target)):
            if verb not in ("press", "scroll"):
                return
            target = None
        label = page.describe(target) if page and target is not None else ""
        action = Action(verb=verb, target=target, value=value, label=label)
        self._add_hovers(action, page)
        self.timeline.add_action(action, scene)
        self._trail = None

    async def _whole_page(self, tab: Tab, frame: Frame, own: Snapshot) -> Snapshot:
        """One frame as it was before a step, among the others as they last were."""
        page = self._screen.composed(tab.main, {frame: own})
        if frame.parent and not page.has(own.columns["refs"][0]):
            await self._screen.look()
            page = self._screen.composed(tab.main, {frame: own})
        return page

    def _add_hovers(self, action: Action, page: Snapshot | None) -> None:
        is_scrolling = self.timeline.last and self.timeline.last.did("scroll")
        if self._trail and page and action.target is not None and not is_scrolling:
            for ref, before in self._trail.leading_to(action.target, page):
                hover = Action(verb="hover", target=ref, label=before.describe(ref))
                self.timeline.add_action(
                    hover, Scene(snapshot=before, frame=self._screencast.latest)
                )

    def _dragged(self, press: Entry, message: Message) -> None:
        page = press.scene.snapshot
        if message["selected"] or page is None:  # only text was selected
            self.timeline.entries.pop()
        elif (onto := next(filter(page.has, message["onto"]), None)) is not None:
            press.change(verb="drag", onto=onto, value=None)
        else:
            press.change(verb="drag", value=message["by"])

    def _answered(self, dialog: Dialog, accept: bool, text: str | None) -> None:
        page = Snapshot.of_dialog(dialog.url, dialog.kind, dialog.message)
        value = text if accept and dialog.kind == "prompt" else None
        action = Action(verb="accept" if accept else "dismiss", value=value)
        call = next((entry for entry in self._calls.values() if entry.step.kind == "call"), None)

        def add() -> None:
            entries = self.timeline.entries
            if call in entries:  # a replay must have its answer ready before the call
                entries.insert(entries.index(call), Entry(action, call.scene, matters=True))
            else:
                shown = action.model_copy(update={"target": 0, "label": page.describe(0)})
                entries.append(Entry(shown, Scene(snapshot=page, frame=self._screencast.latest)))

        self._queue.put_nowait(add)
        self._caused_until = float("inf")
        self._come_to_rest()

    def _call_began(self, invocation: Invocation) -> None:
        by_page = invocation.caller == "page"
        if by_page and (invocation.nested or time.monotonic() > self._caused_until):
            return  # the page will make it again by itself
        call = Call(tool=invocation.offer.tool.name, arguments=invocation.arguments)
        page = self._screen.composed(self.context.tab.main, {})
        entry = Entry(call, Scene(snapshot=page, frame=self._screencast.latest))
        entry.state = self.states.latest
        if not invocation.offer.tool.read_only:
            self.states.wrote()
        self._calls[invocation] = entry
        self._called = True
        self._note_use(invocation.offer.frame)
        self.tools[call.tool] = invocation.offer.tool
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
        self._called = True
        offers = self.context.webmcp.offers(self.context.tab, message["tool"])
        call = reported_call(message, offers[0].tool if offers else None)
        scene = self.timeline.last.scene if self.timeline.last else Scene()
        entry = Entry(call, scene, state=state)
        self.timeline.add_call(entry, refines=bool(message.get("refines")))

    # Between steps the page comes to rest, and what the last step did can be seen.

    def _stir(self) -> None:
        if self._resting:
            self._resting.cancel()

    def _come_to_rest(self) -> None:
        async def rest() -> None:
            with suppress(Gone, StepError):
                await self._rest()

        self._stir()
        self._resting = asyncio.create_task(rest())

    async def _rest(self) -> None:
        context = self.context
        await self._screen.settle()
        self._caused_until = min(self._caused_until, time.monotonic() + CAUSE_SECONDS)
        page = await self._screen.look()
        state = self.state
        with suppress(Blocked, Gone, ScriptError):
            state = await read_state(context)
        await self.states.refresh()
        await self._queue.join()
        offered = [offer.tool for offer in context.webmcp.offers(context.tab)]
        self.tools |= {tool.name: tool for tool in offered}
        surroundings = state, context.tab.main.document, offered
        if surroundings != self._surroundings and not self._called:
            for entry in self.timeline.since_last_call():
                entry.matters = True
        self.state, self._surroundings, self._called = state, surroundings, False
        self._trail = Trail(page)
        fresh, self._downloads = (
            context.downloads.finished[self._downloads :],
            len(context.downloads.finished),
        )
        if fresh and (last := self.timeline.last) and last.action:
            last.change(downloads=(*last.action.downloads, *(path.name for path in fresh)))
        context.changed.emit()

    def _note_use(self, frame: Frame | None) -> None:
        if frame and frame.url.startswith("http"):
            self._frame_origins.add(origin_of(frame.url))

    def _arm(self, channel: Channel) -> None:
        added = channel.send(
            "Page.addScriptToEvaluateOnNewDocument",
            source="listen(true)",
            worldName=scripts.WORLD,
            runImmediately=True,
        )
        self._scripts.append((channel, added))

    async def _in_every_frame(self, function: str, *arguments: Json) -> None:
        if not self.context.prompts.dialog:
            frames = [frame for tab in self.context.tabs for frame in tab.frames.values()]
            calls = (frame.run(function, *arguments) for frame in frames if not frame.navigating)
            await asyncio.gather(*calls, return_exceptions=True)
