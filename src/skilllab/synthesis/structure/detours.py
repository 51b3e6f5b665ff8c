"""Steps that the task did not need."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import pairwise, takewhile

from skilllab.core.action import MARKS, Action
from skilllab.core.program.formats import text_of
from skilllab.synthesis.situation import Case, Situation, Task
from skilllab.synthesis.structure.moves import Move, Places, Progress, joins
from skilllab.synthesis.trace import SETTINGS, Event, Trace

LONGEST_DETOUR = 4


def detours(situation: Situation) -> Iterator[Move]:
    cases = situation.cases
    starts = tuple(case.at for case in cases)
    options = [tuple(map(past_refinements, cases)), *joins(cases, starts)]
    heads = [case.event.label if case.at < case.end else None for case in cases]
    for label in dict.fromkeys(filter(None, heads)):
        options.append(tuple(at + (head == label) for at, head in zip(starts, heads, strict=True)))
    if len(cases) <= 8:
        options += [
            (*starts[:at], starts[at] + 1, *starts[at + 1 :])
            for at, head in enumerate(heads)
            if head and head in (event.label for event in cases[at].rest[1 : LONGEST_DETOUR + 1])
        ]
    for ends in dict.fromkeys(options):
        costs = [waste(situation.task, case, end) for case, end in zip(cases, ends, strict=True)]
        if ends != starts and None not in costs:
            everywhere = all(
                end > at and case.event.step.kind == "action"
                for case, at, end in zip(cases, starts, ends, strict=True)
            )
            cost = 1 + sum(filter(None, costs)) / len(cases) + 3 * everywhere
            yield Move(cost, ends, partial(skipping, situation, ends, cost), "detour")


def skipping(situation: Situation, ends: Places, cost: float) -> Progress:
    cases = (replace(case, at=end) for case, end in zip(situation.cases, ends, strict=True))
    return Progress((), cost, situation.among(cases))


def past_refinements(case: Case) -> int:
    at = case.at
    while at + 1 < case.end and is_refined(*case.trace.events[at : at + 2]):
        at += 1
    return at


def is_refined(event: Event, following: Event) -> bool:
    """Whether the next step does it again with more detail, as a search does while one types."""
    if event.label != following.label or not (event.reads or event.verb == "fill"):
        return False
    if event.verb == "fill":
        return event.action.target == following.action.target
    return all(
        text_of(following.slots.get(key, "")).startswith(text_of(value))
        for key, value in event.slots.items()
    )


def is_polled(event: Event, following: Event) -> bool:
    """Whether a read is made again at once, and has news."""
    is_again = event.reads and (event.verb, event.slots) == (following.verb, following.slots)
    return is_again and event.call.result != following.call.result


def waste(task: Task, case: Case, end: int) -> float | None:
    """The cost of calling a case's next steps needless, or None if one of them cannot be."""
    events = case.trace.events[case.at : end]
    if 1 < len(events) <= LONGEST_DETOUR and is_round_trip(events):
        return 1.6 * len(events)
    total = 0.0
    for at in range(case.at, end):
        cost = task.recall(case.trace.events[at], partial(needless, case.trace, at))
        if cost is None:
            return None
        total += cost
    return total


def is_round_trip(events: list[Event]) -> bool:
    in_ui = all(isinstance(event.step, Action) and event.verb not in MARKS for event in events)
    return in_ui and events[0].before == events[-1].after


def reveals(hover: Event, following: Event) -> bool:
    target = following.step.target if isinstance(following.step, Action) else None
    return target is not None and not hover.before.has(target)


def needless(trace: Trace, at: int) -> float | None:
    event, later = trace.events[at], trace.events[at + 1 :]
    if event.failure is not None:
        return (
            1.6 if event.reads or not any(o.is_retry and o.verb == event.verb for o in later) else 6
        )
    if event in trace.sources:
        return None
    if any(is_polled(*pair) for pair in pairwise(trace.events[max(at - 1, 0) : at + 2])):
        return 6
    if later and is_refined(event, later[0]):
        return 0
    if event.reads:
        if later and later[0].verb == event.verb:
            return 1.2
        return 1.6 if any(not other.reads for other in trace.events) or later else 3
    if isinstance(event.step, Action) and event.verb not in (*MARKS, "scroll", "accept"):
        is_refilled = event.verb in ("fill", "select") and any(
            (other.label, other.action.target) == (event.label, event.step.target)
            for other in takewhile(lambda other: other.verb in SETTINGS, later)
        )
        if event.verb == "hover" and later and reveals(event, later[0]):
            return 6
        if event.verb == "hover" or is_refilled:
            return 1.2
        return 2.5 if event.before == event.after and not event.step.downloads else None
    return None
