"""What every run has, whoever decides its steps: secrets, bounds, a deadline and a record."""

import asyncio
import uuid
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Iterable, Iterator, Mapping
from contextlib import AsyncExitStack, contextmanager, suppress
from datetime import UTC, datetime
from functools import partial
from typing import Any

from skilllab.browser.protocol import Gone, ProtocolError
from skilllab.core.demo import Step
from skilllab.core.errors import StepError
from skilllab.core.run import Failure, Run
from skilllab.core.tool import Caller
from skilllab.core.values import Json
from skilllab.runtime.bounds import Bounds
from skilllab.runtime.clock import Clock
from skilllab.runtime.diagnosis import diagnosed, login_required, page_says
from skilllab.runtime.guard import Guard
from skilllab.runtime.inputs import secret_for, storable
from skilllab.runtime.order import Order
from skilllab.runtime.oversight import Oversight
from skilllab.runtime.schemas import fault
from skilllab.runtime.secrets import Mask, by_value
from skilllab.runtime.session import Activity, Session
from skilllab.runtime.world import LiveWorld

EVIDENCE_SECONDS = 10
OVERTIME_SECONDS = 1
"""For the evidence of a run that is out of time, whose page may have hung."""


class Attempt(ABC):
    """Makes a Run of whatever happens."""

    oversight: Oversight
    """There once it has a session."""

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
        self.order = order
        self.name = name
        self.version = version
        self.inputs = dict(inputs)
        self.secrets = tuple(secrets)
        """The names of the inputs that are secret."""
        self.origins = (order.site.origin, *order.site.origins, *origins)
        self.goal = ""
        self.pictured = False
        """Whether the run keeps a picture of its last page even when it succeeds."""
        self.session: Session | None = None
        self.bounds: Bounds | None = None
        self.clock = Clock()
        self.frames: dict[int, bytes] = {}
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
    def needs_watching(self) -> bool:
        """Whether its context must keep what a recording or a rehearsal takes."""
        return self.order.gates("skill")

    @property
    def lingering(self) -> asyncio.Task[None] | None:
        """What keeps its page in use after the run has ended."""
        return self.oversight.lingering if self.session else None

    def world(self, caller: Caller, timeout: float) -> LiveWorld:
        """A way to act on the page within bounds. Its steps follow those of earlier ones."""
        assert self.session and self.bounds
        world = self.session.world(caller, timeout, self.bounds, submit=True)
        world.clock, world.oversight = self.clock, self.oversight
        self._worlds.append(world)
        return world

    def bounds_in(self, session: Session) -> Bounds:
        return Bounds((*self.origins, *session.account.origins), self.order.remap, self.inputs)

    def mask(self, data: Any) -> Any:
        if self.session:
            return self.session.mask(data)
        return Mask(by_value(self._secret_inputs()))(data)

    async def run(
        self,
        take_session: Callable[[], Awaitable[Session]],
        make_guard: Callable[["Attempt"], Guard],
        *,
        fresh: bool,
    ) -> Run:
        """Runs in a session, which goes to the start address first if it is fresh."""
        order, output, error = self.order, None, None
        started, began = datetime.now(UTC), self.clock.now()
        screenshot = rollback = None
        async with AsyncExitStack() as turn:
            try:
                self._complete_inputs()
                async with self.clock.timeout(order.timeout) as deadline:
                    session = await take_session()
                    self.bounds = bounds = self.bounds_in(session)
                    self.oversight = Oversight(order, session, bounds, partial(make_guard, self))
                    self.session = session
                    session.keep_secret(self._secret_inputs())
                    began = self.clock.now()
                    await turn.enter_async_context(session.running)
                    with self._stoppable(session, deadline):
                        work = partial(self._within_bounds, session, bounds, fresh)
                        output = await self.oversight.over(work)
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
                if error and (rollback := await self.oversight.journal.account()):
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

    async def _within_bounds(self, session: Session, bounds: Bounds, fresh: bool) -> Json:
        if session.site.origin != self.order.site.origin:
            bounds.check_address(session.context.tab.main.url)
        if fresh:
            await self._go_to_start(session, bounds)
        return await self.perform(session)

    async def _evidence(
        self, session: Session, error: StepError | None
    ) -> tuple[StepError | None, bytes | None]:
        screenshot = None
        with suppress(StepError, Gone, ProtocolError, TimeoutError):
            async with time_for_evidence(error):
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


def time_for_evidence(error: StepError | Failure | None) -> asyncio.Timeout:
    is_late = error and error.code in ("timeout", "stopped")
    return asyncio.timeout(OVERTIME_SECONDS if is_late else EVIDENCE_SECONDS)


async def safe_picture(session: Session) -> bytes | None:
    """A screenshot, unless the page shows a secret."""
    if session.secrets and session.mask.hides(await session.screen.look()):
        return None
    return await session.screencast.screenshot()
