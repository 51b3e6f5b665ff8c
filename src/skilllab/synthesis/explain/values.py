"""Where a value comes from."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

from skilllab.core.program import expressions as e
from skilllab.core.program.formats import NUMBER, is_number, number_of, text_of
from skilllab.core.program.frame import get
from skilllab.core.program.tree import inputs_in, rewrite
from skilllab.core.values import Json
from skilllab.synthesis.explain.arithmetic import totals, worked_out
from skilllab.synthesis.explain.choices import which_record, which_records
from skilllab.synthesis.explain.conditions import explain_test
from skilllab.synthesis.explain.conversions import patterns_of, pieces
from skilllab.synthesis.explain.filters import Table
from skilllab.synthesis.explain.guess import MARGIN, Guess, settle
from skilllab.synthesis.explain.page import rows_of, texts_of
from skilllab.synthesis.explain.templates import template
from skilllab.synthesis.explain.terms import Term, distinct, lists_of, nearest, terms_of
from skilllab.synthesis.situation import Situation
from skilllab.synthesis.words import akin

INVENTED = 3.4
"""The cost of an input that nobody declared."""
MAX_SOURCES = 40
LONE_NUMBER = re.compile(r"(?<![\w-])\d[\d.,]*(?!\w)")


def explain_value(
    situation: Situation, wanted: Sequence[Json], name: str, menu: bool = False
) -> Guess | None:
    """`name` is that of the argument or field. With `menu`, it takes one of a few set values."""
    return settle(Hole(situation, tuple(wanted), name, menu).guesses(), f"What goes into {name}")


def same(values: Iterable[Json], wanted: Iterable[Json]) -> bool:
    return all(
        value == goal and isinstance(value, bool) == isinstance(goal, bool)
        for value, goal in zip(values, wanted, strict=True)
    )


@dataclass
class Hole:
    """A value to explain. It is None on an occasion where it was left out."""

    situation: Situation
    wanted: tuple[Json, ...]
    name: str
    menu: bool = False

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

    @cached_property
    def varies(self) -> bool:
        return not same(self.wanted, self.wanted[:1] * len(self.wanted))

    @cached_property
    def trivial(self) -> bool:
        """So common a value that finding it somewhere proves little."""
        value = self.wanted[0]
        small = value in (None, "", [], {}) or (
            len(text_of(value)) == 1 and text_of(value).isdigit()
        )
        return self.menu or isinstance(value, bool) or small

    @cached_property
    def texts(self) -> list[str] | None:
        is_plain = all(isinstance(value, str) or is_number(value) for value in self.wanted)
        return list(map(text_of, self.wanted)) if is_plain else None

    def fitted(self, term: Term) -> Term | None:
        """The term as the wanted type, if it then has the wanted values."""
        first = next(at for at, value in enumerate(self.wanted) if value is not None)
        value, goal = term.values[first], self.wanted[first]
        if isinstance(goal, str) and value is not None and not isinstance(value, str | dict | list):
            if all(re.fullmatch(r"\d+\.\d\d", text_of(text)) for text in self.wanted):
                term = term.through("write_number", "1234.50", cost=0.05)
            elif text_of(value) == goal:
                term = term.through("text", cost=0.05)
        elif isinstance(value, str) and isinstance(goal, bool):
            term = term.through("true", cost=0.3)
        elif isinstance(value, str) and is_number(goal) and NUMBER.fullmatch(value):
            term = term.through("number", cost=0.05)
        return term if same(term.values, self.wanted) else None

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
        if self.varies:
            return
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
            if all(isinstance(likeliest(expr), e.Const) for expr in exprs):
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
            table = Table(source)
            for column in table.columns:
                cells = [column.values[span.start : span.stop] for span in table.spans]
                pairs = list(zip(cells, self.wanted, strict=True))
                if all([cell for cell in some if cell in goal] == goal for some, goal in pairs):
                    chosen = [
                        [at for at, cell in enumerate(some) if cell in goal] for some, goal in pairs
                    ]
                    for guess in which_records(self.situation, source, chosen):
                        yield Guess(e.Each(records=guess.expr, value=column.expr), guess.cost)

    def written(self, terms: Sequence[Term]) -> Iterator[Guess]:
        """One of the terms in another form, or a template over several."""
        if not self.texts:
            return
        found = [piece for term in terms for piece in pieces(term, self.texts)]
        whole = [fit for piece in found if (fit := self.fitted(piece))]
        if is_number(self.wanted[0]):
            numbers = (term.through("number", cost=0.3) for term in terms if term.has(str))
            whole += [number for number in numbers if same(number.values, self.wanted)]
        yield from (
            Guess(term.expr, term.cost + 0.5 * (not term.varies and not term.given))
            for term in whole
        )
        if isinstance(self.wanted[0], str) and not whole:
            telling = [
                p
                for p in found
                if p.varies
                or (
                    p.cost < 2.2
                    and (p.given or (len(text_of(p.values[0])) > 3 and len(self.texts) == 1))
                )
            ]
            if guess := template(distinct(telling), self.texts):
                yield guess

    @cached_property
    def sources(self) -> list[Term]:
        terms = terms_of(self.situation)
        return nearest(
            [t for t in terms if t.whole and (t.scalar or (t.given and t.has(list)))], MAX_SOURCES
        )

    def converted(self) -> Iterator[Guess]:
        return self.written(self.sources)

    def picked(self, sources: Iterable[Term] | None = None) -> Iterator[Guess]:
        """A field of one record."""
        for source in lists_of(self.situation) if sources is None else sources:
            is_ragged = source.input and len(set(map(len, source.known))) > 1
            if not self.texts or not source.whole or is_ragged:
                continue
            if isinstance(self.wanted[0], str) and self.texts[0] not in source.contents:
                continue
            table = Table(source)
            for column in table.columns:
                for function in ("", "text" if isinstance(self.wanted[0], str) else "number"):
                    cells = column.through(function, cost=0.3) if function else column
                    chosen = [
                        [at - span.start for at in span if same([cells.values[at]], [goal])]
                        for span, goal in zip(table.spans, self.wanted, strict=True)
                    ]
                    names_one = all(len(places) == 1 for places in chosen)
                    if all(chosen) and (names_one or self.varies):
                        extra = cells.cost + 1.0 * (not names_one) + 3.0 * bool(source.input)
                        extra += 0.5 * (not akin(column.name, self.name))
                        for guess in which_record(self.situation, source, chosen):
                            yield Guess(of_record(cells.expr, guess.expr), guess.cost + extra - 0.3)
                        break

    def shown(self) -> Iterator[Guess]:
        """Text on the page, now or at an earlier step."""
        texts = self.texts
        if not texts or not (self.varies or (len(texts) == 1 and re.search(r"\d", texts[0]))):
            return
        every_page = zip(
            texts_of(self.situation, lambda at, text: hints_at(text, texts[at])),
            rows_of(self.situation),
            strict=True,
        )
        for readings, lists in every_page:
            found = [*self.written(readings), *self.picked(lists)]
            found = found or list(self.written([*readings, *self.sources])) if readings else found
            if found:
                yield min(found, key=lambda guess: guess.cost)
                return

    def computed(self) -> Iterator[Guess]:
        """A sum or a later date, alone or within a text."""
        texts = self.texts
        if not texts or not all(map(LONE_NUMBER.search, texts)):
            return
        shown = texts_of(self.situation, has_number, past=False)
        for more in chain([list(totals(self.situation))], shown):
            results = list(
                worked_out([*self.sources, *more], texts, self.situation.task.hints.numbers)
            )
            fits = [fit for result in (*results, *more) if (fit := self.fitted(result))]
            found = [Guess(fit.expr, fit.cost) for fit in fits]
            if results and not found:
                found = list(self.written([*self.sources, *results]))
            if found:
                yield from (
                    Guess(guess.expr, guess.cost + 1.0 * (not self.varies)) for guess in found
                )
                return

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


def likeliest(expr: e.Expr) -> e.Expr:
    return expr.options[0] if isinstance(expr, e.Either) else expr


def of_record(expr: e.Expr, record: e.Expr) -> e.Expr:
    """An expression about `it`, made to be about one record."""
    return rewrite(expr, lambda node: record if node == e.IT else node)


def has_number(_: int, text: str) -> bool:
    return bool(NUMBER.search(text))


def hints_at(text: str, wanted: str) -> bool:
    """Whether a text on the page could be where a value came from."""
    low, goal = text.casefold(), wanted.casefold()
    if goal in low or (len(low) > 1 and low in goal):
        return True
    number = number_of(text)
    if number is not None and number == number_of(wanted):
        return True
    return bool(patterns_of(wanted) and patterns_of(text)) or (
        goal.isdigit() and goal == re.sub(r"\D", "", low)
    )
