"""From a goal to a plan, and from a plan to an attempt. Its methods block."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple, TypedDict, Unpack

from pydantic import ValidationError

from skilllab.agents import Agent
from skilllab.agents.attempts import AgentAttempt, Crew
from skilllab.agents.planning import Proposal
from skilllab.agents.runs import AgentRuns
from skilllab.core.composing import AgentSettings, Brief, Plan
from skilllab.core.errors import UsageError, require
from skilllab.core.program.checks import placed
from skilllab.core.site import Site, Start
from skilllab.core.skill import Skill
from skilllab.core.turn import Tokens
from skilllab.core.values import Json
from skilllab.experiments.composer.agents import Agents
from skilllab.runtime.attempt import Attempt
from skilllab.runtime.background import wait
from skilllab.runtime.order import Order
from skilllab.runtime.runner import SkillAttempt
from skilllab.runtime.schemas import fault
from skilllab.runtime.secrets import Mask, secret_arguments
from skilllab.runtime.session import TIMEOUT_SECONDS
from skilllab.runtime.stage import Stage
from skilllab.store import Workspace

GOAL_LIMIT = 10_000


class Settings(TypedDict, total=False):
    """Who is to reach a goal, and where."""

    skill: Skill | str | None
    inputs: Mapping[str, Json] | None
    agent: Agent | Mapping[str, Json] | None
    site: Site | str | None
    seed: int | None
    login: str | None


class Prepared(NamedTuple):
    plan: Plan
    attempt: Attempt


class Planner:
    def __init__(
        self, workspace: Workspace, stage: Stage, secrets: Mapping[str, str], agents: Agents
    ) -> None:
        self._workspace = workspace
        self._stage = stage
        self._secrets = secrets
        self._agents = agents

    def brief(self, goal: str, **settings: Unpack[Settings]) -> Brief:
        """What was asked, in a form that can be stored."""
        require("goal", goal, str, "a sentence")
        if strangers := settings.keys() - Settings.__annotations__.keys():
            known = ", ".join(Settings.__annotations__)
            raise UsageError(f"There is no setting {min(strangers)!r}. There are: {known}.")
        given: dict[str, Json] = {n: value for n, value in settings.items() if value is not None}
        if len(goal) > GOAL_LIMIT:
            raise UsageError(f"The goal has {len(goal):,} characters. Keep it to {GOAL_LIMIT:,}.")
        if not (goal.strip() or "skill" in given):
            raise UsageError("Give a goal, or a skill with its inputs.")
        if {"skill", "agent"} <= given.keys():
            raise UsageError("Give either skill= or agent=, not both.")
        if isinstance(skill := given.get("skill"), Skill):
            if self._workspace.skills[skill.name].version != skill.version:
                raise UsageError(f"That is not the newest {skill.name}. Save it, or give its name.")
            given["skill"] = skill.name
        if isinstance(agent := given.get("agent"), Agent):
            given["agent"] = self._agents.settings_of(agent)
        if isinstance(site := given.get("site"), Site):
            given["site"] = wait(self._stage.start_of(site)).site
        try:
            brief = Brief(goal=goal.strip(), **given)
        except ValidationError as error:
            raise UsageError(f"The settings are not valid. {placed(error)}") from None
        if problem := fault({}, brief.inputs):
            raise UsageError(f"The inputs cannot be stored: {problem}.")
        self._refuse_secrets(brief)
        return brief

    def prepare(
        self, brief: Brief, asker: str | None = None, previewed: Plan | None = None
    ) -> Prepared:
        """As things stand now, which must be as they were `previewed`, if they were."""
        start = self._start(brief)
        attempt: Attempt
        if match := self._match(brief, start):
            skill, inputs = match
            self._check_inputs(skill, inputs)
            order = wait(
                self._stage.order(skill.start, TIMEOUT_SECONDS, brief.seed, brief.login, None, None)
            )
            attempt, steps = SkillAttempt(order, skill, inputs), _steps(skill)
        else:
            inputs, steps = brief.inputs, previewed.steps if previewed else ()
            told = inputs | {"goal": brief.goal} | ({"plan": list(steps)} if steps else {})
            attempt = AgentAttempt(*self._crew(brief), told, record=False)
        attempt.pictured, attempt.goal = True, brief.goal or attempt.goal
        attempt.order = replace(attempt.order, asker=asker)
        site = attempt.order.site
        plan = Plan(
            brief=brief,
            kind="skill" if match else "agent",
            by=attempt.name,
            version=attempt.version,
            site=site.name,
            address=None if self._stage.is_bundled(site.name) else attempt.order.url,
            sandbox=site.sandbox,
            read_only=bool(match and match[0].read_only),
            inputs=inputs,
            steps=steps,
            tokens=previewed.tokens if previewed else Tokens(),
        )
        if previewed and previewed != plan:
            raise UsageError(
                f"{previewed.by} or its site has changed since this was planned. Plan it again."
            )
        return Prepared(plan, attempt)

    def proposal(self, brief: Brief) -> Proposal:
        return Proposal(*self._crew(brief), brief.inputs | {"goal": brief.goal})

    def _start(self, brief: Brief) -> Start | None:
        return wait(self._stage.start_of(brief.site)) if brief.site else None

    def _crew(self, brief: Brief) -> tuple[Order, Crew]:
        settings = brief.agent or AgentSettings()
        agent = self._agents.agent_of(settings)
        start = self._start(brief) or settings.start or self._only_site()
        runs = AgentRuns(self._stage, None, brief.seed, brief.login, None, None)
        return wait(runs.order(agent, start)), wait(runs.crew(agent))

    def _match(self, brief: Brief, start: Start | None) -> tuple[Skill, dict[str, Json]] | None:
        """The skill that is asked for, with its inputs. None leaves the goal to an agent."""
        from skilllab.synthesis.goals import match_goal

        if fitting := self._fitting(brief, start):
            skill, stated = match_goal(brief.goal, fitting)
            return skill, stated | brief.inputs
        if brief.skill is None:
            return None
        skill = self._workspace.skills[brief.skill]
        if start and start.site != skill.start.site:
            raise UsageError(f"{skill.name} works on {skill.start.site}, not on {start.site}.")
        return skill, brief.inputs

    def _fitting(self, brief: Brief, start: Start | None) -> list[Skill]:
        """The skills whose goals are worded like this one."""
        from skilllab.synthesis.goals import readings

        return [
            skill
            for skill in (() if brief.agent else self._workspace.skills.values())
            if brief.skill in (None, skill.name) and (not start or start.site == skill.start.site)
            if any([*readings(brief.goal, goal, skill)] for goal in skill.goals)
        ]

    def _check_inputs(self, skill: Skill, inputs: dict[str, Json]) -> None:
        required = [name for name in skill.input_schema["required"] if name not in skill.secrets]
        if problem := fault(skill.input_schema | {"required": required}, inputs):
            raise UsageError(f"The inputs do not fit {skill.name}: {problem}.")

    def _refuse_secrets(self, brief: Brief) -> None:
        """Briefs are stored, and shown to whoever shares the workspace."""
        from skilllab.synthesis.goals import readings

        found = set(secret_arguments(None, brief.inputs))
        for skill in self._workspace.skills.values():
            stated = (r for goal in skill.goals for r in readings(brief.goal, goal, skill))
            given = [*stated, brief.inputs] if skill.secrets else []
            found |= {name for each in given for name in each if name in skill.secrets}
        for name, value in self._secrets.items():
            said = [brief.goal, brief.inputs]
            found |= {name} if Mask({str(value): name})(said) != said else set()
        if found:
            raise UsageError(
                f"{min(found)} is a secret, and goals are stored. Leave it out, and give it in "
                f"lab.secrets[{min(found)!r}] or as SKILLLAB_SECRET_{min(found).upper()}."
            )

    def _only_site(self) -> Start:
        starts = {skill.start.site: skill.start for skill in self._workspace.skills.values()}
        if len(starts) != 1:
            raise UsageError("This goal is for an agent. Choose the site on which it is to work.")
        return starts.popitem()[1]


def _steps(skill: Skill) -> tuple[str, ...]:
    return tuple(
        f"{'    ' * line.depth}{f'{line.number}.' if line.number else '-'} {line.text}"
        for line in skill.lines
    )
