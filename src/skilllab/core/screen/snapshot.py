"""A page at one moment."""

from collections.abc import Iterator
from functools import cached_property
from typing import Self

from pydantic import Field, SkipValidation, field_validator

from skilllab.core.action import Verb
from skilllab.core.errors import StepError
from skilllab.core.screen import outline, records, tables
from skilllab.core.screen.tree import COLUMNS, Node, Tree
from skilllab.core.values import Json, Value


class Snapshot(Value):
    """What a page showed. Two are equal if they show the same, whatever their refs and focus."""

    url: str
    title: str = ""
    focus: int | None = None
    stamp: int = 0
    """Names this snapshot to the page, which can then send only what has changed since."""
    untouched: bool = Field(default=False, exclude=True)
    """Nothing was written into the live document since the last look, not even the same text."""
    columns: dict[str, SkipValidation[list[Json]]] = Field(
        default_factory=lambda: {name: [] for name in COLUMNS}
    )
    """One entry in each for every visible node, in document order. `Tree` reads them."""

    @field_validator("columns")
    @classmethod
    def _line_up(cls, columns: dict[str, Json]) -> dict[str, Json]:
        lengths = {len(column) if isinstance(column, list) else -1 for column in columns.values()}
        if columns.keys() != set(COLUMNS) or len(lengths) != 1 or -1 in lengths:
            raise ValueError(f"must be lists of one length, named {', '.join(COLUMNS)}")
        return columns

    @classmethod
    def of_dialog(cls, url: str, kind: str, message: str) -> Self:
        """An alert, confirm or prompt, which hides the page. Its ref is 0."""
        node: Json = (0, 0, 1, kind, "alertdialog", "", " ".join(message.split()), None)
        return cls(url=url, columns={key: [cell] for key, cell in zip(COLUMNS, node, strict=True)})

    def updated(self, news: Json) -> Self:
        """The snapshot that the page gave when it was told this one's stamp."""
        news = dict(news)
        if reused := news.pop("reused", None):
            news["columns"] = {
                name: _spliced(self.columns[name], news["columns"][name], reused)
                for name in COLUMNS
            }
        return self.model_validate(news)

    def graft(self, frame: int, child: "Snapshot") -> Self:
        """A copy with a frame's own snapshot under its iframe."""
        host = self.node(frame)
        depths = [depth + host.depth + 1 for depth in child.columns["depths"]]
        inner, cut = child.columns | {"depths": depths}, host.at + 1
        columns = {name: old[:cut] + inner[name] + old[cut:] for name, old in self.columns.items()}
        for node in (host, *host.ancestors):
            columns["sizes"][node.at] += len(depths)
        focus = child.focus if self.focus == frame else self.focus
        return type(self)(url=self.url, title=self.title, focus=focus, columns=columns)

    @cached_property
    def tree(self) -> Tree:
        return Tree(self.columns)

    @property
    def frames(self) -> list[int]:
        return [node.ref for node in self.tree.tagged("iframe")]

    def has(self, ref: int) -> bool:
        return self.tree.find(ref) is not None

    def node(self, ref: int) -> Node:
        if node := self.tree.find(ref):
            return node
        raise StepError("target_missing", f"Nothing on the page has the reference {ref}.")

    def name(self, ref: int) -> str:
        return self.node(ref).name

    def text(self, ref: int) -> str:
        """What a person reads there: a field's value, or else the text."""
        return self.node(ref).reading

    def read(self, ref: int, verb: Verb = "read") -> Json:
        """The rows of a table or a list, or else the text."""
        node = self.node(ref)
        has_rows = verb == "read_rows" or node.role in tables.HOLDERS or node.tag == "tbody"
        return tables.table_of(node) if has_rows else node.reading

    def describe(self, ref: int) -> str:
        """An element in words, as in `button "Save" in row "Ada"`."""
        return outline.describe(self.node(ref))

    def outline(self, target: int | None = None) -> str:
        """The page as indented roles and names with their refs, and `target` marked."""
        return "\n".join(outline.lines(self.tree, target))

    def records(self) -> list[list[dict[str, Json]]]:
        """The records of each list, table or set of cards on the page."""
        return [list(map(records.record_of, rows)) for rows in records.repeats(self.tree)]

    def _shown(self) -> Iterator[Json]:
        yield self.url
        yield from (self.columns[name] for name in reversed(COLUMNS) if name != "refs")

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Snapshot) and list(self._shown()) == list(other._shown())

    def __hash__(self) -> int:
        return hash((self.url, len(self.columns["refs"])))

    def __repr__(self) -> str:
        return f"<Snapshot of {self.url}: {len(self.columns['refs'])} nodes>"

    __str__ = __repr__


def _spliced(old: list[Json], fresh: list[Json], reused: list[list[int]]) -> list[Json]:
    column: list[Json] = []
    taken = 0
    for source, count, place in reused:
        gap = place - len(column)
        column += fresh[taken : taken + gap]
        column += old[source : source + count]
        taken += gap
    return column + fresh[taken:]
