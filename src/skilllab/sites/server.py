"""An ASGI application on a free loopback port, served by the running event loop."""

import asyncio
from dataclasses import dataclass
from typing import Self

import uvicorn
from starlette.types import ASGIApp


@dataclass(frozen=True)
class Server:
    _uvicorn: uvicorn.Server

    @classmethod
    async def start(cls, app: ASGIApp, port: int = 0) -> Self:
        config = uvicorn.Config(
            app,
            host="127.0.0.1",
            port=port,
            lifespan="off",
            ws="websockets-sansio",
            log_config=None,
            log_level="error",
            access_log=False,
            proxy_headers=False,
            timeout_keep_alive=600,
            timeout_graceful_shutdown=1,
        )
        config.load()
        # Not `serve()`, which takes over the process's signals and wakes ten times a second.
        server = uvicorn.Server(config)
        server.lifespan = config.lifespan_class(config)
        await server.startup()
        return cls(server)

    @property
    def url(self) -> str:
        host, port = self._uvicorn.servers[0].sockets[0].getsockname()
        return f"http://{host}:{port}/"

    async def close(self) -> None:
        connections = self._uvicorn.server_state.connections
        # uvicorn fails on a WebSocket that its peer has just closed.
        while closing := [each for each in connections if each.transport.is_closing()]:
            for connection in closing:
                connection.transport.abort()
            await asyncio.sleep(0)
        await self._uvicorn.shutdown()
