"""A tab: its frames, and how far each has got in navigating."""

import asyncio
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from skilllab.browser import scripts
from skilllab.browser.frame import REFS_PER_DOCUMENT, Frame, Realm
from skilllab.browser.protocol import Channel, Message, decode
from skilllab.browser.signal import Signal, until
from skilllab.core.errors import StepError

SAME_DOCUMENT = ("sameDocument", "historySameDocument")
CHILDREN = [{"type": "iframe"}, {"type": "worker"}, {"type": "worklet"}]
"""Chromium pauses a page's workers whether or not we ask for them, so we must let them go."""


@dataclass(frozen=True)
class Setup:
    """What the tabs of one context have in common."""

    watched: bool
    documents: Iterator[int]
    changed: Signal[[]]
    heard: Signal[["Tab", Frame, Message]]
    """What our code in a page reports."""
    steered: Signal[[str, bool]]


class Tab:
    def __init__(
        self, channel: Channel, target: str, setup: Setup, *, is_placeholder: bool
    ) -> None:
        self.channel = channel
        self.id = target
        self.main = Frame(target, None)
        self.frames = {target: self.main}
        self.channels: list[Channel] = []
        """The tab's own, and one for each frame that lives in another process."""
        self.changed = setup.changed
        self.joined: Signal[[Channel]] = Signal()
        self.left_document: Signal[[Frame]] = Signal()
        self.came_to_nothing: Signal[[]] = Signal()
        """A navigation ended with no new document, as one does that turns into a download."""
        self.closed = False
        self._is_placeholder = is_placeholder
        """It shows the blank page that a context begins with, which a run has no use for."""
        self._setup = setup
        self._scripts = [scripts.page_world()]

    def start(self, channel: Channel) -> asyncio.Future[Message]:
        """Prepares a target that Chromium holds paused, and lets it go."""
        self.channels.append(channel)
        listeners: dict[str, Callable[[Message], object]] = {
            "Page.frameAttached": lambda e: self._frame(e["frameId"], e["parentFrameId"]),
            "Page.frameDetached": self._detached,
            "Page.frameRequestedNavigation": self._requested,
            "Page.frameStartedNavigating": self._started,
            "Page.frameStoppedLoading": self._stopped,
            "Page.navigatedWithinDocument": self._moved,
            "Page.frameNavigated": self._navigated,
            "Page.documentOpened": lambda e: self._rewritten(self.frames.get(e["frame"]["id"])),
            "Runtime.executionContextCreated": lambda e: self._realm_made(channel, e["context"]),
            "Runtime.executionContextDestroyed": self._realm_ended,
            "Runtime.executionContextsCleared": lambda _: self._realms_ended(channel),
            "Runtime.bindingCalled": lambda e: self._told(channel, e),
            "Target.attachedToTarget": self._child_attached,
            "Target.detachedFromTarget": self._child_detached,
        }
        for event, listener in listeners.items():
            channel.on(event, listener)
        channel.send("Page.enable")
        channel.send("Runtime.enable")
        now = self._setup.watched or not self._is_placeholder
        for source in self._scripts:
            _add_script(channel, source, runImmediately=now)
        ours = scripts.lab_world(self._setup.watched)
        _add_script(channel, ours, worldName=scripts.WORLD, runImmediately=now)
        channel.send("Runtime.addBinding", name=scripts.BINDING, executionContextName=scripts.WORLD)
        channel.send("Emulation.setFocusEmulationEnabled", enabled=True)
        auto_attach(channel, CHILDREN)
        self.joined.emit(channel)
        return channel.send("Runtime.runIfWaitingForDebugger")

    def add_script(self, source: str) -> None:
        """Runs a script in the page's own world, first thing in every later document."""
        self._scripts.append(source)
        for channel in self.channels:
            _add_script(channel, source)

    async def warm_up(self) -> None:
        """Has a new process load its fonts and compile our code, on its blank page."""
        await self.channel.send(
            "Page.createIsolatedWorld", frameId=self.id, worldName=scripts.WORLD
        )
        await self.main.lab.evaluate(scripts.lab_world(self._setup.watched))
        await self.main.run("rehearse")

    async def goto(self, url: str) -> None:
        self.main.requested_at = time.monotonic()
        reply = await self.channel.send("Page.navigate", url=url)
        if (error := reply.get("errorText")) and not reply.get("isDownload"):
            self.main.requested_at = 0
            remedy = "Check the address, and that its server is running."
            raise StepError("navigation_failed", f"Could not open {url}: {error}. {remedy}")

    async def reload(self) -> None:
        self.main.requested_at = time.monotonic()
        await self.channel.send("Page.reload")

    async def history(self) -> dict[int, Message]:
        """The history's entries, by their distance from the present one."""
        reply = await self.channel.send("Page.getNavigationHistory")
        entries = enumerate(reply["entries"], -reply["currentIndex"])
        return {at: entry for at, entry in entries if at == 0 or entry["url"] != "about:blank"}

    async def go(self, distance: int) -> None:
        if not (entry := (await self.history()).get(distance)):
            way = "back" if distance < 0 else "forward"
            raise StepError("navigation_failed", f"There is no page to go {way} to.")
        self.main.requested_at = time.monotonic()
        await self.channel.send("Page.navigateToHistoryEntry", entryId=entry["id"])

    async def arrive(self, frame: Frame, unless: Callable[[], object]) -> None:
        """Waits until a frame has a document that is not about to be replaced."""

        def there() -> object:
            is_ready = frame.page_realm and frame.lab_realm and not frame.navigating
            return is_ready or self.closed or frame.id not in self.frames or unless()

        while not await until(self.changed, there, 0.25):  # a request can lapse unannounced
            pass

    def frame_of(self, ref: int) -> Frame | None:
        document = ref // REFS_PER_DOCUMENT
        return next((frame for frame in self.frames.values() if frame.document == document), None)

    def end(self) -> None:
        self.closed = True
        for channel in self.channels:
            channel.connection.detach(channel.session)
        self.left_document.emit(self.main)

    def _frame(self, frame_id: str, parent_id: str | None) -> Frame:
        if frame_id not in self.frames:
            self.frames[frame_id] = Frame(frame_id, self.frames.get(parent_id or "", self.main))
        return self.frames[frame_id]

    def _detached(self, event: Message) -> None:
        if event["reason"] == "remove" and (frame := self.frames.pop(event["frameId"], None)):
            self._leave(frame)

    def _leave(self, frame: Frame) -> None:
        for child in [each for each in self.frames.values() if each.parent is frame]:
            self._leave(self.frames.pop(child.id))
        self.left_document.emit(frame)
        self.changed.emit()

    def _requested(self, event: Message) -> None:
        if event["disposition"] == "currentTab" and (frame := self.frames.get(event["frameId"])):
            frame.requested_at = time.monotonic()

    def _started(self, event: Message) -> None:
        if frame := self.frames.get(event["frameId"]):
            kind = event["navigationType"]
            if frame is self.main and not frame.navigating and kind != "sameDocument":
                self._setup.steered.emit(event["url"], kind.startswith("reload"))
            frame.loading = kind not in SAME_DOCUMENT
            self.changed.emit()

    def _stopped(self, event: Message) -> None:
        if (frame := self.frames.get(event["frameId"])) and frame.loading:
            frame.loading, frame.requested_at = False, 0
            if frame is self.main:
                self.came_to_nothing.emit()
            self.changed.emit()

    def _moved(self, event: Message) -> None:
        if frame := self.frames.get(event["frameId"]):
            frame.url = event["url"]
            if event["navigationType"] != "historyApi":
                frame.requested_at = 0
            self.changed.emit()

    def _navigated(self, event: Message) -> None:
        info = event["frame"]
        frame = self._frame(info["id"], info.get("parentId"))
        frame.url = info.get("unreachableUrl") or info["url"] + info.get("urlFragment", "")
        frame.loading, frame.requested_at = False, 0
        self._is_placeholder = False
        self._rewritten(frame)
        self._leave(frame)

    def _rewritten(self, frame: Frame | None) -> None:
        if frame and frame.lab_realm:  # the window has outlived its document
            frame.lab_realm.post("listenAgain()")

    def _realm_made(self, channel: Channel, context: Message) -> None:
        about = context.get("auxData", {})
        frame = self._frame(about["frameId"], None)
        realm = Realm(channel, context["id"], context["uniqueId"])
        if about.get("isDefault"):
            frame.page_realm = realm
        elif context["name"] == scripts.WORLD:
            frame.lab_realm, frame.hosts = realm, {}
            frame.document = 0 if self._is_placeholder else next(self._setup.documents)
            realm.post(f"globalThis.REF_BASE = {frame.document * REFS_PER_DOCUMENT}")
        self.changed.emit()

    def _realm_ended(self, event: Message) -> None:
        self._forget(lambda realm: realm.unique_id == event["executionContextUniqueId"])

    def _realms_ended(self, channel: Channel) -> None:
        self._forget(lambda realm: realm.channel is channel)

    def _forget(self, has_ended: Callable[[Realm], bool]) -> None:
        for frame in self.frames.values():
            if frame.page_realm and has_ended(frame.page_realm):
                frame.page_realm = None
            if frame.lab_realm and has_ended(frame.lab_realm):
                frame.lab_realm = None

    def _told(self, channel: Channel, event: Message) -> None:
        for frame in self.frames.values():
            realm = frame.lab_realm
            if realm and (realm.channel, realm.id) == (channel, event["executionContextId"]):
                self._setup.heard.emit(self, frame, decode(event["payload"]))
                return

    def _child_attached(self, event: Message) -> None:
        target, channel = event["targetInfo"], self.channel.connection.attach(event["sessionId"])
        if target["type"] == "iframe":
            self._frame(target["targetId"], target.get("parentFrameId"))
            self.start(channel)
        else:
            channel.send("Runtime.runIfWaitingForDebugger")

    def _child_detached(self, event: Message) -> None:
        for channel in [each for each in self.channels if each.session == event["sessionId"]]:
            self.channels.remove(channel)
            self._realms_ended(channel)
        self.channel.connection.detach(event["sessionId"])


def auto_attach(channel: Channel, kinds: list[dict[str, str]]) -> asyncio.Future[Message]:
    """Has Chromium pause each new target of these kinds until we have prepared it."""
    return channel.send(
        "Target.setAutoAttach",
        autoAttach=True,
        waitForDebuggerOnStart=True,
        flatten=True,
        filter=kinds,
    )


def _add_script(channel: Channel, source: str, **options: object) -> None:
    channel.send("Page.addScriptToEvaluateOnNewDocument", source=source, **options)
