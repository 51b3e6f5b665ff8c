"""A demonstration as the search sees it: events with labels, and what each was good for."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby
from operator import attrgetter
from urllib.parse import urlsplit

from skilllab.core.action import READS, Action
from skilllab.core.demo import Demo, Step, secret_mark
from skilllab.core.program.formats import text_of
from skilllab.core.program.outcome import leaves, troubles
from skilllab.core.screen import Snapshot
from skilllab.core.screen.records import row_around
from skilllab.core.screen.tree import Node
from skilllab.core.sending import is_named_as_read
from skilllab.core.tool import Call
from skilllab.core.values import Json
from skilllab.synthesis.screen import kind_of
from skilllab.synthesis.words import words_in

PAGING = {("page",), ("page", "number"), ("offset",), ("skip",), ("cursor",), ("page", "token")}
BLANK = Snapshot(url="about:blank")
SETTINGS = ("check", "select", "fill")
"""Actions that put a control in a state, whatever it was in before."""

Label = tuple[str, ...]
KEYS: tuple[Callable[["Event"], Label], ...] = (attrgetter("label"), attrgetter("shape"))
"""The senses in which two steps are alike, the stricter first."""


@dataclass(eq=False)
class Event:
    step: Step
    place: int
    before: Snapshot
    after: Snapshot
    failure: str | None = None
    """What a call that failed said."""
    is_retry: bool = False
    """An earlier call just like it had failed."""
    is_named_by_data: bool = False
    """Its target goes by an input's value, or by a number that no other demonstration saw."""
    is_fixture: bool = False
    """Most demonstrations have a step with this label, so its target's name is not data."""

    @cached_property
    def label(self) -> Label:
        """The same for steps that do the same thing to a target of the same name."""
        step = self.step
        if isinstance(step, Call):
            return ("call", step.tool, "")
        shape, name = ("", "") if step.target is None else kind_of(self.before, step.target)
        if step.verb in ("press", *READS):
            shape, name = f"{shape} {step.value}", name * (step.verb == "press")
        elif step.verb == "goto":
            name = urlsplit(str(step.value)).path
        return (step.verb, shape, name * (step.verb != "expect"))

    @property
    def shape(self) -> Label:
        """The same for steps that do the same thing to targets of one kind."""
        return self.label[:2]

    @property
    def kind(self) -> Label:
        return self.label if self.is_fixture else self.shape

    @cached_property
    def verb(self) -> str:
        """The tool, or the kind of action. Steps that differ in this are never one step."""
        return f"{self.step.tool}()" if isinstance(self.step, Call) else self.step.verb

    @cached_property
    def slots(self) -> dict[str, Json]:
        """The values that were given, by the name of the argument or field."""
        step = self.step
        if isinstance(step, Call):
            return step.arguments
        if step.verb in ("fill", "select", "check", "upload", "accept") and step.value is not None:
            name = "" if step.target is None else self.before.name(step.target)
            return {
                name or {"upload": "file", "accept": "answer"}.get(step.verb, "text"): step.value
            }
        return {}

    @cached_property
    def said(self) -> set[str]:
        """Every value that was given, and the name of the target, as text."""
        return {text_of(leaf) for leaf in leaves(self.slots)} | ({self.label[2]} - {""})

    @cached_property
    def heard(self) -> set[str]:
        """Every value in the result that was not an argument."""
        result = self.step.result if isinstance(self.step, Call) else None
        return {text_of(leaf) for leaf in leaves(result)} - self.said

    @cached_property
    def reads(self) -> bool:
        """Whether it is a call that seems to change nothing. Many sites mark no tool so."""
        if not isinstance(self.step, Call):
            return False
        return self.step.read_only or is_named_as_read(self.step.tool)

    @cached_property
    def row(self) -> Node | None:
        """The record that its target is in."""
        target = self.step.target if isinstance(self.step, Action) else None
        return None if target is None else row_around(self.before.node(target))

    def follows_in_list(self, earlier: "Event") -> bool:
        """Whether it is a like step on another row of the same list."""
        if not (self.row and earlier.row and self.shape == earlier.shape):
            return False
        lists = {row.parent and row.parent.ref for row in (self.row, earlier.row)}
        return len(lists) == 1 and self.row.ref != earlier.row.ref and self.verb not in SETTINGS

    @property
    def call(self) -> Call:
        assert isinstance(self.step, Call)
        return self.step

    @property
    def action(self) -> Action:
        assert isinstance(self.step, Action)
        return self.step


