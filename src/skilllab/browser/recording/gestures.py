"""Makes steps of what inpage/listen.js and typing.js report of a person's hands."""

from pathlib import Path

from skilllab.browser.frame import Frame
from skilllab.browser.protocol import Message
from skilllab.browser.recording.hovers import Trail
from skilllab.browser.recording.timeline import Entry, Timeline
from skilllab.browser.screen import Screen
from skilllab.browser.tab import Tab
from skilllab.core.action import Action
from skilllab.core.demo import Scene
from skilllab.core.screen import Snapshot


class Gestures:
    def __init__(self, screen: Screen, timeline: Timeline) -> None:
        self.secrets: dict[int, tuple[str, str]] = {}
        """By field, what kind of secret was typed there, and its text."""
        self.trail: Trail | None = None
        self._paths: dict[str, str] = {}
        self._screen = screen
        self._timeline = timeline

    def know_files(self, paths: list[str]) -> None:
        """Notes where files that may be uploaded are. A page learns only their names."""
        self._paths |= {Path(path).name: path for path in paths}

    def note_secret(self, message: Message) -> None:
        if message.get("secret"):
            self.secrets[message["target"]] = message["secret"], message["value"]

    async def handle(self, tab: Tab, frame: Frame, message: Message, picture: bytes | None) -> None:
        last = self._timeline.last
        match message["type"]:
            case "step":
                await self._step(tab, frame, message, picture)
            case "doubled":
                self._timeline.double(message["target"])
            case "dragged" if last and last.did("click", "check"):
                self._dragged(last, message)
            case "abandoned" if last and last.did("click"):
                self._timeline.entries.pop()
            case "scrolled" if last and last.did("scroll"):
                last.change(value=message["edge"])
            case "over" if self.trail:
                self.trail.over(message["target"])
            case "seen" if self.trail:
                seen = {frame: Snapshot.model_validate(message["snapshot"])}
                self.trail.see(self._screen.composed(tab.main, seen))

    def add_hovers(self, target: int | None, scene: Scene) -> None:
        """Adds the hovers that revealed a target."""
        last, page = self._timeline.last, scene.snapshot
        if self.trail and page and target is not None and not (last and last.did("scroll")):
            for ref, before in self.trail.leading_to(target, page):
                hover = Action(verb="hover", target=ref, label=before.describe(ref))
                self._timeline.add_action(hover, Scene(snapshot=before, frame=scene.frame))
        self.trail = None

    async def _step(self, tab: Tab, frame: Frame, message: Message, picture: bytes | None) -> None:
        timeline, context = self._timeline, self._screen.context
        verb, target, value = message["verb"], message["target"], message.get("value")
        page = await self._page_before(tab, frame, message)
        scene = Scene(snapshot=page, frame=picture)
        if message.get("newline") and timeline.last and timeline.last.did("press", target=target):
            timeline.entries.pop()
        if verb == "upload":
            paths = [self._paths.get(name, name) for name in message["value"]]
            value = paths[0] if len(paths) == 1 else paths
        if message["in_background"] and not tab.closed:  # tabs were switched in a headed window
            timeline.add_action(Action(verb="switch_tab", value=context.tabs.index(tab)), scene)
        if target is not None and not page.has(target):
            if verb not in ("press", "scroll"):
                return  # the page changed a hidden control, in answer to an earlier step
            target = None
        self.add_hovers(target, scene)
        label = "" if target is None else page.describe(target)
        timeline.add_action(Action(verb=verb, target=target, value=value, label=label), scene)

    async def _page_before(self, tab: Tab, frame: Frame, message: Message) -> Snapshot:
        """The step's own frame as it was just before, among the others as they last were."""
        own = message.get("snapshot")
        known = {frame: Snapshot.model_validate(own)} if own else {}
        page = self._screen.composed(tab.main, known)
        if message["target"] is not None and not page.has(message["target"]):
            await self._screen.look()
            page = self._screen.composed(tab.main, known)
        return page

    def _dragged(self, press: Entry, message: Message) -> None:
        page = press.scene.snapshot
        if message["selected"] or page is None:  # only text was selected
            self._timeline.entries.pop()
        elif (onto := next(filter(page.has, message["onto"]), None)) is not None:
            press.change(verb="drag", onto=onto, value=None)
        else:
            press.change(verb="drag", value=message["by"])
