"""Explanations with a cost, and what to do when several fit."""

from collections.abc import Iterable
from dataclasses import dataclass

from skilllab.core.program.expressions import Either, Expr
from skilllab.core.program.wording import phrase

MARGIN = 0.45
"""An explanation that costs this much more than the best is clearly worse."""
MAX_RIVALS = 8


@dataclass(frozen=True)
class Guess:
    expr: Expr
    cost: float
    """About 0 for an input as it is, and 1 more for each thing that has to be assumed."""


def contenders(guesses: Iterable[Guess]) -> list[Guess]:
    """The best guess, and those that are not clearly worse."""
    kept: list[Guess] = []
    for guess in sorted(guesses, key=lambda guess: round(guess.cost, 6)):
        if kept and (guess.cost > kept[0].cost + MARGIN or len(kept) == MAX_RIVALS):
            break
        if not kept or phrase(guess.expr) not in (phrase(other.expr) for other in kept):
            kept.append(guess)
    return kept


def settle(guesses: Iterable[Guess], about: str) -> Guess | None:
    """One expression, which is a question if there are rivals."""
    kept = contenders(guesses)
    if len(kept) < 2:
        return kept[0] if kept else None
    return Guess(Either(about=about, options=tuple(guess.expr for guess in kept)), kept[0].cost)
