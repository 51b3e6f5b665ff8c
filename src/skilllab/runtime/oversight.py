"""Stands around each step of a run: it asks the guard, and keeps the journal."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager

from skilllab.core.decision import Outgoing
from skilllab.core.demo import Step
from skilllab.core.errors import StepError
from skilllab.core.run import writes
from skilllab.core.tool import Caller
from skilllab.runtime.guard import Guard
from skilllab.runtime.journal import Journal
from skilllab.runtime.secrets import concealed
from skilllab.runtime.world import LiveWorld


class Oversight:
    def __init__(self, journal: Journal, is_gated: Callable[[Caller], bool]) -> None:
        self.journal = journal
        self.guard: Guard | None = None
        """There from the first operation that needs one."""
        self.guarded: set[LiveWorld] = set()
        self._is_gated = is_gated

    @asynccontextmanager
    async def step(self, world: LiveWorld, step: Step) -> AsyncIterator[None]:
        if self.guard and world in self.guarded:
            await self.guard.admit(world, step)
        elif writes(step) and self._is_gated(world.gate.caller):
            raise StepError("unapproved", f"{step} was not put to the person.")
        async with self.journal.step(step):
            yield

    def check(self, world: LiveWorld) -> None:
        if self.guard:
            self.guard.check(world)

    def check_free(self, world: LiveWorld) -> None:
        """A page with a request held cannot settle, and whoever has left that waiting must not."""
        if self.guard and world not in self.guarded and (pending := self.guard.pending):
            raise pending

    async def close(self) -> None:
        if self.guard:
            await self.guard.close()

    def lets_write(self, request: Outgoing) -> bool | Awaitable[bool]:
        if not self.journal.answers_for_requests:
            return True
        request = concealed(request)
        verdict = self.guard.lets_write(request) if self.guard else True

        def noted(goes: bool) -> bool:
            self.journal.sent += [request] * goes
            return goes

        async def later(answer: Awaitable[bool]) -> bool:
            return noted(await answer)

        return noted(verdict) if isinstance(verdict, bool) else later(verdict)
