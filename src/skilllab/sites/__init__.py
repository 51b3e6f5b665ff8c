"""The bundled sites. Each is a package here with a `web/index.html` and an ASGI `app()`."""

import asyncio
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from skilllab.core.errors import UsageError
from skilllab.core.site import Site

if TYPE_CHECKING:
    from skilllab.sites.server import Server


class Bundled:
    """Serves each bundled site from its first use, on a loopback origin of its own."""

    def __init__(self) -> None:
        pages = sorted(Path(__file__).parent.glob("*/web/index.html"))
        self.names = tuple(page.parents[1].name.replace("_", "-") for page in pages)
        self._servers: dict[str, Server] = {}
        self._changing = asyncio.Lock()

    async def site(self, name: str) -> Site:
        """The site, as a sandbox: each fresh browser context is a separate instance of it."""
        from skilllab.sites.server import Server

        if name not in self.names:
            raise UsageError(f"No bundled site is named {name!r}. Use {', '.join(self.names)}.")
        async with self._changing:
            if name not in self._servers:
                package = import_module(f"{__name__}.{name.replace('-', '_')}")
                self._servers[name] = await Server.start(package.app())
            return Site(self._servers[name].url, name=name, sandbox=True)

    async def close(self) -> None:
        async with self._changing:
            await asyncio.gather(*(server.close() for server in self._servers.values()))
            self._servers.clear()

    def __repr__(self) -> str:
        return f"<Bundled {', '.join(self.names)}>"
