"""Opens sessions on sites, each in a context that nothing has used, and makes runs in them."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine, Mapping
from contextlib import asynccontextmanager
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

from skilllab.browser.browser import Browser
from skilllab.browser.signal import Signal
from skilllab.core.applet import Applet
from skilllab.core.errors import UsageError, require
from skilllab.core.run import Run
from skilllab.core.site import Site, Start, full_url, is_loopback, origin_of, path_of
from skilllab.runtime.attempt import Attempt
from skilllab.runtime.guard import Guard, nobody_to_ask
from skilllab.runtime.order import Order
from skilllab.runtime.session import TIMEOUT_SECONDS, Session
from skilllab.runtime.spares import Spares
from skilllab.sites import Bundled
from skilllab.store import Workspace


def seeded(url: str, seed: int | None) -> str:
    if seed is None:
        return url
    parts = urlsplit(url)
    query = [pair for pair in parse_qsl(parts.query, keep_blank_values=True) if pair[0] != "seed"]
    return parts._replace(query=urlencode([*query, ("seed", seed)])).geturl()


def _has_moved_port(start: Start, site: Site) -> bool:
    """Whether an unnamed local site is the one that was taught on, served from another port."""
    is_unnamed = (start.site, site.name) == (start.origin, site.origin)
    same_path = urlsplit(start.path).path == (urlsplit(site.url).path or "/")
    return is_unnamed and same_path and is_loopback(start.origin) and is_loopback(site.url)


class Stage:
    def __init__(self, workspace: Workspace, secrets: dict[str, str]) -> None:
        self._workspace = workspace
        self._secrets = secrets
        self._bundled = Bundled()
        self.browser = Browser(workspace.downloads)
        self._headed = Browser(workspace.downloads, headed=True)
        self._sealed = Browser(workspace.downloads, sealed=True)
        self.resolvers: list[Callable[[str | Applet], Awaitable[Site | None]]] = []
        """Each knows further sites, by name or by what stands for one."""
        self.opened: Signal[[Session, bool]] = Signal()
        """A session is about to go to its first page; and whether it is the person's own."""
        self.make_guard: Callable[[Attempt], Guard] = nobody_to_ask
        self._sessions: set[Session] = set()
        self._spares = {browser: Spares(browser) for browser in (self.browser, self._sealed)}
        self._chores: set[asyncio.Task[None]] = set()
        self._is_closed = False

    def is_bundled(self, name: str) -> bool:
        return name in self._bundled.names

    async def site(self, site: str | Site | Applet) -> Site:
        """A site as the user names it. A Site is remembered as where its name now leads."""
        if isinstance(site, Site):
            if site.contained:
                return site
            if self.is_bundled(site.name) or await self._resolved(site.name):
                raise UsageError(f"{site.name!r} is a bundled site. Give yours another name.")
            return self._workspace.sites.save(site)
        if resolved := await self._resolved(site):
            return resolved
        require("site", site, str, "a name, an address, an sl.Site or an applet")
        assert isinstance(site, str)
        if site in self._bundled.names:
            return await self._bundled.site(site)
        if "://" not in site and site in self._workspace.sites:
            return self._workspace.sites[site]
        if not any(sign in site for sign in ".:/") and site != "localhost":
            known = ", ".join((*self._bundled.names, *self._workspace.sites))
            raise UsageError(
                f"There is no site called {site!r}. Give an address, or one of: {known}."
            )
        return Site(site)

    async def site_of(self, start: Start) -> Site:
        """Where the site of a demonstration is now."""
        if resolved := await self._resolved(start.site):
            return resolved
        if start.site in self._bundled.names:
            return await self._bundled.site(start.site)
        return self._workspace.sites.get(start.site) or Site(start.origin, start.site)

    async def start_of(self, named: str | Site | Applet) -> Start:
        """The front page of a site."""
        site = await self.site(named)
        return Start(site=site.name, origin=site.origin, path=path_of(site.url))

    async def open(
        self,
        named: str | Site | Applet,
        seed: int | None,
        login: str | None,
        *,
        sandbox: bool,
        headed: bool,
    ) -> Session:
        """A page of the person's own, which is a sandbox only if they say so."""
        site = (await self.site(named)).model_copy(update={"sandbox": sandbox})
        if headed and site.contained:
            raise UsageError(f"{site.name} cannot have a window. See it in the live view.")
        browser = self._headed if headed else self._browser_for(site)
        session = await self._session(browser, site, seed, login, watched=True, own=True)
        for ended in [each for each in self._sessions if each.is_own and each.closed]:
            self._sessions.remove(ended)
            self._later(ended.close())  # one that crashed still has its context and its recording

        async def arrive() -> None:
            await session.context.tab.goto(seeded(site.url, seed))
            await session.screen.settle()

        try:
            await session.within(TIMEOUT_SECONDS, f"Opening {site.url}", arrive())
        except BaseException:
            await session.close()
            raise
        return session

    async def order(
        self,
        start: Start,
        timeout: float,
        seed: int | None,
        login: str | None,
        origins: Mapping[str, str] | None,
        on: Session | None,
    ) -> Order:
        """Settles where and how a run is to take place."""
        require("timeout", timeout, int | float, "a number of seconds")
        require("origins", origins, Mapping | None, "a dict from old origins to new ones")
        if not timeout > 0:
            raise UsageError(f"timeout is {timeout!r}. Give a number of seconds above 0.")
        remap = {origin_of(full_url(a)): origin_of(full_url(b)) for a, b in (origins or {}).items()}
        site = await self.site_of(start)
        if elsewhere := remap.get(site.origin) or remap.get(start.origin):
            site = site.model_copy(update={"url": elsewhere, "sandbox": False})
        if on:
            on.context.check_open()
            if on.site.name == start.site or _has_moved_port(start, on.site):
                site = on.site
            seed, login = on.seed, on.login
        else:
            seed, login = start.seed if seed is None else seed, login or start.login
            if login:
                self._workspace.logins.load(login)  # a missing one is misuse, not a failed run
        path = start.path if seed == start.seed else seeded(start.path, seed)
        return Order(
            site=site,
            url=site.origin + path,
            seed=seed,
            login=login,
            timeout=timeout,
            remap={start.origin: site.origin} | remap,
            skills=self._workspace.skills,
            secrets=self._secrets,
        )

    async def run(self, attempt: Attempt, on: Session | None = None) -> Run:
        async def session() -> Session:
            if on:
                return on
            order = attempt.order
            watched = attempt.needs_watching
            return await self._new(order.site, order.seed, order.login, order.dry, watched)

        try:
            run = await attempt.run(session, self.make_guard, fresh=on is None)
            if on:
                on.ran.emit(run)
            is_out = run.error and run.error.code == "login_required"
            if attempt.session and not (is_out or attempt.lingering):
                await attempt.session.refresh_login()
            return run
        finally:
            if on is None and attempt.session:
                self._dispose(attempt.session, after=attempt.lingering)

    @asynccontextmanager
    async def fresh(
        self, site: Site, seed: int | None, login: str | None, *, dry: bool = False
    ) -> AsyncIterator[Session]:
        """A blank session that nobody watches, in a context that is closed afterwards.

        A `dry` one can read pages until its first write. From then on nothing reaches a server.
        """
        session = await self._new(site, seed, login, dry, watched=False)
        try:
            yield session
        finally:
            self._dispose(session)

    async def expect_run(self) -> None:
        """Prepares for a first run, unless that would start the browser."""
        if self.browser.chromium and self.browser.chromium.alive:
            self._spares[self.browser].prepare()

    async def close(self) -> None:
        self._is_closed = True
        try:
            await asyncio.gather(*(session.close() for session in self._sessions))
        finally:
            spares = (each.finish() for each in self._spares.values())
            await asyncio.gather(*spares, *self._chores, return_exceptions=True)
            closing = (self.browser, self._headed, self._sealed, self._bundled)
            await asyncio.gather(*(each.close() for each in closing))

    async def _resolved(self, named: str | Applet) -> Site | None:
        for resolve in self.resolvers:
            if site := await resolve(named):
                return site
        return None

    def _browser_for(self, site: Site) -> Browser:
        return self._sealed if site.contained else self.browser

    async def _new(
        self, site: Site, seed: int | None, login: str | None, dry: bool, watched: bool
    ) -> Session:
        browser = self._sealed if dry else self._browser_for(site)
        session = await self._session(browser, site, seed, login, watched=watched, own=False)
        session.dry = dry
        return session

    async def _session(
        self,
        browser: Browser,
        site: Site,
        seed: int | None,
        login: str | None,
        *,
        watched: bool,
        own: bool,
    ) -> Session:
        context = await (
            browser.new_context(watched=True) if watched else self._spares[browser].take()
        )
        try:
            if seal := context.seal:
                seal.is_reading = not site.contained
                seal.passes = [f"{site.origin}/"] if site.contained else []
            session = Session(context, site, self._workspace, self._secrets, seed)
            session.is_own = own
            if login:
                await session.account.use(login)
            self.opened.emit(session, own)
        except BaseException:
            await context.close()
            raise
        self._sessions.add(session)
        return session

    def _dispose(self, session: Session, after: asyncio.Task[None] | None = None) -> None:
        async def close() -> None:
            if after:
                await asyncio.wait([after])
            self._sessions.discard(session)
            await session.context.close()

        self._later(close())
        if not self._is_closed:
            self._spares[self._sealed if session.context.seal else self.browser].prepare()

    def _later(self, chore: Coroutine[Any, Any, None]) -> None:
        task = asyncio.create_task(chore)
        self._chores.add(task)
        task.add_done_callback(self._chores.discard)
