"""Steps that only some cases take, and recovery from a failed call."""

from collections.abc import Iterator, Sequence
from functools import partial

from skilllab.core.program import expressions as e
from skilllab.core.program.steps import Block, If
from skilllab.core.program.tree import reads_page
from skilllab.synthesis.explain.conditions import explain_test
from skilllab.synthesis.explain.guess import Guess
from skilllab.synthesis.situation import Case, Situation
from skilllab.synthesis.structure.moves import Move, Places, Progress, Solver, checked, joins
from skilllab.synthesis.trace import Event

BRANCH = 2.0


def branches(situation: Situation, solve: Solver) -> Iterator[Move]:
    cases = situation.cases
    starts = tuple(case.at for case in cases)
    heads = [case.event if case.at < case.end else None for case in cases]
    splits = {
        tuple(bool(other and key(other) == key(event)) for other in heads): None
        for key in ((lambda event: event.shape), (lambda event: event.label))
        for event in heads
        if event
    }
    if all(event and event.step.kind == "call" for event in heads) or None in heads:
        splits[tuple(event is not None for event in heads)] = None
    for flags in splits:
        if not all(flags):
            test = partial(
                situation.task.recall,
                (situation, flags),
                partial(explain_test, situation, flags, "What decides it"),
            )
            for ends in dict.fromkeys((*rejoins(cases, flags), *joins(cases, starts))):
                if all(end > at for at, end, flag in zip(starts, ends, flags, strict=True) if flag):
                    two_sided = any(
                        end > at
                        for at, end, flag in zip(starts, ends, flags, strict=True)
                        if not flag
                    )
                    yield Move(
                        BRANCH + 1 + two_sided,
                        ends,
                        lambda f=flags, t=test, n=ends: branch(situation, solve, f, t(), n),
                    )  # type: ignore[misc]


def rejoins(cases: Sequence[Case], flags: Sequence[bool]) -> Iterator[Places]:
    """Where the flagged cases do what others will do too; and where each side does."""
    for key in (lambda event: event.label), (lambda event: event.shape):
        ahead = [
            {
                key(event)
                for case, own in zip(cases, flags, strict=True)
                if own == flag
                for event in case.rest
            }
            for flag in (True, False)
        ]
        ends = [
            next(
                (
                    at
                    for at in range(case.at + flag, case.end)
                    if key(case.trace.events[at]) in ahead[flag]
                ),
                case.end,
            )
            for case, flag in zip(cases, flags, strict=True)
        ]
        yield tuple(
            end if flag else case.at for case, flag, end in zip(cases, flags, ends, strict=True)
        )
        yield tuple(ends)
    yield tuple(min(case.at + 1, case.end) for case in cases)


def branch(
    situation: Situation, solve: Solver, flags: Sequence[bool], test: Guess | None, ends: Places
) -> Progress | None:
    if test is None:
        return None
    cost = BRANCH + max(test.cost, 0)
    blocks: list[Block] = []
    events: dict[int, Sequence[Event]] = {}
    for side in (True, False):
        places = [at for at, flag in enumerate(flags) if flag == side]
        inner = solve(
            situation.among(
                situation.cases[at].span(situation.cases[at].at, ends[at]) for at in places
            )
        )
        if inner is None or (side and not inner.steps):
            return None
        cost += inner.cost
        blocks.append(inner.steps)
        events |= {at: case.done for at, case in zip(places, inner.situation.cases, strict=True)}
    step = If(test=test.expr, then=blocks[0], otherwise=blocks[1])
    done = checked(situation, (step,), cost, ends, [events[at] for at in range(len(flags))])
    if done is None or reads_page(test.expr):
        return done
    return Progress(done.steps, done.cost, done.situation.adding(tests=[test.expr]))


def recoveries(situation: Situation, solve: Solver) -> Iterator[Move]:
    """What was done about the failure of the last call, up to its retry or in its place."""
    cases = situation.cases
    starts = tuple(case.at for case in cases)
    last = cases[0].done[-1]
    flags = [case.done[-1].failure is not None for case in cases]
    test = Guess(e.apply("failed", e.Var(name=last.call.tool)), 0)
    retried = tuple(
        next(
            (
                case.at + at + 1
                for at, event in enumerate(case.rest)
                if event.verb == last.verb and event.failure is None
            ),
            case.at,
        )
        if failed
        else case.at
        for case, failed in zip(cases, flags, strict=True)
    )
    others = () if all(flags) else (*rejoins(cases, flags), *joins(cases, starts))
    for ends in dict.fromkeys((retried, *others)):
        if all(end > at for at, end, failed in zip(starts, ends, flags, strict=True) if failed):
            yield Move(BRANCH + 1, ends, partial(branch, situation, solve, flags, test, ends))
