"""Numbers that are worked out from others."""

from collections.abc import Iterator, Sequence
from itertools import permutations

from skilllab.core.program import expressions as e
from skilllab.core.program.formats import tidy
from skilllab.core.program.functions import FUNCTIONS
from skilllab.synthesis.explain.conversions import as_number
from skilllab.synthesis.explain.terms import Term, distinct, lists_of, parts_of
from skilllab.synthesis.situation import Situation
from skilllab.synthesis.words import is_identifier

OPERATIONS = {"add": 1.5, "subtract": 1.5, "multiply": 1.6, "divide": 2.1}
MAX_OPERANDS = 24


def totals(situation: Situation) -> Iterator[Term]:
    """How long each list is, and the sum of each of its columns."""
    for source in lists_of(situation):
        yield source.through("count", cost=0.8)
        records = Term(e.IT, tuple(record for records in source.known for record in records), 0, "")
        for column in parts_of(records):
            if as_number(column) and not is_identifier(column.name):
                expr = e.apply("sum", e.Each(records=source.expr, value=column.expr))
                yield Term(expr, situation.values(expr), source.cost + 1.2, column.name)


def sums(terms: Sequence[Term], wanted: Sequence[float], stated: set[float]) -> Iterator[Term]:
    """One operation on two terms, or on a term and a constant, that gives the wanted numbers."""
    numbers = (as_number(term) for term in terms if not is_identifier(term.name))
    operands = distinct([number for number in numbers if number and number.whole])[:MAX_OPERANDS]
    for left, right in permutations(operands, 2):
        for name, cost in OPERATIONS.items():
            if name in ("add", "multiply") and operands.index(left) > operands.index(right):
                continue
            values = tuple(
                FUNCTIONS[name](pair) for pair in zip(left.values, right.values, strict=True)
            )
            cost += 0.5 * (left.cost + right.cost)
            yield from matching(
                Term(e.apply(name, left.expr, right.expr), values, cost, ""), wanted
            )
    for term in operands:
        value, goal = next(
            (pair for pair in zip(term.values, wanted, strict=True) if pair[0]), (1, 0)
        )
        shift = "add" if goal > value else "subtract"
        ratios = {tidy(round(goal / value, places)) for places in (2, 3)} - {0, 1}
        for name, constant in (
            (shift, tidy(abs(goal - value))),
            *(("multiply", r) for r in sorted(ratios)),
        ):
            is_stated = not stated.isdisjoint(
                (constant, tidy(constant * 100), tidy(abs(constant - 1) * 100))
            )
            if constant and (term.varies or is_stated):
                cost = 1.5 if is_stated else 2.3 if len(set(term.values)) > 2 else 3
                yield from matching(term.through(name, constant, cost=cost), wanted)


def matching(term: Term, wanted: Sequence[float]) -> Iterator[Term]:
    if term.whole and abs(term.values[0] - wanted[0]) < 0.01:
        rounded = (term, term.through("round", 2, cost=0.3))
        yield from [result for result in rounded if list(result.values) == list(wanted)][:1]
