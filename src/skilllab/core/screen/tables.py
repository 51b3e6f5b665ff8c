"""A whole table, list or set of cards, read as rows of text."""

from itertools import takewhile

from skilllab.core.errors import StepError
from skilllab.core.screen.outline import describe
from skilllab.core.screen.records import (
    CELLS,
    ROWS,
    TABLES,
    class_word,
    fields_of,
    headers_above,
    is_data,
    is_header,
    is_repeated,
    make_of,
    reading_of,
)
from skilllab.core.screen.tree import Node

HOLDERS = TABLES | {"list", "listbox"}


def holder_of(part: Node) -> Node:
    """The table or the list that an element is part of."""
    line = [part, *part.ancestors]
    if table := next((node for node in line if node.role in TABLES), None):
        return table
    if part.role in HOLDERS:
        return part
    rows = [node for node in line if is_repeated(node)]
    rows = [row for row in rows if row.role in ROWS or len(fields_of(row)) > 1] or rows
    if rows and (holder := rows[0].parent):
        return holder
    message = f"The {describe(part)} is in no table or list. Choose a text in one of its rows."
    raise StepError("target_missing", message)


def table_of(holder: Node) -> list[dict[str, str]]:
    """Its rows as people read them."""
    rows = (_data_of(row) or {"text": row.text} for row in _rows_of(holder))
    return [row for row in rows if any(row.values())]


def _data_of(row: Node) -> dict[str, str]:
    """What a row says, once, without its buttons and the unnamed columns that say nothing."""
    data, last = {}, None
    for name, part in fields_of(row, _column_name).items():
        if is_data(part, row) and not (last and part in last):
            last, text = part, reading_of(part)
            if text or not name.startswith("column "):
                data[name] = text
    return data


def _column_name(part: Node, card: Node) -> str:
    """Also by the class around it, so that a card which lacks a link keeps its other columns."""
    around = takewhile(lambda outer: outer is not card, part.ancestors)
    place = next(filter(None, map(class_word, around)), "")
    return class_word(part) or f"{place} {part.role or part.tag or 'words'}".strip()


def _rows_of(holder: Node) -> list[Node]:
    if holder.role not in HOLDERS and holder.tag != "tbody":
        makes: dict[str, list[Node]] = {}
        for child in holder.children:
            makes.setdefault(make_of(child), []).append(child)
        return max(makes.values(), key=lambda rows: (len(rows), len(rows[0].span)), default=[])
    rows: list[Node] = []
    for node in holder.subtree:
        if node.role in ROWS and not (rows and node in rows[-1]):
            rows.append(node)
    return [row for row in rows if not is_header(row) and not _is_remark(row)]


def _is_remark(row: Node) -> bool:
    """One cell across all the columns, as "No results" is."""
    cells = [cell for cell in row.children if cell.role in CELLS]
    return len(cells) == 1 and len(headers_above(row)) > 1
