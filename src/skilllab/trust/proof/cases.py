"""Takes a case's steps on a bench, and keeps the evidence of each."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field

from skilllab.browser.frame import ScriptError
from skilllab.browser.protocol import Gone, ProtocolError
from skilllab.core import suite as s
from skilllab.core.action import Action, Verb
from skilllab.core.changes import changes
from skilllab.core.demo import Step
from skilllab.core.errors import Code, StepError
from skilllab.core.report import Finding, Kind, Status, Verdict
from skilllab.core.run import Failure, Run
from skilllab.core.screen import Snapshot, by_name
from skilllab.core.site import path_of
from skilllab.core.values import Json, brief
from skilllab.runtime.attempt import safe_picture
from skilllab.runtime.secrets import concealed
from skilllab.runtime.session import TIMEOUT_SECONDS, Session
from skilllab.trust.proof import assertions
from skilllab.trust.proof.bench import Bench, Unproved

STEP_SECONDS = 10
PICTURE_SECONDS = 10
SHOWN_CHANGES = 30
MISHAPS = ("timeout", "page_closed", "browser_crashed", "outcome_unknown", "tool_missing")
"""Failures that a step which is to fail "in any way" cannot count on."""
ALLOW = "To prove it, allow the writes: lab.verify(skill, allow_writes=True)."


class Failed(Exception):
    """A step did not go as its case says."""


@dataclass
class Evidence:
    """What one step has to show, whether or not it passes."""

    seen: str = ""
    code: Code | None = None
    trace: tuple[Step, ...] = ()


@dataclass
class Trial:
    bench: Bench
    findings: list[Finding] = field(default_factory=list)
    began: Json = None
    """The stored state at the start."""
    state: Json = None
    result: Json = None
    """That of the last run or call."""

    @property
    def session(self) -> Session:
        assert self.bench.session
        return self.bench.session

    async def verdict(
        self, name: str, kind: Kind, body: Callable[[], Awaitable[None]], *, required: bool = True
    ) -> Verdict:
        """Opens the bench, does the body's steps until one does not pass, and clears up."""
        picture = None
        try:
            with suppress(Failed):
                async with self.step("open the page") as evidence:
                    await self.bench.open()
                    self.began = self.state = await self.bench.state()
                    evidence.seen = path_of(self.session.context.tab.main.url)
                await body()
                async with self.step("wait for what the page had put off"):
                    await self.bench.finish()
                self.findings.pop()  # it is worth telling only if it does not pass
            if session := self.bench.session:
                with suppress(StepError, Gone, ProtocolError, TimeoutError):
                    async with asyncio.timeout(PICTURE_SECONDS):
                        picture = await safe_picture(session)
        finally:
            await self.bench.close()
        findings = tuple(self.findings)
        return Verdict(
            name=name,
            kind=kind,
            required=required,
            findings=session.mask(findings) if session else findings,
            picture=picture,
            wrote=self.bench.wrote,
        )

    @asynccontextmanager
    async def step(self, title: str) -> AsyncIterator[Evidence]:
        """Makes a finding of the block. Raises `Failed` unless that passes."""
        evidence, fault = Evidence(), None
        status: Status = "passed"
        try:
            yield evidence
            await self.bench.check()
        except (Failed, StepError, Unproved, ScriptError, Gone) as error:
            status, fault = await self._cause(error)
            evidence.code = error.code if isinstance(error, StepError) else evidence.code
        finding = Finding(
            step=title,
            status=status,
            seen=fault or evidence.seen,
            code=None if status == "passed" else evidence.code,
            trace=evidence.trace,
            changes=await self._changes(),
        )
        self.findings.append(finding)
        if status != "passed":
            raise Failed

    async def run(self, inputs: dict[str, Json], evidence: Evidence) -> Run:
        run = await self.bench.run(inputs)
        evidence.trace, self.result = run.steps, run.output
        evidence.code = run.error.code if run.error else None
        evidence.seen = f"It gave {brief(run.output, 300)}." if run.output is not None else ""
        return run

    async def take(self, step: s.AnyStep) -> None:
        async with self.step(repr(step)) as evidence:
            match step:
                case s.Run():
                    failure = (await self.run(step.inputs, evidence)).error
                    evidence.seen = _as_foreseen(step, failure) or evidence.seen
                case s.Call():
                    evidence.seen = await self._call(step)
                case s.Fill() | s.Click() | s.Press():
                    done = await self.session.act(lambda page: _action(step, page), STEP_SECONDS)
                    evidence.seen = " ".join((f"{done}.", *done.failures))
                case s.Wait(text=None):
                    await asyncio.sleep(step.seconds)
                case s.Wait():
                    evidence.seen = await self._wait(step)
                case s.Restart():
                    await self.bench.restart()
                case _:
                    evidence.seen = await self._assert(step)

    async def _call(self, step: s.Call) -> str:
        self.result = None
        try:
            self.result = await self.session.call(step.tool, step.arguments, submit=True)
        except StepError as error:
            return _as_foreseen(step, Failure.of(error))
        return _as_foreseen(step, None) or f"It gave {brief(self.result, 300)}."

    async def _wait(self, step: s.Wait) -> str:
        screen, seen = self.session.screen, "The page did not answer."
        with suppress(TimeoutError):
            async with asyncio.timeout(step.seconds):
                while True:
                    holds, seen = assertions.shows(await screen.look(), step.text or "")
                    if holds:
                        return seen
                    await screen.next_change(0.05)
        raise Failed(seen)

    async def _assert(self, check: s.Check) -> str:
        """A page that has yet to get there is given the time that a skill's step would give it."""
        world = self.session.world("user", STEP_SECONDS)

        async def outcome() -> tuple[bool, str]:
            while True:
                holds, seen = await self._test(check, await world.look())
                if holds or check.do == "expect_result" or not await world.changes():
                    return holds, seen

        holds, seen = await self.session.within(TIMEOUT_SECONDS, "Reading the page", outcome())
        if not holds:
            raise Failed(seen)
        return seen

    async def _test(self, check: s.Check, page: Snapshot) -> tuple[bool, str]:
        match check:
            case s.ExpectData(do="expect_result"):
                return assertions.in_data(check, self.result)
            case s.ExpectData():
                return assertions.in_data(check, await self.bench.state())
            case s.ExpectUnchanged():
                if changed := await self.bench.changed(self.began):
                    return False, f"It changed: {'; '.join(changed[:5])}"
                return True, "The stored state is as it was."
            case _:
                return assertions.on_page(check, page)

    async def _cause(self, error: Exception) -> tuple[Status, str]:
        """A fault that the bench knows of explains a failure better than the step does."""
        if isinstance(error, Unproved):
            return "unproved", str(error)
        if isinstance(error, StepError) and error.code == "would_write":
            return "unproved", f"{error.message} {ALLOW}"
        if isinstance(error, StepError) and error.code == "browser_crashed":
            return "unproved", f"{error.message} Verify it again."
        session = self.bench.session
        seal = session.context.seal if session and session.dry else None
        if seal and (refused := [*seal.refused, *seal.refused_early]):
            kept = f"{refused[0].method} {path_of(refused[0].url).partition('?')[0]}"
            return "unproved", f"{error} The page was kept from sending {kept}. {ALLOW}"
        try:
            await self.bench.check()
        except StepError as fault:
            return "failed", fault.message
        return "failed", f"{error} {self.bench.hint()}".strip()

    async def _changes(self) -> tuple[str, ...]:
        if not self.findings:
            return ()
        before = self.state
        with suppress(StepError, ScriptError, Gone):
            self.state = await self.bench.state()
        if self.session.signed_in and not self.bench.opted_in:  # its storage may hold tokens
            return ()
        found = [str(concealed(change)) for change in changes(before, self.state)]
        rest = len(found) - SHOWN_CHANGES
        return (*found[:SHOWN_CHANGES], *[f"and {rest} more"] * (rest > 0))


