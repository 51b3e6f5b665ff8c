"""Applets as sites: which version a name means, and which state a page of it gets."""

import asyncio
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar, Self
from weakref import WeakKeyDictionary

from skilllab import sites
from skilllab.applets.bridge import Bridge, Mishaps
from skilllab.applets.states import Copy, Kept
from skilllab.core.applet import Applet
from skilllab.core.errors import UsageError
from skilllab.core.publication import Edition
from skilllab.core.site import Site
from skilllab.javascript import linked
from skilllab.runtime.schemas import fault
from skilllab.runtime.session import Session
from skilllab.runtime.stage import Stage
from skilllab.store import Workspace

if TYPE_CHECKING:
    from skilllab.sites.server import Server

INPUT_SCHEMA = {
    "$ref": "https://json-schema.org/draft/2020-12/schema",
    "properties": {"type": {"const": "object"}},
    "required": ["type"],
}
"""What an action's input schema must itself be. jsonschema has that document built in."""


class AppletSite(Site):
    applet: Applet
    published: bool = False
    contained: ClassVar[bool] = True

    def disposable(self) -> Self:
        return self.model_copy(update={"sandbox": True})

    def __repr__(self) -> str:
        return f"<Site of {self.applet!r}>"


class Hosting:
    def __init__(
        self, workspace: Workspace, stage: Stage, live: Callable[[str], Edition | None]
    ) -> None:
        self._workspace = workspace
        self._stage = stage
        self._live = live
        self.mishaps: WeakKeyDictionary[Session, Mishaps] = WeakKeyDictionary()
        self._servers: dict[str, Server] = {}
        self._starting = asyncio.Lock()
        stage.resolvers.append(self._resolve)
        stage.opened.connect(self._attach)

    def newest(self, name: str) -> Applet | None:
        store = self._workspace.applets
        return sites.applet(name) or (store[name] if store.path(name).exists() else None)

    def check(self, applet: Applet) -> Applet:
        """Refuses what could be stored, and could not be run."""
        if self._stage.is_bundled(applet.name) or applet.name in self._workspace.sites:
            raise UsageError(f"A site is named {applet.name} already. Give another name.")
        for at, action in enumerate(applet.actions):
            if problem := fault(INPUT_SCHEMA, action.input_schema):
                raise UsageError(f"At actions[{at}].input_schema: {problem}.")
        return applet

    def adopt(self, applet: Applet) -> Applet:
        """Stores a version that is new, as what is taught on it will look for it by name."""
        store = self._workspace.applets
        known = {version.version for version in store.versions(applet.name)}
        if applet != sites.applet(applet.name) and applet.version not in known:
            store.save(self.check(applet))
        return applet

    async def site(self, applet: Applet) -> AppletSite:
        """Each name has an origin of its own. The server there has nothing but the host page."""
        self._workspace.applets.kept(applet.name)  # a damaged file is told of here, not in the page
        async with self._starting:
            if applet.name not in self._servers:
                self._servers[applet.name] = await _serve_host_page()
        url, real = self._servers[applet.name].url, self._is_published(applet)
        return AppletSite(
            url=url, name=applet.name, applet=applet, published=real, sandbox=not real
        )

    async def close(self) -> None:
        await asyncio.gather(*(server.close() for server in self._servers.values()))

    async def _resolve(self, named: object) -> Site | None:
        """A name means the published version, or else the newest."""
        if isinstance(named, str):
            named = self._published(named) or self.newest(named)
        elif isinstance(named, Applet):
            await asyncio.to_thread(self.adopt, named)
        return await self.site(named) if isinstance(named, Applet) else None

    def _published(self, name: str) -> Applet | None:
        live = self._live(name)
        return Applet(**live.content) if live else None

    def _is_published(self, applet: Applet) -> bool:
        live = self._live(applet.name)
        return live is not None and live.version == applet.version

    def _attach(self, session: Session, _: bool) -> None:
        if isinstance(site := session.site, AppletSite):
            bridge = Bridge(session, partial(self._state_for, site, session.seed))
            self.mishaps[session] = bridge.mishaps

    def _state_for(self, site: AppletSite, seed: int | None, before: Copy | None) -> Copy:
        """A copy lasts as long as its page. A page on the real state follows what is published."""
        store = self._workspace.applets
        # What is published now, so that a rehearsal's copy runs the same version as its page.
        published = self._published(site.name) if site.published and seed is None else None
        if published and not site.sandbox:
            return Kept(published, store, partial(self._is_published, published))
        if before and not isinstance(before, Kept):
            return before
        return Copy(published or site.applet, store.kept(site.name) if seed is None else None)


async def _serve_host_page() -> "Server":
    from starlette.routing import Router

    from skilllab.sites.home import home
    from skilllab.sites.server import Server

    guests = Path(__file__).parent / "web" / "guest"
    page = home(__file__, view=linked(guests / "view.js"), logic=linked(guests / "logic.js"))
    return await Server.start(Router([page]))
