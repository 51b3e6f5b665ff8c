"""What a context's pages were sent, so that a copy of one can load without asking a server."""

import asyncio
import re
from base64 import b64decode
from contextlib import suppress
from urllib.parse import parse_qsl, urldefrag, urlsplit
from weakref import WeakKeyDictionary

from skilllab.browser.courier import fulfilment
from skilllab.browser.protocol import Channel, Gone, Message, ProtocolError
from skilllab.browser.tab import Tab

BUFFERS = {"maxTotalBufferSize": 20_000_000, "maxResourceBufferSize": 10_000_000}
REMEMBERED = 1000
CHARSET = re.compile(r"charset=[^;]*", re.IGNORECASE)
NONCE = re.compile(r"\d{10,}|0\.\d{6,}")
"""A time or a random number, by which a page gets past caches."""


class Received:
    def __init__(self) -> None:
        self._sources: WeakKeyDictionary[Tab, asyncio.Future[Message]] = WeakKeyDictionary()
        self._responses: dict[object, tuple[Channel, Message]] = {}
        """The last to each GET. Chromium keeps their bodies."""

    def watch(self, tab: Tab) -> None:
        """Takes each document as soon as it is whole, since Chromium keeps only recent bodies."""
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
        tab.joined.connect(self._listen)

    async def document(self, tab: Tab) -> str | None:
        with suppress(KeyError, Gone, ProtocolError):
            return _bytes(await asyncio.shield(self._sources[tab])).decode(errors="replace")
        return None

    async def response(self, url: str) -> Message | None:
        """As `Fetch.fulfillRequest` takes it."""
        with suppress(KeyError, Gone, ProtocolError):
            channel, event = self._responses[_resource(url)]
            reply = await channel.send("Network.getResponseBody", requestId=event["requestId"])
            headers = [
                (name, line if reply["base64Encoded"] else CHARSET.sub("charset=utf-8", line))
                for name, value in event["response"]["headers"].items()
                for line in value.splitlines()
            ]
            return fulfilment(event["response"]["status"], headers, _bytes(reply))
        return None

    def _listen(self, channel: Channel) -> None:
        asked: dict[str, str] = {}

        def sent(event: Message) -> None:
            if event["request"]["method"] == "GET":  # a redirect keeps the first address
                asked.setdefault(event["requestId"], event["request"]["url"])

        def answered(event: Message) -> None:
            if (url := asked.pop(event["requestId"], "")).startswith("http"):
                self._responses.pop(resource := _resource(url), None)
                self._responses[resource] = channel, event
            if len(self._responses) > REMEMBERED:
                del self._responses[next(iter(self._responses))]

        channel.on("Network.requestWillBeSent", sent)
        channel.on("Network.responseReceived", answered)
        channel.on("Network.loadingFailed", lambda event: asked.pop(event["requestId"], None))
        channel.send("Network.enable", **BUFFERS)


def _resource(url: str) -> object:
    address = urlsplit(urldefrag(url).url)
    query = parse_qsl(address.query, keep_blank_values=True)
    return address[:3], tuple(pair for pair in query if not any(map(NONCE.fullmatch, pair)))


def _bytes(reply: Message) -> bytes:
    body: str = reply["body"]
    return b64decode(body) if reply["base64Encoded"] else body.encode(errors="replace")
