"""Which records a loop or a list takes."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import product
from math import inf, log2

from skilllab.core.program import expressions as e
from skilllab.synthesis.explain.chance import bits_in, weigh
from skilllab.synthesis.explain.conjunctions import (
    Conjunction,
    alternatives,
    conjunctions,
)
from skilllab.synthesis.explain.conversions import as_number
from skilllab.synthesis.explain.filters import NEAR
from skilllab.synthesis.explain.guess import MAX_RIVALS, Guess
from skilllab.synthesis.explain.ranks import MAX_TESTS, numbers_for, standings
from skilllab.synthesis.explain.table import bits, table_of
from skilllab.synthesis.explain.terms import Term, terms_of
from skilllab.synthesis.situation import Situation


def which_records(
    situation: Situation, source: Term, chosen: Sequence[Sequence[int]], prefix: bool = False
) -> list[Guess]:
    """Filters that leave just the chosen records. With `prefix`, later ones do not count."""
    table = table_of(source)
    pairs = list(zip(table.spans, chosen, strict=True))
    taken = [span[at] for span, places in pairs for at in places]
    judged = table.all
    if prefix:
        judged = bits(at for span, places in pairs for at in span[: max(places, default=-1) + 1])
    wanted = bits(taken)
    for reach in (NEAR, inf):
        tests = conjunctions(situation, table, [[at] for at in taken], reach)
        if situation.task.hints.ask("or"):
            tests += alternatives(situation, table, taken, judged & ~wanted, reach)
        fits = [test for test in tests if test.passed & judged == wanted]
        if any(test.cost <= NEAR for test in fits):
            break

    def predicted(test: Conjunction) -> float:
        sizes = test.open(table)  # it tells how many there are, too
        return sum(map(bits_in, map(len, chosen), sizes)) + sum(log2(size + 1) for size in sizes)

    kept = sorted(fits, key=lambda test: test.cost)[: 2 * MAX_RIVALS]
    for test in kept:
        weigh(situation.task, test.over(source.expr), test.assumed, partial(predicted, test))
    return [Guess(test.over(source.expr), source.cost + test.cost) for test in kept]


def slices(situation: Situation, source: Term, taken: Sequence[Sequence[int]]) -> Iterator[Guess]:
    """Rules that take records by their place among the others, rather than by a test of each."""
    pairs = zip(source.values, taken, strict=True)
    wanted = tuple([records[at] for at in some] for records, some in pairs)
    tried = (*from_the_top(situation, source, taken), *all_but_the_best(situation, source, taken))
    return (guess for guess in tried if situation.values(guess.expr) == wanted)


def from_the_top(
    situation: Situation, source: Term, taken: Sequence[Sequence[int]]
) -> Iterator[Guess]:
    """So many of those that pass a test, or as many as a limit on their total allows."""
    hints, table = situation.task.hints, table_of(source)
    counts = list(numbers_for(situation, list(map(len, taken)), hints.count))
    inputs = (term for term in terms_of(situation) if term.input and hints.ask("running total"))
    limits = list(filter(None, map(as_number, inputs)))
    groups = [[span[at]] for span, some in zip(table.spans, taken, strict=True) for at in some]
    tests = conjunctions(situation, table, groups, NEAR) if counts or limits else []
    for test in sorted(tests, key=lambda test: test.cost)[:MAX_TESTS]:
        records, cost = test.over(source.expr), source.cost + test.cost
        for count in counts:
            first = e.apply("first", count.expr, records)
            yield Guess(first, cost + count.cost + 1.5 - hints.state("first"))
        for column, limit in product(table.amounts, limits):
            amounts = e.Each(records=records, value=column.expr)
            yield Guess(e.apply("within_total", records, amounts, limit.expr), cost + 0.5)


def all_but_the_best(
    situation: Situation, source: Term, taken: Sequence[Sequence[int]]
) -> Iterator[Guess]:
    hints = situation.task.hints
    for top, orders in standings(situation, source, taken) if hints.ask("except") else ():
        assert isinstance(top.expr, e.Top)
        left = [len(order) - len(some) for order, some in zip(orders, taken, strict=True)]
        one = [Guess(e.Const(value=1), 0)]
        for count in numbers_for(situation, left, hints.count) if max(left) > 1 else one:
            best = top.expr.model_copy(update={"count": count.expr})
            yield Guess(e.apply("without", best.records, best), top.cost + count.cost)
