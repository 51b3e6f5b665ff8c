"""How a page differs from a moment before."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from skilllab.core.screen.records import ROWS, STATES
from skilllab.core.screen.snapshot import Snapshot
from skilllab.core.screen.tree import CONTROLS, Node, Tree
from skilllab.core.screen.wording import FAILING, words

MOST_PHRASES = 400
LIVE_ROLES = frozenset({"status", "alert", "log", "alertdialog"})
_NOTICE = re.compile(r"toast|snack|flash|alert|notice|success|error|messagelist", re.IGNORECASE)
_ERROR = re.compile(r"error|alert-danger|invalid-feedback", re.IGNORECASE)
_DIGITS = re.compile(r"\d[\d.,]*")
_CLOCK = re.compile(r"\d:\d\d|\bago\b")


@dataclass(frozen=True)
class Phrase:
    """A run of text that reads as one."""

    node: Node

    @cached_property
    def text(self) -> str:
        return self.node.text

    @cached_property
    def words(self) -> list[str]:
        return words(self.text)

    @cached_property
    def _near(self) -> list[Node]:
        line = (self.node, *islice(self.node.ancestors, 3))
        return [node for node in line if node.depth or node.role]

    def _is_marked(self, mark: re.Pattern[str]) -> bool:
        names = (f"{n.tree.classes[n.at]} {n.props.get('id', '')}" for n in self._near[:2])
        return any(mark.search(name) for name in names)

    @cached_property
    def is_notice(self) -> bool:
        """Whether it is where a page tells how something went."""
        is_live = any(node.role in LIVE_ROLES or node.props.get("live") for node in self._near)
        return is_live or self._is_marked(_NOTICE)

    @property
    def is_listed(self) -> bool:
        return not self.is_notice and any(node.role in ROWS for node in self._near)

    @property
    def is_control(self) -> bool:
        return any(node.role in CONTROLS for node in self._near[:2])

    def is_complaint(self, given: set[str]) -> bool:
        """Whether it reports a failure, in other words than those that the run was given."""
        if self.is_listed or self.is_control:
            return False
        return self._is_marked(_ERROR) or not FAILING.isdisjoint(set(self.words) - given)


def _phrase_at(tree: Tree, at: int) -> Phrase:
    node = tree[at]
    parent = node.parent
    if parent and parent.depth and parent.end - parent.at < 12 and node.role not in CONTROLS:
        inner = list(parent.subtree)
        if any(not n.tag for n in parent.children) and not any(n.role in CONTROLS for n in inner):
            return Phrase(parent)
    return Phrase(node)


def phrases(tree: Tree, texts: set[str], span: range | None = None) -> list[Phrase]:
    """The phrases that hold these pieces of text. Of very many, the first and the last."""
    places = list(tree.places(tree.texts, texts, span or range(len(tree)))) if texts else []
    if len(places) > MOST_PHRASES:
        places = places[: MOST_PHRASES // 2] + places[-MOST_PHRASES // 2 :]
    return list(dict.fromkeys(_phrase_at(tree, at) for at in places))


def masked(text: str) -> str:
    """Text without its numbers, which tick by themselves on many pages."""
    return _DIGITS.sub("#", text.strip())


@dataclass(frozen=True)
class Changes:
    before: Snapshot
    after: Snapshot

    @cached_property
    def _spans(self) -> tuple[range, range]:
        """The nodes before and after, without the texts that both start and end with."""
        old, new = self.before.tree.texts, self.after.tree.texts
        start = _shared(old, new)
        end = _shared(old[start:][::-1], new[start:][::-1])
        return range(start, len(old) - end), range(start, len(new) - end)

    @cached_property
    def _difference(self) -> tuple[list[str], list[str]]:
        old, new = self._spans
        return self.before.tree.texts[old.start : old.stop], self.after.tree.texts[
            new.start : new.stop
        ]

    @cached_property
    def _counts(self) -> Counter[str]:
        old, new = self._difference
        counts = Counter(new)
        counts.subtract(Counter(old))
        del counts[""]
        return counts

    @cached_property
    def new_texts(self) -> set[str]:
        return {text for text, change in self._counts.items() if change > 0}

    @cached_property
    def lost_texts(self) -> set[str]:
        return {text for text, change in self._counts.items() if change < 0}

    @cached_property
    def appeared(self) -> list[Phrase]:
        return phrases(self.after.tree, self.new_texts, self._spans[1])

    @cached_property
    def vanished(self) -> list[Phrase]:
        return phrases(self.before.tree, self.lost_texts, self._spans[0])

    @cached_property
    def remarks(self) -> list[Phrase]:
        """What the page itself newly says, as opposed to its lists, controls and counters."""
        own = (p for p in self.appeared if not (p.is_listed or p.is_control))
        return [
            p for p in own if masked(p.text) not in self.recounted and not _CLOCK.search(p.text)
        ]

    def appeared_with(self, word: str) -> list[Phrase]:
        texts = {text for text in self.new_texts if word in text.casefold()}
        return phrases(self.after.tree, texts, self._spans[1])

    def suspects(self) -> list[Phrase]:
        """The new phrases that could be complaints, by a quick look at words and classes."""
        tree = self.after.tree
        if not self.new_texts:
            return []
        ids = (props.get("id", "") for props in filter(None, tree.props))
        if _ERROR.search(" ".join((*set(tree.classes), *ids))):
            return self.appeared
        if FAILING.isdisjoint(words(" ".join(self.new_texts))):
            return []
        texts = {text for text in self.new_texts if not FAILING.isdisjoint(words(text))}
        return phrases(tree, texts, self._spans[1])

    @cached_property
    def recounted(self) -> set[str]:
        """The masked texts whose numbers alone changed. Clocks are left out."""
        old = {masked(phrase.text) for phrase in self.vanished}
        new = (phrase.text for phrase in self.appeared if not _CLOCK.search(phrase.text))
        return {text for text in map(masked, new) if text in old and "#" in text}

    @cached_property
    def is_real(self) -> bool:
        """Whether more changed than numbers, styles and the contents of fields."""
        before, after = self.before.tree, self.after.tree
        if self.before.url != self.after.url or before.depths != after.depths:
            return True
        old, new = self._difference
        if any(a != b and masked(a) != masked(b) for a, b in zip(old, new, strict=True)):
            return True
        changed = ((a, b) for a, b in zip(before.props, after.props, strict=True) if a != b)
        return any((a or {}).get(key) != (b or {}).get(key) for a, b in changed for key in STATES)


def _shared(one: list[str], other: list[str]) -> int:
    """How many items two lists start with in common. Slices compare far faster than a loop."""
    low, high = 0, min(len(one), len(other))
    while low < high:
        middle = (low + high + 1) // 2
        low, high = (middle, high) if one[low:middle] == other[low:middle] else (low, middle - 1)
    return low
