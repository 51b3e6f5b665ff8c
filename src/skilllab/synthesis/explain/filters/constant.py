"""Tests of a record by itself: a flag, a set value, a word that the goal gives."""

from collections.abc import Iterable, Iterator
from operator import not_

from skilllab.core.program import expressions as e
from skilllab.core.program.functions import contains
from skilllab.core.values import Json
from skilllab.synthesis.explain.filters.search import Filter, FilterSearch
from skilllab.synthesis.explain.terms import Term

FEW_VALUES = 6


class ByConstant(FilterSearch):
    def __iter__(self) -> Iterator[Filter]:
        for column in self.table.columns:
            named = self.hints.name(column.name)
            if column.has(bool):
                yield from self.by_flag(column, -0.6 if named else 1.8)
                continue
            for function in ("present", "empty"):
                yield from self.by_function(function, column, 2.4 - 0.8 * named)
            if column.scalar or column.has(list):
                yield from self.by_value(column)
            if column.has(str):
                yield from self.by_word(column)
        for function in filter(self.hints.ask, ("odd", "even")):
            for column in self.table.amounts:
                yield from self.by_function(function, column, 1 - self.hints.touch(column.name))

    def by_function(self, function: str, column: Term, cost: float) -> Iterator[Filter]:
        test = column.through(function, cost=0)
        return self.holding(test.expr, test.values, cost, column.name)

    def by_flag(self, column: Term, cost: float) -> Iterator[Filter]:
        flag = e.apply("true", column.expr)
        lowered = e.apply("not", flag if column.whole else e.apply("present", column.expr))
        if not column.whole and False in column.values:
            lowered = e.apply("or", e.apply("empty", column.expr), e.apply("not", flag))
        yield from self.holding(flag, column.values, cost, column.name)
        yield from self.holding(lowered, map(not_, column.values), cost, column.name)

    def by_word(self, column: Term) -> Iterator[Filter]:
        """A text that has, among others, a word of the goal or what the goal quotes."""
        first = [column.values[at] or "" for at in self.groups[0]] if self.groups else []
        for words, cost in self.hints.sought.items():
            if any(contains(text, words) and len(text) > len(words) for text in first):
                edge = [*filter(self.hints.ask, ("starts", "ends"))]
                for function in edge or ["mentions"]:
                    if found := self.test(function, column, self.constant(words), cost):
                        yield found

    def by_value(self, column: Term) -> Iterator[Filter]:
        def values_at(places: Iterable[int]) -> set[Json]:
            cells = (column.values[at] for at in places)
            values = (v for cell in cells for v in (cell if isinstance(cell, list) else [cell]))
            return {value for value in values if isinstance(value, str | int) and value != ""}

        shared = set.intersection(*map(values_at, self.groups)) if self.groups else set()
        everywhere = values_at(range(len(column.values)))
        few = len(everywhere) <= FEW_VALUES and 2 * len(everywhere) <= len(column.values)
        function = "contains" if column.has(list) else "equals"
        tried = [(function, value) for value in sorted(shared, key=repr)[:FEW_VALUES]]
        if few and not column.has(list):
            tried += [("differs", value) for value in sorted(everywhere - shared, key=repr)]
        for function, value in tried:
            if isinstance(value, str) and self.hints.name(value):
                cost = -0.6 if function != "differs" else 1.0
            else:
                cost = (
                    2.2 + 0.2 * (function == "differs") if few else 3.2 + 2 * (len(self.groups) < 2)
                )
            if found := self.test(function, column, self.constant(value), cost):
                yield found
