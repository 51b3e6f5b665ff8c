"""The test that tells two sets of occasions apart, for a branch or the end of a loop."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import combinations, product
from math import inf

from skilllab.core.action import Action
from skilllab.core.program import expressions as e
from skilllab.core.program.frame import messages
from skilllab.core.program.outcome import TROUBLE
from skilllab.core.program.tree import inputs_in
from skilllab.synthesis.explain.chance import bits_in, weigh
from skilllab.synthesis.explain.comparisons import (
    FINDINGS,
    MAX_PAIRED,
    MAX_TERMS,
    Comparisons,
    negated,
    relation,
)
from skilllab.synthesis.explain.conversions import as_number
from skilllab.synthesis.explain.elements import element_guesses
from skilllab.synthesis.explain.filters import NEAR, filters
from skilllab.synthesis.explain.guess import MARGIN, Guess, contenders, settle
from skilllab.synthesis.explain.page import pages_of, rows_of, texts_of
from skilllab.synthesis.explain.table import table_of
from skilllab.synthesis.explain.terms import Term, lists_of
from skilllab.synthesis.situation import Situation, spread
from skilllab.synthesis.words import akin, key_words

LONGEST_STATE = 80
MAX_LISTS = 8
PAIRING = 1.5


def explain_test(situation: Situation, flags: Sequence[bool], about: str) -> Guess | None:
    """A test that holds on just the flagged occasions."""
    kept = contenders(tests_for(situation, tuple(flags)))
    for guess in kept:
        assumed = guess.cost - 1  # with two sides, even a plain test predicts little
        weigh(situation.task, guess.expr, assumed, partial(bits_in, sum(flags), len(flags)))
    return settle(kept, about)


def tests_for(situation: Situation, flags: tuple[bool, ...]) -> list[Guess]:
    sides = ([at for at, flag in enumerate(flags) if flag == side] for side in (True, False))
    sample = sorted(at for side in sides for at in spread(side))
    if len(sample) < len(flags):
        some = situation.among(situation.cases[at] for at in sample)
        tried = Split(some, tuple(flags[at] for at in sample)).guesses()
        sound = [guess for guess in tried if situation.values(guess.expr) == flags]
        if sound or not tried:
            return sound
    return Split(situation, flags).guesses()


class Split(Comparisons):
    """Weighs those against tests of lists and of the page, and against pairs of tests."""

    def guesses(self) -> list[Guess]:
        kinds: list[tuple[float, Callable[[], Iterable[Term]]]] = [
            (0, lambda: self.of_values(self.terms)),
            (0, self.of_targets),
            (1.0, lambda: self.of_pairs(self.terms)),
            (1.4, lambda: self.of_lists(lists_of(self.situation)[:MAX_LISTS])),
            (1.4, self.of_messages),
            (1.4, self.of_page),
            (FINDINGS, self.of_findings),
            (2.0, self.of_full_pages),
        ]
        atoms: list[Term] = []
        found: list[Guess] = []
        for least, kind in kinds:
            if self.situation.idle or all(guess.cost + MARGIN >= least for guess in found):
                atoms += (more := list(kind()))
                found += [self.priced(atom) for atom in more if atom.values == self.flags]
        if all(guess.cost > PAIRING for guess in found) or self.situation.idle:
            found += map(self.priced, self.combined(atoms))
        return found

    def priced(self, atom: Term) -> Guess:
        idle = self.situation.idle
        return Guess(atom.expr, atom.cost - 2.5 * len(idle and idle & inputs_in(atom.expr)))

    def of_targets(self) -> Iterator[Term]:
        """Whether the element that one side went on to act on is there."""
        unbiased = self.situation.adding(used=sorted(self.situation.idle))
        for flag in (True, False):
            cases = [
                case
                for case, own in zip(self.situation.cases, self.flags, strict=True)
                if own == flag
            ]
            steps = [case.event.step for case in cases if case.at < len(case.trace.events)]
            refs = [
                step.target
                for step in steps
                if isinstance(step, Action) and step.target is not None
            ]
            if len(refs) == len(cases):
                for guess in element_guesses(unbiased.among(cases), refs)[:1]:
                    found = e.Found(of=guess.expr)
                    cost = 0.9 - 0.6 * bool(inputs_in(found)) + max(0, guess.cost - 3)
                    atom = Term(found, self.situation.values(found), cost, "")
                    yield atom if flag else negated(atom, 0.5)

    def of_lists(self, sources: Iterable[Term]) -> Iterator[Term]:
        """Whether a list has a record that passes a test."""
        for source, flag in product(sources, (True, False)):
            table = table_of(source)
            groups = [
                span for span, own in zip(table.spans, self.flags, strict=True) if own == flag
            ]
            if source.input or not source.whole or not all(groups):
                continue
            barred = [at for span in table.spans if span not in groups for at in span]
            for one in filters(self.situation, table, groups, NEAR, barred):
                values = tuple(
                    bool(one.passed & (1 << span.stop) - (1 << span.start)) for span in table.spans
                )
                if all(
                    value == (own == flag) for value, own in zip(values, self.flags, strict=True)
                ):
                    expr = e.Found(of=e.Where(records=source.expr, test=one.expr))
                    atom = Term(expr, values, 0.5 * source.cost + max(one.cost, 0.3) - 0.3, "")
                    yield atom if flag else negated(atom)

    def of_full_pages(self) -> Iterator[Term]:
        """A list that is shorter than it was on each of the other occasions."""
        for source in lists_of(self.situation)[:MAX_LISTS]:
            size = source.through("count", cost=0)
            full = self.side(size, False)
            if size.whole and not source.given and len(full) > 1 and len(set(full)) == 1:
                yield size.through("below", full[0], cost=1.6)

    def of_messages(self) -> Iterator[Term]:
        """A text that only one side's pages have. One that tells of trouble is the likeliest."""
        for _, pages, _ in pages_of(self.situation, past=False):
            shown = Term(e.IT, tuple(map(messages, pages)), 0, "")
            for flag in (True, False):
                first, *others = ours = self.side(shown, flag)
                own = set(first).intersection(*others).difference(*self.side(shown, not flag))
                costs = {
                    first[form]: self.message_cost(first[form], len(ours))
                    for form in sorted(own)
                    if form
                }
                if costs and (cost := min(costs.values())) < inf:
                    atom = Term(
                        e.Shows(text=min(costs, key=costs.__getitem__)), self.flags, cost, ""
                    )
                    yield atom if flag else replace(negated(atom, 0.5), values=self.flags)

    def message_cost(self, text: str, occasions: int) -> float:
        if TROUBLE.search(text.lower()):
            return 0.8
        if occasions < 2 or len(key_words(text)) > 12 or not re.search(r"[^\W\d]{3}", text):
            return inf
        return 1.5 if self.situation.task.hints.name(text) else 2.4

    def of_page(self) -> Iterator[Term]:
        for readings in texts_of(self.situation, past=False):
            changing = [
                t for t in readings if t.varies and max(map(len, t.values)) <= LONGEST_STATE
            ]
            changing.sort(key=lambda term: -len(term.values[0]))  # of nested texts, the innermost
            changing = list({(as_number(t) or t).signature: t for t in changing}.values())[::-1]
            inputs = self.situation.scope.inputs
            named = (t for t in readings if not t.varies and any(akin(t.name, n) for n in inputs))
            yield from self.of_pairs([*changing, *named])
            yield from (
                Term(a.expr, a.values, a.cost + 0.5, a.name)
                for a in self.of_values(changing[:MAX_TERMS])
            )
        for lists in rows_of(self.situation, past=False):
            yield from self.of_lists(lists)

    def combined(self, atoms: Sequence[Term]) -> Iterator[Term]:
        for function, flag in ("and", True), ("or", False):
            sound = [
                a for a in atoms if a.values != self.flags and set(self.side(a, flag)) == {flag}
            ]
            sound.sort(key=lambda atom: atom.cost)
            for left, right in combinations(sound[:MAX_PAIRED], 2):
                cost = PAIRING + max(left.cost, 0) + max(right.cost, 0)
                both = relation(function, left, right, cost)
                if both.values == self.flags and len(self.flags) > 2 and cost < 5:
                    yield both
