"""The outcome of running a skill or an agent once."""

from datetime import datetime
from typing import Literal, Self

from pydantic import Field

from skilllab.core.action import MARKS
from skilllab.core.decision import Change, Outgoing
from skilllab.core.demo import Demo, Step
from skilllab.core.errors import Code, StepError
from skilllab.core.experiment import Trial
from skilllab.core.site import path_of
from skilllab.core.skill import Skill
from skilllab.core.turn import Tokens, Turn
from skilllab.core.values import Json, Value, brief

LOOKING = MARKS | {"scroll", "switch_tab"}
LISTED = 5


def writes(step: Step) -> bool:
    """Whether a step may change something: any but a read-only call, a mark or a look around."""
    return not step.read_only if step.kind == "call" else step.verb not in LOOKING


class Rollback(Value):
    """What is left of a run that failed after it had begun to write."""

    outcome: Literal["restored", "unchanged", "partly done", "not restored"]
    """The first two are said only of a state that was read back."""
    detail: str
    sent: tuple[Outgoing, ...] = ()
    """What had reached a server."""
    steps: tuple[str, ...] = ()
    """The writing steps that stand, in words."""
    remain: tuple[Change, ...] = ()
    """What still differed after the state was put back."""

    def added_to(self, message: str) -> str:
        """A failure's message, which must not be read without knowing that something stands."""
        if self.outcome != "partly done" or "partly done" in message:
            return message
        done = [f"{each.method} {path_of(each.url)}" for each in self.sent] or list(self.steps)
        more = f"; and {len(done) - LISTED} more" * (len(done) > LISTED)
        stop = "." * message[-1:].isalnum()
        return f"{message}{stop} The run is partly done: {'; '.join(done[:LISTED])}{more}."

    def __repr__(self) -> str:
        return f"<Rollback {self.outcome}: {self.detail}>"


class Failure(Value):
    code: Code
    message: str
    step: int | None = None
    """The number of the program's step, from 1; None if the run stopped before any."""
    candidates: tuple[str, ...] = ()
    """The closest things to a target that was not found."""

    @classmethod
    def of(cls, error: StepError) -> Self:
        return cls(
            code=error.code, message=error.message, step=error.step, candidates=error.candidates
        )

    def __str__(self) -> str:
        return f"{self.code}{f' at step {self.step}' if self.step else ''}: {self.message}"


class Run(Value):
    id: str
    skill: str
    """The name of the skill, or of the agent."""
    version: str
    site: str
    sandbox: bool = False
    signed_in: bool = False
    """It had a login, so what its pages showed may be private."""
    seed: int | None = None
    goal: str = ""
    inputs: dict[str, Json]
    output: Json = None
    error: Failure | None = None
    rollback: Rollback | None = None
    steps: tuple[Step, ...] = ()
    started: datetime
    seconds: float
    tokens: Tokens = Tokens()
    screenshot: bytes | None = None
    """The page when the run ended, as a JPEG. Most runs keep one only if they fail."""
    frames: dict[int, bytes] = Field(default={}, exclude=True)
    """Pictures of the page on the way, by how many steps had been begun."""
    model: str | None = None
    replayed: bool = False
    """The model's replies came from a recording."""
    turns: tuple[Turn, ...] = ()
    taken_over: Failure | None = None
    """The skill's failure from which an agent went on."""
    fix: Skill | None = None
    """A version of the skill that does as that agent did. It is not saved."""
    trial: Trial | None = None
    """Its place in an experiment, and the task's verdict."""
    demo: Demo | None = Field(default=None, exclude=True)
    """The run as a demonstration, if it was recorded. That is stored with the others."""

    @property
    def ok(self) -> bool:
        return self.error is None

    @property
    def protocols(self) -> dict[str, tuple[Step, ...]]:
        """Each protocol that was loaded, by its tool's name, with the steps made under it."""
        under: dict[str, tuple[Step, ...]] = {}
        heading = None
        for step in self.steps:
            if step.kind == "call" and step.loads_protocol:
                under.setdefault(heading := step.tool, ())
            elif heading:
                under[heading] += (step,)
        return under

    @property
    def wrote(self) -> bool:
        """Whether any step may have changed something."""
        return any(map(writes, self.steps))

    def __repr__(self) -> str:
        return f"<Run {self.skill} {self.error or f'ok: {brief(self.output)}'}>"
