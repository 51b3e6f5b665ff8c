"""Text that is made of fixed words and of values."""

import heapq
from collections.abc import Sequence
from itertools import count

from skilllab.core.program import expressions as e
from skilllab.core.program.formats import text_of
from skilllab.synthesis.explain.guess import Guess
from skilllab.synthesis.explain.terms import Term

DEAREST = 12.0


def template(pieces: Sequence[Term], texts: Sequence[str]) -> Guess | None:
    """The cheapest way to write all the texts as one row of pieces and constants."""
    ends = tuple(map(len, texts))
    written = [(piece, [text_of(value) for value in piece.values]) for piece in pieces]
    order = count()
    queue: list[tuple[float, int, tuple[int, ...], tuple[Term | str, ...]]]
    queue = [(0.0, next(order), (0,) * len(texts), ())]
    seen = set()
    while queue:
        cost, _, places, parts = heapq.heappop(queue)
        in_constant = bool(parts) and isinstance(parts[-1], str)
        if places == ends:
            return finished(parts)
        if (places, in_constant) in seen:
            continue
        seen.add((places, in_constant))
        for piece, values in written:
            spots = list(zip(texts, places, values, strict=True))
            if all(text.startswith(value, at) for text, at, value in spots) and (
                all(stands_alone(*spot) for spot in spots) or piece.varies
            ):
                after = tuple(at + len(value) for _, at, value in spots)
                heapq.heappush(
                    queue, (cost + 0.1 + 0.2 * piece.cost, next(order), after, (*parts, piece))
                )
        letter, *others = {text[at : at + 1] for text, at in zip(texts, places, strict=True)}
        if letter and not others:
            joined = (*parts[:-1], f"{parts[-1]}{letter}") if in_constant else (*parts, letter)
            price = 0.25 if letter.isalnum() else 0.05
            heapq.heappush(
                queue, (cost + price, next(order), tuple(at + 1 for at in places), joined)
            )
    return None


def stands_alone(text: str, at: int, value: str) -> bool:
    """Whether a value there is not merely part of a longer word or number."""
    edges = ((text[at - 1 : at] if at else "", value[0]), (text[at + len(value) :][:1], value[-1]))
    return not any(
        (outer.isalpha() and inner.isalpha()) or (outer.isdigit() and inner.isdigit())
        for outer, inner in edges
    )


def finished(parts: Sequence[Term | str]) -> Guess | None:
    terms = [part for part in parts if isinstance(part, Term)]
    if not terms or len(parts) == 1:
        return None
    costs = [term.cost for term in terms]
    cost = 1.3 + max(costs) + 0.3 * (sum(costs) - max(costs))
    args = (part.expr if isinstance(part, Term) else part for part in parts)
    return Guess(e.apply("concat", *args), cost) if cost <= DEAREST else None
