"""Keeps a button that works on the ticked rows from reaching rows that a run did not tick."""

import re
from typing import TypeAlias

from skilllab.core.action import Action
from skilllab.core.errors import StepError
from skilllab.core.screen.outline import describe
from skilllab.core.screen.records import is_header, row_around
from skilllab.core.screen.snapshot import Snapshot
from skilllab.core.screen.tree import Node
from skilllab.core.screen.wording import DESTRUCTIVE, words

ON_SELECTION = frozenset({"selected", "checked", "ticked", "marked"})
SAVING = frozenset({"save", "submit", "update", "ok", "done", "next", "continue"})
"""What ends a form whose boxes are data, which a run rightly leaves as it found them."""
_SELECTS = re.compile(r"select|bulk|batch", re.IGNORECASE)
_COUNTED = re.compile(r"\d.{0,30}\bselected\b|\bselected\W+\d", re.IGNORECASE)

Place: TypeAlias = tuple[str, ...]
"""The tags above a box, which the rows of one list share."""


class Selection:
    def __init__(self) -> None:
        self._place: Place = ()
        self._strangers: set[str] = set()
        """The rows of that list that were ticked before the run ticked any."""
        self._is_bare = False
        self._selects = False

    def admit(self, action: Action, page: Snapshot) -> None:
        if action.target is None or not page.has(action.target):
            return
        target = page.node(action.target)
        if action.verb == "check" and (row := _row_ticked_by(target)):
            if (place := _place_of(target)) != self._place:
                self._place, self._strangers = place, _ticked_rows(page, place)
            self._strangers.discard(describe(target))
            self._is_bare = _is_bare(target, row)
            self._selects = bool(self._strangers) and self._is_bare and _selects(target, row)
        elif action.verb == "click" and self._strangers and self._works_on_rows(target):
            left = sorted(self._strangers & _ticked_rows(page, self._place))
            if left:
                message = f"{action.label} would also act on {left[0]}, which was ticked already."
                raise StepError("ambiguous", message, left)

    def _works_on_rows(self, control: Node) -> bool:
        said = set(words(control.name))
        if said & ON_SELECTION or (self._is_bare and said & DESTRUCTIVE):
            return True
        leaves = control.role == "link" and control.props.get("href", "#")[:1] not in "#j"
        return self._selects and not leaves and not said & SAVING


def _row_ticked_by(box: Node) -> Node | None:
    row = row_around(box) if box.role == "checkbox" else None
    return None if row is None or is_header(row) else row


def _place_of(box: Node) -> Place:
    return tuple(outer.tag for outer in box.ancestors)


def _ticked_rows(page: Snapshot, place: Place) -> set[str]:
    boxes = (box for box in page.tree.having("checked") if _row_ticked_by(box))
    return {describe(box) for box in boxes if _place_of(box) == place}


def _is_bare(box: Node, row: Node) -> bool:
    """Whether a box stands for its row: it comes first, is the only one, and labels nothing."""
    tree = box.tree
    is_first = not "".join(tree.texts[row.at : box.at]).strip()
    has_label = any(part.tag == "label" and part.text for part in row.subtree)
    return is_first and not has_label and tree.roles[row.at : row.end].count("checkbox") == 1


def _selects(box: Node, row: Node) -> bool:
    """Whether the markup, a count of selected rows or a box for all of them shows a selection."""
    tree = box.tree
    if _SELECTS.search(f"{box.name} {box.props.get('field', '')} {tree.classes[box.at]}"):
        return True
    counts = (node.parent or node for node in tree.mentions("selected"))
    if any(_COUNTED.search(node.text[:200]) for node in counts):
        return True
    above = (tree[at] for at in tree.places(tree.roles, {"checkbox"}, range(row.at)))
    return any(
        "all" in words(other.name) or any(map(is_header, other.ancestors)) for other in above
    )
