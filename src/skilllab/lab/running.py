"""Running a skill or an agent once."""

from collections.abc import Mapping

from skilllab.agents import Agent
from skilllab.agents.runs import AgentRuns
from skilllab.core.errors import UsageError, require
from skilllab.core.run import Run
from skilllab.core.site import Site
from skilllab.core.skill import Skill
from skilllab.core.values import Json
from skilllab.lab.deciding import Deciding
from skilllab.page import Page
from skilllab.runtime.attempt import Attempt
from skilllab.runtime.background import wait
from skilllab.runtime.foreground import see_through
from skilllab.runtime.runner import SkillAttempt
from skilllab.runtime.session import TIMEOUT_SECONDS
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
        attempt: Attempt
        if isinstance(skill, Agent):
            attempt = wait(agents.pursuit(skill, inputs, site, record))
        elif fallback:
            attempt = wait(agents.takeover(fallback, *self._asked(skill, inputs)))
        else:
            skill, inputs = self._asked(skill, inputs)
            timeout = TIMEOUT_SECONDS if timeout is None else timeout
            order = wait(self._stage.order(skill.start, timeout, seed, login, origins, on))
            attempt = SkillAttempt(order, skill, inputs)
        return see_through(self._stage, attempt, on, self.workspace.runs.add)

    def _asked(self, skill: Skill | str, inputs: object) -> tuple[Skill, Mapping[str, Json]]:
        """The skill that is meant, and its inputs with any that a goal sentence states."""
        if not isinstance(inputs, Mapping | None):
            raise UsageError(f"Give the inputs as a dict, not {inputs!r}.")
        if isinstance(skill, str) and skill not in self.skills and " " in skill:
            from skilllab.synthesis import match_goal

            skill, stated = match_goal(skill, list(self.skills.values()))
            inputs = {**stated, **(inputs or {})}
        return self._skill(skill), inputs or {}
