"""Runs a skill once."""

from collections.abc import Mapping

from skilllab.core.program.evaluator import evaluate
from skilllab.core.skill import Skill
from skilllab.core.values import Json
from skilllab.runtime.attempt import Attempt
from skilllab.runtime.guard import Operation
from skilllab.runtime.order import Order
from skilllab.runtime.session import Session
from skilllab.runtime.world import LiveWorld


class SkillAttempt(Attempt):
    def __init__(self, order: Order, skill: Skill, inputs: Mapping[str, Json]) -> None:
        super().__init__(order, skill.name, skill.version, inputs, skill.secrets, skill.origins)
        self.skill = skill
        self.goal = goal_of(skill, inputs)

    @property
    def input_schema(self) -> dict[str, Json]:
        return self.skill.input_schema

    async def perform(self, session: Session) -> Json:
        world = self.world("skill", self.order.timeout)
        await self.arrive(world)
        return await self.oversight.operate(use_of(self.skill, self.inputs, self.order), world)


def use_of(skill: Skill, inputs: Mapping[str, Json], order: Order) -> Operation:
    """Gives the skill's output, once the page has come to rest."""

    async def perform(world: LiveWorld) -> Json:
        output = await evaluate(skill.program, inputs, world, skills=order.skills)
        if not world.gate.screen.context.closed:
            await world.settle()
        return output

    return Operation(perform, skill, inputs)


def goal_of(skill: Skill, inputs: Mapping[str, Json]) -> str:
    if not skill.goals:
        return skill.description
    parts = skill.goals[0].parts
    return "".join(p if isinstance(p, str) else str(inputs.get(p.name, "")) for p in parts)
