"""What the search is made of."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from skilllab.core.errors import StepError
from skilllab.core.program.steps import Block, CallTool
from skilllab.core.program.tree import flatten, inputs_in
from skilllab.synthesis.replay import HARMLESS, rehearse
from skilllab.synthesis.situation import Case, Situation
from skilllab.synthesis.trace import KEYS, SETTINGS, Event

CREDIBLE = 3.5
"""An explanation that costs no more than this is no reason to look for another shape."""
GOOD_ENOUGH = 1.6
"""A branch or a loop that costs at most this much more than it had to is well explained."""
MAX_JOINS = 3
MAX_FORKS = 4
BRANCH = 2.0
LOOP = 1.5

Places = tuple[int, ...]


@dataclass(frozen=True)
class Progress:
    """Some statements, and where they leave the search."""

    steps: Block
    cost: float
    situation: Situation
    failing: bool = False
    """The last step is a call that failed in some cases, which has yet to be dealt with."""
    excused: float = 0
    """The part of the cost that no longer sends the search back to other beginnings."""


@dataclass(frozen=True)
class Move:
    """A statement that might come next. It is worked out only if it looks the best."""

    least_cost: float
    ends: Places
    """How far it would take each case."""
    make: Callable[[], Progress | None]
    kind: Literal["step", "detour", "loop"] = "step"


Solver = Callable[[Situation], Progress | None]


def price(cost: float) -> float:
    """What a statement's dearest explanation adds to the cost of a program."""
    return 0.1 * max(cost, 0) if cost <= CREDIBLE else cost - 2.5


def least_cost(spans: Iterable[Sequence[Event]]) -> float:
    """About the least that one block can cost which explains each of these runs of events."""
    runs = list({frozenset(e.kind for e in events if e.verb not in HARMLESS) for events in spans})
    splits = {  # each different way to part the runs takes a branch or a loop
        tuple((kind in run) == (kind in runs[0]) for run in runs)
        for kind in frozenset().union(*runs)
        if kind[0] not in SETTINGS
    }
    forks = sum(not all(split) for split in splits)
    return max(map(len, runs), default=0) + (BRANCH + 0.4) * min(forks, MAX_FORKS)


def joins(cases: Sequence[Case], starts: Places) -> Iterator[Places]:
    """The nearest places at which all the cases do a like step again, and then their ends."""
    ahead = [case.trace.events[start : case.end] for case, start in zip(cases, starts, strict=True)]
    found: set[Places] = set()
    for key in KEYS:
        firsts = [
            {key(event): at for at, event in reversed(list(enumerate(events)))} for events in ahead
        ]
        for label in firsts[0]:
            if all(label in first for first in firsts):
                found.add(
                    tuple(start + first[label] for start, first in zip(starts, firsts, strict=True))
                )
    yield from sorted(found - {starts}, key=lambda places: (sum(places), places))[:MAX_JOINS]
    yield tuple(case.end for case in cases)


def checked(
    situation: Situation, steps: Block, cost: float, ends: Places, events: Sequence[Sequence[Event]]
) -> Progress | None:
    """The progress that some steps make, if running them does just what each case did."""
    cases = []
    for case, end, explained in zip(situation.cases, ends, events, strict=True):
        try:
            frame = rehearse(steps, case, explained, case.trace.page(end)).frame
        except StepError:
            return None
        cases.append(replace(case, at=end, stored=frame.stored, done=(*case.done, *explained)))
    results = [step.tool for step in flatten(steps) if isinstance(step, CallTool)]
    invented = sorted(inputs_in(steps).difference(situation.scope.inputs))
    return Progress(steps, cost, situation.among(cases).adding(results=results, inputs=invented))
