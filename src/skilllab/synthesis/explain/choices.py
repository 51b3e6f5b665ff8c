"""Which record: one learner for a tool's results and for the page."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from math import inf, log2

from skilllab.core.program import expressions as e
from skilllab.core.program.formats import is_number
from skilllab.synthesis.explain.chance import PLAIN, weigh
from skilllab.synthesis.explain.conjunctions import (
    DEAREST,
    WANTED_BONUS,
    Conjunction,
    conjunctions,
    is_naming,
)
from skilllab.synthesis.explain.conversions import as_number
from skilllab.synthesis.explain.filters import NEAR
from skilllab.synthesis.explain.guess import MARGIN, Guess
from skilllab.synthesis.explain.rankings import Ranking, rankings_of, tie_break
from skilllab.synthesis.explain.table import Table, table_of
from skilllab.synthesis.explain.terms import Term, terms_of
from skilllab.synthesis.situation import Situation
from skilllab.synthesis.words import Hints, is_identifier

IGNORING = 1.5
"""What a ranking assumes besides, if the goal names another measure that the rule leaves out."""


@dataclass(frozen=True)
class Fit:
    """A rule that picks what was picked."""

    cost: float
    test: Conjunction
    rule: e.Rule
    by: Term | None
    rule_cost: float
    ranking: Ranking | None = None

    def pick(self, table: Table, rankings: Sequence[Ranking]) -> e.Pick:
        records = self.test.over(table.source.expr)
        if self.ranking and self.by and self.rule in ("lowest", "highest"):
            second = tie_break(table, self.ranking, self.test.passed, rankings)
            if second and second.by:
                best = e.Best(records=records, rule=self.rule, by=self.by.expr)
                return e.Pick(records=best, rule=second.rule, by=second.by.expr)
        return e.Pick(records=records, rule=self.rule, by=self.by.expr if self.by else None)

    def predicted(self, table: Table, groups: Sequence[Sequence[int]]) -> float:
        sizes = zip(self.test.open(table), map(len, groups), strict=True)
        return sum(log2(max(among / alike, 1)) for among, alike in sizes)

    def assumed(self, hints: Hints, table: Table) -> float:
        if self.rule == "only" and len(self.test.filters) < 2:
            return 0  # a record that is known by one of its values
        assumed = self.test.assumed + max(self.rule_cost, 0)
        if self.by and self.rule != "nth" and not hints.state(self.rule):
            used = {self.by.name, *(one.column for one in self.test.filters)}
            ignores = any(hints.name(m.name) and m.name not in used for m in table.measures)
            return assumed + IGNORING * ignores
        return assumed


def which_record(
    situation: Situation, source: Term, chosen: Sequence[Sequence[int]], reach: float = inf
) -> list[Guess]:
    """Rules that pick, on each occasion, a record at one of the `chosen` places."""
    table = table_of(source)
    near = picks(situation, table, chosen, NEAR)
    is_settled = any(guess.cost - source.cost <= NEAR + 1 for guess in near)
    return near if is_settled or reach == NEAR else picks(situation, table, chosen, reach)


def picks(
    situation: Situation, table: Table, chosen: Sequence[Sequence[int]], reach: float
) -> list[Guess]:
    groups = [[span[at] for at in places] for span, places in zip(table.spans, chosen, strict=True)]
    rankings = list(rankings_of(situation, table, groups))
    places = list(places_of(situation, table))
    fits: list[Fit] = []
    for test in conjunctions(situation, table, groups, reach):
        for ranking in rankings:
            if ranking.decides(test.passed):
                same = ranking.by and any(one.column == ranking.by.name for one in test.filters)
                names = ranking.rule == "only" and any(
                    is_naming(one, table) for one in test.filters
                )
                cost = test.cost + ranking.cost - 0.5 * bool(same) - 1.4 * names
                cost += 0.5 * (ranking.rule == "only" and not test.filters)
                fits.append(Fit(cost, test, ranking.rule, ranking.by, ranking.cost, ranking))
        if len(test.filters) < 2 and all(test.passed >> group[0] & 1 for group in groups):
            ranks = tuple(
                (test.passed & (2 << group[0]) - (1 << span.start)).bit_count()
                for span, group in zip(table.spans, groups, strict=True)
            )
            fits += [
                Fit(test.cost + p.cost, test, "nth", p, p.cost)
                for p in places
                if p.values == ranks and not (test.filters and counts_across_pages(p))
            ]
            if len(set(ranks)) == 1 and ranks[0] > 1:
                cost = -0.5 if situation.task.hints.place(ranks[0]) else 2.5 + (len(ranks) == 1)
                place = Term(e.Const(value=ranks[0]), ranks, cost, "")
                fits.append(Fit(test.cost + cost, test, "nth", place, min(cost, PLAIN)))
    limit = min(min((fit.cost for fit in fits), default=0) + MARGIN, DEAREST)
    guesses = []
    for fit in (fit for fit in fits if fit.cost <= limit):
        pick, assumed = fit.pick(table, rankings), fit.assumed(situation.task.hints, table)
        weigh(situation.task, pick, assumed, partial(fit.predicted, table, groups))
        guesses.append(Guess(pick, table.source.cost + fit.cost))
    return guesses


def counts_across_pages(place: Term) -> bool:
    """Such a place counts every record, so no filter goes with it."""
    return isinstance(place.expr, e.Apply) and place.expr.function == "place_on_page"


def places_of(situation: Situation, table: Table) -> Iterator[Term]:
    """Inputs that may give a place in a list."""
    for term in terms_of(situation):
        number = (
            as_number(term) if term.given and term.whole and not is_identifier(term.name) else None
        )
        if number and all(map(is_number, number.values)):
            bonus = WANTED_BONUS * (term.input in situation.idle) - 1.5 * (not term.varies)
            yield Term(number.expr, number.values, number.cost + 0.5 - bonus, term.name)
            shifted = number.through("add", 1, cost=1.5 - bonus)
            yield shifted
            size, *others = set(map(len, table.spans))
            is_place = term.input and not situation.task.hints.comparison(term.input)
            is_paged = not others and 1 < size < max(number.values)
            if is_place and is_paged and len(set(number.values)) > 2:
                yield number.through("place_on_page", size, cost=-0.5 - bonus)
