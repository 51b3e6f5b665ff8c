"""Ways to cut the next steps of each case into the turns of a loop."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import accumulate, groupby, pairwise, takewhile

from skilllab.synthesis.explain.table import table_of
from skilllab.synthesis.explain.terms import lists_of
from skilllab.synthesis.situation import Case, Situation
from skilllab.synthesis.structure.moves import joins
from skilllab.synthesis.trace import KEYS, Label

Cuts = tuple[tuple[int, ...], ...]
"""For each case, where each turn begins and then where the last one ends."""
MAX_LISTS = 3
MAX_SEPARATORS = 8
MAX_OWN_STEPS = 4


def by_head(cases: Sequence[Case], least: int) -> list[Cuts]:
    """Each turn begins with a like step, which some case takes at `least` so many times."""
    found: list[Cuts] = []
    for key in KEYS:
        for head in dict.fromkeys(key(case.event) for case in cases if case.at < case.end):
            starts = [
                [
                    at
                    for at, event in enumerate(case.rest, case.at)
                    if key(event) == head and not event.is_retry
                ]
                for case in cases
            ]
            starts = [
                some if case.at in some else [] for case, some in zip(cases, starts, strict=True)
            ]
            if max(map(len, starts)) < least:
                continue
            for step in (1, 2) if all(len(some) % 2 == 0 for some in starts) else (1,):
                found += cuts_from(cases, [some[::step] for some in starts])
    return [cuts for cuts in dict.fromkeys(found) if not is_odd_turn(cases, cuts, -1)]


def is_odd_turn(cases: Sequence[Case], cuts: Cuts, place: int) -> bool:
    """Whether the first or last turns alone all have some step, which is then outside the loop."""
    turns = [
        [{event.kind for event in case.trace.events[start:end]} for start, end in pairwise(cut)]
        for case, cut in zip(cases, cuts, strict=True)
        if len(cut) > 1
    ]
    ends = [some.pop(place) for some in turns]
    others = [kinds for some in turns for kinds in some]
    return len(ends) > 1 and bool(others) and bool(set.intersection(*ends).difference(*others))


def cuts_from(cases: Sequence[Case], starts: Sequence[Sequence[int]]) -> Iterator[Cuts]:
    """A loop lasts while its turns are made of the steps that other turns have."""
    gaps = [
        [case.trace.events[a:b] for a, b in pairwise(some)]
        for case, some in zip(cases, starts, strict=True)
    ]
    lone = [[case.event] for case, some in zip(cases, starts, strict=True) if some]
    for samples in (
        lone,
        [some[0] for some in gaps if some],
        [turn for some in gaps for turn in some],
    ):
        shapes = {event.shape for turn in samples for event in turn}
        sizes = [len(turn) for turn in samples]
        for last in sorted({min(sizes), max(sizes)}) if samples else ():
            cuts = tuple(
                run(case, some, shapes, max(sizes), last)
                for case, some in zip(cases, starts, strict=True)
            )
            if len(tails := {turn[-1].shape for turn in samples}) == 1 and min(sizes) > 1:
                cuts = tuple(map(partial(completed, tail=tails.pop()), cases, cuts))
            yield cuts
            for ends in list(joins(cases, tuple(cut[-1] for cut in cuts)))[:2]:
                if all(len(cut) > 1 or end == cut[0] for cut, end in zip(cuts, ends, strict=True)):
                    yield tuple((*cut[:-1], end) for cut, end in zip(cuts, ends, strict=True))


def completed(case: Case, cut: tuple[int, ...], tail: Label) -> tuple[int, ...]:
    """A last turn that has a step of its own still goes on to the step that ends the others."""
    events = case.trace.events
    if len(cut) > 1 and all(event.shape != tail for event in events[cut[-2] + 1 : cut[-1]]):
        for at in range(cut[-1], min(cut[-1] + MAX_OWN_STEPS, case.end)):
            if events[at].shape == tail:
                return (*cut[:-1], at + 1)
    return cut


def run(
    case: Case, starts: Sequence[int], shapes: set[Label], longest: int, last: int
) -> tuple[int, ...]:
    events, cut = case.trace.events, [case.at]
    for start, following in pairwise((*starts, case.end + longest + 1)):
        end = start + 1
        while end < min(following, start + longest, case.end) and events[end].shape in shapes:
            end += 1
        if end < following:
            return (*cut, min(end, start + last))
        cut.append(end)
    return tuple(cut)


def by_record(situation: Situation) -> Iterator[Cuts]:
    """Each turn's calls are about one record of a list, though they may begin with any tool."""
    cases = situation.cases
    if len({event.verb for case in cases for event in case.rest if event.step.kind == "call"}) < 2:
        return
    for table in map(table_of, lists_of(situation)[:MAX_LISTS]):
        for column in table.names[:1]:
            pairs = zip(cases, table.spans, strict=True)
            yield tuple(cut_by(case, set(column.values[s.start : s.stop])) for case, s in pairs)


def cut_by(case: Case, names: set[str]) -> tuple[int, ...]:
    about = takewhile(lambda said: len(said) == 1, (event.said & names for event in case.rest))
    return tuple(accumulate((len(list(run)) for _, run in groupby(about)), initial=case.at))


def by_separator(cases: Sequence[Case]) -> Iterator[Cuts]:
    """A step such as "Next" parts the turns. It is counted to the turn before it."""
    labels = dict.fromkeys(
        event.label
        for case in cases
        for event in case.rest[:40]
        if (event.step.kind == "action" and event.verb != "check" and not event.is_named_by_data)
        or (event.step.kind == "call" and (not event.slots or event.verb in case.trace.paging))
    )
    for label in list(labels)[:MAX_SEPARATORS]:
        marks = [
            [at for at in range(case.at, case.end) if case.trace.events[at].label == label]
            for case in cases
        ]
        counts = set(map(len, marks))
        if max(counts) < 2 and len(counts) < 2:
            continue
        before = {
            event.shape
            for case, some in zip(cases, marks, strict=True)
            for event in case.trace.events[case.at : some[-1] if some else case.at]
            if event.label != label
        }
        cuts = []
        for case, some in zip(cases, marks, strict=True):
            end = some[-1] + 1 if some else case.at
            while end < case.end and case.trace.events[end].shape in before:
                end += 1
            cuts.append((case.at, *(at + 1 for at in some), end))
        works_again = any(len(cut) > 2 and cut[-1] > cut[-2] for cut in cuts)
        if works_again and not is_odd_turn(cases, tuple(cuts), 0):
            yield tuple(cuts)
