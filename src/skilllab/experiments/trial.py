"""One run of an experiment, from set-up to teardown. It is the same on every machine."""

import asyncio
import time
import uuid
from collections.abc import Mapping
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, NamedTuple

from skilllab.agents.loop import USELESS_REPLIES
from skilllab.browser.protocol import Gone, ProtocolError
from skilllab.core.errors import SetupError, StepError, StoreError
from skilllab.core.experiment import Trial
from skilllab.core.run import Failure, Run
from skilllab.core.site import Site
from skilllab.experiments.arms import Runner, Setting
from skilllab.experiments.bench import Bench, Live
from skilllab.experiments.callbacks import Callback, explained
from skilllab.experiments.limits import Pace
from skilllab.experiments.task import Episode, Task, verdict_of
from skilllab.runtime.attempt import safe_picture, time_for_evidence
from skilllab.runtime.secrets import secret_arguments
from skilllab.runtime.session import TIMEOUT_SECONDS, Session
from skilllab.runtime.stage import seeded

TASK_SECONDS = 600
"""For each of a task's set-up, check and teardown."""
MISSES = (AssertionError, StepError, IndexError)
"""What a check raises when something is not as it should be, or is not there."""
STUMBLES = (TypeError, AttributeError, ValueError, KeyError)
"""After a run that went well, these are more likely the check's own fault."""


class Slot(NamedTuple):
    """One run that an experiment calls for."""

    trial: Trial
    seed: int
    site: Site | None = None
    """The user's server that it is to use. Without one, the task's site is made on the spot."""

    def unmade(self, site: Site, error: Failure) -> Run:
        """A run for a trial whose arm gave none."""
        return Run(
            id=uuid.uuid4().hex[:16],
            skill=self.trial.arm,
            version=self.trial.arm_version,
            site=site.name,
            sandbox=site.sandbox,
            seed=self.seed,
            inputs={},
            error=error,
            started=datetime.now(UTC),
            seconds=0,
        )


@dataclass(frozen=True)
class TrialWork:
    tasks: Mapping[str, Task]
    arms: Mapping[str, Runner]
    timeout: float | None
    pace: Pace | None
    alone: bool
    """Each run keeps to the pace by itself, as it must on a cluster."""

    async def run(self, bench: Bench, item: Slot, live: Live) -> Run:
        task, pace = self.tasks[item.trial.task], self.pace
        if pace and self.alone:
            pace = Pace(pace.seconds, time.monotonic() + pace.seconds)
        site = item.site or await bench.stage.site(await asyncio.to_thread(lambda: task.site))
        proceedings = Proceedings(bench, task, item, site.disposable() or site)
        await proceedings.hold(self.arms[item.trial.arm], self.timeout, pace, live)
        return proceedings.record()


