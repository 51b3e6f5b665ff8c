"""A browser context: tabs that share cookies and storage with each other and nothing else."""

import itertools
import time
from contextlib import suppress
from pathlib import Path

from skilllab.browser.chromium import Chromium
from skilllab.browser.downloads import Downloads
from skilllab.browser.frame import Frame
from skilllab.browser.input import Keyboard, Mouse
from skilllab.browser.prompts import Prompts
from skilllab.browser.protocol import Channel, Gone, Message, crashed
from skilllab.browser.received import Received
from skilllab.browser.seal import Seal
from skilllab.browser.signal import Signal, until
from skilllab.browser.tab import Setup, Tab
from skilllab.browser.traffic import Traffic
from skilllab.browser.webmcp import Invocation, WebMCP
from skilllab.core.errors import StepError
from skilllab.core.site import origin_of

VIEWPORT = (1024, 640)
POPUP_SECONDS = 2


class Context:
    def __init__(
        self,
        chromium: Chromium,
        name: str,
        downloads: Path,
        seal: Seal | None,
        *,
        watched: bool,
        headed: bool,
    ) -> None:
        self.chromium = chromium
        self.id = name
        self.headed = headed
        self.changed: Signal[[]] = Signal()
        self.heard: Signal[[Tab, Frame, Message]] = Signal()
        self.joined: Signal[[Tab, Channel]] = Signal()
        """A tab, or a frame in a process of its own, is about to start."""
        self.steered: Signal[[str, bool]] = Signal()
        """The browser, not the page, is taking a tab to this address; and whether as a reload."""
        self.tabs: list[Tab] = []
        self.prompts = Prompts(self.changed)
        self.downloads = Downloads(downloads, self.changed)
        self.webmcp = WebMCP(self.changed)
        self.received = Received()
        """Only a watched context keeps it."""
        self.uses = 0
        """Counts presses, calls and scripts by anyone, so a run can tell that it is not alone."""
        self.webmcp.began.connect(self._note_call)
        self.seal = seal
        self.traffic = Traffic(seal, self.changed)
        self.traffic.dropped_page.connect(lambda: self.downloads.expect(-1))
        self.keyboard = Keyboard(self)
        self.mouse = Mouse(self)
        self.viewport = VIEWPORT
        self.is_drawn = watched
        """A page that nobody sees is laid out in full, but not painted."""
        self.page_crashed = False
        self.visited: list[str] = []
        """The origins that the tabs of a watched context went to or were redirected through."""
        self._fronted: list[Tab] = []
        self._setup = Setup(watched, itertools.count(), self.changed, self.heard, self.steered)
        self._scripts: list[str] = []
        self._popup_due = 0.0
        self._was_closed = False

    @property
    def tab(self) -> Tab:
        """The tab in front."""
        self.check_open()
        return self._fronted[-1]

    @property
    def closed(self) -> bool:
        return not self.tabs or self.page_crashed or not self.chromium.alive

    def check_open(self) -> None:
        if not (self.chromium.alive or self._was_closed):
            raise crashed()
        if self.page_crashed:
            raise _page_crashed()
        if not self.tabs:
            raise StepError("page_closed", "The page is closed. Open it again with lab.open().")

    @property
    def frames(self) -> list[Frame]:
        return [frame for tab in self.tabs for frame in tab.frames.values()]

    @property
    def channels(self) -> list[Channel]:
        return [channel for tab in self.tabs for channel in tab.channels]

    def adopt(self, channel: Channel, target: str) -> None:
        """Takes in a new tab, which comes to the front as it would for a person."""
        tab = Tab(channel, target, self._setup, is_placeholder=not self.tabs)
        for source in self._scripts:
            tab.add_script(source)
        tab.joined.connect(lambda joining: self._prepare(tab, joining))
        tab.left_document.connect(self.webmcp.forget)
        tab.came_to_nothing.connect(self.downloads.expect)
        channel.on("Page.windowOpen", self._expect_popup)
        channel.on("Inspector.targetCrashed", lambda _: self._crash(tab))
        if self._setup.watched:
            channel.on("Network.requestWillBeSent", lambda event: self._note_visit(tab, event))
            self.received.watch(tab)
        self.tabs.append(tab)
        self._popup_due = 0
        if not self.headed:
            self._fit(tab)
        tab.start(channel)
        self.bring_forward(tab)

    def drop(self, tab: Tab) -> None:
        self.tabs.remove(tab)
        self._fronted.remove(tab)
        tab.end()
        self.changed.emit()

    def bring_forward(self, tab: Tab) -> None:
        self._fronted = [*(each for each in self._fronted if each is not tab), tab]
        if len(self.tabs) > 1:
            tab.channel.send("Page.bringToFront")
        self.changed.emit()

    async def close_tab(self) -> None:
        tab = self.tab
        await self.chromium.channel.send("Target.closeTarget", targetId=tab.id)
        await until(self.changed, lambda: tab.closed, POPUP_SECONDS)

    @property
    def expects_popup(self) -> bool:
        return time.monotonic() < self._popup_due

    def note_use(self) -> None:
        self.uses += 1

    async def set_cookies(self, cookies: list[Message]) -> None:
        await self.chromium.channel.send(
            "Storage.setCookies", cookies=cookies, browserContextId=self.id
        )

    def add_script(self, source: str) -> None:
        self._scripts.append(source)
        for tab in self.tabs:
            tab.add_script(source)

    def resize(self, width: int, height: int) -> None:
        self.viewport = width, height
        for tab in self.tabs:
            self._fit(tab)

    def draw_in_full(self) -> None:
        if not self.is_drawn:
            self.is_drawn = True
            self.resize(*self.viewport)

    async def close(self) -> None:
        self._was_closed = True
        for tab in tuple(self.tabs):
            self.drop(tab)
        with suppress(StepError, Gone):  # it has gone already
            await self.chromium.channel.send(
                "Target.disposeBrowserContext", browserContextId=self.id
            )
        if self.seal:
            self.seal.end()

    def _prepare(self, tab: Tab, channel: Channel) -> None:
        self.prompts.watch(tab, channel, choosers=not self.headed)
        self.webmcp.watch(tab, channel)
        self.traffic.attach(tab, channel)
        if channel is not tab.channel:  # input finds such a frame by where it is painted
            self.draw_in_full()
        self.joined.emit(tab, channel)

    def _fit(self, tab: Tab) -> None:
        width, height = self.viewport
        tab.channel.send(
            "Emulation.setDeviceMetricsOverride",
            width=width,
            height=height,
            deviceScaleFactor=1,
            mobile=False,
            dontSetVisibleSize=not self.is_drawn,
        )
        if not self.is_drawn:
            tab.channel.send("Emulation.setVisibleSize", width=0, height=0)

    def _note_call(self, call: Invocation) -> None:
        is_hosted = (call.offer.frame, call.offer.tool.name) in self.webmcp.handlers
        if call.caller != "page" and not is_hosted:
            self.note_use()

    def _note_visit(self, tab: Tab, event: Message) -> None:
        url = event["request"]["url"]
        if (event.get("type"), event.get("frameId")) == ("Document", tab.id):
            self.visited += [origin_of(url)] * url.startswith("http")

    def _expect_popup(self, _: Message) -> None:
        self._popup_due = time.monotonic() + POPUP_SECONDS

    def _crash(self, tab: Tab) -> None:
        self.page_crashed = True
        for channel in tab.channels:
            channel.end(_page_crashed)
        tab.end()
        self.changed.emit()


def _page_crashed() -> StepError:
    return StepError("browser_crashed", "The page crashed. Open it again.")
