"""The network block: a context whose every connection goes to a proxy that refuses it.

Interception alone would miss a worker's socket, a closing page's beacon and WebRTC. Here it is
only the way out: the lab itself makes the few requests that may pass, and hands in the responses.
"""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from typing import Self
from urllib.parse import unquote, urldefrag, urlsplit

from skilllab.browser.courier import Courier, fulfilment
from skilllab.browser.outgoing import is_deliberate, outgoing
from skilllab.browser.protocol import Connection, Message
from skilllab.browser.received import Received
from skilllab.core.decision import Outgoing
from skilllab.core.sending import may_write

DECORATION = ("Font", "Stylesheet", "Media", "Image", "Manifest", "TextTrack")
"""Kinds of request that a page makes in order to look right."""
STATIC = (".js", ".mjs", ".wasm", ".css", ".woff", ".woff2", ".ttf", ".otf")
"""Files that a copy may ask a server for, if its page's own are no longer at hand."""
REMEMBERED = 200
REFUSAL = b"HTTP/1.1 403 Forbidden\r\nContent-Length: 0\r\nConnection: close\r\n\r\n"


class Seal:
    _server: asyncio.Server
    _forget: Callable[[], None]

    def __init__(self, courier: Courier) -> None:
        self.passes: list[str] = []
        """Requests pass if their address begins with one of these."""
        self.is_reading = False
        """So that a page can load, requests that seem to read pass too."""
        self.original: Received | None = None
        """For a copy of a page: what that was sent, which answers in the servers' place."""
        self.written: list[Outgoing] = []
        """The writes among those that passed."""
        self.refused: list[Outgoing] = []
        """What was stopped once reading had ended, and any socket. Decoration is left out."""
        self.refused_early: list[Outgoing] = []
        """What was stopped while the page was loading."""
        self._courier = courier
        self._supplied: dict[str, Message] = {}
        self._read: dict[str, Message] = {}

    @classmethod
    async def start(cls, courier: Courier, connection: Connection) -> Self:
        seal = cls(courier)
        seal._server = await asyncio.start_server(seal._refuse, "127.0.0.1", 0)
        seal._forget = connection.on_lost.connect(seal.end)
        return seal

    @property
    def proxy(self) -> Message:
        """The settings of a context. Without the second, Chromium would reach loopback directly."""
        port = self._server.sockets[0].getsockname()[1]
        return {"proxyServer": f"http://127.0.0.1:{port}", "proxyBypassList": "<-loopback>"}

    def stop_reading(self) -> None:
        self.is_reading = False

    def supply(self, url: str, html: str) -> None:
        """Has an address answered with this page, and no server asked."""
        headers = [("Content-Type", "text/html; charset=utf-8")]
        self._supplied[urldefrag(url).url] = fulfilment(200, headers, html.encode())

    async def answer(self, paused: Message) -> Message | None:
        """A response, or None. What was read before is given again, so a page can be reloaded."""
        request, kind = paused["request"], paused["resourceType"]
        url, sent = request["url"], outgoing(request)
        reads = not (is_deliberate(paused) and may_write(sent, is_page=kind == "Document"))
        if kind == "Document" and url in self._supplied:
            return self._supplied.pop(url)
        if url.startswith(tuple(self.passes)) and ".." not in unquote(url):
            if not reads:
                self.written.append(sent)
            return await self._courier.carry(request)
        if self.is_reading and (reads or (self.original and request["method"] == "GET")):
            response = await self._load(request)
            if response and request["method"] == "GET":
                self._read[url] = response
            return response
        if request["method"] == "GET" and url in self._read:
            return self._read[url]
        is_icon = kind == "Other" and request["headers"].get("Accept", "").startswith("image/")
        if not (kind in DECORATION or is_icon):
            _note(self.refused_early if self.is_reading else self.refused, sent)
        return None

    def end(self) -> None:
        """For when the context has gone."""
        self._forget()
        self._server.close()
        self._read.clear()

    async def _load(self, request: Message) -> Message | None:
        if self.original and request["method"] != "OPTIONS":  # a preflight only asks for leave
            response = await self.original.response(request["url"])
            if response or not urlsplit(request["url"]).path.endswith(STATIC):
                return response
        return await self._courier.carry(request)

    async def _refuse(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        try:
            with suppress(ValueError, OSError):  # a connection made just in case says nothing
                method, address, _ = (await reader.readline()).decode().split()
                noted = self.refused if method == "CONNECT" or not self.is_reading else []
                _note(noted, Outgoing(method=method, url=address))
                writer.write(REFUSAL)
        finally:
            writer.close()


def _note(noted: list[Outgoing], request: Outgoing) -> None:
    if len(noted) < REMEMBERED and request not in noted:
        noted.append(request)
