"""A snapshot's columns, read as a tree. A node is made only when it is asked for."""

import re
from bisect import bisect_right
from collections.abc import Callable, Collection, Hashable, Iterator, Mapping
from functools import cached_property, wraps
from itertools import accumulate, compress, count, takewhile
from typing import Any, TypeVar

from skilllab.core.values import Json

COLUMNS = ("refs", "depths", "sizes", "tags", "roles", "classes", "texts", "props")

BUTTONS = frozenset({"button", "link", "menuitem", "tab", "option", "treeitem"})
FIELDS = frozenset({"textbox", "searchbox", "combobox", "spinbutton", "select", "slider"})
TOGGLES = frozenset({"checkbox", "switch", "radio", "menuitemcheckbox", "menuitemradio"})
CONTROLS = BUTTONS | FIELDS | TOGGLES
POPUPS = frozenset({"listbox", "menu", "dialog"})
_POPUP = re.compile(r"pop(up|over|per)|dropdown|picker", re.IGNORECASE)

LARGEST_RECORD = 400
"""In nodes. Anything larger is a part of the page."""

T = TypeVar("T")


class Tree:
    def __init__(self, columns: Mapping[str, list[Json]]) -> None:
        self.refs: list[int] = columns["refs"]
        self.depths: list[int] = columns["depths"]
        self.sizes: list[int] = columns["sizes"]
        self.tags: list[str] = columns["tags"]
        self.roles: list[str] = columns["roles"]
        self.classes: list[str] = columns["classes"]
        self.texts: list[str] = columns["texts"]
        self.props: list[dict[str, Json] | None] = columns["props"]
        self.memo: dict[Hashable, Any] = {}
        self._nodes: dict[int, Node] = {}

    def __len__(self) -> int:
        return len(self.refs)

    def __getitem__(self, at: int) -> "Node":
        return self._nodes.get(at) or self._nodes.setdefault(at, Node(self, at))

    def __iter__(self) -> Iterator["Node"]:
        return map(self.__getitem__, range(len(self)))

    def find(self, ref: int) -> "Node | None":
        try:
            return self[self.refs.index(ref)] if ref >= 0 else None
        except ValueError:
            return None

    def places(self, column: list[str], values: Collection[str], span: range) -> Iterator[int]:
        """Where in a span of nodes a column has one of these values."""
        cells = column[span.start : span.stop]
        return compress(count(span.start), map(values.__contains__, cells))

    def tagged(self, *tags: str) -> list["Node"]:
        return [self[at] for at in self.places(self.tags, set(tags), range(len(self)))]

    def having(self, prop: str) -> list["Node"]:
        described = zip(compress(count(), self.props), filter(None, self.props), strict=True)
        return [self[at] for at, props in described if props.get(prop)]

    def mentions(self, text: str) -> list["Node"]:
        """The nodes in whose own text this begins, in any case."""
        whole, ends = self._lowered
        found = re.finditer(re.escape(text.lower()), whole) if text else ()
        return [self[at] for at in dict.fromkeys(bisect_right(ends, hit.start()) for hit in found)]

    @cached_property
    def _lowered(self) -> tuple[str, list[int]]:
        texts = self.texts
        whole = "".join(texts)
        if len(lowered := whole.lower()) != len(whole):  # a few capitals lower to two letters
            texts = [text.lower() for text in texts]
        return lowered, list(accumulate(map(len, texts)))

    def text_at(self, at: int) -> str:
        return "".join(self.texts[at : at + self.sizes[at]]).strip()

    @cached_property
    def levels(self) -> str:
        """The depths as characters, so that a search of the string finds a parent."""
        return "".join(map(chr, self.depths))

    @cached_property
    def headings(self) -> list[int]:
        return list(self.places(self.roles, {"heading"}, range(len(self))))

    @cached_property
    def modals(self) -> list["Node"]:
        return self.having("modal")

    @cached_property
    def clickables(self) -> list["Node"]:
        return [node for node in self.having("clickable") if node.role not in FIELDS | TOGGLES]


