"""The two ways in which an agent runs: towards a goal, and after a skill that has failed."""

import asyncio
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

from skilllab.agents.agent import Agent
from skilllab.agents.loop import Loop
from skilllab.core.chat import Message, as_data, cut, task
from skilllab.core.demo import Demo, secret_mark
from skilllab.core.errors import Code, StepError, ToolError
from skilllab.core.run import Failure, Run
from skilllab.core.site import origin_of
from skilllab.core.skill import Skill
from skilllab.core.values import Json
from skilllab.runtime.attempt import Attempt
from skilllab.runtime.order import Order
from skilllab.runtime.runner import SkillAttempt, goal_of
from skilllab.runtime.secrets import secret_arguments
from skilllab.runtime.session import TIMEOUT_SECONDS, Session

GOAL_LIMIT = 100_000
MENDABLE: tuple[Code, ...] = ("target_missing", "target_unavailable", "postcondition")
"""With a tool's errors, the signs of a changed page. A skill's other stops are its answer."""


@dataclass(frozen=True)
class Crew:
    """An agent, and the address at which each of its skills starts."""

    agent: Agent
    homes: Mapping[str, str]
    sandboxes: Collection[str] = ()
    """The origins among those that are disposable."""

    def join(self, attempt: Attempt) -> Loop:
        """Extends an attempt by the secrets and origins that the agent's skills need.

        An agent that can then leave its sandbox for a real site is no longer in one.
        """
        agent, skills = self.agent, self.agent.skills
        granted = tuple(dict.fromkeys((*attempt.secrets, *agent.secrets)))
        attempt.secrets = (*granted, *(name for skill in skills for name in skill.secrets))
        attempt.origins += tuple(map(origin_of, self.homes.values()))
        attempt.origins += tuple(origin for skill in skills for origin in skill.origins)
        order, site = attempt.order, attempt.order.site
        harmless = {*map(origin_of, (site.url, *site.origins)), *self.sandboxes}
        if not harmless.issuperset(origin_of(order.remap.get(o, o)) for o in attempt.origins):
            attempt.order = replace(order, site=site.model_copy(update={"sandbox": False}))
        return Loop(agent, attempt, self.homes, granted)


class AgentAttempt(Attempt):
    def __init__(self, order: Order, crew: Crew, inputs: Mapping[str, Json], record: bool) -> None:
        agent, secrets = crew.agent, secret_arguments(None, inputs)
        super().__init__(order, agent.name, agent.version, inputs, secrets.keys() & inputs, ())
        self.goal, self.pictured = str(inputs["goal"])[:GOAL_LIMIT], True
        self._records = record
        self._nested = secrets
        self._loop = crew.join(self)
        self._demo: Demo | None = None

    @property
    def needs_watching(self) -> bool:
        return self._records or self.order.gates("agent")

    @property
    def input_schema(self) -> dict[str, Json]:
        goal = {"type": "string", "pattern": r"\S", "maxLength": GOAL_LIMIT}
        return {"properties": {"goal": goal}, "required": ["goal"]}

    async def perform(self, session: Session) -> Json:
        session.keep_secret(self._nested)
        await self.arrive(self.world("agent", TIMEOUT_SECONDS))
        goal = self.inputs["goal"]
        hidden = {"goal", *self.secrets} - set(self._loop.granted)
        given = {name: value for name, value in self.inputs.items() if name not in hidden}
        told = task(self.mask(goal), _marked(self, given))
        if not self._records:
            return await self._loop.pursue(session, told)
        await session.start_recording(goal, given, made_by="agent", secrets=self._loop.granted)
        try:
            answer = await self._loop.pursue(session, told)
            if session.recording and session.recording.steps:
                self._demo = await session.stop_recording()
            return answer
        finally:
            await session.discard_recording()

    async def completed(self, run: Run) -> Run:
        return self._loop.reported(run).model_copy(update={"demo": self._demo})


class Takeover(SkillAttempt):
    """Runs a skill, and hands the page to an agent if a step finds it changed."""

    def __init__(self, order: Order, crew: Crew, skill: Skill, inputs: Mapping[str, Json]) -> None:
        super().__init__(order, skill, inputs)
        self._loop = crew.join(self)
        self._failure: Failure | None = None
        self._demo: Demo | None = None
        self._steps_by_skill = 0

    @property
    def needs_watching(self) -> bool:
        return True

    @property
    def input_schema(self) -> dict[str, Json]:
        schema = super().input_schema
        return schema | {"properties": dict.fromkeys(self.secrets, True) | schema["properties"]}

    async def perform(self, session: Session) -> Json:
        skill = self.skill
        own = {n: v for n, v in self.inputs.items() if n in skill.input_schema["properties"]}
        recording = await session.start_recording(
            goal_of(skill, own), own, made_by="agent", secrets=skill.secrets
        )
        try:
            try:
                return await super().perform(session)
            except StepError as error:
                is_tools = isinstance(error, ToolError) and error.code != "ambiguous"
                if not (is_tools or error.code in MENDABLE):
                    raise
                self._failure = self.mask(Failure.of(error))
            await recording.recorder.scene()
            if recording.steps and recording.steps[-1].error:
                recording.delete(-1)
            self._steps_by_skill = len(recording.steps)
            answer = await self._loop.pursue(session, self._briefing(own))
            if len(recording.steps) > self._steps_by_skill:
                self._demo = await session.stop_recording()
            return answer
        finally:
            await session.discard_recording()

    async def completed(self, run: Run) -> Run:
        if self._failure is None:
            return run
        from skilllab.agents.authoring.mending import mended

        run, fix = self._loop.reported(run), None
        if self._demo:
            fix = await asyncio.to_thread(
                mended, self.skill, self._failure, self._demo, self._steps_by_skill, run
            )
        return run.model_copy(update={"taken_over": self._failure, "fix": fix, "demo": self._demo})

    def _briefing(self, inputs: dict[str, Json]) -> Message:
        done = [
            {"step": str(step), "result": getattr(step, "result", None), "error": step.error}
            for step in self.mask(self.steps)
        ]
        return task(self.mask(goal_of(self.skill, inputs)), _marked(self, inputs)).adding(
            f"This procedure was begun and has failed:\n\n{self.mask(self.skill.protocol)}\n\n"
            f"What was done: {cut(as_data(done))}\nThe failure: {as_data(str(self._failure))}\n"
            "Finish the task from here, in another way where you must. Repeat nothing that worked."
        )


def _marked(attempt: Attempt, inputs: Mapping[str, Json]) -> dict[str, Json]:
    return {
        name: secret_mark(name) if name in attempt.secrets else attempt.mask(value)
        for name, value in inputs.items()
    }
