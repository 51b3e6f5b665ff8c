"""The test that tells two sets of occasions apart, for a branch or the end of a loop."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import combinations, product
from math import inf

from skilllab.core.action import Action
from skilllab.core.program import expressions as e
from skilllab.core.program.formats import text_of
from skilllab.core.program.frame import messages
from skilllab.core.program.functions import FUNCTIONS
from skilllab.core.program.outcome import STATUS_KEYS, TROUBLE, letters
from skilllab.core.program.tree import inputs_in
from skilllab.core.values import Json
from skilllab.synthesis.explain.chance import bits_in, weigh
from skilllab.synthesis.explain.conversions import as_dates, as_number, pattern_of
from skilllab.synthesis.explain.elements import element_guesses
from skilllab.synthesis.explain.filters import NEAR, OPPOSITE, filters, order_cost
from skilllab.synthesis.explain.guess import MARGIN, Guess, contenders, settle
from skilllab.synthesis.explain.page import pages_of, rows_of, texts_of
from skilllab.synthesis.explain.table import table_of
from skilllab.synthesis.explain.terms import Term, lists_of, nearest, terms_of
from skilllab.synthesis.situation import Situation, spread
from skilllab.synthesis.words import akin, is_identifier, key_words

MAX_TERMS = 80
LONGEST_STATE = 80
MAX_PAIRED = 30
MAX_LISTS = 8
PAIRING = 1.5
NEGATIONS = {"equals": "differs", "differs": "equals", "empty": "present", "present": "empty"}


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


def negated(term: Term, cost: float = 0) -> Term:
    opposite = term.through("not", cost=cost)
    if isinstance(term.expr, e.Apply) and term.expr.function in NEGATIONS:
        expr = e.apply(NEGATIONS[term.expr.function], *term.expr.args)
        return Term(expr, opposite.values, opposite.cost, term.name)
    return opposite


def relation(function: str, left: Term, right: Term, cost: float) -> Term:
    values = tuple(map(FUNCTIONS[function], zip(left.values, right.values, strict=True)))
    return Term(e.apply(function, left.expr, right.expr), values, cost, left.name)


@dataclass
class Split:
    situation: Situation
    flags: tuple[bool, ...]

    def guesses(self) -> list[Guess]:
        kinds: list[tuple[float, Callable[[], Iterable[Term]]]] = [
            (0, lambda: self.of_values(self.terms)),
            (0, self.of_targets),
            (1.0, lambda: self.of_pairs(self.terms)),
            (1.4, lambda: self.of_lists(lists_of(self.situation)[:MAX_LISTS])),
            (1.4, self.of_messages),
            (1.4, self.of_page),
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

    @cached_property
    def terms(self) -> list[Term]:
        return nearest(
            [
                term
                for term in terms_of(self.situation)
                if term.known and (term.input or term.name != "ref")
            ],
            MAX_TERMS,
        )

    def side(self, term: Term, flag: bool) -> list[Json]:
        return [value for value, own in zip(term.values, self.flags, strict=True) if own == flag]

    @cached_property
    def next_words(self) -> set[str]:
        """The names of what was done next, which a value that decides it may spell out."""
        events = (
            event for case in self.situation.cases for event in case.trace.events[case.at :][:3]
        )
        return {
            word for event in events for word in key_words(" ".join((event.verb, *event.label[1:])))
        }

    def is_used_next(self, term: Term) -> bool:
        pairs = zip(self.situation.cases, term.values, strict=True)
        return all(
            any(text_of(value) in event.said for event in case.rest[:3])
            for case, value in pairs
            if value not in (None, "")
        )

    def of_values(self, terms: Sequence[Term]) -> Iterator[Term]:
        hints = self.situation.task.hints
        for term in terms:
            if not term.varies:
                continue
            named = hints.name(term.name) or not key_words(term.name).isdisjoint(self.next_words)
            base = 0.4 * term.cost - 0.5 * named
            flag = term.through("true", cost=0)
            tests = [(flag, 0.5)] if flag.known else []
            if not flag.whole:
                is_absent = term.given or not term.has(str) or not term.whole or "" in term.values
                tests += [
                    (term.through("present", cost=0), -0.1 if self.is_used_next(term) else 0.9)
                ] * is_absent
            for test, cost in tests:
                atom = Term(test.expr, test.values, base + cost, term.name)
                yield from (atom, negated(atom))
            if not flag.known and term.scalar and not is_identifier(term.name):
                yield from self.of_constants(term, base)

    def is_mode(self, term: Term) -> bool:
        """Whether it is an input that says what to do, as "reply" does where Reply is pressed."""
        traces = self.situation.task.traces
        values = [trace.inputs.get(term.name) for trace in traces]
        if not isinstance(term.expr, e.Input) or len(set(map(repr, values))) == len(values):
            return False
        done = (" ".join(" ".join(event.label[1:]) for event in trace.events) for trace in traces)
        named = {
            value
            for value, names in zip(values, done, strict=True)
            if isinstance(value, str) and key_words(value) and key_words(value) <= key_words(names)
        }
        return len(named) > 1 and as_number(term) is None

    def of_constants(self, term: Term, base: float) -> Iterator[Term]:
        hints = self.situation.task.hints

        def constant(value: Json) -> Term:
            return Term(e.Const(value=value), (value,) * len(self.flags), 0, text_of(value))

        number = as_number(term)
        heads = {case.event.label[2] for case in self.situation.cases if case.at < case.end}
        names_targets = len(heads.intersection(term.known)) > 1  # so it is data, not a mode
        for value in dict.fromkeys(term.known) if not (number or names_targets) else ():
            words = key_words(text_of(value))
            spelled = bool(words) and (words <= self.next_words or hints.name(text_of(value)))
            if self.is_mode(term):
                atom = relation("equals", term, constant(value), 0.3)
                yield from (atom, negated(atom))
            elif spelled or term.values.count(value) > 1 or letters(term.name) in STATUS_KEYS:
                atom = relation("equals", term, constant(value), base + (1.2 if spelled else 1.6))
                yield from (atom, negated(atom))
        if self.is_mode(term):
            for flag in (True, False):
                if len(modes := sorted(set(self.side(term, flag)), key=repr)) > 1:
                    atom = relation("among", term, constant(modes), 0.4)
                    yield atom if flag else negated(atom)
        if not number or not number.whole:
            return
        for bound, function in product(sorted({0, *hints.numbers}), OPPOSITE):
            cost = order_cost(self.situation, function, number, constant(bound))
            yield relation(function, number, constant(bound), base + cost - 0.4)
        sides = sorted((self.side(number, True), self.side(number, False)), key=min)
        if min(map(len, sides)) > 1:  # both ends of the gap are kept, as rivals
            low, high = constant(max(sides[0])), constant(min(sides[1]))
            for function, edge in (
                ("above", low),
                ("at_least", high),
                ("at_most", low),
                ("below", high),
            ):
                yield relation(function, number, edge, base + 3.2)

    def of_pairs(self, found: Sequence[Term]) -> Iterator[Term]:
        """Something that was found, against something that was given."""
        givens = [term for term in self.terms if term.given and term.whole][:MAX_PAIRED]
        for left, right in product(
            [term for term in found if term.whole][: 2 * MAX_PAIRED], givens
        ):
            if left is right or not (left.varies or right.varies) or not left.scalar:
                continue
            base = 0.3 * (left.cost + right.cost)
            unrelated = 0.5 * (not akin(left.name, right.name))
            if right.has(list):
                matches = [relation("among", left, right, base + 0.5)]
            elif not right.scalar or (left.given and left.cost < right.cost):
                continue
            elif right.has(bool):  # a switch is pressed where it is not yet as it is wanted
                is_its_state = left.has(bool) and not left.given and not unrelated
                matches = [relation("equals", left, right, base - 0.3)] * is_its_state
            else:
                matches = [relation("equals", left, right, base + 0.3 + unrelated)]
                if left.has(str) and right.has(str):
                    matches.append(relation("mentions", left, right, base + 0.8 + unrelated))
                    matches.append(relation("contains", left, right, base + 1.3 + unrelated))
                yield from self.of_order(left, right, base)
            yield from (atom for match in matches for atom in (match, negated(match)))

    def of_order(self, left: Term, right: Term, base: float) -> Iterator[Term]:
        if is_identifier(left.name) or is_identifier(right.name):
            return
        related = akin(left.name, right.name)
        stated = self.situation.task.hints.comparison(right.input or right.name)
        pairs = [(as_number(left), as_number(right))]
        for date, other in product(as_dates(left), as_dates(right)):
            pattern = pattern_of(date)
            coarse = other.through("write_date", pattern, cost=0).through("date", pattern, cost=0)
            pairs.append((date, other if coarse.values == other.values else coarse))
        for ours, theirs in pairs:
            if ours and theirs:
                extra = base + ours.cost - left.cost + theirs.cost - right.cost
                yield relation("equals", ours, theirs, extra + (0.4 if related else 1.3))
                for function in OPPOSITE:
                    cost = order_cost(self.situation, function, ours, theirs)
                    if cost < 1.6 or len(self.flags) > 2:
                        cost = max(cost, 1.0) + 0.3 - 0.5 * (function == stated)
                        yield relation(function, ours, theirs, extra + cost)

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
