"""A point in a program that is being learned, with every occasion on which it was reached."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from time import thread_time
from typing import Any, TypeVar

from skilllab.core.errors import StepError, SynthesisError
from skilllab.core.program.expressions import Expr, Pick
from skilllab.core.program.frame import Frame
from skilllab.core.values import Json
from skilllab.synthesis.trace import PAGING, Event, Trace
from skilllab.synthesis.words import Hints, identifier, words_in

T = TypeVar("T")
BUDGET = 6000
"""How many statements one search may try."""
SAMPLE = 12
PATIENCE = 60
"""In seconds of work. It ends a search whose tries are slow, as they are on large pages."""


def spread(things: Sequence[T], most: int = SAMPLE) -> list[T]:
    """An even sample."""
    if len(things) <= most:
        return list(things)
    return [things[at * (len(things) - 1) // (most - 1)] for at in range(most)]


class OutOfBudget(SynthesisError):
    """The search gave up before it had tried everything."""


@dataclass(eq=False)
class Task:
    """What holds throughout one search."""

    traces: Sequence[Trace]
    hints: Hints
    may_invent: bool
    """No inputs were declared, so what varies without a reason becomes one."""
    sees_page: bool
    """Whether the page may explain a value or a branch."""
    wanted: frozenset[str] = frozenset()
    """Inputs that an earlier search found no use for."""
    budget: int = BUDGET
    deadline: float = field(default_factory=lambda: thread_time() + PATIENCE)
    memo: dict[Hashable, Any] = field(default_factory=dict)
    proven: dict[str, bool] = field(default_factory=dict)
    """Of each far-fetched rule that fitted, whether that was more than chance."""

    def spend(self) -> None:
        self.budget -= 1
        if self.budget < 0 or thread_time() > self.deadline:
            raise OutOfBudget

    def recall(self, key: Hashable, compute: Callable[[], T]) -> T:
        if key not in self.memo:
            self.memo[key] = compute()
        known: T = self.memo[key]
        return known


@dataclass(frozen=True, eq=False)
class Case:
    """One occasion: a demonstration, or one turn of a loop in it."""

    trace: Trace
    at: int
    end: int
    stored: dict[str, tuple[Json, ...]] = field(default_factory=dict)
    done: tuple[Event, ...] = ()
    """The events that the current block has explained, in its order."""

    @property
    def event(self) -> Event:
        return self.trace.events[self.at]

    @property
    def rest(self) -> list[Event]:
        return self.trace.events[self.at : self.end]

    @property
    def frame(self) -> Frame:
        return Frame(self.trace.inputs, self.stored, self.trace.page(self.at))

    def storing(self, name: str, value: Json) -> "Case":
        return replace(self, stored=self.stored | {name: (*self.stored.get(name, ()), value)})

    def span(self, start: int, end: int) -> "Case":
        return replace(self, at=start, end=end, done=())


@dataclass(frozen=True)
class Scope:
    """The names that an expression may use."""

    inputs: tuple[str, ...]
    results: tuple[str, ...] = ()
    items: tuple[str, ...] = ()
    """Loop items and chosen records."""
    earlier: tuple[str, ...] = ()
    """Results that a later call to the same tool has replaced."""
    gathered: tuple[str, ...] = ()
    """Results of which a loop has made several."""
    pages: tuple[str, ...] = ()
    tests: tuple[Expr, ...] = ()
    """Those of earlier branches, on which a value may depend too."""
    picks: tuple[Pick, ...] = ()
    """Those of earlier actions, whose way with a tie a like choice follows."""
    used: tuple[str, ...] = ()
    """Inputs on which an earlier step depends."""
    serial: int = 0

    def fresh(self, words: str) -> str:
        return identifier(words, (*self.inputs, *self.results, *self.items))

    def adding(self, **more: Iterable[Any]) -> "Scope":
        merged: dict[str, Any] = {
            kind: (*(old for old in getattr(self, kind) if old not in new), *new)
            for kind, new in ((kind, list(names)) for kind, names in more.items())
        }
        return replace(self, **merged)


@dataclass(frozen=True, eq=False)
class Situation:
    task: Task
    scope: Scope
    cases: tuple[Case, ...]

    def among(self, cases: Iterable[Case]) -> "Situation":
        return Situation(self.task, self.scope, tuple(cases))

    def adding(self, **more: Iterable[Any]) -> "Situation":
        return Situation(self.task, self.scope.adding(**more), self.cases)

    def storing(self, name: str, values: Sequence[Json], kind: str) -> "Situation":
        cases = (case.storing(name, value) for case, value in zip(self.cases, values, strict=True))
        return self.among(cases).adding(**{kind: [name]})

    def values(self, expr: Expr) -> tuple[Json, ...]:
        """An expression's value on each occasion, or None where it has none."""
        outcomes = (case.frame.attempt(expr) for case in self.cases)
        return tuple(None if isinstance(got, StepError) else got for got in outcomes)

    @property
    def idle(self) -> frozenset[str]:
        """The inputs for which a use is still wanted."""
        return self.task.wanted.difference(self.scope.used)

    @property
    def events(self) -> list[Event]:
        return [case.event for case in self.cases]

    def invent(self, words: str, values: Sequence[Json]) -> str | None:
        """The name of a new input with these values, if they are one for each demonstration."""
        given: dict[Trace, Json] = {}
        for case, value in zip(self.cases, values, strict=True):
            if given.setdefault(case.trace, value) != value:
                return None
        if not self.task.may_invent or words_in(words, stem=False) in PAGING:
            return None

        def declare() -> str:
            name = f"{identifier(words)}#{len(self.task.memo)}"  # named for good once it is kept
            for trace, value in given.items():
                trace.inputs[name] = value
            return name

        return self.task.recall(("input", words, repr(values), *given), declare)