def remembered(derive: Callable[["Node"], T]) -> Callable[["Node"], T]:
    """Works out a fact about a node once, and keeps it as long as the snapshot."""

    @wraps(derive)
    def recall(node: "Node") -> T:
        memo, key = node.tree.memo, (derive, node.at)
        if key not in memo:
            memo[key] = derive(node)
        fact: T = memo[key]
        return fact

    return recall


class Node:
    """An element, or a run of text between elements, which has no tag and no ref."""

    __slots__ = ("_parent", "at", "depth", "end", "props", "ref", "role", "tag", "tree")

    def __init__(self, tree: Tree, at: int) -> None:
        self.tree = tree
        self.at = at
        self.end = at + tree.sizes[at]
        self.depth = tree.depths[at]
        self._parent: Node | None = None
        self.ref = tree.refs[at]
        self.tag = tree.tags[at]
        self.role = tree.roles[at]
        self.props: dict[str, Json] = tree.props[at] or {}

    def __contains__(self, other: "Node") -> bool:
        return self.at <= other.at < self.end

    @property
    def span(self) -> range:
        return range(self.at, self.end)

    @property
    def classes(self) -> list[str]:
        return self.tree.classes[self.at].split()

    @property
    def parent(self) -> "Node | None":
        if self._parent is None and self.depth:
            self._parent = self.tree[self.tree.levels.rfind(chr(self.depth - 1), 0, self.at)]
        return self._parent

    @property
    def ancestors(self) -> Iterator["Node"]:
        """From the nearest outwards."""
        node = self.parent
        while node:
            yield node
            node = node._parent or node.parent

    @property
    def children(self) -> Iterator["Node"]:
        at = self.at + 1
        while at < self.end:
            child = self.tree[at]
            yield child
            at = child.end

    @property
    def subtree(self) -> Iterator["Node"]:
        return map(self.tree.__getitem__, self.span)

    @property
    def own_text(self) -> str:
        return self.tree.texts[self.at].strip()

    @property
    def text(self) -> str:
        return self.tree.text_at(self.at)

    @property
    def reading(self) -> str:
        """What a person reads here: a field's value, or else the text."""
        value = self.props.get("value")
        if value is None:
            return self.text or self.props.get("name", "")
        return ", ".join(value) if isinstance(value, list) else str(value)

    @property
    def name(self) -> str:
        """The accessible name. An element with no role goes by its text."""
        props = self.props
        name: str = props.get("name", "")
        if name or self.role in FIELDS:
            return name or props.get("placeholder") or props.get("title", "")
        return self.text or props.get("title") or self._name_of_picture()

    def _name_of_picture(self) -> str:
        inner = self.tree.props[self.at + 1 : min(self.end, self.at + 6)]
        return next((props["name"] for props in inner if props and "name" in props), "")

    @property
    def disabled(self) -> bool:
        return any(node.props.get("disabled") for node in (self, *self.ancestors))

    @property
    def blocked(self) -> bool:
        """Whether it is inert, or behind a modal dialog of its own document or one around it."""
        if any(node.props.get("inert") for node in (self, *self.ancestors)):
            return True
        topmost = {modal.frame: modal for modal in self.tree.modals}
        over = (modal for frame, modal in topmost.items() if not frame or self in frame)
        return any(self not in modal and not self._floats_over(modal) for modal in over)

    def _floats_over(self, modal: "Node") -> bool:
        """Frameworks draw the open list of a dialog's select after the dialog, and not in it."""
        later = takewhile(lambda node: node.at >= modal.end, (self, *self.ancestors))
        return any(n.role in POPUPS or _POPUP.search(n.tree.classes[n.at]) for n in later)

    @property
    def frame(self) -> "Node | None":
        return next((node for node in self.ancestors if node.tag == "iframe"), None)

    def __repr__(self) -> str:
        return f"<Node {self.role or self.tag} {self.name[:40]!r}>"
