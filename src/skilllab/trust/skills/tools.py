"""Keeps the published skills on the person's pages as tools, and answers calls to them."""

import asyncio
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial

from skilllab.core.errors import SkillLabError, StepError, ToolError
from skilllab.core.publication import PREFIX
from skilllab.core.run import Run
from skilllab.core.site import origin_of
from skilllab.core.tool import Tool
from skilllab.core.values import Json
from skilllab.runtime.hosting import Asked, Hosted
from skilllab.runtime.session import TIMEOUT_SECONDS, Session
from skilllab.runtime.stage import Stage
from skilllab.store import Workspace
from skilllab.trust.desk import Desk
from skilllab.trust.skills.calls import PublishedAttempt, Underway
from skilllab.trust.skills.frozen import Frozen
from skilllab.trust.skills.publisher import SkillPublisher

GROUP = "published"
AT_ONCE = 20
KEPT = 200
GET_RESULT = Tool(
    name=f"{PREFIX}.get_result",
    description=f"Waits up to 45 s for a run that a {PREFIX}_ tool began, by the run_id that it "
    "gave. Gives its status (done, failed or pending), with its result or the reason.",
    input_schema={
        "type": "object",
        "properties": {"run_id": {"type": "string", "description": "By default, the latest."}},
    },
    annotations={"readOnly": True},
)
FETCH_LATER = {"message": f"Do not call it again: call {GET_RESULT.name} with this run_id."}


