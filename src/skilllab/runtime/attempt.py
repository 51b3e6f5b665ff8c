"""What every run has, whoever decides its steps: secrets, bounds, a deadline and a record."""

import asyncio
import os
import re
import time
import uuid
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from skilllab.browser.protocol import Gone, ProtocolError
from skilllab.browser.traffic import Watch
from skilllab.core.demo import Step
from skilllab.core.errors import StepError
from skilllab.core.run import Failure, Run
from skilllab.core.site import Site, is_loopback
from skilllab.core.skill import Skill
from skilllab.core.tool import Caller
from skilllab.core.values import Json, brief
from skilllab.runtime.bounds import Bounds
from skilllab.runtime.schemas import fault
from skilllab.runtime.secrets import Mask
from skilllab.runtime.session import Activity, Session
from skilllab.runtime.world import LiveWorld

EVIDENCE_SECONDS = 1
SIGN_IN_ADDRESS = re.compile(r"log[_-]?(in|on)|sign[_-]?(in|on)|\bsso\b|\bo?auth|saml|openid", re.I)
UNAUTHORIZED = re.compile(
    r"\b401\b|unauthori[sz]ed|unauthenticated|not (logged|signed) in|session (has )?expired"
    r"|(log|sign) ?in (is )?required|please (log|sign) ?in",
    re.I,
)
MAY_MEAN_SIGNED_OUT = ("target_missing", "tool_missing", "tool_error", "postcondition", "no_match")


@dataclass(frozen=True)
class Order:
    """Where and how a run is to take place."""

    site: Site
    url: str
    seed: int | None
    login: str | None
    timeout: float
    remap: Mapping[str, str]
    skills: Mapping[str, Skill]
    secrets: Mapping[str, str]
    dry: bool = False
    """It takes place in a sealed context, and stops where it would first write to a server."""

    @property
    def where(self) -> Json:
        """What sets this order's runs apart from others of the same skill and inputs."""
        moved = {old: new for old, new in self.remap.items() if old != new and not is_loopback(new)}
        return [self.seed, self.login, moved]


