"""Tests of a record, joined."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from itertools import combinations
from operator import and_

from skilllab.core.program import expressions as e
from skilllab.synthesis.explain.filters import Filter, filters
from skilllab.synthesis.explain.table import Table
from skilllab.synthesis.situation import Situation

WIDTHS = {1: 200, 2: 36, 3: 14, 4: 8}
"""How many of the cheapest filters are tried in conjunctions of each size."""
WANTED_BONUS = 5.0
FAR_FETCHED = 2.0
"""A test that costs this much and that every record passes is no use for an idle input."""
DEAREST = 6.5


@dataclass(frozen=True)
class Conjunction:
    filters: tuple[Filter, ...]
    passed: int
    cost: float

    @property
    def assumed(self) -> float:
        return sum(one.assumed for one in self.filters)

    def open(self, table: Table) -> list[int]:
        """On each occasion, how many records pass those of its tests that assume nothing."""
        passed = reduce(and_, (one.passed for one in self.filters if not one.assumed), table.all)
        return list(map(len, table.places(passed)))

    def over(self, records: e.Expr) -> e.Expr:
        tests = [one.expr for one in self.filters]
        if not tests:
            return records
        return e.Where(
            records=records, test=tests[0] if len(tests) == 1 else e.apply("and", *tests)
        )


def conjunctions(
    situation: Situation, table: Table, groups: Sequence[Sequence[int]], reach: float
) -> list[Conjunction]:
    wanted = situation.idle

    def price(one: Filter) -> float:
        return one.cost + 0.5 * (one.passed == table.all)

    useful = [
        one
        for one in filters(situation, table, groups, reach)
        if one.passed != table.all
        or (one.input in wanted and one.cost < FAR_FETCHED)
        or is_naming(one, table)
    ]
    useful.sort(key=lambda one: price(one) - WANTED_BONUS * (one.input in wanted))
    found = [Conjunction((), table.all, 0)]
    for size, width in WIDTHS.items():
        for some in combinations(useful[:width], size):
            used = wanted.intersection(one.input for one in some)
            cost = sum(map(price, some)) + 0.5 * (size - 1) * (not used) - WANTED_BONUS * len(used)
            if cost <= DEAREST:
                passed = reduce(and_, (one.passed for one in some))
                found.append(Conjunction(some, passed, cost))
    return found


def alternatives(
    situation: Situation, table: Table, taken: Sequence[int], left: int, reach: float
) -> Iterator[Conjunction]:
    """Pairs of tests joined by "or". No record of those that were `left` passes either."""
    sound = [one for one in filters(situation, table, [taken], reach) if not one.passed & left]
    for one, other in combinations(sorted(sound, key=lambda one: one.cost)[: WIDTHS[2]], 2):
        passed, used = one.passed | other.passed, situation.idle & {one.input, other.input}
        cost = 0.5 + one.cost + other.cost - WANTED_BONUS * len(used)
        if used or passed not in (one.passed, other.passed):
            either = replace(one, expr=e.apply("or", one.expr, other.expr), passed=passed)
            yield Conjunction((either,), passed, cost)


def is_naming(one: Filter, table: Table) -> bool:
    """A lone record that an input names was chosen for that, though nothing else was on offer."""
    is_exact = isinstance(one.expr, e.Apply) and one.expr.function == "equals"
    return is_exact and one.input is not None and all(len(span) == 1 for span in table.spans)