@dataclass(eq=False)
class Trace:
    demo: Demo
    inputs: dict[str, Json]
    """Those declared, and those that the search has invented."""
    events: list[Event] = field(default_factory=list)

    @classmethod
    def of(cls, demo: Demo) -> "Trace":
        pages = [scene.snapshot or BLANK for scene in demo.scenes]
        pages += [BLANK] * (len(demo.steps) + 1 - len(pages))
        events = [
            Event(step, at, pages[at], pages[at + 1], failure_of(step, demo.steps[at + 1 :]))
            for at, step in enumerate(demo.steps)
            if isinstance(step, Call) or step.error is None
        ]
        failed: list[Event] = []
        for event in events:
            event.is_retry = any(
                (old.verb, old.slots) == (event.verb, event.slots) for old in failed
            )
            failed = [*failed, event] if event.failure is not None else failed
        secrets = {name: secret_mark(name) for name in demo.secrets}
        return cls(demo, demo.inputs | secrets, events)

    def page(self, at: int) -> Snapshot:
        return self.events[at].before if at < len(self.events) else self.events[-1].after

    def heard_before(self, at: int, value: Json) -> bool:
        return any(text_of(value) in event.heard for event in self.events[:at])

    @cached_property
    def paging(self) -> set[str]:
        """The tools that were called for further pages, by a number or by their own cursor."""
        return {
            event.verb
            for at, event in enumerate(self.events)
            if any(map(is_later_page, event.slots.items()))
            or any(
                is_cursor(earlier.call.result, value)
                for earlier in self.events[:at]
                if earlier.verb == event.verb
                for value in event.said & earlier.heard
                if len(value) > 1
            )
        }

    @cached_property
    def sources(self) -> set[Event]:
        """The calls that alone gave a value which was used later, or that page through a list."""
        given = {text_of(leaf) for leaf in leaves(self.demo.inputs)}
        found = {event for event in self.events if event.verb in self.paging}
        for at, event in enumerate(self.events):
            for value in event.said - given:
                givers = [earlier for earlier in self.events[:at] if value in earlier.heard]
                if len(givers) == 1 and not re.fullmatch(r"\d|true|false", value):
                    found.add(givers[0])
        return found


def is_later_page(argument: tuple[str, Json]) -> bool:
    name, value = argument
    return words_in(name, stem=False) in PAGING and value not in (None, "", 0, 1, "0", "1")


def is_cursor(result: Json, value: str) -> bool:
    fields = result.values() if isinstance(result, dict) else ()
    return any(text_of(part) == value or is_cursor(part, value) for part in fields)


def failure_of(step: Step, later: Sequence[Step]) -> str | None:
    """A result that only looks bad counts as a failure if the call was then made again."""
    if not isinstance(step, Call):
        return None
    if step.error is not None:
        return step.error
    if signs := troubles(step.result, step.arguments):
        for retry in later:
            is_retry = isinstance(retry, Call) and retry.tool == step.tool and not retry.error
            if isinstance(retry, Call) and is_retry and not step.read_only:
                same = retry.arguments == step.arguments
                if same and signs.isdisjoint(troubles(retry.result, retry.arguments)):
                    return text_of(step.result)
    return None


def mark_fixtures(traces: Sequence[Trace]) -> None:
    counts = Counter(label for trace in traces for label in {event.label for event in trace.events})
    for trace in traces:
        given = {text_of(leaf).casefold() for leaf in leaves(trace.inputs)}
        for event in trace.events:
            is_common = counts[event.label] > max(1, len(traces) / 2)
            name = event.label[2].casefold()
            is_one_off = len(traces) > 2 and counts[event.label] == 1 and re.search(r"\d\d", name)
            event.is_named_by_data = name in given - {""} or bool(is_one_off)
            event.is_fixture = is_common and not event.is_named_by_data


def in_one_order(traces: Sequence[Trace]) -> None:
    """Where a form's fields were filled in another order, puts them in the first one's order."""
    orders = [[event.label for event in run] for run in form_runs(traces[0].events)]
    for trace in traces[1:]:
        for run in form_runs(trace.events):
            labels = sorted(event.label for event in run)
            order = next((order for order in orders if sorted(order) == labels), None)
            if order and len(set(labels)) == len(labels):
                at = trace.events.index(run[0])
                trace.events[at : at + len(run)] = sorted(run, key=lambda e: order.index(e.label))


def form_runs(events: Sequence[Event]) -> list[list[Event]]:
    runs = groupby(events, key=lambda event: event.verb in SETTINGS)
    return [list(run) for is_form, run in runs if is_form]
