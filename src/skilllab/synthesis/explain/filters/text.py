"""Tests of a record against an input or an earlier result."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from itertools import islice, permutations, product
from math import inf

from skilllab.core.program import expressions as e
from skilllab.core.program.formats import text_of, write_date
from skilllab.core.program.functions import plain
from skilllab.core.values import Json
from skilllab.synthesis.explain.conversions import (
    DATE_PARTS,
    MOMENTS,
    as_dates,
    extracts,
)
from skilllab.synthesis.explain.filters.search import Filter, FilterSearch
from skilllab.synthesis.explain.table import bits, mask, table_of
from skilllab.synthesis.explain.terms import Term, lists_of, of_record, terms_of
from skilllab.synthesis.words import akin

MATCHES = {
    "equals": 0.0,
    "spells": 0.5,
    "mentions": 0.55,
    "starts": 1.05,
    "ends": 1.05,
    "contains": 1.1,
}
"""From the strictest."""
MAX_OTHER_LISTS = 3
PERIODS = ("dddd", "MMMM", "MMM", "YYYY", "YYYY-MM", "MMMM YYYY", "YYYY-MM-DD")


def is_small_number(value: Json) -> bool:
    """Many columns hold one by chance."""
    return isinstance(value, str) and value.isdigit() and len(value) < 3


class ByText(FilterSearch):
    def __iter__(self) -> Iterator[Filter]:
        yield from self.by_text()
        yield from self.by_optional()
        yield from self.by_other_list()
        if self.hints.ask("except"):
            yield from self.by_exclusion()
        yield from self.by_part_of_date()
        if self.hints.ask("or"):
            yield from self.by_either_input()
        if self.hints.ask("preference"):
            yield from self.by_preference()
        if self.hints.ask("same"):
            yield from self.by_peer()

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
            for one in ByText(self.situation, self.table, given).matches(probe, MATCHES):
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

    def by_part_of_date(self) -> Iterator[Filter]:
        """Falling on the day, or in the month or the year, that an input gives."""
        inputs = [probe for probe in self.probes if probe.input and probe.scalar]
        dates = [m for m in self.table.measures if m.whole and m.has(str)] if inputs else []
        for date, pattern in product(dates, PERIODS):
            part = date.through("write_date", pattern, cost=0.3)
            for probe in inputs:
                if text_of(probe.values[0]) in part.values and (
                    one := self.test("equals", part, probe, 0.3)
                ):
                    yield one

    def by_either_input(self) -> Iterator[Filter]:
        named = {(column, probe.name) for column, probe in self.namings}
        for column, (one, other) in product(self.table.columns, permutations(self.probes, 2)):
            is_named = (column, one.name) in named or (column, other.name) in named
            if is_named and self.hints.say(
                re.escape(f"{{{one.name}}} or {{{other.name}}}".lower())
            ):
                values = tuple(map(list, zip(one.values, other.values, strict=True)))
                both = replace(one, expr=e.apply("list", one.expr, other.expr), values=values)
                yield from filter(None, [self.test("among", column, both, -0.6)])

    def by_preference(self) -> Iterator[Filter]:
        """Having an input's value, unless no record has."""
        anywhere = ByText(self.situation, self.table, [])
        for one in filter(None, (anywhere.test("equals", *pair, -1) for pair in self.namings)):
            lacking = zip(self.table.spans, self.table.places(one.passed), strict=True)
            passed = one.passed | bits(at for span, some in lacking if not some for at in span)
            anyone = e.Found(of=e.Where(records=self.table.source.expr, test=one.expr))
            none = e.apply("not", anyone)
            if all(passed & group for group in self.masks):
                yield replace(one, expr=e.apply("or", one.expr, none), passed=passed)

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

    def by_other_list(self) -> Iterator[Filter]:
        """Being, or not being, in another list that was fetched."""
        own = self.table.source
        others = (o for o in lists_of(self.situation) if o.whole and not o.given and o is not own)
        ours = self.table.names
        for other in islice(others, MAX_OTHER_LISTS):
            table = table_of(other)
            for theirs, column in product(table.columns, ours):
                if theirs.has(str) and set(theirs.known) & set(column.known):
                    expr = e.Each(records=other.expr, value=theirs.expr)
                    values = tuple(list(theirs.values[s.start : s.stop]) for s in table.spans)
                    probe = Term(
                        other.expr if theirs.expr == e.IT else expr, values, 1, theirs.name
                    )
                    tried = (self.test(name, column, probe, 0.5) for name in ("among", "outside"))
                    yield from filter(None, tried)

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
                tried = {"has_all" if column.has(list) else "among": 0.5}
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
                if function in ("starts", "ends") and self.hints.ask(function):
                    cost -= 0.5
                    seen.clear()
                cost += 0.5 * (not related) + 0.5 * (column.name == "text")
                found = self.test(function, column, probe, cost)
                if found and found.passed not in seen:
                    seen.add(found.passed)
                    yield found
