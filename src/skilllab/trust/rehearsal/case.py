"""Where an operation stands with the person."""

import asyncio
from dataclasses import dataclass, field

from skilllab.browser.state import State
from skilllab.core.decision import Outgoing
from skilllab.core.errors import StepError
from skilllab.core.values import Json
from skilllab.runtime.guard import Operation
from skilllab.runtime.world import LiveWorld
from skilllab.trust.rehearsal.plan import Plan
from skilllab.trust.rehearsal.rehearsal import Move


@dataclass(eq=False)
class Case:
    operation: Operation
    world: LiveWorld
    task: asyncio.Task[Json] = field(init=False)
    asked: asyncio.Future[str] = field(default_factory=asyncio.Future)
    """The id of its first card."""
    title: str = ""
    move: Move | None = None
    """Its first write, or else its last read."""
    is_allowed: bool = False
    plan: Plan | None = None
    before: State | None = None
    shown: list[Outgoing] = field(default_factory=list)
    """The GET requests that its card listed, and that have yet to be sent."""
    free_requests: int = 0
    """A leased write pays for one request. Any more take writes of their own."""
    refusal: StepError | None = None
