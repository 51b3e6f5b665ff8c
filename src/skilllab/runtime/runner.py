"""Runs a skill once, and makes a Run of whatever happens."""

import asyncio
import os
import re
import time
import uuid
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime

from skilllab.browser.fence import fenced
from skilllab.browser.protocol import Gone, ProtocolError
from skilllab.core.errors import StepError
from skilllab.core.program.evaluator import evaluate
from skilllab.core.run import Failure, Run
from skilllab.core.site import Site, is_loopback
from skilllab.core.skill import Skill
from skilllab.core.values import Json, brief
from skilllab.runtime.bounds import Bounds
from skilllab.runtime.schemas import fault
from skilllab.runtime.secrets import Mask
from skilllab.runtime.session import Session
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
    """Everything about a run apart from its inputs."""

    skill: Skill
    site: Site
    url: str
    seed: int | None
    login: str | None
    timeout: float
    remap: Mapping[str, str]
    skills: Mapping[str, Skill]
    secrets: Mapping[str, str]

    @property
    def where(self) -> Json:
        """What sets this order's runs apart from others of the same skill and inputs."""
        moved = {old: new for old, new in self.remap.items() if old != new and not is_loopback(new)}
        return [self.seed, self.login, moved]


@dataclass
class Attempt:
    order: Order
    inputs: dict[str, Json]
    world: LiveWorld | None = None
    session: Session | None = None
    started: datetime = field(default_factory=lambda: datetime.now(UTC))
    began: float = field(default_factory=time.perf_counter)

    async def run(self, take_session: Callable[[], Awaitable[Session]], *, fresh: bool) -> Run:
        """Runs in a session, which goes to the skill's start first if it is fresh."""
        order, output, error = self.order, None, None
        try:
            self._complete_inputs()
            self.session = session = await take_session()
            session.keep_secret(self._secret_inputs())
            self.began = time.perf_counter()
            async with asyncio.timeout(order.timeout), session.running:
                output = await self._perform(session, fresh)
        except TimeoutError:
            error = StepError("timeout", f"The run took more than its {order.timeout:g} s.")
            error.step = len(self.world.steps) or None if self.world else None
        except StepError as stop:
            error = stop
        seconds = time.perf_counter() - self.began
        screenshot = None
        if error and self.session:
            with suppress(StepError, Gone, ProtocolError, TimeoutError):
                async with asyncio.timeout(EVIDENCE_SECONDS):
                    error = await self._diagnosed(self.session, error)
                    screenshot = await self._picture(self.session)
        mask = self.session.mask if self.session else Mask(_by_value(self._secret_inputs()))
        return mask(
            Run(
                id=uuid.uuid4().hex[:16],
                skill=order.skill.name,
                version=order.skill.version,
                site=order.site.name,
                sandbox=order.site.sandbox,
                seed=order.seed,
                inputs=self._storable_inputs(),
                output=output,
                error=error
                and Failure(
                    code=error.code,
                    message=error.message,
                    step=error.step,
                    candidates=error.candidates,
                ),
                steps=tuple(self.world.steps) if self.world else (),
                started=self.started,
                seconds=seconds,
                screenshot=screenshot,
            )
        )

    def _complete_inputs(self) -> None:
        skill = self.order.skill
        for name in skill.secrets:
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
        if problem := fault(skill.input_schema, self.inputs):
            raise StepError("invalid_input", problem)

    def _secret_inputs(self) -> dict[str, Json]:
        return {name: self.inputs[name] for name in self.order.skill.secrets if name in self.inputs}

    def _storable_inputs(self) -> dict[str, Json]:
        inputs = self.inputs.items()
        return {str(name): brief(value) if fault({}, value) else value for name, value in inputs}

    async def _perform(self, session: Session, fresh: bool) -> Json:
        order, context = self.order, session.context
        origins = (order.site.origin, *order.site.origins, *order.skill.origins)
        bounds = Bounds((*origins, *session.sign_on_origins), order.remap, self.inputs)
        self.world = world = session.world("skill", order.timeout, bounds, submit=True)
        if session.site.origin != order.site.origin:
            bounds.check_address(context.tab.main.url)
        try:
            with fenced(context, bounds.lets_tab_go):
                if fresh:
                    await self._go_to_start(session, bounds)
                await world.settle()
                if order.login and not order.skill.secrets and await _ask(session, "asksToSignIn"):
                    raise self._login_required()
                output = await evaluate(
                    order.skill.program, self.inputs, world, skills=order.skills
                )
                if not context.closed:
                    await world.settle()
                return output
        finally:
            context.prompts.forget_answers()

    async def _go_to_start(self, session: Session, bounds: Bounds) -> None:
        bounds.check_address(self.order.url)
        try:
            await session.context.tab.goto(self.order.url)
        except StepError:
            if bounds.refused is None:
                raise

    async def _diagnosed(self, session: Session, error: StepError) -> StepError:
        """A failure whose real cause is a lapsed login, as that."""
        order, bounds = self.order, self.world.gate.bounds if self.world else None
        if order.skill.secrets or session.closed:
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

    async def _picture(self, session: Session) -> bytes | None:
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