class Proceedings:
    def __init__(self, bench: Bench, task: Task, slot: Slot, site: Site) -> None:
        self._bench = bench
        self._task = task
        self._slot = slot
        self._site = site
        self._facts: dict[str, Any] = {"seed": slot.seed, "site": site}
        self._found: dict[str, Any] = {}
        """The fields of the trial that are known so far."""
        self._session: Session | None = None
        self._run: Run | None = None

    async def hold(self, arm: Runner, timeout: float | None, pace: Pace | None, live: Live) -> None:
        phase, opening = "setup_error", self._bench.stage.fresh
        async with AsyncExitStack() as stack:
            try:
                session = opening(self._site, self._slot.seed, self._task.login)
                live.where = self._session = await stack.enter_async_context(session)
                self._facts["page"] = self._bench.page_of(self._session)
                stack.push_async_callback(self._tear_down)
                episode, opened_at = await self._set_up(self._session)
                self._found |= {"goal": episode.goal, "given": arm.given_in(episode)}
                phase = "harness_error"
                setting = Setting(self._bench, self._session, episode, timeout, pace, opened_at)
                self._run = run = await self._attempt(arm, setting)
                phase = "check_error"
                if run.error and (cause := self._crash_in(run, run.error)):
                    self._crash(cause, run.error.message)
                elif run.error and run.error.code == "crashed":
                    self._blame_arm(self._session, run.error.message)
                else:
                    await self._judge(self._session, run)
            except (SetupError, StoreError):
                raise
            except Exception as error:
                self._crash(phase, explained(error))

    def record(self) -> Run:
        slot = self._slot
        trial = slot.trial.model_copy(update=self._found)
        if self._session:
            mask = self._session.mask
            trial = trial.model_copy(
                update={"goal": mask(trial.goal), "remark": mask(trial.remark)}
            )
        run = self._run or slot.unmade(self._site, Failure(code="crashed", message=trial.remark))
        told = {"trial": trial, "goal": trial.goal, "version": run.version or trial.arm_version}
        return run.model_copy(update=told)

    async def _set_up(self, session: Session) -> tuple[Episode, str]:
        """A set-up that has no use for the page comes first, so that the page shows its work."""
        setup, tab = self._task.setup, session.context.tab

        async def arrive() -> str:
            await tab.goto(seeded(self._site.url, self._slot.seed))
            await session.screen.settle()
            return tab.main.url

        about = await session.context.chromium.channel.send("Browser.getVersion")
        self._found["browser"] = about["product"]
        given = None if setup.wants("page") else await self._call(setup)
        url = await session.within(TIMEOUT_SECONDS, f"Opening {self._site.url}", arrive())
        episode = Episode.of(await self._call(setup) if setup.wants("page") else given)
        session.keep_secret(secret_arguments(None, episode.inputs))
        self._facts |= episode._asdict()
        return episode, url

    async def _attempt(self, arm: Runner, setting: Setting) -> Run:
        try:
            return await arm.run(setting)
        except StepError as error:  # it could not begin
            return self._slot.unmade(self._site, setting.session.mask(Failure.of(error)))

    async def _judge(self, session: Session, run: Run) -> None:
        """A check that trips over what an arm has left, or has failed to give, fails that arm."""
        self._facts["answer"] = run.output
        if session.context.prompts.dialog:
            session.context.prompts.answer(False, None)
        try:
            said = await self._call(self._task.check)
        except Exception as error:
            is_failure = isinstance(error, MISSES) or (run.error and isinstance(error, STUMBLES))
            if not is_failure or getattr(error, "code", None) == "browser_crashed":
                raise
            success, remark = False, explained(error)
        else:  # `answer and ...` gives None for a run that has none
            success, remark = verdict_of(False if run.error and said is None else said), ""
        if not (success or run.screenshot):
            with suppress(StepError, Gone, ProtocolError, TimeoutError):
                async with time_for_evidence(run.error):
                    picture = await safe_picture(session)
                self._run = run.model_copy(update={"screenshot": picture})
        if not (success or session.context.chromium.alive):
            raise StepError("browser_crashed", "The browser crashed.")
        cause = None if success else run.error.code if run.error else "wrong"
        self._found |= {"success": success, "cause": cause, "remark": remark}

    def _blame_arm(self, session: Session, remark: str) -> None:
        """Its own code raised. Left out as a crash, that would raise its success rate."""
        if session.context.page_crashed or not session.context.chromium.alive:
            self._crash("browser_crashed", remark)
        else:
            self._found |= {"success": False, "cause": "arm_error", "remark": remark}

    async def _tear_down(self) -> None:
        try:
            if self._task.teardown:
                await self._call(self._task.teardown)
        except Exception as error:
            if not self._found.get("crashed"):
                self._crash("teardown_error", explained(error))

    async def _call(self, callback: Callback) -> Any:
        try:
            async with asyncio.timeout(TASK_SECONDS) as deadline:
                return await callback.run(self._facts)
        except TimeoutError:
            if deadline.expired():
                raise TimeoutError(f"It took more than {TASK_SECONDS} s.") from None
            raise

    def _crash(self, cause: str, remark: str) -> None:
        context = self._session.context if self._session else None
        if context and (context.page_crashed or not context.chromium.alive):
            cause = "browser_crashed"
        self._found |= {"success": False, "crashed": True, "cause": cause, "remark": remark}

    def _crash_in(self, run: Run, error: Failure) -> str | None:
        match error.code:
            case "model_error":  # one that answers, but with nothing of use, has merely failed
                last = [turn.ending for turn in run.turns[-USELESS_REPLIES:]]
                is_crash = len(last) < USELESS_REPLIES or "complete" in last
            case "login_required":  # signing in may be the task itself
                is_crash = self._task.login is not None
            case "navigation_failed":
                is_crash = not run.steps
            case code:
                is_crash = code == "browser_crashed"
        return error.code if is_crash else None
