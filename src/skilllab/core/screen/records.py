"""Repeated structure (rows, cards, options) as records with named fields."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from functools import lru_cache

from skilllab.core.screen.labels import called, title_of
from skilllab.core.screen.tree import (
    CONTROLS,
    FIELDS,
    LARGEST_RECORD,
    TOGGLES,
    Node,
    Tree,
    remembered,
)
from skilllab.core.values import Json

CELLS = frozenset({"cell", "gridcell", "columnheader", "rowheader"})
TABLES = frozenset({"table", "grid", "treegrid"})
ROWS = frozenset({"row", "listitem", "article", "option", "treeitem"})
STATES = ("checked", "selected", "expanded", "disabled")
OF_ROW = "row "
"""Begins the name of each field that a control takes from its row."""
EMPHASIS = frozenset({"", "b", "strong", "em", "mark", "u", "i", "wbr"})

_GENERATED = re.compile(r"\d|^(css|sc|jsx|svelte|ng)-|__|:")
_UTILITY = re.compile(
    r"(tw|d|bg|fw|font|items|justify|align|float|whitespace|overflow|cursor|rounded|shadow)-"
    r"|text-(xs|sm|base|lg|xl|left|right|center|start|end|muted|nowrap|truncate|white|\w+case)$"
    r"|(ui|flex|grid|block|inline|inline-\w+|relative|absolute|truncate|rounded|muted)$"
)
_STATE_CLASS = re.compile(
    r"(^|[-_])(active|selected|current|hover|focus(ed)?|open|odd|even|first|last|checked)($|[-_])"
)


def plain_classes(node: Node) -> tuple[str, ...]:
    """The classes that say what an element is, rather than how it is now."""
    return _plain(node.tree.classes[node.at])


@lru_cache(maxsize=4096)
def _plain(classes: str) -> tuple[str, ...]:
    return tuple(name for name in classes.split() if not _STATE_CLASS.search(name))


def class_word(node: Node) -> str:
    """Its first class that names it, rather than styles it or comes from a build tool."""
    names = (name.rpartition("__")[2] for name in plain_classes(node))
    return next((n for n in names if not (_GENERATED.search(n) or _UTILITY.match(n))), "")


def make_of(node: Node) -> str:
    """What the rows of one list have in common."""
    return ".".join((node.tag, *plain_classes(node)[:1]))


def is_header(row: Node) -> bool:
    roles = {cell.role for cell in row.children if cell.text}
    return roles == {"columnheader"}


@remembered
def headers_of(table: Node) -> list[str]:
    """The name of each column, or nothing if no row of headers comes first."""
    tree = table.tree
    start = range(table.at, min(table.end, table.at + LARGEST_RECORD))
    for at in tree.places(tree.roles, {"row"}, start):
        row = tree[at]
        in_head = row.parent is not None and row.parent.tag == "thead"
        if not (in_head or is_header(row)):
            break
        if len(cells := _cells(row)) > 1:
            return [cell.text.rstrip(" ▲▼↑↓") for cell in cells]
    return []


def headers_above(row: Node) -> list[str]:
    table = next((node for node in row.ancestors if node.role in TABLES), None)
    return headers_of(table) if table else []


def _cells(row: Node) -> list[Node]:
    """One for each column: a cell that spans several is given again."""
    cells = []
    for cell in row.children:
        if cell.role in CELLS:
            span = cell.props.get("colspan", "1")
            cells += [cell] * (min(int(span), 50) if span.isdecimal() else 1)
    return cells


def column_of(cell: Node) -> str:
    """The header over a cell."""
    row = cell.parent
    columns = zip(_cells(row), headers_above(row), strict=False) if row else ()
    return next((header for other, header in columns if other is cell), "")


def _field_name(node: Node, row: Node) -> str:
    """A part is named by its class if that is a word, else by what it is."""
    for part in (node, *node.ancestors):
        if part is row:
            break
        if name := class_word(part):
            return name
        if part.role or part.parent is row or (part.parent and part.parent.text != node.text):
            return part.role or part.tag or "words"
    return "words"


def _parts(node: Node) -> Iterator[Node]:
    """The smallest pieces that read as a whole."""
    children = list(node.children)
    for child in children:
        if child.role in CONTROLS or child.end == child.at + 1 or _is_phrase(child):
            yield child
        if child.end > child.at + 1 and not _is_phrase(child):
            yield from _parts(child)


def _is_phrase(node: Node) -> bool:
    tags = node.tree.tags[node.at + 1 : node.end]
    return "" in tags and EMPHASIS.issuperset(tags) and not node.text.count(":")


def fields_of(row: Node, name_of: Callable[[Node, Node], str] = _field_name) -> dict[str, Node]:
    """The parts of a row, by the name of their field."""
    fields: dict[str, Node] = {}
    taken = Counter(("ref", "text", "name", "section", *STATES))
    taken["name"] = row.role in CONTROLS

    def add(name: str, part: Node) -> None:
        taken[name] += 1
        fields[name if taken[name] == 1 else f"{name} {taken[name]}"] = part

    if row.end - row.at > LARGEST_RECORD:
        for child in row.children:
            if child.role == "heading":
                add("heading", child)
    elif cells := _cells(row):
        headers = headers_above(row)
        for column, cell in enumerate(cells):
            name = headers[column] if column < len(headers) else ""
            add(name := name or f"column {column + 1}", cell)
            if cell.end > cell.at + 1 and len(parts := [p for p in _parts(cell) if p.reading]) > 1:
                for part in parts:
                    add(f"{name} {_field_name(part, cell)}", part)
    else:
        term = None
        for part in _parts(row):
            if part.role == "term":
                term = part.text.rstrip(":")
            elif part.role == "definition" and term:
                add(term, part)
            elif (part.reading and part.role not in TOGGLES) or part.role in FIELDS:
                add(name_of(part, row), part)
    return fields


def reading_of(part: Node) -> str:
    """A cell that holds only a field or a picture reads as its value or its name."""
    if (text := part.reading) or part.end == part.at + 1:
        return text
    controls = [node for node in part.subtree if node.role in CONTROLS]
    shown = FIELDS if controls else {"img"}
    return next((node.reading for node in part.subtree if node.role in shown), "")


def _states(row: Node) -> dict[str, bool]:
    states = {key: row.props[key] for key in STATES if key in row.props}
    inner = row.tree.props[row.at + 1 : min(row.end, row.at + LARGEST_RECORD)]
    boxes = [props["checked"] for props in inner if props and "checked" in props]
    return {"checked": boxes[0]} | states if len(boxes) == 1 else states


@remembered
def _section(part: Node) -> str:
    """The title of the nearest part of the page that has one."""
    return title_of(part) or (_section(parent) if (parent := part.parent) else "")


def _kin_within(row: Node, control: Node) -> int:
    """How many such controls a row has, as with Approve and Reject, or a box for each day."""
    kin = ("button", "link") if control.role in ("button", "link") else (control.role,)
    return sum(role in kin for role in row.tree.roles[row.at + 1 : row.end])


@remembered
def _fields_around(row: Node) -> dict[str, str]:
    """What a row says, as fields of each control in it."""
    parts = fields_of(row).items()
    return {OF_ROW + name: reading_of(part) for name, part in parts if is_data(part, row)}


@remembered
def record_of(row: Node) -> dict[str, Json]:
    record: dict[str, Json] = {"ref": row.ref, "text": row.text}
    if row.role == "term":
        after = row.tree[row.end] if row.end < len(row.tree) else None
        record["definition"] = after.text if after and after.role == "definition" else ""
    if row.role in CONTROLS or "name" in row.props:
        record["name"] = called(row)
    if row.role in FIELDS:
        record["value"] = row.reading
        record["kind"] = "textarea" if row.tag == "textarea" else row.role.removesuffix("box")
    if row.role in CELLS and row.parent and (column := column_of(row)):
        record |= {"column": column, "row": _cells(row.parent)[0].text}
    if row.role in CONTROLS and (outer := row_around(row)) and _kin_within(outer, row) > 1:
        record |= _fields_around(outer)
        if cell := next((node for node in row.ancestors if node.parent is outer), None):
            record |= {"column": column} if (column := column_of(cell)) else {}
    for name, part in fields_of(row).items():
        record[name] = reading_of(part)
    if section := row.parent and _section(row.parent):
        record["section"] = section
    return record | _states(row)


def is_data(part: Node, row: Node) -> bool:
    buttons = " ".join(node.text for node in part.subtree if node.role == "button")
    return (row.role != "row" or part.role in CELLS) and not (buttons and buttons == part.text)


@remembered
def rows_by_tag(parent: Node) -> dict[str, list[Node]]:
    rows = defaultdict(list)
    for child in parent.children:
        if child.tag:
            rows[child.tag].append(child)
    return rows


def _build(node: Node) -> set[tuple[str, str]]:
    tree, end = node.tree, min(node.end, node.at + 40)
    return set(zip(tree.tags[node.at + 1 : end], tree.classes[node.at + 1 : end], strict=True))


@remembered
def is_repeated(node: Node) -> bool:
    """Whether it is a row, or has a sibling that is built like it."""
    if node.role in ROWS:
        return True
    if not node.parent or not node.tag or node.role in CELLS:
        return False
    build, classes = _build(node), plain_classes(node)[:1]
    return any(
        other is not node
        and plain_classes(other)[:1] == classes
        and 2 * len(build & _build(other)) >= len(build | _build(other))
        for other in rows_by_tag(node.parent)[node.tag][:8]
    )


@remembered
def row_around(node: Node) -> Node | None:
    """The nearest record that says more than the node itself does."""
    for row in node.ancestors:
        if row.end - row.at > LARGEST_RECORD:
            break
        if row.text != node.text and is_repeated(row):
            return row
    return None


def repeats(tree: Tree) -> Iterator[list[Node]]:
    """Each set of like siblings that have text."""
    for parent in tree:
        if parent.end - parent.at < 3 or parent.role == "row":
            continue
        for siblings in rows_by_tag(parent).values():
            rows = [row for row in siblings if row.text and is_repeated(row) and not is_header(row)]
            if len(rows) > 1 and rows[0].role not in ("definition", "button"):
                yield rows
