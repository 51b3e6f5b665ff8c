"""One element, found again by what it means."""

from collections.abc import Iterable

from skilllab.core.errors import StepError
from skilllab.core.screen.naming import closest, missing, only, usable
from skilllab.core.screen.pattern import Pattern, Trait
from skilllab.core.screen.records import ROWS, row_around
from skilllab.core.screen.snapshot import Snapshot
from skilllab.core.screen.traits import WORDED, has_trait, kind_of_trait, values_of
from skilllab.core.screen.tree import Node

MARGIN = 4
"""By how much of the hints' weight the best of several matches must lead."""
WEIGHTS = dict.fromkeys((*WORDED, "testid", "field", "id"), 3)
PLACES = ("dialog", "frame")
"""A button in a dialog or a frame with another title is another button."""
MOST_COMPARED = 300


class Target(Pattern):
    """With no role and no tag, it is the record that it is looked for within."""

    hints: tuple[Trait, ...] = ()
    """Whatever else every demonstration agreed on. It settles new ties."""

    def __str__(self) -> str:
        return super().__str__() if self.role or self.tag else "it"

    def locate(self, snapshot: Snapshot, within: int | None = None) -> int:
        """The ref of the one clear match, which can be acted on. Raises `StepError`."""
        return usable(self.find(snapshot, within)).ref

    def read(self, snapshot: Snapshot, within: int | None = None) -> str:
        return self.find(snapshot, within).reading

    def shows(self, snapshot: Snapshot, within: int | None = None) -> bool:
        best = self.best(snapshot, within)
        return len(best) == 1 and not (best[0].disabled or best[0].blocked)

    def find(self, snapshot: Snapshot, within: int | None = None) -> Node:
        if best := self.best(snapshot, within):
            return only(best, str(self))
        raise self._missing(snapshot, within)

    def best(self, snapshot: Snapshot, within: int | None = None) -> list[Node]:
        """The clear winner alone, or else all that tie."""
        tree = snapshot.tree
        if within is not None and not (self.role or self.tag):
            return [snapshot.node(within)]
        key = (self, within)
        if key not in tree.memo:
            spans = self._spans(snapshot) if within is None else [snapshot.node(within).span]
            found = {node: None for span in spans for node in self.matches(tree, span)}
            kept = [node for node in found if not self._is_astray(node)]
            if within is not None:
                kept = [n for n in kept if not _is_nested(n, snapshot.node(within))] or kept
            tree.memo[key] = self._leaders(kept)
        best: list[Node] = tree.memo[key]
        return best

    def _spans(self, snapshot: Snapshot) -> Iterable[range]:
        """Where to look: the whole page, or the rows that mention what its row must."""
        tree = snapshot.tree
        for group in self.needs:
            if len(group) == 1 and kind_of_trait(group[0]) == "row":
                mentions = tree.mentions(group[0].partition(":")[2])
                rows = {row_around(part) for node in mentions for part in (node, *node.ancestors)}
                return [row.span for row in rows if row]
        return [range(len(tree))]

    def _is_astray(self, node: Node) -> bool:
        for kind in PLACES:
            wanted = [hint for hint in self.hints if kind_of_trait(hint) == kind]
            fits = (has_trait(node, hint, reworded=True) for hint in wanted)
            if wanted and values_of(node, kind) and not any(fits):
                return True
        return False

    def _leaders(self, found: list[Node]) -> list[Node]:
        if not 1 < len(found) <= MOST_COMPARED:
            return found
        found = [node for node in found if not node.blocked] or found
        found = [node for node in found if node.name == self.name] or found
        scores = {node: self._score(node) for node in found}
        winner = max(found, key=scores.__getitem__)
        return [
            node
            for node in found
            if scores[winner] - scores[node] < MARGIN or _share_a_list(node, winner)
        ]

    def _score(self, node: Node) -> int:
        held = (hint for hint in self.hints if has_trait(node, hint))
        return sum(WEIGHTS.get(kind_of_trait(hint), 1) for hint in held)

    def _missing(self, snapshot: Snapshot, within: int | None) -> StepError:
        tree = snapshot.tree
        span = range(len(tree)) if within is None else snapshot.node(within).span
        kin = [tree[at] for at in self.kin(tree, span)[:MOST_COMPARED]]
        place = "" if within is None else f" in {snapshot.describe(within)}"
        return missing(f"{self}{place}", closest(kin, self.name or ""))


def _is_nested(node: Node, row: Node) -> bool:
    """Whether it belongs to a row within this row, as in a tree or a menu."""
    between = (outer for outer in node.ancestors if outer in row and outer is not row)
    return row.role in ROWS and any(outer.role == row.role for outer in between)


def _share_a_list(one: Node, other: Node) -> bool:
    """Hints never choose between the rows of a list: only a rule may."""
    row, other_row = row_around(one), row_around(other)
    if not row or not other_row or row is other_row:
        return False
    return row.parent is other_row.parent and row.role not in ("form", "region", "group")
