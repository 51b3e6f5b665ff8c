"""What every run has, whoever decides its steps: secrets, bounds, a deadline and a record."""

import asyncio
import uuid
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Iterable, Iterator, Mapping
from contextlib import AsyncExitStack, contextmanager, suppress
from datetime import UTC, datetime
from typing import Any

from skilllab.browser.protocol import Gone, ProtocolError
from skilllab.browser.traffic import Watch
from skilllab.core.demo import Step
from skilllab.core.errors import StepError
from skilllab.core.program.evaluator import evaluate
from skilllab.core.run import Failure, Run
from skilllab.core.skill import Skill
from skilllab.core.tool import Caller
from skilllab.core.values import Json
from skilllab.runtime.bounds import Bounds
from skilllab.runtime.clock import Clock
from skilllab.runtime.diagnosis import diagnosed, login_required, page_says
from skilllab.runtime.guard import Guard, Operation
from skilllab.runtime.inputs import secret_for, storable
from skilllab.runtime.journal import Journal
from skilllab.runtime.order import Order
from skilllab.runtime.oversight import Oversight
from skilllab.runtime.schemas import fault
from skilllab.runtime.secrets import Mask, by_value
from skilllab.runtime.session import TIMEOUT_SECONDS, Activity, Session
from skilllab.runtime.world import LiveWorld

EVIDENCE_SECONDS = 1


