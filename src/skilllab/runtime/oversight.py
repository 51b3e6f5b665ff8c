"""Decides what of a run is put to the person, and hands that to its guard."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager

from skilllab.browser.messages import Messages
from skilllab.browser.traffic import Watch
from skilllab.core.decision import Outgoing
from skilllab.core.demo import Step
from skilllab.core.errors import StepError
from skilllab.core.run import writes
from skilllab.core.sending import may_write, only_asks
from skilllab.core.values import Json
from skilllab.runtime.bounds import Bounds
from skilllab.runtime.guard import Guard, Operation, Pending
from skilllab.runtime.journal import Journal
from skilllab.runtime.order import Order
from skilllab.runtime.secrets import concealed
from skilllab.runtime.session import Session
from skilllab.runtime.world import LiveWorld


class Oversight:
    def __init__(
        self, order: Order, session: Session, bounds: Bounds, make_guard: Callable[[], Guard]
    ) -> None:
        self.journal = Journal(session, sandbox=order.site.sandbox and session.site.sandbox)
        self.guard: Guard | None = None
        """There from the first operation that needs one."""
        self.lingering: asyncio.Task[None] | None = None
        """Sees to an operation that still waited for the person when the run ended."""
        self._order = order
        self._session = session
        self._bounds = bounds
        self._make_guard = make_guard
        self._watch = Watch(bounds.lets_tab_go, self._lets_send if self.journal.is_kept else None)
        self._messages = Messages(self._watch, session.changed)
        self._guarded: set[LiveWorld] = set()
        self._readers: list[LiveWorld] = []
        """The guarded worlds that are calling a tool which is marked read-only."""

    @property
    def pending(self) -> Pending | None:
        return self.guard.pending if self.guard else None

    async def over(self, work: Callable[[], Awaitable[Json]]) -> Json:
        """Watches a run's work. What that leaves waiting for the person is watched to its end."""
        context = self._session.context
        async with AsyncExitStack() as watching:
            watching.callback(context.prompts.forget_answers)
            watching.enter_context(context.traffic.watched(self._watch))
            watching.push_async_callback(self._close)
            try:
                output = await work()
            except StepError:
                if not self.pending:
                    raise
            if pending := self.pending:
                self.lingering = asyncio.create_task(self._linger(watching.pop_all()))
                raise pending
            if self.guard:
                await self.guard.drain()
        return output

    async def operate(self, operation: Operation, world: LiveWorld) -> Json:
        """Does it, with the person's leave where that is needed. An agent may get `Pending`."""
        if not (operation.always_asks or self._gates(world)):
            return await operation.perform(world)
        self.guard = self.guard or self._make_guard()
        self._guarded.add(world)
        return await self.guard.operate(operation, world, patient=world.gate.caller != "agent")

    @asynccontextmanager
    async def step(self, world: LiveWorld, step: Step) -> AsyncIterator[None]:
        guard = self.guard if world in self._guarded else None
        if guard:
            await guard.admit(world, step)
            self._messages.hold(self._session.context.frames if self.journal.is_kept else ())
        elif writes(step) and self._gates(world):
            raise StepError("unapproved", f"{step} was not put to the person.")
        async with self.journal.step(step):
            if not (guard and step.kind == "call" and step.read_only):
                yield
                return
            self._readers.append(world)
            try:
                yield
                if not self._session.closed:  # it may answer first, and send afterwards
                    await world.settle()
            finally:
                self._readers.remove(world)

    def check(self, world: LiveWorld) -> None:
        if self.guard:
            self.guard.check(world)

    def check_free(self, world: LiveWorld) -> None:
        """A page with a request held cannot settle, and whoever has left that waiting must not."""
        if world not in self._guarded and (pending := self.pending):
            raise pending

    def _gates(self, world: LiveWorld) -> bool:
        return self._order.gates(world.gate.caller, self._session.site)

    def _lets_send(self, request: Outgoing, is_page: bool) -> bool | Awaitable[bool]:
        is_acts = self.journal.answers_for_requests
        reader = None if is_acts else next(reversed(self._readers), None)
        if not (is_acts or reader):
            return True
        if not may_write(request, is_page=is_page):
            if is_acts and request.method == "GET":
                self.journal.note_fetch(request, is_page=is_page)
            return True
        if reader and only_asks(request):
            return True
        shown = concealed(request)
        verdict = self.guard.lets_write(shown, reader) if self.guard else True

        def noted(goes: bool) -> bool:
            if goes:
                self.journal.note_write(shown)
            return goes

        async def later(answer: Awaitable[bool]) -> bool:
            return noted(await answer)

        return noted(verdict) if isinstance(verdict, bool) else later(verdict)

    async def _linger(self, watching: AsyncExitStack) -> None:
        """Between its steps the page is the person's again, and may go anywhere."""
        assert self.guard
        self._watch.lets_tab_go = lambda url: not self.journal.is_acting or self._bounds.allows(url)
        async with watching:
            await self.guard.finish()

    async def _close(self) -> None:
        self._messages.stop()
        if self.guard:
            await self.guard.close()
