"""Opens sessions on sites, each in a context that nothing has used, and makes runs in them."""

import asyncio
from collections import deque
from collections.abc import Coroutine, Mapping
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

from skilllab.browser.browser import Browser
from skilllab.browser.context import Context
from skilllab.core.errors import SkillLabError, UsageError, require
from skilllab.core.run import Run
from skilllab.core.site import Site, Start, full_url, is_loopback, origin_of, path_of
from skilllab.runtime.attempt import Attempt, Order
from skilllab.runtime.session import TIMEOUT_SECONDS, Session
from skilllab.sites import Bundled
from skilllab.store import Workspace

SPARE_CONTEXTS = 1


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
        self._sessions: set[Session] = set()
        self._spares: deque[asyncio.Task[Context]] = deque()
        self._chores: set[asyncio.Task[None]] = set()

    async def _site(self, site: str | Site) -> Site:
        """A site as the user names it. A Site is remembered as where its name now leads."""
        if isinstance(site, Site):
            if site.name in self._bundled.names:
                raise UsageError(f"{site.name!r} is a bundled site. Give yours another name.")
            return self._workspace.sites.save(site)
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

    async def _site_of(self, start: Start) -> Site:
        """Where the site of a demonstration is now."""
        if start.site in self._bundled.names:
            return await self._bundled.site(start.site)
        return self._workspace.sites.get(start.site) or Site(start.origin, start.site)

    async def start_of(self, named: str | Site) -> Start:
        """The front page of a site."""
        site = await self._site(named)
        return Start(site=site.name, origin=site.origin, path=path_of(site.url))

    async def open(
        self, named: str | Site, seed: int | None, login: str | None, *, sandbox: bool, headed: bool
    ) -> Session:
        """A page of the person's own, which is a sandbox only if they say so."""
        site = (await self._site(named)).model_copy(update={"sandbox": sandbox})
        browser = self._headed if headed else self.browser
        session = await self._session(await browser.new_context(watched=True), site, seed, login)
        self._sessions = {*(each for each in self._sessions if not each.closed), session}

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
        site = await self._site_of(start)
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
            making = self.browser.new_context(watched=True) if attempt.records else self._fresh()
            return await self._session(await making, order.site, order.seed, order.login)

        try:
            run = await attempt.run(session, fresh=on is None)
            if attempt.session and not (run.error and run.error.code == "login_required"):
                await attempt.session.refresh_login()
            return run
        finally:
            if on is None and attempt.session:
                self._later(attempt.session.context.close())
                self._prepare()

    async def expect_run(self) -> None:
        """Prepares for a first run, unless that would start the browser."""
        if self.browser.chromium and self.browser.chromium.alive:
            self._prepare()

    def _prepare(self) -> None:
        """Starts making the context that the next run will use."""
        while len(self._spares) < SPARE_CONTEXTS:
            self._spares.append(asyncio.create_task(self._spare()))

    async def _spare(self) -> Context:
        context = await self.browser.new_context(watched=False)
        if asyncio.current_task() in self._spares:  # no run is waiting for it yet
            await context.tab.warm_up()
        return context

    async def close(self) -> None:
        try:
            await asyncio.gather(*(session.close() for session in self._sessions))
        finally:
            await asyncio.gather(*self._spares, *self._chores, return_exceptions=True)
            await asyncio.gather(self.browser.close(), self._headed.close(), self._bundled.close())

    async def _fresh(self) -> Context:
        if self._spares:
            try:
                spare = await self._spares.popleft()
                await spare.tab.channel.send("Runtime.evaluate", expression="0")
            except SkillLabError:  # it went down with its browser
                pass
            else:
                return spare
        return await self.browser.new_context(watched=False)

    async def _session(
        self, context: Context, site: Site, seed: int | None, login: str | None
    ) -> Session:
        try:
            session = Session(context, site, self._workspace, self._secrets, seed)
            if login:
                await session.account.use(login)
        except BaseException:
            await context.close()
            raise
        return session

    def _later(self, chore: Coroutine[Any, Any, None]) -> None:
        task = asyncio.create_task(chore)
        self._chores.add(task)
        task.add_done_callback(self._chores.discard)
