"""What is kept of an experiment: its definition, where it ran, and the verdict on each run."""

import json
from datetime import datetime
from typing import Literal, Self, TypeAlias

from skilllab.core.turn import Tokens
from skilllab.core.values import Json, Value

Given: TypeAlias = Literal["goal", "inputs", "goal and inputs", "nothing"]


class Trial(Value):
    """A run's place in an experiment, and the task's verdict on it."""

    experiment: str
    task: str
    task_version: str
    arm: str
    arm_version: str
    repeat: int = 0
    given: Given
    goal: str = ""
    success: bool = False
    crashed: bool = False
    """The harness or the provider broke, so the run says nothing about its arm."""
    cause: str | None = None
    """Why it is no success: the run's error code, "wrong" if it ended well, or what crashed."""
    remark: str = ""
    """The words of the check, or of the crash."""
    browser: str = ""


def row_of(*trial: Json) -> str:
    """From task, version, arm, version, seed and repeat. Only the last run of a row counts."""
    return json.dumps(trial)


def batch_of(experiment: str) -> str:
    return json.dumps({"experiment": experiment})


class ArmRecord(Value):
    version: str
    kind: Literal["agent", "skill", "replay", "function"]
    given: Given
    model: str | None = None
    settings: dict[str, Json] = {}
    """The model's own, such as its temperature."""
    skills: dict[str, str] = {}
    """The version of each skill that it runs, or follows as a protocol."""
    making: Tokens = Tokens()
    """What was spent on making those skills."""
    taught_on: dict[str, tuple[int, ...]] = {}
    """The seeds of its demonstrations, by task."""


class Provenance(Value):
    """One call of `lab.experiment` that had something to run."""

    started: datetime
    versions: dict[str, str]
    """Of Python and of packages."""
    machine: str
    tasks: dict[str, str]
    arms: dict[str, str]
    seeds: tuple[int, ...]
    repeats: int
    limits: dict[str, Json] = {}


class Experiment(Value):
    name: str
    tasks: dict[str, str]
    """The present version of each."""
    arms: dict[str, ArmRecord]
    calls: tuple[Provenance, ...] = ()

    def left_out(self, task: str) -> set[int]:
        """The seeds that some arm was taught on. They count for no arm."""
        return {seed for arm in self.arms.values() for seed in arm.taught_on.get(task, ())}

    def extended(self, later: Self) -> Self:
        """With the tasks and arms of a later call, which replace those of the same names."""
        calls = (*self.calls, *(call for call in later.calls if call not in self.calls))
        return type(self)(
            name=self.name,
            tasks=self.tasks | later.tasks,
            arms=self.arms | later.arms,
            calls=tuple(sorted(calls, key=lambda call: call.started)),
        )

    def __repr__(self) -> str:
        return f"<Experiment {self.name}: {', '.join(self.arms)} on {', '.join(self.tasks)}>"
