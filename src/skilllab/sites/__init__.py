"""The bundled sites. Each is a package with a `web/index.html`, and an `app()` or `applet()`."""

import asyncio
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING

from skilllab.core.applet import Applet
from skilllab.core.errors import UsageError
from skilllab.core.site import Site

if TYPE_CHECKING:
    from skilllab.sites.server import Server

_PAGES = sorted(Path(__file__).parent.glob("*/web/index.html"))
NAMES = tuple(page.parents[1].name.replace("_", "-") for page in _PAGES)


def applet(name: str) -> Applet | None:
    """The bundled site of this name, if it is an applet. The lab runs those as it does any."""
    make = getattr(_package(name), "applet", None) if name in NAMES else None
    return make() if make else None


def _package(name: str) -> ModuleType:
    return import_module(f"{__name__}.{name.replace('-', '_')}")


class Bundled:
    """Serves each bundled site from its first use, on a loopback origin of its own."""

    names = NAMES

    def __init__(self) -> None:
        self._servers: dict[str, Server] = {}
        self._changing = asyncio.Lock()

    async def site(self, name: str) -> Site:
        """The site, as a sandbox: each fresh browser context is a separate instance of it."""
        from skilllab.sites.server import Server

        if name not in self.names:
            raise UsageError(f"No bundled site is named {name!r}. Use {', '.join(self.names)}.")
        async with self._changing:
            if name not in self._servers:
                self._servers[name] = await Server.start(_package(name).app())
            return Site(self._servers[name].url, name=name, sandbox=True)

    async def close(self) -> None:
        async with self._changing:
            await asyncio.gather(*(server.close() for server in self._servers.values()))
            self._servers.clear()

    def __repr__(self) -> str:
        return f"<Bundled {', '.join(self.names)}>"
