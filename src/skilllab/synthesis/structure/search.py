"""One best-first search for the cheapest statements that explain every case."""

import heapq
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import count

from skilllab.synthesis.situation import Situation
from skilllab.synthesis.structure.branches import branches, recoveries
from skilllab.synthesis.structure.detours import detours
from skilllab.synthesis.structure.loops import loops, retries
from skilllab.synthesis.structure.moves import Move, Progress
from skilllab.synthesis.structure.single import Unexplained, singles
from skilllab.synthesis.structure.steering import steerings

CREDIT = 1.5
"""What each step that is still to be explained is expected to cost."""
INNER_TRIES, TRIES_PER_STEP = 20, 12
"""A block inside another is given up after so many tries: the outer guess was likely wrong."""
MAX_DEPTH = 5
MAX_VISITS = 3
"""How many different ways of reaching one place are followed up."""


@dataclass
class Search:
    depth: int = 0
    furthest: Situation | None = None
    """Where the search got stuck, if it did."""
    obstacle: str = ""

    def solve(self, start: Situation) -> Progress | None:
        order = count()
        queue: list[tuple[float, int, Progress, Move | None]] = []
        visits: Counter[tuple[int, ...]] = Counter()
        seen = set()

        def push(progress: Progress, move: Move | None = None) -> None:
            cases = progress.situation.cases
            places = move.ends if move else [case.at for case in cases]
            left = sum(case.end - at for case, at in zip(cases, places, strict=True))
            cost = progress.cost + (move.least_cost if move else 0)
            heapq.heappush(
                queue, (cost + CREDIT * left / max(len(cases), 1), next(order), progress, move)
            )

        task, longest = start.task, max((len(case.rest) for case in start.cases), default=0)
        floor = task.budget - INNER_TRIES - TRIES_PER_STEP * longest
        push(Progress((), 0, start))
        while queue and not (self.depth and task.budget < floor):
            *_, progress, move = heapq.heappop(queue)
            situation = progress.situation
            if move:
                if more := self.attempt(situation, move):
                    push(
                        replace(
                            more, steps=progress.steps + more.steps, cost=progress.cost + more.cost
                        )
                    )
                continue
            is_over = all(case.at == case.end for case in situation.cases)
            if is_over and not progress.failing:
                return progress
            places = tuple(case.at for case in situation.cases)
            state = (
                places,
                progress.failing,
                situation.scope.items,
                situation.scope.gathered,
                *(frozenset(case.done) for case in situation.cases),
            )
            if state not in seen and visits[places] < MAX_VISITS + progress.failing:
                seen.add(state)
                visits[places] += 1
                self.reached(situation)
                for option in self.moves(progress):
                    push(progress, option)
        return None

    def attempt(self, situation: Situation, move: Move) -> Progress | None:
        situation.task.spend()
        try:
            return move.make()
        except Unexplained as why:
            if situation is self.furthest:
                self.obstacle = self.obstacle or str(why)
            return None

    def reached(self, situation: Situation) -> None:
        if self.furthest is None or explained(situation) > explained(self.furthest):
            self.furthest, self.obstacle = situation, ""

    def moves(self, progress: Progress) -> Iterator[Move]:
        situation = progress.situation
        if not progress.failing:
            yield from singles(situation)
            yield from detours(situation)
            if self.depth < MAX_DEPTH:
                yield from steerings(situation, self.inner)
                yield from loops(situation, self.inner)
                yield from branches(situation, self.inner)
        elif self.depth < MAX_DEPTH:
            yield from recoveries(situation, self.inner)
            yield from retries(situation, self.inner)

    def inner(self, situation: Situation) -> Progress | None:
        return Search(self.depth + 1).solve(situation)


def explained(situation: Situation) -> int:
    return sum(len(case.done) for case in situation.cases)
