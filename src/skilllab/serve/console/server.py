"""The console's server."""

import secrets
import time
from html import escape
from typing import TYPE_CHECKING, Self
from urllib.parse import urlsplit

from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import HTMLResponse
from starlette.routing import Mount, Route, WebSocketRoute
from starlette.staticfiles import StaticFiles
from starlette.websockets import WebSocket

from skilllab.core.errors import SetupError
from skilllab.runtime.background import wait
from skilllab.serve.client import Client
from skilllab.serve.console.guard import FILES, Guard
from skilllab.serve.console.socket import SocketOutlet
from skilllab.serve.console.views import GuardedComposer, LiveLibrary, Shell, Tools
from skilllab.sites.server import Server
from skilllab.views.board import Board
from skilllab.views.inbox import Inbox
from skilllab.views.wiring import Wiring
from skilllab.widgets import assets
from skilllab.widgets.cards import render

if TYPE_CHECKING:
    from skilllab.trust.authority import Authority

STYLES = ("controls", "library", "board", "composer", "decisions", "cards", "console")
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; connect-src 'self'; style-src 'unsafe-inline'; "
        "img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Referrer-Policy": "no-referrer",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class Console:
    """A console that is being served. In a notebook it shows as a link."""

    def __init__(self, client: Client) -> None:
        self.token = secrets.token_urlsafe(24)
        self.closed = False
        self._client = client
        self._links: dict[str, Wiring] = {}
        self._server: Server
        self.port: int

    @classmethod
    async def start(cls, client: Client, authority: "Authority", port: int) -> Self:
        """Only the view of decisions is given the `authority`."""
        console, workspace = cls(client), client.lab.workspace
        routes = [
            Route("/", console._page),
            WebSocketRoute("/{link:path}", console._link),
            Mount(FILES + console.token, StaticFiles(directory=assets.WEB)),
        ]
        app = Guard(Starlette(routes=routes), console.token)
        try:
            console._server = await Server.start(app, port)
        except SystemExit:  # how uvicorn says that it could not bind
            raise SetupError(f"Port {port} cannot be used. Give another, or none.") from None
        console.port = urlsplit(console._server.url).port or port
        console._links = {
            "tools": Tools(client),
            "views/shell": Shell(client),
            "views/library": LiveLibrary(workspace),
            "views/runs": Board.of_workspace(workspace.runs),
            "views/composer": GuardedComposer(client),
            "views/decisions": Inbox(authority, console.origin),
        }
        return console

    @property
    def origin(self) -> str:
        """By name, since passkeys do not work at an IP address."""
        return f"http://localhost:{self.port}"

    @property
    def url(self) -> str:
        return f"{self.origin}/?token={self.token}"

    def close(self) -> None:
        if not self.closed:
            self.closed = True
            wait(self._server.close())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Console of {self._client.lab.path.name}{' (closed)' * self.closed}: see .url>"

    def _repr_html_(self) -> str | None:
        link = f'<a href="{escape(self.url)}" target="_blank" rel="noreferrer">Open the console</a>'
        return None if self.closed else link

    async def _page(self, _: Request) -> HTMLResponse:
        script = f"{FILES}{self.token}/console/console.js"
        page = render("console", sheets=assets.styles(*STYLES), script=script, now=time.time())
        return HTMLResponse(page, headers=HEADERS)

    async def _link(self, socket: WebSocket) -> None:
        if view := self._links.get(socket.path_params["link"]):
            await SocketOutlet(socket).serve(view)
        else:
            await socket.close()
