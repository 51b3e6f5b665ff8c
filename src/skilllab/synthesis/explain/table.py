"""Records as columns, and the columns by which they can be put in order."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property, lru_cache
from itertools import accumulate, filterfalse, pairwise

from skilllab.core.program import expressions as e
from skilllab.core.program import units
from skilllab.core.program.formats import NUMBER, is_number
from skilllab.core.values import Json
from skilllab.synthesis.explain.conversions import as_dates, as_number
from skilllab.synthesis.explain.terms import MAX_FIELDS, Term, parts_of
from skilllab.synthesis.words import is_identifier, words_in

LONGEST_SIZE = 24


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
        whole = Term(e.IT, tuple(self.records), 0, self.source.name)
        columns = list(parts_of(whole))
        if whole.has(list) and len(widths := set(map(len, whole.known))) == 1:  # rows of cells
            cells = map(whole.field, range(min(*widths, MAX_FIELDS)))
            columns += (replace(cell, name=f"cell {at}") for at, cell in enumerate(cells, 1))
        on_page = isinstance(self.source.expr, e.Records)
        kept = [
            c for c in columns if c.known and not c.has(dict) and not (on_page and c.name == "ref")
        ]
        kept.sort(key=lambda column: on_page and column.name == "text")
        unique = {repr(column.values): column for column in reversed(kept)} if on_page else {}
        return [column for column in kept if unique.get(repr(column.values), column) is column]

    @cached_property
    def measures(self) -> list[Term]:
        """The columns that have an order: numbers, dates, sizes and levels."""
        found = []
        for column in self.columns:
            dates = as_dates(column)
            if measure := min(dates, key=lambda date: date.cost, default=None) or size(column):
                found.append(measure)
            elif column.has(list):
                found.append(column.through("count", cost=0.6))
        return [measure for measure in found if measure.known]

    @cached_property
    def amounts(self) -> list[Term]:
        """The measures that can be added and subtracted."""
        return [m for m in self.measures if is_number(m.known[0]) and not is_identifier(m.name)]

    @cached_property
    def names(self) -> list[Term]:
        """The columns of text that tell each record from the others of its list."""
        return [
            column
            for column in self.columns
            if column.has(str)
            and all(len(set(column.values[s.start : s.stop])) == len(s) for s in self.spans)
        ]

    def places(self, passed: int) -> list[list[int]]:
        """For each occasion, those of its records whose bits are set."""
        flags = f"{passed:0{len(self.records)}b}"[::-1]
        return [[at for at in span if flags[at] == "1"] for span in self.spans]


@lru_cache(maxsize=64)
def table_of(source: Term) -> Table:
    return Table(source)


def mask(flags: Iterable[Json]) -> int:
    """A bit for each flag, the first one lowest."""
    return int("".join("1" if flag else "0" for flag in flags)[::-1] or "0", 2)


def bits(places: Iterable[int]) -> int:
    places = set(places)
    if len(places) < 64:
        return sum(1 << place for place in places)
    return mask(place in places for place in range(max(places) + 1))


def size(column: Term) -> Term | None:
    """What a column's cells say of how large, how late or how urgent each is."""
    texts = list(set(column.known)) if column.has(str) else []
    if not texts or max(map(len, texts)) > LONGEST_SIZE:
        return amount(column)
    if all(units.age_of(text) is not None for text in texts):
        return column.through("recency", cost=0.05)
    if all(text.lower() in units.LEVELS for text in texts):
        return column.through("level", cost=0.05)
    is_dotted = "version" in words_in(column.name) or any(text.count(".") > 1 for text in texts)
    if is_dotted and all(map(units.VERSION.fullmatch, texts)) and not all(map(is_grouped, texts)):
        return column.through("version", cost=0.05)
    if unit := units.unit_of(texts):
        return column.through("in_unit", unit, cost=0.05)
    return amount(column)


def is_grouped(text: str) -> bool:
    """As in 1.204.500."""
    return all(len(part) == 3 for part in text.split(".")[1:])


def amount(column: Term) -> Term | None:
    """A column's number. Of two it is the first, if all are worded alike: "4.5 (12 reviews)"."""
    if not column.has(str) or not any(map(NUMBER.search, column.known)):
        return as_number(column)
    if all(len(NUMBER.findall(text)) < 2 for text in column.known):
        priced = replace(column, values=tuple(filterfalse(units.is_free, column.known)))
        return column.through("quantity", cost=0.05) if as_number(priced) else None
    wordings = {NUMBER.sub("#", text) for text in column.known}
    is_rated = len(wordings) == 1 and wordings.pop().count("#") == 2 and column.name != "text"
    return column.through("number", cost=0.3) if is_rated else None
