"""Keeps a button that works on "the selected" rows from reaching rows that a run did not tick."""

from skilllab.core.action import Action
from skilllab.core.errors import StepError
from skilllab.core.screen.outline import describe
from skilllab.core.screen.records import row_around
from skilllab.core.screen.snapshot import Snapshot
from skilllab.core.screen.wording import words

ON_SELECTION = frozenset({"selected", "checked", "ticked", "marked"})


class Selection:
    def __init__(self) -> None:
        self._strangers: set[str] | None = None
        """The rows that were ticked before the run ticked any."""

    def admit(self, action: Action, page: Snapshot) -> None:
        if action.target is None or not page.has(action.target):
            return
        target = page.node(action.target)
        if action.verb == "check" and row_around(target):
            before = _ticked_rows(page) if self._strangers is None else self._strangers
            self._strangers = before - {describe(target)}
        elif action.verb == "click" and self._strangers and ON_SELECTION & {*words(target.name)}:
            left = sorted(self._strangers & _ticked_rows(page))
            if left:
                message = f"{action.label} would also act on {left[0]}, which was ticked already."
                raise StepError("ambiguous", message, left)


def _ticked_rows(page: Snapshot) -> set[str]:
    boxes = (node for node in page.tree.having("checked") if node.role == "checkbox")
    return {describe(box) for box in boxes if row_around(box)}
