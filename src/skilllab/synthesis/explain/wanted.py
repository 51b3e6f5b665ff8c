"""A value that is wanted, and the ways to derive it: by conversion, choice, reading or sums."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

from skilllab.core.program.formats import NUMBER, is_number, number_of, text_of
from skilllab.core.program.frame import get
from skilllab.core.program.outcome import leaves
from skilllab.core.values import Json
from skilllab.synthesis.explain.aggregates import aggregates
from skilllab.synthesis.explain.arithmetic import spans_of_days, totals, worked_out
from skilllab.synthesis.explain.choices import which_record
from skilllab.synthesis.explain.conversions import patterns_of, pieces
from skilllab.synthesis.explain.guess import Guess, settle
from skilllab.synthesis.explain.page import rows_of, texts_of
from skilllab.synthesis.explain.ranks import runners_up
from skilllab.synthesis.explain.table import Table, table_of
from skilllab.synthesis.explain.templates import template
from skilllab.synthesis.explain.terms import Term, distinct, lists_of, nearest, of_record, terms_of
from skilllab.synthesis.situation import Situation
from skilllab.synthesis.words import akin

MAX_SOURCES = 40
LONE_NUMBER = re.compile(r"(?<![\w-])\d[\d.,]*(?!\w)")


def same(values: Iterable[Json], wanted: Iterable[Json]) -> bool:
    return all(
        value == goal and isinstance(value, bool) == isinstance(goal, bool)
        for value, goal in zip(values, wanted, strict=True)
    )


@dataclass
class Wanted:
    """A value to explain. It is None on an occasion where it was left out."""

    situation: Situation
    wanted: tuple[Json, ...]
    name: str
    menu: bool = False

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
            table = table_of(source)
            yield from self.picked(self.lists_in_one(table))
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
                        picks = which_record(self.situation, source, chosen)
                        if names_one:
                            picks += runners_up(self.situation, source, [at for (at,) in chosen])
                        for guess in picks:
                            yield Guess(of_record(cells.expr, guess.expr), guess.cost + extra - 0.3)
                        break

    def lists_in_one(self, table: Table) -> Iterator[Term]:
        """A list that a chosen record holds, such as the sizes of a product."""
        for column in table.columns:
            if not (column.has(list) and isinstance(get(column.known[0], 0), dict)):
                continue
            holders = [
                [at - span.start for at in span if goal in leaves(column.values[at])]
                for span, goal in zip(table.spans, self.wanted, strict=True)
            ]
            if all(len(places) == 1 for places in holders):
                guesses = which_record(self.situation, table.source, holders)
                if holder := settle(guesses, "Which one is meant"):
                    expr = of_record(column.expr, holder.expr)
                    yield Term(expr, self.situation.values(expr), holder.cost, column.name)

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
        could_vary = self.varies or len(texts) == 1
        shown = texts_of(self.situation, has_number, past=False) if could_vary else ()
        gathered = [
            *totals(self.situation),
            *spans_of_days(self.sources),
            *aggregates(self.situation, texts, self.name),
        ]
        for more in chain([gathered], shown):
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