class Attempt(ABC):
    """Makes a Run of whatever happens."""

    records = False
    """Whether it needs a context in which a demonstration can be recorded."""
    pictured = False
    """Whether the run keeps a picture of its last page even when it succeeds."""
    caller: Caller = "skill"
    """Who decides its steps."""
    asker: str | None = None
    """Who started it, if not the user. Its writes are then put to the person, as an agent's are."""
    always_asks = False
    """It needs the person's leave even to read, and even in a sandbox."""
    goal = ""
    make_guard: Callable[["Attempt"], Guard] | None = None
    _oversight: Oversight

    def __init__(
        self,
        order: Order,
        name: str,
        version: str,
        inputs: Mapping[str, Json],
        secrets: Iterable[str],
        origins: Iterable[str],
    ) -> None:
        self.id = uuid.uuid4().hex[:16]
        self.lessee = self.id
        """To whom a lease granted on one of its cards belongs."""
        self.order = order
        self.name = name
        self.version = version
        self.inputs = dict(inputs)
        self.secrets = tuple(secrets)
        """The names of the inputs that are secret."""
        self.origins = (order.site.origin, *order.site.origins, *origins)
        self.session: Session | None = None
        self.bounds: Bounds | None = None
        self.clock = Clock()
        self.frames: dict[int, bytes] = {}
        self.lingering: asyncio.Task[None] | None = None
        """Sees to an operation that still waited for the person when the run ended."""
        self._worlds: list[LiveWorld] = []
        self._stopped = False

    @property
    @abstractmethod
    def input_schema(self) -> dict[str, Json]: ...

    @abstractmethod
    async def perform(self, session: Session) -> Json:
        """Does the work on a page that is ready, and gives its output. Raises `StepError`."""

    async def completed(self, run: Run) -> Run:
        """The run, with whatever else this kind of attempt has to tell."""
        return run

    @property
    def steps(self) -> list[Step]:
        return [step for world in self._worlds for step in world.steps]

    @property
    def journal(self) -> Journal:
        return self._oversight.journal

    @property
    def guard(self) -> Guard | None:
        return self._oversight.guard if self.session else None

    @property
    def request_id(self) -> str | None:
        """That of its first card, which ends as the operation that it is for does."""
        return self.guard.first_request if self.guard else None

    @property
    def is_waiting(self) -> bool:
        return self.clock.is_stopped

    @property
    def may_ask(self) -> bool:
        return self.always_asks or self.is_gated(self.caller)

    def is_gated(self, caller: Caller) -> bool:
        is_others = caller == "agent" or (caller != "user" and self.asker is not None)
        sites = (self.order.site, *([self.session.site] if self.session else []))
        return is_others and not (all(site.sandbox for site in sites) or self.order.dry)

    def world(self, caller: Caller, timeout: float) -> LiveWorld:
        """A way to act on the page within bounds. Its steps follow those of earlier ones."""
        assert self.session and self.bounds
        world = self.session.world(caller, timeout, self.bounds, submit=True)
        world.clock, world.oversight = self.clock, self._oversight
        self._worlds.append(world)
        return world

    async def operate(self, operation: Operation, world: LiveWorld) -> Json:
        """Does it, with the person's leave where that is needed. An agent may get `Pending`."""
        caller, oversight = world.gate.caller, self._oversight
        if not (operation.always_asks or self.is_gated(caller)):
            return await operation.perform(world)
        if self.make_guard is None:
            raise StepError("unapproved", "Nobody can be asked here. Run it in a sandbox.")
        oversight.guard = oversight.guard or self.make_guard(self)
        oversight.guarded.add(world)
        return await oversight.guard.operate(operation, world, patient=caller != "agent")

    async def use(
        self,
        skill: Skill,
        inputs: Mapping[str, Json],
        world: LiveWorld | None = None,
        *,
        always_asks: bool = False,
    ) -> Json:
        """A skill's output, once the page has come to rest. Without a world, an agent runs it."""

        async def perform(world: LiveWorld) -> Json:
            output = await evaluate(skill.program, inputs, world, skills=self.order.skills)
            if not world.gate.screen.context.closed:
                await world.settle()
            return output

        operation = Operation(perform, skill, inputs, always_asks)
        return await self.operate(operation, world or self.world("agent", TIMEOUT_SECONDS))

    def fresh_bounds(self) -> Bounds:
        assert self.session
        return Bounds((*self.origins, *self.session.account.origins), self.order.remap, self.inputs)

    def mask(self, data: Any) -> Any:
        if self.session:
            return self.session.mask(data)
        return Mask(by_value(self._secret_inputs()))(data)

    async def run(self, take_session: Callable[[], Awaitable[Session]], *, fresh: bool) -> Run:
        """Runs in a session, which goes to the start address first if it is fresh."""
        order, output, error = self.order, None, None
        started, began = datetime.now(UTC), self.clock.now()
        screenshot = rollback = None
        async with AsyncExitStack() as turn:
            try:
                self._complete_inputs()
                async with self.clock.timeout(order.timeout) as deadline:
                    session = await take_session()
                    self._oversight = Oversight(Journal(session), self.is_gated)
                    self.session = session
                    session.keep_secret(self._secret_inputs())
                    began = self.clock.now()
                    await turn.enter_async_context(session.running)
                    with self._stoppable(session, deadline):
                        output = await self._within_bounds(session, fresh)
            except TimeoutError:
                error = StepError("timeout", f"The run took more than its {order.timeout:g} s.")
                error = StepError("stopped", "The run was stopped.") if self._stopped else error
                error.step = len(self.steps) or None
            except StepError as stop:
                error = stop
            seconds = self.clock.now() - began
            if self.session and not self.lingering:
                if error or self.pictured:
                    error, screenshot = await self._evidence(self.session, error)
                if error and (rollback := await self.journal.account()):
                    error.message = rollback.added_to(error.message)
        run = Run(
            id=self.id,
            skill=self.name,
            version=self.version,
            site=order.site.name,
            sandbox=order.site.sandbox,
            signed_in=bool(self.session and self.session.signed_in),
            seed=order.seed,
            inputs=storable(self.inputs, self.input_schema),
            goal=self.goal,
            output=output,
            rollback=rollback,
            error=error and Failure.of(error),
            steps=tuple(self.steps),
            started=started,
            seconds=seconds,
            screenshot=screenshot,
            frames=self.frames,
        )
        return await self.completed(self.mask(run))

    def _complete_inputs(self) -> None:
        for name in self.secrets:
            self.inputs[name] = secret_for(name, self.inputs, self.order.secrets)
        if problem := fault(self.input_schema, self.inputs):
            raise StepError("invalid_input", problem)

    def _secret_inputs(self) -> dict[str, Json]:
        return {name: self.inputs[name] for name in self.secrets if name in self.inputs}

    @contextmanager
    def _stoppable(self, session: Session, deadline: asyncio.Timeout) -> Iterator[None]:
        def stop() -> None:
            self._stopped = not deadline.expired() or self._stopped
            self.clock.expire(deadline)

        session.activity, session.attempt = Activity(self.name, stop), self
        session.changed.emit()
        try:
            yield
        finally:
            session.activity = session.attempt = None
            session.changed.emit()

    async def _within_bounds(self, session: Session, fresh: bool) -> Json:
        context, oversight = session.context, self._oversight
        self.bounds = bounds = self.fresh_bounds()
        if session.site.origin != self.order.site.origin:
            bounds.check_address(context.tab.main.url)
        watch = Watch(bounds.lets_tab_go)
        if self.journal.is_kept:
            watch.lets_write, watch.fetches = oversight.lets_write, self.journal.note_fetch
        async with AsyncExitStack() as watching:
            watching.callback(context.prompts.forget_answers)
            watching.enter_context(context.traffic.watched(watch))
            watching.push_async_callback(oversight.close)
            if fresh:
                await self._go_to_start(session, bounds)
            try:
                output = await self.perform(session)
            except StepError:
                if not (self.guard and self.guard.pending):
                    raise
            if self.guard and (pending := self.guard.pending):
                watch.lets_tab_go = lambda url: not self.journal.is_acting or bounds.allows(url)
                self.lingering = asyncio.create_task(_linger(self.guard, watching.pop_all()))
                raise pending
            if self.guard:
                await self.guard.drain()
        return output

    async def _evidence(
        self, session: Session, error: StepError | None
    ) -> tuple[StepError | None, bytes | None]:
        screenshot = None
        with suppress(StepError, Gone, ProtocolError, TimeoutError):
            async with asyncio.timeout(EVIDENCE_SECONDS):
                if error and not session.closed:
                    error = await diagnosed(self, session, error)
                screenshot = await safe_picture(session)
        if session.context.prompts.dialog and self.steps:  # leave the page usable
            session.context.prompts.answer(False, None)
        return error, screenshot

    async def arrive(self, world: LiveWorld) -> None:
        """Lets the page settle, and stops if the saved login no longer holds."""
        assert self.session
        await world.settle()
        if self.order.login and not self.secrets and await page_says(self.session, "asksToSignIn"):
            raise login_required(self.order.login)

    async def _go_to_start(self, session: Session, bounds: Bounds) -> None:
        bounds.check_address(self.order.url)
        try:
            await session.context.tab.goto(self.order.url)
        except StepError:
            if bounds.refused is None:
                raise


async def safe_picture(session: Session) -> bytes | None:
    """A screenshot, unless the page shows a secret."""
    if session.secrets and session.mask.hides(await session.screen.look()):
        return None
    return await session.screencast.screenshot()


async def _linger(guard: Guard, watching: AsyncExitStack) -> None:
    async with watching:
        await guard.finish()
