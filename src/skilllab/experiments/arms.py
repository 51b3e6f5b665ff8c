"""The things that an experiment compares, and what each is given."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, TypeAlias
from urllib.parse import urlsplit

from skilllab.agents import Agent
from skilllab.agents.runs import AgentRuns
from skilllab.core.demo import Demo
from skilllab.core.errors import StepError, UsageError
from skilllab.core.experiment import Given
from skilllab.core.run import Failure, Run
from skilllab.core.site import Start
from skilllab.core.skill import Skill
from skilllab.core.values import Json
from skilllab.experiments.attempts import FunctionAttempt, LiteralReplay
from skilllab.experiments.bench import Bench
from skilllab.experiments.callbacks import Callback
from skilllab.experiments.limits import Pace, Paced
from skilllab.experiments.task import Episode
from skilllab.runtime.attempt import Attempt
from skilllab.runtime.order import Order
from skilllab.runtime.runner import SkillAttempt
from skilllab.runtime.secrets import secret_arguments
from skilllab.runtime.session import TIMEOUT_SECONDS, Session

FUNCTION_SECONDS = 900
FAIR_SHARE = 0.9
"""An agent whose provider left it less of its time than this has not failed by running out."""


@dataclass(frozen=True)
class Arm:
    """A skill that must read the goal sentence, or an agent that gets the parsed inputs too."""

    subject: Skill | Agent
    given: Literal["goal", "inputs"]

    def __post_init__(self) -> None:
        if not isinstance(self.subject, Skill | Agent) or self.given not in ("goal", "inputs"):
            raise UsageError('sl.Arm takes a skill or an agent, and given="goal" or "inputs".')


Subject: TypeAlias = Agent | Skill | Demo | Arm | str | Callable[..., Any]


@dataclass(frozen=True)
class Setting:
    """A page that has been set up, as an arm gets it."""

    bench: Bench
    session: Session
    episode: Episode
    timeout: float | None
    pace: Pace | None
    opened_at: str

    def origins(self, starts: Iterable[Start]) -> dict[str, str]:
        """Wherever an arm was taught, it works on the task's site."""
        return {start.origin: self.session.site.origin for start in starts}

    async def order(self, start: Start | None, usual_timeout: float) -> Order:
        site = self.session.site
        here = (start or self.session.start).model_copy(update={"site": site.name})
        timeout = self.timeout or usual_timeout
        origins = self.origins([start] if start else [])
        return await self.bench.stage.order(here, timeout, None, None, origins, self.session)

    async def run(self, attempt: Attempt, start: Start | None = None) -> Run:
        """From where the arm was taught to start, unless the set-up chose a page."""
        session, url = self.session, attempt.order.url
        here = session.context.tab.main.url
        is_its_site = start is not None and start.site == session.site.name
        if is_its_site and here == self.opened_at and urlsplit(here).path != urlsplit(url).path:
            await session.within(TIMEOUT_SECONDS, f"Opening {url}", session.context.tab.goto(url))
        return await self.bench.stage.run(attempt, session)


class Runner(ABC):
    """An arm, ready to run."""

    kind: ClassVar[Literal["agent", "skill", "replay", "function"]]
    given: Given
    sources: tuple[Skill | Demo, ...] = ()
    """What it knows came from these."""

    @property
    @abstractmethod
    def identity(self) -> Json:
        """Whatever bears on what it does, apart from the user's code."""

    @abstractmethod
    async def run(self, setting: Setting) -> Run: ...

    def given_in(self, episode: Episode) -> Given:
        return self.given


