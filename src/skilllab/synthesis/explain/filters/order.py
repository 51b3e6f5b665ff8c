"""Tests of whether a record's number or date is below or above another."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import permutations, product
from math import inf

from skilllab.core.program import expressions as e
from skilllab.core.program.formats import is_number
from skilllab.core.program.functions import FUNCTIONS
from skilllab.synthesis.explain.conversions import (
    as_dates,
    as_number,
)
from skilllab.synthesis.explain.filters.search import Filter, FilterSearch
from skilllab.synthesis.explain.terms import Term
from skilllab.synthesis.situation import Situation
from skilllab.synthesis.words import MONEY, akin, is_identifier

OPPOSITE = {"below": "above", "at_most": "at_least", "above": "below", "at_least": "at_most"}
LOOSER = {"below": "at_most", "at_most": "below", "above": "at_least", "at_least": "above"}
UNSTATED_LIMIT = 3.6


class ByOrder(FilterSearch):
    def __iter__(self) -> Iterator[Filter]:
        dates = [date for probe in self.probes for date in as_dates(probe)]
        measures = [column for column in self.table.measures if not is_identifier(column.name)]
        for column in measures:
            yield from self.against(column, self.numbers if is_number(column.known[0]) else dates)
        if self.hints.ask("days"):
            yield from self.by_age(dates)
        for left, right in permutations(measures[:8], 2):
            if (
                self.reach < inf
                and not self.hints.touch(left.name)
                and not self.hints.touch(right.name)
            ):
                continue
            named = self.hints.touch(left.name) + self.hints.touch(right.name)
            for function in ("below", "at_most"):
                flags = map(FUNCTIONS[function], zip(left.values, right.values, strict=True))
                cost = (
                    3.4 - 0.7 * named + 0.5 * (self.hints.ask("compared") and function == "at_most")
                )
                yield from self.holding(
                    e.apply(function, left.expr, right.expr), flags, cost, left.name
                )
        for column in self.table.amounts if self.reach == inf else ():
            yield from self.by_gap(column)

    def by_age(self, dates: Sequence[Term]) -> Iterator[Filter]:
        """The days between a record's date and another, against a number."""
        owners = self.table.owners
        for column, date in product(self.table.measures, dates) if dates else ():
            others = [date.values[owner] for owner in owners]
            ours, theirs = (column.expr, column.values), (date.expr, others)
            for (start, starts), (end, ends) in permutations((ours, theirs)):
                days = tuple(map(FUNCTIONS["days_between"], zip(starts, ends, strict=True)))
                if None not in days:
                    age = Term(e.apply("days_between", start, end), days, 0.5, "days")
                    yield from self.against(age, self.numbers)

    def against(self, column: Term, probes: Sequence[Term]) -> Iterator[Filter]:
        for probe, function in product(probes, OPPOSITE):
            cost = order_cost(self.situation, function, column, probe)
            if found := self.test(function, column, probe, cost):
                yield found

    @cached_property
    def numbers(self) -> list[Term]:
        given = (as_number(probe) for probe in self.probes if not is_identifier(probe.name))
        return [*filter(None, given), *map(self.constant, sorted({0, *self.hints.numbers}))]

    def by_gap(self, column: Term) -> Iterator[Filter]:
        """A limit that nobody stated. Both ends of the gap that it lies in are kept, as rivals."""
        if not column.whole or len(self.groups) < 2 * len(self.table.spans):
            return
        taken = [column.values[at] for group in self.groups for at in group]
        lower = [value for value in column.values if value < min(taken)]
        higher = [value for value in column.values if value > max(taken)]
        edges = [("at_least", min(taken)), ("above", max(lower))] if lower else []
        edges += [("at_most", max(taken)), ("below", min(higher))] if higher else []
        for function, edge in edges:
            if found := self.test(function, column, self.constant(edge), UNSTATED_LIMIT):
                yield found


def order_cost(situation: Situation, function: str, left: Term, right: Term) -> float:
    """How far-fetched it is that a rule compares these two in this way."""
    hints = situation.task.hints
    stated = hints.comparison(right.input or right.name)
    related = akin(left.name, right.name) or (hints.is_money(right.name) and akin(left.name, MONEY))
    cost = 2.0 - (1.0 if related else 0.5 if hints.touch(left.name) else 0)
    if isinstance(right.expr, e.Const):
        if right.values[0] == 0:
            return cost + 0.2 + 3 * (function in ("at_least", "below"))
        cost += -1.0 if stated else 0.5
    if stated:
        cost += (
            -0.6 - 0.4 * related if function == stated else 0 if function == LOOSER[stated] else 1
        )
    return cost