class Attempt(ABC):
    """Makes a Run of whatever happens."""

    records = False
    """Whether it needs a context in which a demonstration can be recorded."""
    pictured = False
    """Whether the run keeps a picture of its last page even when it succeeds."""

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
        self.session: Session | None = None
        self.bounds: Bounds | None = None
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

    def world(self, caller: Caller, timeout: float) -> LiveWorld:
        """A way to act on the page within bounds. Its steps follow those of earlier ones."""
        assert self.session and self.bounds
        self._worlds.append(self.session.world(caller, timeout, self.bounds, submit=True))
        return self._worlds[-1]

    def mask(self, data: Any) -> Any:
        mask = self.session.mask if self.session else Mask(_by_value(self._secret_inputs()))
        return mask(data)

    async def run(self, take_session: Callable[[], Awaitable[Session]], *, fresh: bool) -> Run:
        """Runs in a session, which goes to the start address first if it is fresh."""
        order, output, error = self.order, None, None
        started, began = datetime.now(UTC), time.perf_counter()
        try:
            self._complete_inputs()
            async with asyncio.timeout(order.timeout) as deadline:
                self.session = session = await take_session()
                session.keep_secret(self._secret_inputs())
                began = time.perf_counter()
                async with session.running:
                    with self._stoppable(session, deadline):
                        output = await self._within_bounds(session, fresh)
        except TimeoutError:
            error = StepError("timeout", f"The run took more than its {order.timeout:g} s.")
            error = StepError("stopped", "The run was stopped.") if self._stopped else error
            error.step = len(self.steps) or None
        except StepError as stop:
            error = stop
        seconds = time.perf_counter() - began
        screenshot = None
        if (error or self.pictured) and self.session:
            with suppress(StepError, Gone, ProtocolError, TimeoutError):
                async with asyncio.timeout(EVIDENCE_SECONDS):
                    error = error and await self._diagnosed(self.session, error)
                    screenshot = await safe_picture(self.session)
            if self.session.context.prompts.dialog and self.steps:  # leave the page usable
                self.session.context.prompts.answer(False, None)
        run = Run(
            id=self.id,
            skill=self.name,
            version=self.version,
            site=order.site.name,
            sandbox=order.site.sandbox,
            signed_in=bool(self.session and self.session.signed_in),
            seed=order.seed,
            inputs=self._storable_inputs(),
            output=output,
            error=error and Failure.of(error),
            steps=tuple(self.steps),
            started=started,
            seconds=seconds,
            screenshot=screenshot,
        )
        return await self.completed(self.mask(run))

    def _complete_inputs(self) -> None:
        for name in self.secrets:
            variable = f"SKILLLAB_SECRET_{name.upper()}"
            value = (
                self.inputs.get(name) or self.order.secrets.get(name) or os.environ.get(variable)
            )
            if value is None:
                raise StepError(
                    "invalid_input",
                    f"{name} is a secret: give it as an input, in lab.secrets[{name!r}], "
                    f"or in the environment variable {variable}.",
                )
            self.inputs[name] = value
        if problem := fault(self.input_schema, self.inputs):
            raise StepError("invalid_input", problem)

    def _secret_inputs(self) -> dict[str, Json]:
        return {name: self.inputs[name] for name in self.secrets if name in self.inputs}

    def _storable_inputs(self) -> dict[str, Json]:
        """An undeclared input may be a secret under a misspelt name, so it is left out."""
        declared = self.input_schema.get("properties", self.inputs)
        kept = ((name, value) for name, value in self.inputs.items() if name in declared)
        return {name: brief(value) if fault({}, value) else value for name, value in kept}

    @contextmanager
    def _stoppable(self, session: Session, deadline: asyncio.Timeout) -> Iterator[None]:
        def stop() -> None:
            if not deadline.expired():
                self._stopped = True
                deadline.reschedule(0)

        session.activity, session.attempt = Activity(self.name, stop), self
        session.changed.emit()
        try:
            yield
        finally:
            session.activity = session.attempt = None
            session.changed.emit()

    async def _within_bounds(self, session: Session, fresh: bool) -> Json:
        order, context = self.order, session.context
        origins = (*self.origins, *session.account.origins)
        self.bounds = bounds = Bounds(origins, order.remap, self.inputs)
        if session.site.origin != order.site.origin:
            bounds.check_address(context.tab.main.url)
        try:
            with context.traffic.watched(Watch(bounds.lets_tab_go)):
                if fresh:
                    await self._go_to_start(session, bounds)
                return await self.perform(session)
        finally:
            context.prompts.forget_answers()

    async def arrive(self, world: LiveWorld) -> None:
        """Lets the page settle, and stops if the saved login no longer holds."""
        assert self.session
        await world.settle()
        if self.order.login and not self.secrets and await _ask(self.session, "asksToSignIn"):
            raise self._login_required()

    async def _go_to_start(self, session: Session, bounds: Bounds) -> None:
        bounds.check_address(self.order.url)
        try:
            await session.context.tab.goto(self.order.url)
        except StepError:
            if bounds.refused is None:
                raise

    async def _diagnosed(self, session: Session, error: StepError) -> StepError:
        """A failure whose real cause is a site that is down, or a lapsed login, as that."""
        order, bounds = self.order, self.bounds
        if session.closed:
            return error
        if not self.steps and await _ask(session, "isServerError"):
            return StepError("navigation_failed", f"{order.url} answers with a server error.")
        if self.secrets:
            return error
        if error.code == "origin_refused":
            is_out = bool(order.login and bounds and SIGN_IN_ADDRESS.search(bounds.refused or ""))
        elif error.code not in MAY_MEAN_SIGNED_OUT:
            is_out = False
        elif order.login:
            url = session.context.tab.main.url
            was_sent = url != order.url and SIGN_IN_ADDRESS.search(url)
            said = error.code == "tool_error" and UNAUTHORIZED.search(error.message)
            is_out = bool(was_sent or said or await _ask(session, "seemsSignedOut"))
        else:
            is_out = await _ask(session, "asksToSignIn")
        return self._login_required(error.step) if is_out else error

    def _login_required(self, step: int | None = None) -> StepError:
        name = self.order.login
        state = f"The login {name!r} has expired" if name else "The site asks for a login"
        error = StepError(
            "login_required",
            f"{state}. Open the site, sign in, call page.save_login({name or 'work'!r}), and "
            f"run again{'' if name else ' with login=' + repr('work')}.",
        )
        error.step = step
        return error


async def safe_picture(session: Session) -> bytes | None:
    """A screenshot, unless the page shows a secret."""
    if session.secrets and session.mask.hides(await session.screen.look()):
        return None
    return await session.screencast.screenshot()


async def _ask(session: Session, question: str) -> bool:
    session.context.prompts.check_clear()
    with suppress(Gone):
        return bool(await session.context.tab.main.run(question))
    return False


def _by_value(secrets: Mapping[str, Json]) -> dict[str, str]:
    return {str(value): name for name, value in secrets.items()}
