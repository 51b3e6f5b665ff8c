"""One best-first search for the cheapest statements that explain every case."""

import heapq
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from itertools import count
from math import inf

from skilllab.core.program.steps import ForEach, Repeat, Until
from skilllab.core.program.tree import blocks, inputs_needed
from skilllab.synthesis.situation import Situation, Task
from skilllab.synthesis.structure.branches import branches, recoveries
from skilllab.synthesis.structure.detours import detours
from skilllab.synthesis.structure.loops import loops, retries
from skilllab.synthesis.structure.moves import (
    BRANCH,
    GOOD_ENOUGH,
    Move,
    Places,
    Progress,
    least_cost,
)
from skilllab.synthesis.structure.provisos import with_proviso
from skilllab.synthesis.structure.single import Unexplained, partial_actions, single
from skilllab.synthesis.structure.steering import steerings

CREDIT = 1.5
"""What each step that is still to be explained is expected to cost."""
EXCUSED = 0.8
"""How much of what a well explained branch or loop costs beyond that is overlooked."""
INNER_TRIES, TRIES_PER_STEP = 20, 12
"""A block inside another is given up after so many tries: the outer guess was likely wrong."""
ROUNDS_FOLLOWED = 3
MAX_DEPTH = 5
MAX_VISITS = 3
"""How many different ways of reaching one place are followed up."""


@dataclass
class Search:
    """Best first, except that plain steps are followed at once: they cost little to try."""

    depth: int = 0
    furthest: Situation | None = None
    """Where the search got stuck, if it did."""
    obstacle: str = ""
    queue: list[tuple[float, int, Progress, Move | None]] = field(default_factory=list)
    order: Iterator[int] = field(default_factory=count)
    visits: dict[Places, set[Hashable]] = field(default_factory=dict)

    def solve(self, start: Situation) -> Progress | None:
        task, longest = start.task, max((len(case.rest) for case in start.cases), default=0)
        allowance = INNER_TRIES + TRIES_PER_STEP * longest
        self.push(Progress((), 0, start))
        found = self.run(task, allowance if self.depth else inf, inf)
        if found and found.excused:  # a loop that was passed over may yet say it more simply
            self.queue = sorted(entry for entry in self.queue if has_loop(*entry[2:]))
            self.visits.clear()
            found = self.run(task, allowance, found.cost) or found
        return found

    def run(self, task: Task, tries: float, ceiling: float) -> Progress | None:
        floor = task.budget - tries
        while self.queue and task.budget >= floor:
            *_, progress, move = heapq.heappop(self.queue)
            if ceiling < inf and least_total(progress, move) >= ceiling:
                continue
            if move:
                self.push(self.after(progress, move))
            elif is_complete(progress):
                return progress
            else:
                self.expand(progress)
        done = (p for *_, p, move in self.queue if not move and is_complete(p) and p.cost < ceiling)
        return min(done, key=lambda progress: progress.cost, default=None)  # the tries ran out

    def push(self, progress: Progress | None, move: Move | None = None, lead: float = 0) -> None:
        if progress:
            cases = progress.situation.cases
            places = move.ends if move else [case.at for case in cases]
            left = sum(case.end - at for case, at in zip(cases, places, strict=True))
            cost = progress.cost - progress.excused + (move.least_cost if move else 0)
            outlook = cost - lead + CREDIT * left / max(len(cases), 1)
            heapq.heappush(self.queue, (outlook, next(self.order), progress, move))

    def expand(self, progress: Progress) -> None:
        while self.is_new(progress):
            situation = progress.situation
            if self.furthest is None or explained(situation) > explained(self.furthest):
                self.furthest, self.obstacle = situation, ""
            options = list(self.moves(progress))
            plain = None if progress.failing else with_proviso(situation, single(situation))
            moves = (*steerings(situation, self.inner), *filter(None, [plain]))
            more = next(filter(None, (self.after(progress, move) for move in moves)), None)
            must_part = not more and all(move.kind != "detour" for move in options)
            for move in options:  # the cost of parting is then no reason to look back first
                self.push(
                    progress,
                    move,
                    BRANCH * (must_part and situation is self.furthest and not self.depth),
                )
            if not more or is_complete(more) or more.cost > progress.cost + CREDIT:
                return self.push(more)
            if is_going_round(more):
                return self.push(more)
            progress = more
        return None

    def is_new(self, progress: Progress) -> bool:
        scope, cases = progress.situation.scope, progress.situation.cases
        state = (progress.failing, scope.items, scope.gathered, *(frozenset(c.done) for c in cases))
        states = self.visits.setdefault(tuple(case.at for case in cases), set())
        if state in states or len(states) >= MAX_VISITS:
            return False
        states.add(state)
        return True

    def after(self, progress: Progress, move: Move) -> Progress | None:
        more = self.attempt(progress.situation, move)
        if more is None:
            return None
        situation = more.situation
        if situation.idle:
            situation = situation.adding(used=sorted(inputs_needed(more.steps)))
        excused = progress.excused
        is_good = more.cost <= move.least_cost + 2 * GOOD_ENOUGH
        if is_good and not self.depth and any(map(blocks, more.steps)):
            gained = (explained(situation) - explained(progress.situation)) / len(situation.cases)
            excused += EXCUSED * max(more.cost - CREDIT * gained, 0)
        steps, cost = progress.steps + more.steps, progress.cost + more.cost
        return Progress(steps, cost, situation, more.failing, excused)

    def attempt(self, situation: Situation, move: Move) -> Progress | None:
        situation.task.spend()
        try:
            return move.make()
        except Unexplained as why:
            if situation is self.furthest:
                self.obstacle = self.obstacle or str(why)
            return None

    def moves(self, progress: Progress) -> Iterator[Move]:
        situation = progress.situation
        if not progress.failing:
            yield from partial_actions(situation)
            yield from detours(situation)
            if self.depth < MAX_DEPTH:
                yield from loops(situation, self.inner)
                yield from branches(situation, self.inner)
        elif self.depth < MAX_DEPTH:
            yield from recoveries(situation, self.inner)
            yield from retries(situation, self.inner)

    def inner(self, situation: Situation) -> Progress | None:
        return Search(self.depth + 1).solve(situation)


def least_total(progress: Progress, move: Move | None) -> float:
    cases = progress.situation.cases
    places = move.ends if move else [case.at for case in cases]
    rests = (case.trace.events[at : case.end] for case, at in zip(cases, places, strict=True))
    return progress.cost + (move.least_cost if move else 0) + least_cost(rests)


def is_going_round(progress: Progress) -> bool:
    """Whether a plain step keeps coming up, so that a loop should be tried before more of it."""
    case = progress.situation.cases[0]
    if blocks(progress.steps[-1]) or not case.done:
        return False
    past, ahead = (
        sum(e.kind == case.done[-1].kind for e in some) for some in (case.done, case.rest)
    )
    return past > ROUNDS_FOLLOWED and ahead > ROUNDS_FOLLOWED**2


def has_loop(progress: Progress, move: Move | None) -> bool:
    if move:
        return move.kind == "loop"
    return any(isinstance(step, ForEach | Repeat | Until) for step in progress.steps[-1:])


def is_complete(progress: Progress) -> bool:
    return not progress.failing and all(case.at == case.end for case in progress.situation.cases)


def explained(situation: Situation) -> int:
    return sum(len(case.done) for case in situation.cases)
