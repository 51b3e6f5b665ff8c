"""Errors. Each message names the cause and, where there is one, the remedy."""

from collections.abc import Sequence
from types import UnionType
from typing import Literal, TypeAlias

Code: TypeAlias = Literal[
    "invalid_input",  # the inputs or a tool's arguments do not fit the schema
    "no_match",  # a choice among records found nothing
    "ambiguous",  # several records, targets or explanations would act differently
    "tool_missing",
    "tool_error",
    "target_missing",
    "target_unavailable",  # disabled or covered
    "postcondition",  # a result or an effect was not as the demonstrations showed
    "limit",  # a loop reached its bound
    "origin_refused",
    "file_refused",
    "login_required",
    "navigation_failed",
    "timeout",
    "page_closed",
    "browser_crashed",
    "outcome_unknown",  # it was cut off, and may have written
    "crashed",  # a task's or an arm's own code raised, or its worker was lost
    "stopped",  # by the person
    "rejected",  # the person said no to a write
    "pending",  # a write still waits for the person
    "unapproved",  # a write that its card did not show
    "would_write",  # a dry run came to its first request to a server
    "gave_up",  # the agent said that it could not reach its goal
    "model_error",  # the provider failed, or gave nothing usable
    "model_blocked",
    "context_overflow",
]


class SkillLabError(Exception):
    """The base of every error that skilllab raises."""


class SetupError(SkillLabError):
    """Something that skilllab needs is missing or does not start."""


class UsageError(SkillLabError):
    """A call that cannot be carried out as it was written."""


class StoreError(SkillLabError):
    """A workspace file cannot be read or written."""


class RecordingError(SkillLabError):
    """A recording cannot become a demonstration."""


class SynthesisError(SkillLabError):
    """No program explains the demonstrations."""


class ProgramError(SkillLabError):
    """A program is not well formed."""


class StepError(SkillLabError):
    """A step on a page cannot go on. Inside a run it becomes `run.error`."""

    def __init__(self, code: Code, message: str, candidates: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.code: Code = code
        self.message = message
        self.candidates = tuple(candidates)
        self.step: int | None = None
        """The number of the program's step, from 1. The evaluator fills it in."""


class ModelError(StepError):
    """A model gave no usable reply."""


class ToolError(StepError):
    """A tool is missing, refused its arguments, failed or timed out."""

    def __init__(self, tool: str, reason: str, code: Code = "tool_error") -> None:
        super().__init__(code, f"{tool}: {reason}")
        self.tool = tool
        self.reason = reason


def require(name: str, value: object, kind: type | UnionType, words: str) -> None:
    """Refuses an argument of the wrong type."""
    if not isinstance(value, kind):
        raise UsageError(f"{name} must be {words}, not {type(value).__name__}.")
