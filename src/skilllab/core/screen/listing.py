"""A list on a page, found again by the kind of element that each of its records holds."""

import re
from collections.abc import Iterable, Sequence

from skilllab.core.screen.pattern import Pattern
from skilllab.core.screen.records import (
    ROWS,
    is_header,
    plain_classes,
    record_of,
    row_around,
    rows_by_tag,
)
from skilllab.core.screen.snapshot import Snapshot
from skilllab.core.screen.tree import Node, Tree
from skilllab.core.screen.wording import is_rewording
from skilllab.core.values import Json, Value

LONG_PAGE = 100
"""In nodes. On a longer page, rows are sought by their text before their kind."""


AROUND = frozenset({"section", "column", "row", "definition", "value", "kind"})
"""The first words of fields whose text is not within the record."""


class Listing(Value):
    item: Pattern
    rise: int = 0
    """How far above each item its record begins. At 0 the items are the records."""
    row_tag: str = ""
    row_role: str = ""
    complete: bool = False
    """Every row had an item, so a row without one is still a record, and cannot be acted on."""
    fields: tuple[tuple[str, str], ...] = ()
    """The name and the look of each field, by which it is known if a redesign renames it."""

    def __str__(self) -> str:
        if not self.rise:
            kind, _, rest = str(self.item).partition(" ")
            kind = {"listitem": "item", "textbox": "field"}.get(kind, kind)
            return f"{kind}{'es' if kind.endswith(('x', 'ch')) else 's'} {rest}".strip()
        return f"rows that have a {self.item}"

    def records(
        self, snapshot: Snapshot, within: int | None = None, containing: str = ""
    ) -> list[dict[str, Json]]:
        """Its records in page order. With `containing`, others may be left out to save time."""
        tree = snapshot.tree
        if containing and len(tree) > LONG_PAGE and within is None:
            some = list(map(record_of, self._rows_mentioning(tree, containing)))
            if some and all(name in some[0] for name, _ in self.fields):
                return some
        key = (self, within)
        if key not in tree.memo:
            span = range(len(tree)) if within is None else snapshot.node(within).span
            tree.memo[key] = self._renamed(list(map(record_of, self.rows(tree, span))))
        records: list[dict[str, Json]] = tree.memo[key]
        return records

    def rows(self, tree: Tree, span: range) -> list[Node]:
        items = self.item.matches(tree, span)
        if not self.rise:
            return [item for item in items if item.role != "row" or not is_header(item)]
        neighbours = zip([None, *items], items, [*items[1:], None], strict=False)
        rows = {self._row_of(item, before, after) for before, item, after in neighbours}
        if self.complete:
            rows.update(_siblings_like(rows))
        return sorted(rows, key=lambda row: row.at)

    def _rows_mentioning(self, tree: Tree, text: str) -> list[Node]:
        if self.rise and self.row_role not in ROWS:
            return []
        around = ((node, *node.ancestors) for node in tree.mentions(text))
        rows = {next((n for n in line if n.tag == self.row_tag), None) for line in around}
        found = ((row, self.item.matches(tree, row.span)) for row in rows if row)
        kept = [row for row, items in found if row in items or (self.rise and items)]
        return sorted(kept, key=lambda row: row.at)

    def _row_of(self, item: Node, *neighbours: Node | None) -> Node:
        """The ancestor that is like the rows shown, or else the largest with no other item."""
        own = [item]
        for outer in item.ancestors:
            if outer.role == self.row_role in ROWS:
                return outer
            if any(other and other in outer for other in neighbours):
                break
            own.append(outer)
        row = own[min(self.rise, len(own) - 1)]
        if row.tag == self.row_tag and row.text != item.text:
            return row
        return own[-1] if any(neighbours) else row_around(item) or row

    def _renamed(self, records: list[dict[str, Json]]) -> list[dict[str, Json]]:
        """Gives a field its old name back, if only one new field can be it."""
        if not self.fields:
            return records
        now, then = looks_of(records), dict(self.fields)
        lost = [name for name in then if name not in now]
        new = [name for name in now if name not in then]
        names = {}
        for name in lost:
            heirs = [other for other in new if is_rewording(name, other)]
            if not heirs and not name[:1].isupper():  # a header is not replaced by another
                rivals = [other for other in lost if then[other] == then[name]]
                heirs = [other for other in new if now[other] == then[name]]
                if len(heirs) == len(rivals) and then[name] == "a":
                    heirs = [heirs[rivals.index(name)]]
                elif len(rivals) > 1:
                    continue
            if len(heirs) == 1:
                names[heirs[0]] = name
        if not names:
            return records
        return [{names.get(key, key): v for key, v in record.items()} for record in records]


def looks_of(records: Sequence[dict[str, Json]]) -> dict[str, str]:
    """For each field: "=" if all records share it, "a" for words, or its form, such as "$9"."""
    looks: dict[str, str] = {}
    for record in records[:20]:
        for name, value in record.items():
            if isinstance(value, str) and name not in ("text", "section") and not looks.get(name):
                is_words = sum(map(str.isalpha, value)) > sum(map(str.isdigit, value))
                looks[name] = "a" if is_words else re.sub(r"\d[\d.,]*", "9", value)[:8]
                if is_words and len(records) > 1 and all(value in r.values() for r in records):
                    looks[name] = "="
    return looks


def _siblings_like(rows: Iterable[Node]) -> list[Node]:
    models = {(row.parent, row.tag): row for row in rows}
    return [
        sibling
        for (parent, tag), model in models.items()
        if parent and model.role in ROWS
        for sibling in rows_by_tag(parent)[tag]
        if plain_classes(sibling)[:1] == plain_classes(model)[:1]
        and (tag != "tr" or (len(list(sibling.children)) > 1 and not is_header(sibling)))
    ]
