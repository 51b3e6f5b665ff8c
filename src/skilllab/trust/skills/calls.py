"""One call to a published skill, from its start to an answer that can be fetched later."""

import asyncio
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from urllib.parse import urlsplit

from skilllab.core.action import Action
from skilllab.core.errors import StepError
from skilllab.core.program.steps import CallTool
from skilllab.core.run import Run
from skilllab.core.site import origin_of
from skilllab.core.tool import Caller
from skilllab.core.values import Json
from skilllab.runtime.attempt import Attempt
from skilllab.runtime.guard import Operation, Pending
from skilllab.runtime.order import Order
from skilllab.runtime.runner import SkillAttempt, use_of
from skilllab.runtime.session import Session
from skilllab.runtime.world import LiveWorld
from skilllab.trust import desk as desks
from skilllab.trust.skills.frozen import Frozen


class PublishedAttempt(SkillAttempt):
    def __init__(self, order: Order, frozen: Frozen, inputs: Mapping[str, Json]) -> None:
        super().__init__(replace(order, skills=frozen.uses), frozen.skill, inputs)
        self.frozen = frozen
        self._always_asks = bool(order.asker and frozen.powers)

    @property
    def needs_watching(self) -> bool:
        return self._always_asks or super().needs_watching

    @property
    def request_id(self) -> str | None:
        """That of its first card, which ends as the call does."""
        guard = self.oversight.guard if self.session else None
        return guard.first_request if guard else None

    @property
    def is_waiting(self) -> bool:
        return self.clock.is_stopped

    def is_away(self, session: Session) -> bool:
        """Whether the page must go to the skill's start first."""
        first = next(iter(self.skill.program.steps))
        if isinstance(first, CallTool) and any(tool.name == first.tool for tool in session.tools):
            return False
        return place(session.context.tab.main.url) != place(self.order.url)

    async def perform(self, session: Session) -> Json:
        world = self.world("skill", self.order.timeout)
        await self.arrive(world)
        return await self.oversight.operate(await self._operation(session), world)

    async def within(self, other: Attempt, caller: Caller) -> Json:
        """Runs as part of the attempt that has called it, which holds the page."""
        assert other.session
        self._complete_inputs()
        other.session.keep_secret(self._secret_inputs())
        world = other.world(caller, self.order.timeout)
        try:
            output = await other.oversight.operate(await self._operation(other.session), world)
        except Pending as pending:
            return pending.answer
        return other.mask(output)

    async def _operation(self, session: Session) -> Operation:
        """Going to the start is put to the person with the rest, unless the rest only reads."""
        is_away, only_reads = self.is_away(session), self.frozen.tool.read_only
        if is_away and only_reads:
            await session.context.tab.goto(self.order.url)
        use = use_of(self.skill, self.inputs, self.order)

        async def perform(world: LiveWorld) -> Json:
            if is_away and not only_reads:
                await world.look()
                await world.act(Action(verb="goto", value=self.order.url))
            return await use.perform(world)

        return replace(use, perform=perform, always_asks=self._always_asks)


@dataclass(frozen=True, eq=False)
class Underway:
    """A run that goes on whether or not its caller still waits."""

    attempt: PublishedAttempt
    on: Session | None
    task: asyncio.Task[Run]

    @property
    def note(self) -> dict[str, Json]:
        """For a caller that cannot have the result yet."""
        request = {"request_id": self.attempt.request_id} if self.attempt.is_waiting else {}
        return {"status": "pending", "run_id": self.attempt.id, **request}

    async def ends(self, desk: desks.Desk) -> bool:
        """Waits as long as the desk would, and says whether the run has ended."""
        with suppress(TimeoutError):
            async with asyncio.timeout(desks.WAIT_SECONDS):
                while not self.task.done() and (desk.is_attended() or not self._is_asking()):
                    await asyncio.wait([self.task], timeout=desks.POLL_SECONDS)
        return self.task.done()

    def output(self) -> Json:
        """That of a run that has ended. Raises its failure."""
        if self.task.cancelled():
            raise StepError("stopped", "The run was stopped.")
        run = self.task.result()
        if run.error:
            raise StepError(run.error.code, str(run.error))
        return run.output

    def stop(self) -> None:
        session = self.attempt.session
        if session and session.attempt is self.attempt and session.activity:
            session.activity.stop()
        else:
            self.task.cancel()

    def _is_asking(self) -> bool:
        return self.attempt.is_waiting and self.attempt.request_id is not None


def place(url: str) -> tuple[str, str]:
    return origin_of(url), urlsplit(url).path or "/"