class PublishedTools:
    def __init__(
        self, workspace: Workspace, publisher: SkillPublisher, desk: Desk, stage: Stage
    ) -> None:
        self._workspace = workspace
        self._publisher = publisher
        self._desk = desk
        self._stage = stage
        self._offered: dict[Session, list[tuple[Frozen, str]]] = {}
        """The person's pages, each with the skills that it has and their origins."""
        self._runs: dict[str, Underway] = {}
        self._refreshing = asyncio.Lock()
        self._unwatch: Callable[[], None] | None = None
        stage.opened.connect(self._opened)
        publisher.followers.append(self.refresh)

    async def run(
        self, frozen: Frozen, inputs: Mapping[str, Json], caller: str, run_as: str
    ) -> Json:
        """An outside client's call. `run_as` is to whom a lease on it would be granted."""
        origin = (await self._stage.site_of(frozen.skill.start)).origin
        pages = (each for each in reversed(self._offered) if not each.closed)
        on = next((each for each in pages if _origin(each) == origin), None)
        attempt = await self._attempt(frozen, inputs, caller, on, run_as)
        call = self._start(attempt, on)
        try:
            while not await call.ends(self._desk):
                if request := attempt.request_id:
                    return (await self._desk.get(request)).answer
        except asyncio.CancelledError:
            if attempt.is_waiting:  # its card goes, but work that was approved is not cut off
                call.stop()
            raise
        return call.output()

    async def refresh(self) -> None:
        """Brings each page in step with what is published, and stops the calls to what is not."""
        async with self._refreshing:
            live = self._publisher.live()
            for call in self._runs.values():
                if not call.task.done() and call.attempt.frozen not in live:
                    call.stop()
            for session in list(self._offered):
                if session.closed:
                    del self._offered[session]
                elif (due := await self._due(session, live)) != self._offered[session]:
                    self._offered[session] = due
                    with suppress(SkillLabError):  # it has just closed
                        await session.host.offer(GROUP, self._tools(session))
            if not self._offered and self._unwatch:
                self._unwatch()
                self._unwatch = None

    async def close(self) -> None:
        self._offered.clear()
        for call in self._runs.values():
            call.task.cancel()
        await asyncio.gather(*(call.task for call in self._runs.values()), return_exceptions=True)
        await self.refresh()

    def _opened(self, session: Session, is_own: bool) -> None:
        """The site's own skills are there for its first script. Others follow."""
        if not is_own:
            return
        site, live = session.site, self._publisher.live()
        self._offered[session] = [(f, site.origin) for f in live if f.skill.start.site == site.name]
        session.host.put(GROUP, self._tools(session))
        session.changed.connect(lambda: self._refresh_soon() if session.closed else None)
        self._unwatch = self._unwatch or self._desk.watch(self._refresh_soon)
        self._refresh_soon()

    def _refresh_soon(self) -> None:
        self._desk.start(self.refresh())

    async def _due(self, session: Session, live: list[Frozen]) -> list[tuple[Frozen, str]]:
        due = []
        for frozen in live:
            with suppress(SkillLabError):  # its site has gone
                start, site = frozen.skill.start, session.site
                site = site if start.site == site.name else await self._stage.site_of(start)
                due.append((frozen, site.origin))
        return due

    def _tools(self, session: Session) -> list[Hosted]:
        skills = self._offered[session]
        origins = tuple(sorted({origin for _, origin in skills}))
        tools = [Hosted(f.tool, partial(self._call, session, f), (at,)) for f, at in skills]
        return tools + [Hosted(GET_RESULT, partial(self._fetch, session), origins)] * bool(tools)

    async def _call(self, session: Session, frozen: Frozen, asked: Asked) -> Json:
        asker = None if asked.caller in ("user", "skill") else asked.caller
        attempt = await self._attempt(frozen, asked.arguments, asker, session)
        if asked.caller in ("agent", "skill") and session.attempt:
            return await attempt.within(session.attempt, asked.caller)
        if asked.tab is not session.context.tab:
            raise ToolError(frozen.tool.name, "it acts only on the tab that is in front.")
        call = self._start(attempt, session)
        if asked.caller != "page":
            try:
                await asyncio.wait([call.task])
            except asyncio.CancelledError:
                call.stop()
                raise
            return call.output()
        if not (frozen.navigates or attempt.is_away(session)) and await call.ends(self._desk):
            return call.output()
        return call.note | FETCH_LATER

    async def _fetch(self, session: Session, asked: Asked) -> Json:
        begun = {
            id: call
            for id, call in self._runs.items()
            if call.on is session and call.attempt.order.asker == "page"
            if call.attempt.order.site.origin == _origin(session)
        }
        call = begun.get(asked.arguments.get("run_id", next(reversed(begun), "")))
        if call is None:
            raise ToolError(GET_RESULT.name, "run_id: this page began no such run.")
        if not await call.ends(self._desk):
            return call.note | FETCH_LATER
        try:
            return {"status": "done", "result": call.output()}
        except StepError as error:
            return {"status": "failed", "reason": error.message}

    async def _attempt(
        self,
        frozen: Frozen,
        inputs: Mapping[str, Json],
        asker: str | None,
        on: Session | None,
        lessee: str | None = None,
    ) -> PublishedAttempt:
        order = await self._stage.order(frozen.skill.start, TIMEOUT_SECONDS, None, None, None, on)
        if frozen not in self._publisher.live():
            raise ToolError(frozen.tool.name, "it is no longer published.", "tool_missing")
        if on:  # whatever its site offers, the person's page is a sandbox only if they said so
            sandbox = on.site.sandbox and on.site.origin == order.site.origin
            order = replace(order, site=order.site.model_copy(update={"sandbox": sandbox}))
        return PublishedAttempt(replace(order, asker=asker, lessee=lessee), frozen, inputs)

    def _start(self, attempt: PublishedAttempt, on: Session | None) -> Underway:
        async def run() -> Run:
            run = await self._stage.run(attempt, on)
            await asyncio.to_thread(self._workspace.runs.add, run)
            return run

        if sum(call.on is on and not call.task.done() for call in self._runs.values()) >= AT_ONCE:
            raise StepError("limit", f"{AT_ONCE} calls are under way here. Let those end first.")
        for id in [id for id, call in self._runs.items() if call.task.done()][:-KEPT]:
            del self._runs[id]
        self._runs[attempt.id] = call = Underway(attempt, on, asyncio.create_task(run()))
        return call


def _origin(session: Session) -> str:
    return origin_of(session.context.tab.main.url)
