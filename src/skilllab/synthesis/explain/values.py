"""Where a value comes from."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, product

from skilllab.core.program import expressions as e
from skilllab.core.program.formats import text_of
from skilllab.core.program.frame import get
from skilllab.core.program.tree import inputs_in, names_in, rewrite, walk
from skilllab.core.values import Json
from skilllab.synthesis.explain.conditions import explain_test
from skilllab.synthesis.explain.guess import MARGIN, Guess, settle
from skilllab.synthesis.explain.subsets import which_records
from skilllab.synthesis.explain.table import table_of
from skilllab.synthesis.explain.terms import Term, lists_of, terms_of
from skilllab.synthesis.explain.wanted import Wanted, same
from skilllab.synthesis.situation import Situation
from skilllab.synthesis.words import akin

INVENTED = 3.4
"""The cost of an input that nobody declared."""


def explain_value(
    situation: Situation, wanted: Sequence[Json], name: str, menu: bool = False
) -> Guess | None:
    """`name` is that of the argument or field. With `menu`, it takes one of a few set values."""
    return settle(Hole(situation, tuple(wanted), name, menu).guesses(), f"What goes into {name}")


class Hole(Wanted):
    """Weighs all the kinds of explanation, with those that are made of further holes."""

    def guesses(self) -> list[Guess]:
        """Tries the kinds of explanation in order of their least cost, while that can compete."""
        kinds: list[tuple[float, Callable[[], Iterable[Guess]]]] = [
            (0, self.direct),
            (0, self.constant),
        ]
        if self.varies or not self.trivial:
            kinds += [
                (0, self.optional),
                (0, self.composed),
                (0.7, self.converted),
                (0.7, self.picked),
            ]
            kinds += [(1.0, self.shown), (1.5, self.computed), (1.5, self.conditional)]
            kinds += [(INVENTED, self.invented), (5, self.looked_up)]
        found: list[Guess] = []
        for least, kind in kinds:
            if all(guess.cost + MARGIN >= least for guess in found):
                found += kind()
        idle = self.situation.idle
        return [
            Guess(g.expr, g.cost - 1.5 * bool(idle and idle & inputs_in(g.expr))) for g in found
        ]

    def direct(self) -> Iterator[Guess]:
        if all(value is None for value in self.wanted):
            return
        fits = [fit for term in terms_of(self.situation) if (fit := self.fitted(term))]
        priced = [(term, term.cost + self.doubt(term)) for term in fits]
        priced.sort(key=lambda pair: pair[1])
        for rank, (term, cost) in enumerate(priced):
            if not rank or term.input:  # any other is an echo
                yield Guess(term.expr, cost)

    def doubt(self, term: Term) -> float:
        """How likely it is that a term has the wanted values by chance."""
        if akin(term.name, self.name):
            return (
                -0.5 * bool(term.input)
                - 0.3
                + 1.5 * (self.trivial and not self.varies and not term.given)
            )
        if self.varies:
            return 0
        if not term.given:
            return 2 if self.trivial else 0.5
        events = self.situation.cases[0].trace.events
        elsewhere = any(akin(term.name, slot) for event in events for slot in event.slots)
        return 2.0 * (self.trivial and elsewhere)

    def constant(self) -> Iterator[Guess]:
        if self.varies or (not self.trivial and any(self.composed())):
            return  # a doubt about one part is not settled by fixing the whole
        value, case = self.wanted[0], self.situation.cases[0]
        if self.trivial:
            cost = 1.3
        elif self.situation.task.hints.say(
            rf"(?<![\w{{]){re.escape(text_of(value).lower())}(?![\w}}])"
        ):
            cost = 1.6
        elif len(self.wanted) > 1:
            cost = 2.2
        else:
            cost = 7 if case.trace.heard_before(case.at, value) else 4
        yield Guess(e.Const(value=value), cost)

    def optional(self) -> Iterator[Guess]:
        """What explains the values that were given, and has none where they were left out."""
        given = [at for at, value in enumerate(self.wanted) if value is not None]
        if 0 < len(given) < len(self.wanted):
            for guess in self.part(given).guesses():
                if same(self.situation.values(guess.expr), self.wanted):
                    yield guess

    def part(self, places: Sequence[int]) -> "Hole":
        cases = self.situation.among(self.situation.cases[at] for at in places)
        return Hole(cases, tuple(self.wanted[at] for at in places), self.name, self.menu)

    def composed(self) -> Iterator[Guess]:
        """An object or a list, part by part."""
        keys: list[Json] = []
        if all(isinstance(value, dict) for value in self.wanted):
            keys = list(dict.fromkeys(key for value in self.wanted for key in value))
        elif all(isinstance(value, list) for value in self.wanted):
            yield from self.collected()
            yield from self.edited()
            yield from self.mapped()
            sizes = set(map(len, self.wanted))
            keys = list(range(len(self.wanted[0]))) if len(sizes) == 1 else []
        found = [
            explain_value(
                self.situation,
                [get(v, key) for v in self.wanted],
                key if isinstance(key, str) else self.name,
            )
            for key in keys
        ]
        parts = [part for part in found if part]
        if parts and len(parts) == len(keys):
            exprs, cost = [part.expr for part in parts], max(part.cost for part in parts)
            if all(isinstance(expr, e.Const) for expr in exprs):
                return
            if isinstance(keys[0], str):
                yield Guess(
                    e.Build(fields=dict(zip(keys, exprs, strict=True))), min(cost, 1.6) + 0.5
                )
            else:
                yield Guess(e.apply("list", *exprs), cost + 0.2 + 0.5 * (len(keys) - 1))

    def collected(self) -> Iterator[Guess]:
        """A list that is cut from a text, or that has a field of each record that fits."""
        for term in terms_of(self.situation):
            if term.has(str) and same(
                (cut := term.through("split", ",", cost=1)).values, self.wanted
            ):
                yield Guess(cut.expr, cut.cost)
        for source in lists_of(self.situation):
            table = table_of(source)
            for column in table.columns:
                cells = [column.values[span.start : span.stop] for span in table.spans]
                pairs = list(zip(cells, self.wanted, strict=True))
                if all([cell for cell in some if cell in goal] == goal for some, goal in pairs):
                    chosen = [
                        [at for at, cell in enumerate(some) if cell in goal] for some, goal in pairs
                    ]
                    for guess in which_records(self.situation, source, chosen):
                        yield Guess(e.Each(records=guess.expr, value=column.expr), guess.cost)

    def edited(self) -> Iterator[Guess]:
        """A list that was read, with an input's value put in or taken out."""
        given = [term for term in terms_of(self.situation) if term.given and term.scalar]
        for source, item in product(lists_of(self.situation), given):
            lone = e.apply("list", item.expr)
            for expr in (
                e.apply("with", source.expr, item.expr),
                e.apply("without", source.expr, lone),
            ):
                if self.situation.values(expr) == self.wanted != source.values:
                    yield Guess(expr, source.cost + 0.5)

    def mapped(self) -> Iterator[Guess]:
        """A list with something made of each item of another."""
        name = self.situation.scope.fresh("each")
        for source in lists_of(self.situation):
            sizes = [len(items or ()) for items in source.values]
            if (
                sizes != list(map(len, self.wanted))
                or max(sizes) < 2
                or source.values == self.wanted
            ):
                continue
            pairs = zip(self.situation.cases, source.values, strict=True)
            cases = (case.storing(name, item) for case, items in pairs for item in items or ())
            inner = self.situation.among(cases).adding(items=[name])
            inner = replace(inner, task=replace(inner.task, may_invent=False))
            part = explain_value(inner, list(chain(*self.wanted)), self.name)
            if part and name in names_in(part.expr) and e.IT not in walk(part.expr):
                value = rewrite(part.expr, lambda node: e.IT if node == e.Var(name=name) else node)
                yield Guess(e.Each(records=source.expr, value=value), source.cost + part.cost - 0.5)

    def conditional(self) -> Iterator[Guess]:
        """One thing or another, by the test of an earlier branch or by a test of its own."""
        if not self.varies:
            return
        tests = [Guess(test, -0.5) for test in self.situation.scope.tests]
        if len(set(map(repr, self.wanted))) == 2:
            is_flag = all(isinstance(value, bool) for value in self.wanted)
            first = True if is_flag else next(value for value in self.wanted if value is not None)
            test = explain_test(
                self.situation,
                [value == first for value in self.wanted],
                f"What decides {self.name}",
            )
            if test and is_flag:
                yield Guess(test.expr, test.cost + 1)
            elif test:
                tests.append(Guess(test.expr, test.cost + 1.2))
        for test in tests:
            flags = self.situation.values(test.expr)
            sides = [
                [at for at, flag in enumerate(flags) if flag is side] for side in (True, False)
            ]
            if all(sides) and None not in flags:
                then, otherwise = (
                    settle(self.part(side).guesses(), f"What goes into {self.name}")
                    for side in sides
                )
                if then and otherwise:
                    expr = e.When(test=test.expr, then=then.expr, otherwise=otherwise.expr)
                    yield Guess(expr, 1.3 + test.cost + min(max(then.cost, otherwise.cost), 3))

    def looked_up(self) -> Iterator[Guess]:
        """A table of the cases shown, if some case was shown twice."""
        for term in terms_of(self.situation):
            if term.given and term.whole and term.has(str) and self.varies:
                table = dict(zip(term.values, self.wanted, strict=True))
                if len(table) < len(self.wanted) and same(map(table.get, term.values), self.wanted):
                    yield Guess(e.apply("look_up", term.expr, e.Const(value=table)), 8)

    def invented(self) -> Iterator[Guess]:
        if self.varies and (name := self.situation.invent(self.name, self.wanted)):
            yield Guess(e.Input(name=name), INVENTED)
