"""The source of each tab's document, as it was received."""

import asyncio
from base64 import b64decode
from contextlib import suppress
from weakref import WeakKeyDictionary

from skilllab.browser.protocol import Gone, Message, ProtocolError
from skilllab.browser.tab import Tab

BUFFERS = {"maxTotalBufferSize": 20_000_000, "maxResourceBufferSize": 10_000_000}


class Documents:
    def __init__(self) -> None:
        self._sources: WeakKeyDictionary[Tab, asyncio.Future[Message]] = WeakKeyDictionary()

    def watch(self, tab: Tab) -> None:
        """Takes each as soon as it is whole, since Chromium keeps only recent responses."""
        loader = None

        def navigated(event: Message) -> None:
            nonlocal loader
            if event["frame"]["id"] == tab.id:
                loader = event["frame"]["loaderId"]
                self._sources.pop(tab, None)

        def parsed(_: Message) -> None:
            if loader:
                self._sources[tab] = tab.channel.send("Network.getResponseBody", requestId=loader)

        tab.channel.on("Page.frameNavigated", navigated)
        tab.channel.on("Page.domContentEventFired", parsed)

    async def of(self, tab: Tab) -> str | None:
        with suppress(KeyError, Gone, ProtocolError):
            reply = await asyncio.shield(self._sources[tab])
            body: str = reply["body"]
            return b64decode(body).decode(errors="replace") if reply["base64Encoded"] else body
        return None
