"""Records as columns, and the columns by which they can be put in order."""

from functools import cached_property
from itertools import accumulate, pairwise

from skilllab.core.program import expressions as e
from skilllab.core.program.formats import NUMBER, is_number, seconds_of
from skilllab.synthesis.explain.conversions import (
    as_dates,
    as_number,
)
from skilllab.synthesis.explain.terms import Term, parts_of
from skilllab.synthesis.words import is_identifier


class Table:
    """The records of every occasion, end to end, as columns."""

    def __init__(self, source: Term) -> None:
        self.source = source
        lists = [records or [] for records in source.values]
        self.records = [record for records in lists for record in records]
        self.owners = [case for case, records in enumerate(lists) for _ in records]
        starts = list(accumulate(map(len, lists), initial=0))
        self.spans = [range(start, end) for start, end in pairwise(starts)]
        self.all = (1 << len(self.records)) - 1

    @cached_property
    def columns(self) -> list[Term]:
        columns = parts_of(Term(e.IT, tuple(self.records), 0, self.source.name))
        on_page = isinstance(self.source.expr, e.Records)
        kept = [
            c for c in columns if c.known and not c.has(dict) and not (on_page and c.name == "ref")
        ]
        kept.sort(key=lambda column: on_page and column.name == "text")
        unique = {repr(column.values): column for column in reversed(kept)} if on_page else {}
        return [column for column in kept if unique.get(repr(column.values), column) is column]

    @cached_property
    def measures(self) -> list[Term]:
        """The columns that have an order: numbers, dates and lengths of time."""
        found = []
        for column in self.columns:
            dates = as_dates(column)
            if (
                measure := min(dates, key=lambda date: date.cost)
                if dates
                else duration(column) or amount(column)
            ):
                found.append(measure)
            elif column.has(list):
                found.append(column.through("count", cost=0.6))
        return found

    @cached_property
    def amounts(self) -> list[Term]:
        """The measures that can be added and subtracted."""
        return [m for m in self.measures if is_number(m.known[0]) and not is_identifier(m.name)]

    def places(self, passed: int) -> list[list[int]]:
        """For each occasion, those of its records whose bits are set."""
        return [[at for at in span if passed >> at & 1] for span in self.spans]


def amount(column: Term) -> Term | None:
    """A column's number. Of two it is the first, if all are worded alike: "4.5 (12 reviews)"."""
    if not column.has(str) or not any(map(NUMBER.search, column.known)):
        return as_number(column)
    if all(len(NUMBER.findall(text)) < 2 for text in column.known):
        return column.through("quantity", cost=0.05) if as_number(column) else None
    wordings = {NUMBER.sub("#", text) for text in column.known}
    is_rated = len(wordings) == 1 and wordings.pop().count("#") == 2 and column.name != "text"
    return column.through("number", cost=0.3) if is_rated else None


def duration(column: Term) -> Term | None:
    if column.has(str) and all(len(text) < 24 and seconds_of(text) for text in column.known):
        return column.through("duration", cost=0.05) if as_number(column) is None else None
    return None