async def try_case(case: s.Case, bench: Bench, kind: Kind = "suite") -> Verdict:
    trial = Trial(bench)

    async def body() -> None:
        for step in case.steps:
            await trial.take(step)

    return await trial.verdict(case.name, kind, body, required=case.required)


def _as_foreseen(step: s.Attempted, failure: Failure | None) -> str:
    """The failure in words. Raises unless the step said that it would go so."""
    if failure and failure.code in ("would_write", "browser_crashed"):
        raise StepError(failure.code, failure.message)
    if failure is None:
        if step.fails:
            raise Failed("It was to fail, and it succeeded.")
        return ""
    is_named = isinstance(step.fails, str) and step.fails.lower() in str(failure).lower()
    if not (is_named or (step.fails is True and failure.code not in MISHAPS)):
        raise Failed(str(failure))
    return f"It failed, as it must. {failure}"


def _action(step: s.Fill | s.Click | s.Press, page: Snapshot) -> Action:
    if isinstance(step, s.Press):
        target = by_name(page, step.name, "press") if step.name else page.focus
        return Action(verb="press", target=target, value=step.key)

    def aimed(verb: Verb, value: Json) -> Action:
        target = by_name(page, step.name, verb, within=step.within, nth=step.nth)
        return Action(verb=verb, target=target, value=value)

    if isinstance(step, s.Click):
        return aimed("click", None)
    try:
        return aimed("fill", str(step.text))
    except StepError:
        with suppress(StepError):
            return aimed("select", str(step.text))
        raise
