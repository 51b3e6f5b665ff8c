"""The outcome of running a skill once."""

from datetime import datetime

from skilllab.core.action import MARKS
from skilllab.core.demo import Step
from skilllab.core.errors import Code
from skilllab.core.values import Json, Value, brief


class Failure(Value):
    code: Code
    message: str
    step: int | None = None
    """The number of the program's step, from 1; None if the run stopped before any."""
    candidates: tuple[str, ...] = ()
    """The closest things to a target that was not found."""

    def __str__(self) -> str:
        return f"{self.code}{f' at step {self.step}' if self.step else ''}: {self.message}"


class Tokens(Value):
    """What a model counted. A skill uses none."""

    input: int | None = 0
    output: int | None = 0
    total: int | None = 0


class Run(Value):
    id: str
    skill: str
    version: str
    site: str
    sandbox: bool = False
    seed: int | None = None
    inputs: dict[str, Json]
    output: Json = None
    error: Failure | None = None
    steps: tuple[Step, ...] = ()
    started: datetime
    seconds: float
    tokens: Tokens = Tokens()
    screenshot: bytes | None = None
    """The page when the run failed, as a JPEG."""

    @property
    def ok(self) -> bool:
        return self.error is None

    @property
    def wrote(self) -> bool:
        """Whether any step may have changed something."""
        return any(
            not step.read_only if step.kind == "call" else step.verb not in MARKS
            for step in self.steps
        )

    def __repr__(self) -> str:
        return f"<Run {self.skill} {self.error or f'ok: {brief(self.output)}'}>"
