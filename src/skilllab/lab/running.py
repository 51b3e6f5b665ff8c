"""Running a skill or an agent once."""

import warnings
from collections.abc import Mapping

from skilllab.agents import Agent
from skilllab.agents.runs import AgentRuns
from skilllab.core.errors import StoreError, UsageError, require
from skilllab.core.run import Run
from skilllab.core.site import Site
from skilllab.core.skill import Skill
from skilllab.core.values import Json
from skilllab.lab.deciding import Deciding
from skilllab.page import Page
from skilllab.runtime.attempt import Attempt
from skilllab.runtime.background import result, submit, wait
from skilllab.runtime.runner import SkillAttempt
from skilllab.runtime.session import TIMEOUT_SECONDS, Session
from skilllab.trust.rehearsal import Ward


class Running(Deciding):
    def _start(self) -> None:
        super()._start()
        self._stage.make_guard = lambda attempt: Ward(self._desk, self._stage, attempt)

    def run(
        self,
        skill: Skill | Agent | str,
        inputs: Mapping[str, Json] | str | None = None,
        *,
        page: Page | None = None,
        timeout: float | None = None,
        seed: int | None = None,
        login: str | None = None,
        origins: Mapping[str, str] | None = None,
        site: str | Site | None = None,
        record: bool = False,
        fallback: Agent | None = None,
    ) -> Run:
        """Runs a skill, given as itself, by name or as a goal sentence; or an agent on a goal.

        It runs in a fresh context from its start address, or on `page` as that stands. `seed` and
        `login` replace the demonstrations', and `origins` maps their origins to others. An agent
        may be given a `site`, and can `record` a demonstration. A `fallback` agent takes over
        from a skill's failed step.
        """
        self._check_open()
        require("page", page, Page | None, "a page from lab.open")
        on = page.session if page else None
        agents = AgentRuns(self._stage, timeout, seed, login, origins, on)
        if fallback if isinstance(skill, Agent) else site or record:
            raise UsageError("site= and record= are for an agent, and fallback= is for a skill.")
        if isinstance(skill, Agent):
            return self._make(wait(agents.pursuit(skill, inputs, site, record)), on)
        skill, inputs = self._asked(skill, inputs)
        if fallback:
            return self._make(wait(agents.takeover(fallback, skill, inputs)), on)
        timeout = TIMEOUT_SECONDS if timeout is None else timeout
        order = wait(self._stage.order(skill.start, timeout, seed, login, origins, on))
        return self._make(SkillAttempt(order, skill, inputs), on)

    def _make(self, attempt: Attempt, on: Session | None) -> Run:
        """An interrupt stops it as the Stop button does, so what it had done is on record."""
        making = submit(self._stage.run(attempt, on))
        try:
            run = result(making)
        except KeyboardInterrupt as interrupt:
            if wait(_stop(attempt)):
                interrupt.add_note(f"{self._store(result(making))!r} is in lab.runs.")
            raise
        finally:
            making.cancel()
        return self._store(run)

    def _store(self, run: Run) -> Run:
        """Raising would lose the outcome of what has been done, and invite doing it again."""
        try:
            self.workspace.runs.add(run)
        except StoreError as error:
            warnings.warn(f"The run was made, but is not stored. {error}", stacklevel=4)
        return run

    def _asked(self, skill: Skill | str, inputs: object) -> tuple[Skill, Mapping[str, Json]]:
        """The skill that is meant, and its inputs with any that a goal sentence states."""
        if not isinstance(inputs, Mapping | None):
            raise UsageError(f"Give the inputs as a dict, not {inputs!r}.")
        if isinstance(skill, str) and skill not in self.skills and " " in skill:
            from skilllab.synthesis import match_goal

            skill, stated = match_goal(skill, list(self.skills.values()))
            inputs = {**stated, **(inputs or {})}
        return self._skill(skill), inputs or {}


async def _stop(attempt: Attempt) -> bool:
    """Whether it had begun."""
    if attempt.session and attempt.session.attempt is attempt:
        await attempt.session.stop_run()
        return True
    return bool(attempt.steps)
