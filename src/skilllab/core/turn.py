"""What a model did and used, turn by turn."""

from collections.abc import Iterable
from typing import Literal, Self, TypeAlias

from skilllab.core.values import Json, Value

Ending: TypeAlias = Literal["complete", "cut_off", "blocked", "empty"]


class Tokens(Value):
    """As the provider counted them. A count that it did not give is None. A skill uses none."""

    input: int | None = 0
    output: int | None = 0
    thinking: int | None = 0
    cached: int | None = 0
    """The part of the input that came from a cache."""
    total: int | None = 0

    @classmethod
    def sum(cls, parts: Iterable["Tokens"]) -> Self:
        """A sum is unknown if any of its parts is."""
        given = [vars(part) for part in parts]
        columns = {kind: [part[kind] for part in given] for kind in cls.model_fields}
        return cls(**{kind: None if None in n else sum(n) for kind, n in columns.items()})


class Turn(Value):
    """One reply of a model, and what came of it."""

    text: str = ""
    calls: tuple[str, ...] = ()
    """What it asked for, in words."""
    errors: tuple[str, ...] = ()
    """What it was told had gone wrong."""
    first_step: int = 0
    """How many of the run's steps came before it."""
    ending: Ending = "complete"
    tokens: Tokens
    usage: Json = None
    """The provider's own record, unchanged."""
    seconds: float
    """How long the model took to give it."""
    waited: float = 0
    """Seconds lost before that to rate limits, outages and refused requests."""


class Authorship(Value):
    """A model's part in making a skill."""

    model: str
    tokens: Tokens
    notes: tuple[str, ...] = ()
    """What it saw in the demonstrations, and what it changed."""
