"""One way to cut the cases into turns, and how much it looks like a loop."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from skilllab.synthesis.replay import result_of
from skilllab.synthesis.situation import Case, Situation
from skilllab.synthesis.structure.moves import LOOP
from skilllab.synthesis.structure.turns import Cuts
from skilllab.synthesis.trace import Event

PEELED = 1.5
OVERSHOOT = 4.0
MOST_IN_BRANCHES = 7


def moved(case: Case, start: int, end: int) -> Case:
    """A case at a later place, with the results of the calls on the way."""
    for event in case.trace.events[case.at : start]:
        if event.step.kind == "call":
            case = case.storing(event.step.tool, result_of(event))
    return case.span(start, end)


@dataclass(eq=False)
class Layout:
    situation: Situation
    cuts: Cuts

    @cached_property
    def counts(self) -> list[int]:
        return [len(cut) - 1 for cut in self.cuts]

    @cached_property
    def ends(self) -> tuple[int, ...]:
        return tuple(cut[-1] for cut in self.cuts)

    @cached_property
    def runs(self) -> list[list[list[Event]]]:
        """For each case, the events of each turn."""
        return [
            [case.trace.events[start:end] for start, end in pairwise(cut)]
            for case, cut in zip(self.situation.cases, self.cuts, strict=True)
        ]

    @cached_property
    def base_cost(self) -> float:
        """More if a step only ever ends a last turn, or if each turn looks like two."""
        earlier = [turn for some in self.runs for turn in some[:-1]]
        kinds = {event.kind for turn in earlier for event in turn}
        overshoots = any(some[-1][-1].kind not in kinds for some in self.runs if some and some[-1])
        is_doubled = all(
            turn[0].label in (e.label for e in turn[1:] if not e.is_retry)
            for turn in earlier
            if turn
        )
        return (
            LOOP
            + PEELED * self.is_peeled
            + OVERSHOOT * (len(earlier) > 1 and overshoots)
            + LOOP * (bool(earlier) and is_doubled)
        )

    @property
    def is_peeled(self) -> bool:
        """Whether the step before it looks like one more of its turns."""
        pairs = [
            (case.done[-1], some[0][0], case.trace.paging)
            for case, some in zip(self.situation.cases, self.runs, strict=True)
            if case.done and some and some[0]
        ]
        return bool(pairs) and all(
            (last.shape, last.slots.keys()) == (first.shape, first.slots.keys())
            and (last.kind == first.kind or not first.is_fixture)
            and first.verb not in paging
            for last, first, paging in pairs
        )

    @property
    def is_routine(self) -> bool:
        """Whether every case goes through the same different controls, as in filling a form."""
        heads = {tuple(turn[0].kind for turn in some) for some in self.runs}
        return len(heads) == 1 and len(set(heads.pop())) > 1

    @property
    def is_wizard(self) -> bool:
        """Whether every case takes the same turns, and those share few of their many steps."""
        first, *others = ([{event.kind for event in turn} for turn in some] for some in self.runs)
        counts = Counter(kind for turn in first for kind in turn)
        own = sum(count == 1 for count in counts.values())
        return own > max(MOST_IN_BRANCHES, counts.total() / 2) and all(
            one == first for one in others
        )

    @property
    def is_uniform(self) -> bool:
        """Whether the turns begin alike. Their targets' names may differ only as data does."""
        heads = [{turn[0].label for turn in some} for some in self.runs]
        if len(set().union(*heads)) == 1:
            return True
        return len(set(self.counts)) > 1 and not set.intersection(*heads)

    @cached_property
    def stops(self) -> list[list[Case]]:
        """For each case: its turns, and then the place after them."""
        stops = []
        for case, cut in zip(self.situation.cases, self.cuts, strict=True):
            stops.append(
                [case := moved(case, start, end) for start, end in pairwise((*cut, case.end))]
            )
        return stops

    @cached_property
    def turns(self) -> list[list[Case]]:
        return [some[:-1] for some in self.stops]

    @cached_property
    def tools(self) -> list[str]:
        events = (event for some in self.turns for turn in some for event in turn.rest)
        return list(dict.fromkeys(event.step.tool for event in events if event.step.kind == "call"))
