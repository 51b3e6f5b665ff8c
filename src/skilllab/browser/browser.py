"""Hands out contexts from one Chromium, which starts on first use and again after a crash."""

import asyncio
from collections.abc import Iterator
from pathlib import Path
from weakref import WeakValueDictionary

from skilllab.browser.chromium import Chromium
from skilllab.browser.context import VIEWPORT, Context
from skilllab.browser.courier import Courier
from skilllab.browser.protocol import Message
from skilllab.browser.seal import Seal
from skilllab.browser.signal import until
from skilllab.browser.tab import auto_attach
from skilllab.core.errors import StepError

TARGETS = ("page", "service_worker", "shared_worker")


class Browser:
    def __init__(self, downloads: Path, *, headed: bool = False, sealed: bool = False) -> None:
        self.chromium: Chromium | None = None
        self._downloads = downloads
        self._headed = headed
        self._sealed = sealed
        """Each of its contexts has a `Seal`."""
        self._courier = Courier()
        self._starting = asyncio.Lock()
        self._is_closed = False
        self._contexts: WeakValueDictionary[str, Context] = WeakValueDictionary()

    async def new_context(self, *, watched: bool) -> Context:
        """A context that nothing has used, with one blank tab."""
        try:
            return await self._new_context(watched)
        except StepError:  # Chromium died, and we had not yet heard
            return await self._new_context(watched)

    async def close(self) -> None:
        self._is_closed = True
        async with self._starting:
            if self.chromium:
                await self.chromium.close()
            await self._courier.close()

    async def _new_context(self, watched: bool) -> Context:
        chromium = await self._running()
        send = chromium.channel.send
        seal = await Seal.start(self._courier, chromium.connection) if self._sealed else None
        made = await send("Target.createBrowserContext", **(seal.proxy if seal else {}))
        name = made["browserContextId"]
        context = Context(
            chromium, name, self._downloads, seal, watched=watched, headed=self._headed
        )
        self._contexts[name] = context
        try:
            send(
                "Browser.setDownloadBehavior",
                behavior="allowAndName",
                browserContextId=name,
                downloadPath=str(self._downloads),
                eventsEnabled=True,
            )
            width, height = VIEWPORT
            await send(
                "Target.createTarget",
                url="about:blank",
                browserContextId=name,
                width=width,
                height=height,
                newWindow=True,
            )
            await until(context.changed, lambda: context.tabs or not chromium.alive, None)
            # Its scripts must be in place before it goes anywhere.
            await context.tab.channel.send("Runtime.evaluate", expression="0")
        except asyncio.CancelledError:
            await context.close()
            raise
        return context

    async def _running(self) -> Chromium:
        async with self._starting:
            if self._is_closed:  # nothing would ever end a new one
                raise StepError("page_closed", "The lab was closed. Open it again with sl.Lab().")
            if self.chromium and self.chromium.alive:
                return self.chromium
            if self.chromium:
                await self.chromium.close()
            self.chromium = chromium = await Chromium.launch(
                headed=self._headed, sealed=self._sealed
            )
            chromium.channel.on("Target.attachedToTarget", lambda e: self._attached(chromium, e))
            chromium.channel.on("Target.detachedFromTarget", lambda e: self._detached(chromium, e))
            chromium.channel.on("Browser.downloadWillBegin", self._download_began)
            chromium.channel.on("Browser.downloadProgress", self._download_progressed)
            chromium.connection.on_lost.connect(self._lost)
            await auto_attach(chromium.channel, [{"type": kind} for kind in TARGETS])
            return chromium

    def _live(self) -> Iterator[Context]:
        return iter(list(self._contexts.values()))

    def _attached(self, chromium: Chromium, event: Message) -> None:
        target = event["targetInfo"]
        channel = chromium.connection.attach(event["sessionId"])
        context = self._contexts.get(target.get("browserContextId"))
        if context and target["type"] == "page":
            return context.adopt(channel, target["targetId"])
        if context and not context.seal:  # under a seal, such workers get nothing
            context.traffic.attach(None, channel)
        channel.send("Runtime.runIfWaitingForDebugger")
        channel.on(  # a worker that was stopped starts again as the same target
            "Inspector.targetReloadedAfterCrash",
            lambda _: channel.send("Runtime.runIfWaitingForDebugger"),
        )
        return None

    def _detached(self, chromium: Chromium, event: Message) -> None:
        for context in self._live():
            for tab in context.tabs:
                if tab.channel.session == event["sessionId"]:
                    return context.drop(tab)
        return chromium.connection.detach(event["sessionId"])

    def _download_began(self, event: Message) -> None:
        for context in self._live():
            if any(event["frameId"] in tab.frames for tab in context.tabs):
                context.downloads.began(event)

    def _download_progressed(self, event: Message) -> None:
        for context in self._live():
            context.downloads.progressed(event)

    def _lost(self) -> None:
        for context in self._live():
            for tab in tuple(context.tabs):
                context.drop(tab)
            context.downloads.abandon()
            context.changed.emit()
