"""Runs a skill once."""

from collections.abc import Mapping

from skilllab.core.program.evaluator import evaluate
from skilllab.core.skill import Skill
from skilllab.core.values import Json
from skilllab.runtime.attempt import Attempt, Order
from skilllab.runtime.session import Session
from skilllab.runtime.world import LiveWorld


class SkillAttempt(Attempt):
    def __init__(self, order: Order, skill: Skill, inputs: Mapping[str, Json]) -> None:
        super().__init__(order, skill.name, skill.version, inputs, skill.secrets, skill.origins)
        self.skill = skill

    @property
    def input_schema(self) -> dict[str, Json]:
        return self.skill.input_schema

    async def perform(self, session: Session) -> Json:
        world = self.world("skill", self.order.timeout)
        await self.arrive(world)
        return await run_skill(self.skill, self.inputs, world, self.order.skills)


async def run_skill(
    skill: Skill, inputs: Mapping[str, Json], world: LiveWorld, skills: Mapping[str, Skill]
) -> Json:
    """A skill's output, once the page has come to rest after its last step."""
    output = await evaluate(skill.program, inputs, world, skills=skills)
    if not world.gate.screen.context.closed:
        await world.settle()
    return output
