"""Steps that only some cases take, and recovery from a failed call."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from itertools import compress, count

from skilllab.core.program import expressions as e
from skilllab.core.program.steps import Block, If
from skilllab.core.program.tree import names_in, reads_page, walk
from skilllab.synthesis.explain.conditions import explain_test
from skilllab.synthesis.explain.guess import Guess
from skilllab.synthesis.explain.terms import terms_of
from skilllab.synthesis.situation import Case, Situation
from skilllab.synthesis.structure.moves import (
    BRANCH,
    LOOP,
    Move,
    Places,
    Progress,
    Solver,
    checked,
    joins,
    least_cost,
)
from skilllab.synthesis.trace import KEYS, Event
from skilllab.synthesis.words import Hints

UNROLLED = 5.0
TOLERATED = 3.0
"""The cost of going on past a failure, as the demonstrations did."""


def branches(situation: Situation, solve: Solver) -> Iterator[Move]:
    cases = situation.cases
    heads = [case.event if case.at < case.end else None for case in cases]
    splits = [
        tuple(bool(other and key(other) == key(event)) for other in heads)
        for key in KEYS
        for event in heads
        if event and not (key(event) == event.label and event.is_named_by_data)
    ]
    for flags in dict.fromkeys((*splits, tuple(map(bool, heads)), *by_input(situation))):
        if not all(flags):
            test = cache(partial(explain_test, situation, flags, "What decides it"))
            yield from Fork(situation, solve, flags, test).moves(rejoins(cases, flags))


def by_input(situation: Situation) -> Iterator[tuple[bool, ...]]:
    """An input with a few set values may decide how like steps are done."""
    for term in terms_of(situation):
        values = term.values
        if term.input and term.whole and term.has(str) and 1 < len(set(values)) <= len(values) / 2:
            yield tuple(value == values[0] for value in values)


def modes_in(test: e.Expr) -> Iterator[str]:
    """The inputs that it compares with set words. One that it looks for on the page is data."""
    for node in walk(test):
        match node:
            case e.Apply(args=(e.Input(name=name), e.Const())):
                yield name


def with_modes_stated(side: Situation, test: Guess) -> Situation:
    """Where an input is known to be "cheapest", the goal says what that word says."""
    sentences = side.task.hints.sentences
    for name in modes_in(test.expr):
        first, *others = side.values(e.Input(name=name))
        is_word = isinstance(first, str) and not first.isdigit()  # a number states no rule
        if is_word and all(other == first for other in others):
            sentences = [sentence.replace(f"{{{name.lower()}}}", first) for sentence in sentences]
    if sentences == side.task.hints.sentences:
        return side
    return replace(side, task=replace(side.task, hints=Hints(sentences)))


def recoveries(situation: Situation, solve: Solver) -> Iterator[Move]:
    """What was done about the failure of the last call, up to its retry or in its place."""
    cases = situation.cases
    last = cases[0].done[-1]
    flags = tuple(case.done[-1].failure is not None for case in cases)
    test = Guess(e.apply("failed", e.Var(name=last.call.tool)), 0)

    def past_retry(case: Case) -> int:
        worked = (event.verb == last.verb and event.failure is None for event in case.rest)
        return next(compress(count(case.at + 1), worked), case.at)

    retried = tuple(
        past_retry(case) if flag else case.at for case, flag in zip(cases, flags, strict=True)
    )
    others = () if all(flags) else rejoins(cases, flags)
    yield from Fork(situation, solve, flags, lambda: test).moves((retried, *others))
    if not all(flags) and not any(event.is_retry for case in cases for event in case.rest):
        starts = tuple(case.at for case in cases)
        yield Move(TOLERATED, starts, lambda: Progress((), TOLERATED, situation))


def rejoins(cases: Sequence[Case], flags: Sequence[bool]) -> Iterator[Places]:
    """Where the flagged cases do what others will do too; and where each side does."""
    sides = list(zip(cases, flags, strict=True))
    for key in KEYS:
        ahead = {
            side: {key(event) for case, flag in sides if flag == side for event in case.rest}
            for side in (True, False)
        }
        ends = []
        for case, flag in sides:
            shared = (key(event) in ahead[not flag] for event in case.rest[flag:])
            ends.append(next(compress(count(case.at + flag), shared), case.end))
        yield tuple(end if flag else case.at for (case, flag), end in zip(sides, ends, strict=True))
        yield tuple(ends)
    yield tuple(min(case.at + 1, case.end) for case in cases)
    yield from joins(cases, tuple(case.at for case in cases))


def has_repeats(case: Case) -> bool:
    return len(case.rest) > 2 * len({event.kind for event in case.rest})


@dataclass
class Fork:
    """The cases, parted into those that are flagged and the rest."""

    situation: Situation
    solve: Solver
    flags: tuple[bool, ...]
    test: Callable[[], Guess | None]

    def moves(self, options: Iterable[Places]) -> Iterator[Move]:
        for ends in dict.fromkeys(options):
            then, otherwise = (self.side(flag, ends).values() for flag in (True, False))
            if all(case.rest for case in then):
                least = sum(least_cost(case.rest for case in side) for side in (then, otherwise))
                least += LOOP * sum(any(map(has_repeats, side)) for side in (then, otherwise))
                yield Move(BRANCH + least, ends, partial(self.branch, ends))

    def side(self, flag: bool, ends: Places) -> dict[int, Case]:
        return {
            at: case.span(case.at, ends[at])
            for at, case in enumerate(self.situation.cases)
            if self.flags[at] == flag
        }

    def is_unrolled(self, test: e.Expr) -> bool:
        """Whether it asks again what was just asked, of a result that its own steps renew."""
        calls = {
            case.event.verb
            for case, flag in zip(self.situation.cases, self.flags, strict=True)
            if flag
        }
        return test in self.situation.scope.tests and any(
            f"{name}()" in calls for name in names_in(test)
        )

    @cached_property
    def goes_on_down_a_list(self) -> bool:
        """Whether it would do to one more row what was just done to another.

        That is a loop. With a few demonstrations some test of the page would fit it by chance.
        """
        cases = compress(self.situation.cases, self.flags)
        return all(case.done and case.event.follows_in_list(case.done[-1]) for case in cases)

    def branch(self, ends: Places) -> Progress | None:
        test = self.test()
        if test is None or (
            self.goes_on_down_a_list and (names_in(test.expr) or reads_page(test.expr))
        ):
            return None
        cost = BRANCH + max(test.cost, 0) + UNROLLED * self.is_unrolled(test.expr)
        blocks: list[Block] = []
        events: dict[int, Sequence[Event]] = {}
        for flag in (True, False):
            cases = self.side(flag, ends)
            inner = self.solve(with_modes_stated(self.situation.among(cases.values()), test))
            if inner is None or (flag and not inner.steps):
                return None
            cost += inner.cost
            blocks.append(inner.steps)
            events |= {at: case.done for at, case in zip(cases, inner.situation.cases, strict=True)}
        step = If(test=test.expr, then=blocks[0], otherwise=blocks[1])
        done = checked(self.situation, (step,), cost, ends, [events[at] for at in sorted(events)])
        if done is None or reads_page(test.expr):
            return done
        return replace(done, situation=done.situation.adding(tests=[test.expr]))
