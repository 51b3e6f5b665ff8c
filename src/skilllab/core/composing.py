"""What is asked in the composer, the plan for it, and how far that has come."""

from typing import Literal, TypeAlias

from skilllab.core.protocol import Protocol
from skilllab.core.site import Start
from skilllab.core.turn import Tokens
from skilllab.core.values import Json, Value

State: TypeAlias = Literal[
    "empty", "ready", "planning", "planned", "running", "ok", "failed", "cancelled", "unknown"
]


class ModelSettings(Value):
    """Enough to make the model again, apart from its key."""

    provider: str
    name: str
    base_url: str | None = None
    settings: dict[str, Json] = {}


class AgentSettings(Value):
    """`sl.Agent`'s arguments. Skills and examples go by name, and so follow the newest version."""

    model: ModelSettings | None = None
    """None is the composer's own."""
    ui: bool = True
    screenshots: bool = False
    tools: bool | tuple[str, ...] = True
    protocols: tuple[Protocol, ...] = ()
    skills: tuple[str, ...] = ()
    examples: tuple[str, ...] = ()
    secrets: tuple[str, ...] = ()
    instructions: str = ""
    max_steps: int = 100
    max_tokens: int | None = None
    timeout: float = 900
    name: str | None = None
    start: Start | None = None
    """Where what it knows was taught."""


class Brief(Value):
    """A goal, and who is to reach it: a skill, an agent, or else whichever fits."""

    goal: str = ""
    skill: str | None = None
    inputs: dict[str, Json] = {}
    agent: AgentSettings | None = None
    site: str | None = None
    seed: int | None = None
    login: str | None = None
    saved_as: str | None = None

    def __repr__(self) -> str:
        return f"<Brief {self.goal or self.skill!r}>"


class Plan(Value):
    brief: Brief
    kind: Literal["skill", "agent"]
    by: str
    """The name of the skill, or of the agent."""
    version: str
    site: str
    address: str | None
    """Where the run begins. None on a bundled site, which each process serves for itself."""
    sandbox: bool
    read_only: bool = False
    inputs: dict[str, Json] = {}
    steps: tuple[str, ...] = ()
    """A skill's are what it will do. An agent's are what its model proposed, if it was asked."""
    tokens: Tokens = Tokens()

    def __repr__(self) -> str:
        lines = "".join(f"\n  {step}" for step in self.steps)
        return f"<Plan: {self.kind} {self.by} on {self.site}{lines}>"


class Slot(Value):
    number: int
    state: State = "empty"
    brief: Brief | None = None
    plan: Plan | None = None
    run: str | None = None
    """The id that its run has, or will have once it is stored."""
    message: str = ""
    """The latest step, the outcome, or what went wrong."""

    @property
    def busy(self) -> bool:
        return self.state in ("planning", "running")

    @property
    def waiting(self) -> bool:
        """Whether it holds a goal that has not run."""
        return self.state in ("ready", "planned")

    def __repr__(self) -> str:
        asked = f": {self.brief.goal or self.brief.skill}" if self.brief else ""
        return f"<Slot {self.number} {self.state}{asked}>"


class SavedGoal(Value):
    name: str
    brief: Brief
    archived: bool = False

    def __repr__(self) -> str:
        asked = self.brief.goal or self.brief.skill
        return f"<SavedGoal {self.name}{' (archived)' * self.archived}: {asked}>"
