"""What a person can do to a page, apart from calling its tools."""

from typing import Literal, TypeAlias

from skilllab.core.values import Json, Value, brief

Verb: TypeAlias = Literal[
    "click",  # value: None, or the modifier keys held, as "Control+Shift"
    "double_click",
    "right_click",
    "hover",
    "fill",  # value: the text that replaces the field's content
    "select",  # value: an option's label, or a list of labels
    "check",  # value: the state wanted
    "press",  # value: a key or shortcut in Playwright's notation; no target means the page
    "drag",  # onto: where it is dropped, or else value: [dx, dy] in pixels
    "scroll",  # the target or the page; value: "start", "end", or None for as far as is needed
    "upload",  # value: a path, or a list of paths, for the open file chooser
    "accept",  # the open dialog; value: a prompt's answer
    "dismiss",
    "goto",  # value: an address, or a path if it is on the site's own origin
    "back",
    "forward",
    "reload",
    "switch_tab",  # value: its place among the open tabs, from 0
    "close_tab",
    "read",  # a mark: the target's text is an output; value: that output's name
    "read_rows",  # the same, for the rows of a table or a list
    "expect",  # a mark: the target must show; value: its text
]

Mark: TypeAlias = Literal["read", "read_rows", "expect"]

READS: frozenset[Verb] = frozenset({"read", "read_rows"})
MARKS: frozenset[Verb] = READS | {"expect"}
"""Verbs that leave the page as it is."""


class Action(Value):
    """One thing done to a page. Targets are references into the snapshot taken before it."""

    kind: Literal["action"] = "action"
    verb: Verb
    target: int | None = None
    onto: int | None = None
    value: Json = None
    label: str = ""
    """The target in words, as in `button "Save"`."""
    downloads: tuple[str, ...] = ()
    """The files that it made the page download."""
    failures: tuple[str, ...] = ()
    """What went wrong that the page need not show: a failed request, or a form refused."""
    error: str | None = None
    seconds: float = 0

    def __str__(self) -> str:
        value = "" if self.value is None else brief(self.value, 60)
        return " ".join(filter(None, (self.verb.replace("_", " "), self.label, value)))

    def __repr__(self) -> str:
        return f"<Action {self}>"
