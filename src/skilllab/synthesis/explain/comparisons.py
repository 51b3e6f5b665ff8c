"""Tests of single values: by themselves, against a constant, and against what was given."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations, product

from skilllab.core.program import expressions as e
from skilllab.core.program.formats import text_of
from skilllab.core.program.functions import FUNCTIONS
from skilllab.core.program.outcome import STATUS_KEYS, letters
from skilllab.core.values import Json
from skilllab.synthesis.explain.conversions import as_dates, as_number, pattern_of
from skilllab.synthesis.explain.filters import OPPOSITE, order_cost
from skilllab.synthesis.explain.terms import Term, distinct, gathered, nearest, terms_of
from skilllab.synthesis.situation import Situation
from skilllab.synthesis.words import akin, is_identifier, key_words

MAX_TERMS = 80
MAX_PAIRED = 30
FINDINGS = 1.5
"""The least cost of comparing two results."""
NEGATIONS = {"equals": "differs", "differs": "equals", "empty": "present", "present": "empty"}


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
class Comparisons:
    """Proposes tests that may hold on just the flagged occasions."""

    situation: Situation
    flags: tuple[bool, ...]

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

    def of_findings(self) -> Iterator[Term]:
        """Two like numbers that were found: a balance and a price, or a page and the last."""
        hints = self.situation.task.hints
        found = (t for t in (*self.terms, *self.progress()) if t.whole and not t.input)
        numbers = [n for t in found if not is_identifier(t.name) and (n := as_number(t))]
        for left, right in combinations(distinct(numbers)[:MAX_PAIRED], 2):
            is_like = akin(left.name, right.name)
            if is_like or (hints.name(left.name) and hints.name(right.name)):
                cost = FINDINGS + 0.2 * (left.cost + right.cost)
                yield from (relation(function, left, right, cost) for function in OPPOSITE)

    def progress(self) -> Iterator[Term]:
        """How many pages, and how many records, a tool has given so far."""
        cases = self.situation.cases
        for name in self.situation.scope.results:
            if any(len(case.stored.get(name, ())) > 1 for case in cases):
                results, *lists = gathered(self.situation, name)
                yield replace(results.through("count", cost=0.6), name="pages")
                yield from (
                    replace(each.through("count", cost=0), name="total count") for each in lists
                )
