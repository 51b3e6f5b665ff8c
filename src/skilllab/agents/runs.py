"""Settles where an agent is to run, and makes its attempt."""

from collections.abc import Mapping
from dataclasses import dataclass

from skilllab.agents.agent import Agent
from skilllab.agents.attempts import AgentAttempt, Crew, Takeover
from skilllab.core.errors import UsageError
from skilllab.core.site import Site, Start, origin_of
from skilllab.core.skill import Skill
from skilllab.core.values import Json
from skilllab.runtime.order import Order
from skilllab.runtime.session import Session
from skilllab.runtime.stage import Stage


@dataclass(frozen=True)
class AgentRuns:
    stage: Stage
    timeout: float | None
    seed: int | None
    login: str | None
    origins: Mapping[str, str] | None
    on: Session | None

    async def pursuit(
        self,
        agent: Agent,
        goal: str | Mapping[str, Json] | None,
        site: str | Site | None,
        record: bool,
    ) -> AgentAttempt:
        inputs = {"goal": goal} if isinstance(goal, str) else goal
        if not (isinstance(inputs, Mapping) and "goal" in inputs):
            raise UsageError('Give the agent its goal, as a sentence or as {"goal": ..., ...}.')
        order = await self.order(agent, await self._start(agent, site))
        attempt = AgentAttempt(order, await self.crew(agent), inputs, record)
        if self.on:  # the person chose this page, wherever the site's address led
            attempt.origins += (origin_of(self.on.context.tab.main.url),)
        return attempt

    async def takeover(self, agent: Agent, skill: Skill, inputs: Mapping[str, Json]) -> Takeover:
        if not isinstance(agent, Agent):
            raise UsageError(f"fallback is {agent!r}. Give an sl.Agent.")
        order = await self.order(agent, skill.start)
        return Takeover(order, await self.crew(agent), skill, inputs)

    async def _start(self, agent: Agent, site: str | Site | None) -> Start:
        if self.on and site:
            raise UsageError("Give either page= or site=, not both.")
        if self.on:
            return Start(site=self.on.site.name, origin=self.on.site.origin)
        if site:
            return await self.stage.start_of(site)
        if not agent.starts:
            raise UsageError("Say where the agent is to work, with page= or site=.")
        return agent.starts[0]

    async def crew(self, agent: Agent) -> Crew:
        orders = {skill.name: await self.order(agent, skill.start) for skill in agent.skills}
        homes = {name: order.url for name, order in orders.items()}
        return Crew(agent, homes, {o.site.origin for o in orders.values() if o.site.sandbox})

    async def order(self, agent: Agent, start: Start) -> Order:
        timeout = agent.timeout if self.timeout is None else self.timeout
        return await self.stage.order(start, timeout, self.seed, self.login, self.origins, self.on)
