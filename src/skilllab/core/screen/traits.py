"""What can be said of an element to tell it from others, as strings such as "near:billing"."""

from collections.abc import Callable, Iterable
from itertools import islice
from urllib.parse import urlsplit

from skilllab.core.screen.labels import called, heading_over, is_label, label_of, title_of
from skilllab.core.screen.records import (
    CELLS,
    column_of,
    make_of,
    plain_classes,
    row_around,
    rows_by_tag,
)
from skilllab.core.screen.tree import CONTROLS, Node, remembered
from skilllab.core.screen.wording import folded, is_rewording, words

Reader = Callable[[Node], Iterable[str]]
DIALOGS = ("dialog", "alertdialog")
LONGEST_NAME = 120
ROW_TEXTS = 12


def short_name(node: Node) -> str:
    """What it is called, unless it is a whole part of the page that is called by all its text."""
    if node.role in CONTROLS or "name" in node.props:
        return called(node)
    name = called(node) if node.end - node.at <= 8 else ""
    return name if len(name) <= LONGEST_NAME else ""


def _prop(key: str) -> Reader:
    return lambda node: [str(node.props.get(key, ""))]


def _inherited(read: Reader) -> Reader:
    """What `read` says of the ancestors. Siblings share the work."""

    @remembered
    def of_and_above(node: Node) -> frozenset[str]:
        return frozenset(read(node)).union(above(node))

    def above(node: Node) -> Iterable[str]:
        return of_and_above(parent) if (parent := node.parent) else ()

    return above


def _title(node: Node) -> list[str]:
    return [folded(title_of(node))] if node.depth else []


_titles = _inherited(_title)


def _near(node: Node) -> list[str]:
    return [*_titles(node), folded(heading_over(node))]


def _label(node: Node) -> list[str]:
    label = None if node.role in CONTROLS else label_of(node)
    return [folded(label.text)] if label and is_label(label) else []


def _after(node: Node) -> list[str]:
    return [folded(label.text)] if (label := label_of(node)) else []


def _column(node: Node) -> list[str]:
    cell = next((near for near in (node, *node.ancestors) if near.role in CELLS), None)
    return [folded(column_of(cell))] if cell else []


def _ends(node: Node) -> list[str]:
    said = words(short_name(node))
    return [word for word in said[:1] + said[-1:] if word.isalpha()]


def _icon(node: Node) -> Iterable[str]:
    if node.text or node.end - node.at > 8:
        return
    for part in node.subtree:
        yield part.props.get("src", "").partition("?")[0].rpartition("/")[2]
        yield from plain_classes(part) if part is not node else ()


def _row(node: Node) -> list[str]:
    row = row_around(node)
    texts = [part.own_text for part in row.subtree if part not in node] if row else []
    return [folded(text) for text in texts if text][:ROW_TEXTS]


@remembered
def _places(parent: Node) -> dict[int, tuple[int, int]]:
    groups = rows_by_tag(parent).values()
    return {node.at: (n, len(group)) for group in groups for n, node in enumerate(group, 1)}


def _place(form: str) -> Reader:
    def read(node: Node) -> Iterable[str]:
        for rise, part in enumerate([node, *node.ancestors][:4]):
            if parent := part.parent:
                yield form.format(rise, *_places(parent)[part.at])

    return read


READERS: dict[str, Reader] = {
    "label": _label,
    "column": _column,
    "titled": _title,
    "near": _near,
    "frame": _inherited(lambda node: _title(node) if node.tag == "iframe" else ()),
    "dialog": _inherited(lambda node: _title(node) if node.role in DIALOGS else ()),
    "field": _prop("field"),
    "testid": _prop("testid"),
    "placeholder": _prop("placeholder"),
    "title": _prop("title"),
    "word": _ends,
    "row": _row,
    "role": lambda node: [node.role],
    "within": _inherited(lambda node: [node.role]),
    "id": _prop("id"),
    "class": plain_classes,
    "icon": _icon,
    "tag": lambda node: [node.tag],
    "type": _prop("type"),
    "href": lambda node: [urlsplit(node.props.get("href", "").replace("[", "")).path],
    "source": _inherited(lambda node: [node.props.get("src", "").partition("?")[0]]),
    "under_id": _inherited(_prop("id")),
    "under_class": _inherited(plain_classes),
    "parent": lambda node: [parent.tag] if (parent := node.parent) else [],
    "holds": lambda node: [make_of(child) for child in islice(node.children, 3) if child.tag],
    "after": _after,
    "depth": lambda node: [str(node.depth)],
    "place": _place("{} up is {} of {}"),
    "order": _place("{} up is {}"),
}
"""For each kind of trait, the values that an element has."""

WORDED = frozenset({"label", "column", "titled", "near", "frame", "dialog", "placeholder"})
"""Kinds that a person reads, and that a redesign may reword."""


def kind_of_trait(trait: str) -> str:
    return trait.partition(":")[0]


def values_of(node: Node, kind: str) -> list[str]:
    return [value for value in READERS[kind](node) if value]


@remembered
def traits_of(node: Node) -> frozenset[str]:
    return frozenset(f"{kind}:{value}" for kind in READERS for value in values_of(node, kind))


def has_trait(node: Node, trait: str, *, reworded: bool = False) -> bool:
    kind, _, value = trait.partition(":")
    values = values_of(node, kind)
    if value in values:
        return True
    return reworded and kind in WORDED and any(is_rewording(value, other) for other in values)
