"""Tests that a record may pass, each with the records that pass it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import permutations, product
from math import inf

from skilllab.core.program import expressions as e
from skilllab.core.program.formats import is_number, text_of, write_date
from skilllab.core.program.functions import FUNCTIONS, plain
from skilllab.core.values import Json
from skilllab.synthesis.explain.conversions import (
    DATE_PARTS,
    MOMENTS,
    as_dates,
    as_number,
    extracts,
)
from skilllab.synthesis.explain.table import Table
from skilllab.synthesis.explain.terms import Term, nearest, of_record, terms_of
from skilllab.synthesis.situation import Situation
from skilllab.synthesis.words import MONEY, akin, is_identifier

MATCHES = {
    "equals": 0.0,
    "spells": 0.5,
    "mentions": 0.55,
    "starts": 1.05,
    "ends": 1.05,
    "contains": 1.1,
}
"""From the strictest."""
OPPOSITE = {"below": "above", "at_most": "at_least", "above": "below", "at_least": "at_most"}
LOOSER = {"below": "at_most", "at_most": "below", "above": "at_least", "at_least": "above"}
EXCLUDING = r"\b(not|except|other|others|else|apart from|but|outside|excluding)\b|n't\b"
NEAR = 2.3
"""The reach within which most filters that people mean are found."""
MAX_PROBES = 40
FEW_VALUES = 6


@dataclass(frozen=True)
class Filter:
    expr: e.Expr
    passed: int
    """A bit for each record of each occasion."""
    cost: float
    column: str
    input: str | None = None


def is_small_number(value: Json) -> bool:
    """Many columns hold one by chance."""
    return isinstance(value, str) and value.isdigit() and len(value) < 3


def bits(places: Iterable[int]) -> int:
    return sum(1 << place for place in set(places))


def mask(flags: Iterable[Json]) -> int:
    return int("".join("1" if flag else "0" for flag in flags)[::-1] or "0", 2)


class Filters:
    """Proposes the tests that at least one record of each of `groups` passes."""

    def __init__(
        self,
        situation: Situation,
        table: Table,
        groups: Sequence[Sequence[int]],
        reach: float = inf,
        barred: Sequence[int] = (),
    ) -> None:
        """A comparison is left out if it costs more than `reach`, or a `barred` record passes."""
        self.barred = barred
        self.situation, self.table, self.groups, self.reach = situation, table, groups, reach
        self.hints = situation.task.hints

    def __iter__(self) -> Iterator[Filter]:
        yield from self.by_text()
        yield from self.by_optional()
        yield from self.by_order()
        yield from self.by_constant()
        if self.hints.say(EXCLUDING):
            yield from self.by_exclusion()
        if self.hints.say(r"\bsame\b"):
            yield from self.by_peer()

    def test(self, function: str, column: Term, probe: Term, cost: float) -> Filter | None:
        run, values, owners = FUNCTIONS[function], column.values, self.table.owners

        def passes(at: int) -> Json:
            return run((values[at], probe.values[owners[at]]))

        cost += probe.cost + column.cost
        if cost > self.reach or not all(any(map(passes, group)) for group in self.groups):
            return None
        if any(map(passes, self.barred)):
            return None
        passed = mask(map(passes, range(len(values))))
        expr = e.apply(function, column.expr, probe.expr)
        return Filter(expr, passed, cost, column.name, probe.input)

    def constant(self, value: Json) -> Term:
        return Term(e.Const(value=value), (value,) * len(self.table.spans), 0, text_of(value))

    @cached_property
    def probes(self) -> list[Term]:
        """What a record may be compared with."""
        terms = [
            t
            for t in terms_of(self.situation)
            if t.whole and (t.given or t.varies or len(t.values) == 1)
        ]
        usable = [
            t for t in terms if (t.scalar and "" not in t.values) or (t.given and t.has(list))
        ]
        return nearest([term for term in usable if term.name != "ref" or term.input], MAX_PROBES)

    def by_text(self) -> Iterator[Filter]:
        for probe in self.probes:
            found = list(self.matches(probe, MATCHES))
            if (
                not found
                and probe.has(str)
                and (probe.input or (probe.given and self.reach == inf))
            ):
                parts = (part for part in self.derived(probe) if "" not in part.values)
                found = [one for part in parts for one in self.matches(part, ["equals"])]
            yield from found

    def by_optional(self) -> Iterator[Filter]:
        """An input that was left out asks nothing of a record."""
        owners = self.table.owners
        for probe in terms_of(self.situation):
            if not probe.input or probe.whole or not probe.has(str):
                continue
            given = [group for group in self.groups if probe.values[owners[group[0]]] is not None]
            if not given:
                continue
            unasked = mask(probe.values[owner] is None for owner in owners)
            for one in Filters(self.situation, self.table, given).matches(probe, MATCHES):
                expr = e.apply("or", e.apply("empty", probe.expr), one.expr)
                yield replace(one, expr=expr, passed=one.passed | unasked, cost=one.cost + 0.2)

    @cached_property
    def namings(self) -> list[tuple[Term, Term]]:
        """Each column, with an input whose value is found in it."""
        inputs = (probe for probe in self.probes if probe.input and probe.scalar)
        pairs = product((column for column in self.table.columns if column.scalar), inputs)
        return [(c, probe) for c, probe in pairs if any(v in c.values for v in probe.values)]

    def by_exclusion(self) -> Iterator[Filter]:
        return filter(None, (self.test("differs", *naming, 0.5) for naming in self.namings))

    def by_peer(self) -> Iterator[Filter]:
        """Having a field in common with the record that an input names."""
        for (naming, probe), column in product(self.namings, self.table.columns):
            if column is not naming and self.hints.name(column.name):
                test = e.apply("equals", naming.expr, probe.expr)
                peer = e.Pick(
                    records=e.Where(records=self.table.source.expr, test=test), rule="only"
                )
                shared = of_record(column.expr, peer)
                term = replace(probe, expr=shared, values=self.situation.values(shared))
                if found := self.test("equals", column, term, 0):
                    yield found

    def derived(self, probe: Term) -> Iterator[Term]:
        dates = as_dates(probe)
        first = self.groups[0] if self.groups else ()
        cells = {plain(column.values[at]) for column in self.table.columns for at in first}
        for date in dates if first else ():
            moment = date.values[self.table.owners[first[0]]]
            for pattern, cost in (DATE_PARTS | MOMENTS).items():
                if write_date(moment, pattern) in cells:
                    yield date.through("write_date", pattern, cost=cost)
        if not dates:
            yield from extracts(probe)
            yield probe.through("file_name", cost=1)
            yield probe.through("number", cost=1)

    def matches(self, probe: Term, functions: Iterable[str]) -> Iterator[Filter]:
        """For each column, the strictest match that fits, and looser ones that say otherwise."""
        typed = [case.done[-1].said if case.done else () for case in self.situation.cases]
        is_offered = len(self.table.columns) == 1 and all(  # as suggestions for what was typed
            text_of(value) in said for value, said in zip(probe.values, typed, strict=True)
        )
        for column in self.table.columns:
            related = akin(column.name, probe.name) or (is_offered and probe.input is not None)
            if probe.has(list):
                tried = {"among": 0.5}
            elif column.has(list):
                tried = {"contains": 0.5}
            elif probe.has(str) and column.has(str):
                tried = {function: MATCHES[function] for function in functions}
            else:
                tried = {"equals": 0.3 if related or probe.given else 1.5}
            is_own = related or column.name in ("name", "text")
            is_chancy = not is_own and all(is_small_number(value) for value in probe.known)
            seen: set[int] = set()
            for function, cost in tried.items():
                cost += 1.2 * is_chancy
                if function in ("starts", "ends") and self.hints.say(rf"\b({function[:-1]}|begin)"):
                    cost -= 0.5
                    seen.clear()
                cost += 0.5 * (not related) + 0.5 * (column.name == "text")
                found = self.test(function, column, probe, cost)
                if found and found.passed not in seen:
                    seen.add(found.passed)
                    yield found

    def by_order(self) -> Iterator[Filter]:
        numbers = [
            n for probe in self.probes if not is_identifier(probe.name) and (n := as_number(probe))
        ]
        numbers += map(self.constant, sorted({0, *self.hints.numbers}))
        dates = [date for probe in self.probes for date in as_dates(probe)]
        measures = [column for column in self.table.measures if not is_identifier(column.name)]
        for column in measures:
            for probe in numbers if is_number(column.known[0]) else dates:
                for function in OPPOSITE:
                    cost = order_cost(self.situation, function, column, probe)
                    if found := self.test(function, column, probe, cost):
                        yield found
        for left, right in permutations(measures[:8], 2):
            if (
                self.reach < inf
                and not self.hints.touch(left.name)
                and not self.hints.touch(right.name)
            ):
                continue
            for function in ("below", "at_most"):
                passed = mask(map(FUNCTIONS[function], zip(left.values, right.values, strict=True)))
                if all(passed & bits(group) for group in self.groups):
                    named = self.hints.touch(left.name) + self.hints.touch(right.name)
                    stated = self.hints.say(r"below|under|less than|more than|over|above|exceed")
                    cost = 3.4 - 0.7 * named + 0.5 * (stated and function == "at_most")
                    yield Filter(e.apply(function, left.expr, right.expr), passed, cost, left.name)

    def by_constant(self) -> Iterator[Filter]:
        for column in self.table.columns:
            named = self.hints.name(column.name)
            for function in ("present", "empty"):
                passed = mask(FUNCTIONS[function]((value,)) for value in column.values)
                if not column.has(bool) and all(passed & bits(group) for group in self.groups):
                    yield Filter(
                        e.apply(function, column.expr), passed, 2.4 - 0.8 * named, column.name
                    )
            if column.has(bool):
                yield from self.by_flag(column, -0.6 if named else 1.8)
            elif column.scalar or column.has(list):
                yield from self.by_value(column)

    def by_flag(self, column: Term, cost: float) -> Iterator[Filter]:
        raised = mask(column.values)
        flag = e.apply("true", column.expr)
        lowered = (
            e.apply("not", flag)
            if column.whole
            else e.apply("not", e.apply("present", column.expr))
        )
        if not column.whole and False in column.values:
            lowered = e.apply("or", e.apply("empty", column.expr), e.apply("not", flag))
        for expr, passed in (flag, raised), (lowered, self.table.all & ~raised):
            if all(passed & bits(group) for group in self.groups):
                yield Filter(expr, passed, cost, column.name)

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
