"""Lets in only the console's own page."""

from secrets import compare_digest

from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

FILES = "/files/"
"""Modules import each other by path, so under this one the token comes next in the path."""


class Guard:
    """The token is in no cookie, which every other server on localhost would be sent."""

    def __init__(self, app: ASGIApp, token: str) -> None:
        self._app = app
        self._token = token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if (refusal := self._refusal(HTTPConnection(scope))) is None:
            await self._app(scope, receive, send)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close"})  # before it is accepted, this is a 403
        else:
            await PlainTextResponse(refusal, 403)(scope, receive, send)

    def _refusal(self, request: HTTPConnection) -> str | None:
        port, path = request.scope["server"][1], request.scope["path"]
        host = request.headers.get("host")
        if host not in (f"localhost:{port}", f"127.0.0.1:{port}"):
            return "The console answers only as localhost."
        if request.headers.get("origin", f"http://{host}") != f"http://{host}":
            return "The console answers only its own page."
        in_path = path.removeprefix(FILES).partition("/")[0]
        token = in_path if path.startswith(FILES) else request.query_params.get("token", "")
        if not compare_digest(token.encode(errors="replace"), self._token.encode()):
            return "Open the address that lab.serve() or `skilllab serve` gave, with its token."
        return None