class AgentRunner(Runner):
    kind = "agent"

    def __init__(self, agent: Agent, given: str | None) -> None:
        self.agent = copy.copy(agent)  # the user may change theirs while the job runs
        self.given = "goal and inputs" if given == "inputs" else "goal"
        self.sources = agent.sources

    @property
    def identity(self) -> Json:
        return self.agent.version

    async def run(self, setting: Setting) -> Run:
        agent, episode = copy.copy(self.agent), setting.episode
        if setting.pace:
            agent.model = Paced(agent.model, setting.pace, setting.session)
        secrets = {*agent.secrets, *(name for skill in agent.skills for name in skill.secrets)}
        secrets |= secret_arguments(None, episode.inputs).keys()  # the goal shows only their marks
        told = {n: v for n, v in episode.inputs.items() if self.given != "goal" or n in secrets}
        origins = setting.origins(agent.starts)
        runs = AgentRuns(setting.bench.stage, setting.timeout, None, None, origins, setting.session)
        attempt = await runs.pursuit(agent, told | {"goal": episode.goal}, None, False)
        run = await setting.bench.stage.run(attempt, setting.session)
        allowed = setting.timeout or agent.timeout
        if run.error and run.error.code == "timeout" and run.seconds < FAIR_SHARE * allowed:
            lost = f"{allowed - run.seconds:.1f} of the run's {allowed:g} s"
            message = f"Rate limits or outages of {run.model} took {lost}."
            return run.model_copy(update={"error": Failure(code="model_error", message=message)})
        return run


class SkillRunner(Runner):
    kind = "skill"

    def __init__(self, skill: Skill, given: str | None) -> None:
        self.skill = skill
        self.given = "goal" if given == "goal" else "inputs"
        self.sources = (skill,)

    @property
    def identity(self) -> Json:
        return self.skill.version

    def given_in(self, episode: Episode) -> Given:
        """Where the task's inputs are not the skill's, it has only the sentence to go by."""
        needed = set(self.skill.input_schema["required"]) - set(self.skill.secrets)
        return "goal" if self.skill.goals and needed - episode.inputs.keys() else self.given

    async def run(self, setting: Setting) -> Run:
        from skilllab.synthesis import match_goal

        skill, episode = self.skill, setting.episode
        reads_goal = self.given_in(episode) == "goal"
        taken = skill.secrets if reads_goal else skill.input_schema["properties"]
        inputs = {name: value for name, value in episode.inputs.items() if name in taken}
        if reads_goal:
            try:
                inputs |= match_goal(episode.goal, [skill])[1]
            except UsageError as error:
                raise StepError("invalid_input", str(error)) from None
        order = await setting.order(skill.start, TIMEOUT_SECONDS)
        return await setting.run(SkillAttempt(order, skill, inputs), skill.start)


class ReplayRunner(Runner):
    kind = "replay"
    given = "nothing"

    def __init__(self, demo: Demo) -> None:
        self.demo = demo
        self.sources = (demo,)

    @property
    def identity(self) -> Json:
        return self.demo.id

    async def run(self, setting: Setting) -> Run:
        order = await setting.order(self.demo.start, TIMEOUT_SECONDS)
        return await setting.run(LiteralReplay(order, self.demo), self.demo.start)


class FunctionRunner(Runner):
    kind = "function"

    def __init__(self, name: str, function: Callable[..., Any]) -> None:
        self.name = name
        self.callback = Callback(f"The arm {name!r}", function, ("page", "goal", "inputs", "seed"))
        goal, inputs = map(self.callback.wants, ("goal", "inputs"))
        self.given = (
            "goal and inputs"
            if goal and inputs
            else "goal"
            if goal
            else "inputs"
            if inputs
            else "nothing"
        )

    @property
    def identity(self) -> Json:
        return None

    async def run(self, setting: Setting) -> Run:
        episode, page_of = setting.episode, setting.bench.page_of
        inputs = copy.deepcopy(episode.inputs)
        facts = {"goal": episode.goal, "inputs": inputs, "seed": setting.session.seed}
        order = await setting.order(None, FUNCTION_SECONDS)
        return await setting.run(FunctionAttempt(order, self.name, self.callback, facts, page_of))


def runner_of(name: str, subject: Subject, skills: Mapping[str, Skill]) -> Runner:
    given = subject.given if isinstance(subject, Arm) else None
    subject = subject.subject if isinstance(subject, Arm) else subject
    if isinstance(subject, Agent):
        return AgentRunner(subject, given)
    if isinstance(subject, Skill | str):
        return SkillRunner(skills[subject] if isinstance(subject, str) else subject, given)
    if isinstance(subject, Demo):
        return ReplayRunner(subject)
    if callable(subject):
        return FunctionRunner(name, subject)
    raise UsageError(
        f"The arm {name!r} is {subject!r}. Give an sl.Agent, a skill, a demonstration to replay, "
        "or a function of a page."
    )
