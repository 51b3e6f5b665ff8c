"""Learning a loop's body from some of its many turns, and testing it on the rest."""

from dataclasses import replace

from skilllab.core.errors import StepError
from skilllab.synthesis.replay import rehearse
from skilllab.synthesis.situation import SAMPLE, Case, Situation, spread
from skilllab.synthesis.structure.moves import Progress, Solver

ROUNDS = 4
"""How often turns that the body fails on are added to the sample, before all of them are."""


def by_sample(situation: Situation, solve: Solver) -> Progress | None:
    cases = situation.cases
    if len(cases) <= 1.5 * SAMPLE:
        return solve(situation)
    unlike: dict[object, list[Case]] = {}
    for case in cases:
        unlike.setdefault(tuple(event.kind for event in case.rest), []).append(case)
    sample = {*spread(cases), *(case for some in unlike.values() for case in spread(some, 3))}
    for _ in range(ROUNDS):
        chosen = [case for case in cases if case in sample]
        found = solve(situation.among(chosen))
        if found is None:
            return None
        solved = dict(zip(chosen, found.situation.cases, strict=True))
        failed = [case for case in cases if case not in sample and not explains(found, case)]
        if not failed:
            done = (solved.get(case) or replace(case, done=tuple(case.rest)) for case in cases)
            return replace(found, situation=found.situation.among(done))
        sample.update(spread(failed, 4))
    return solve(situation)


def explains(found: Progress, case: Case) -> bool:
    try:
        rehearse(found.steps, case, case.rest, case.trace.page(case.end))
    except StepError:
        return False
    return True
