"""Which record, and which records: one learner for a tool's results and for the page."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from itertools import combinations, product
from math import inf
from operator import and_, itemgetter

from skilllab.core.program import expressions as e
from skilllab.core.program.formats import is_number
from skilllab.core.program.functions import FUNCTIONS
from skilllab.core.screen.records import OF_ROW
from skilllab.synthesis.explain.conversions import as_number
from skilllab.synthesis.explain.filters import NEAR, Filter, Filters, bits
from skilllab.synthesis.explain.guess import MARGIN, Guess
from skilllab.synthesis.explain.table import Table
from skilllab.synthesis.explain.terms import Term, terms_of
from skilllab.synthesis.situation import Situation
from skilllab.synthesis.words import is_identifier

WIDTHS = {1: 200, 2: 36, 3: 14, 4: 8}
"""How many of the cheapest filters are tried in conjunctions of each size."""
WANTED_BONUS = 5.0
FAR_FETCHED = 2.0
"""A test that costs this much and that every record passes is no use for an idle input."""
ANY_ONE = r"\bany\b|\ban? \w+ (that|which|whose)\b"
ONE_OR_OTHER = r"\bor (?!more|less|fewer|better|higher|lower|over|under|above|below|later|earlier)"
DEAREST = 6.5


@dataclass(frozen=True)
class Conjunction:
    filters: tuple[Filter, ...]
    passed: int
    cost: float

    def over(self, records: e.Expr) -> e.Expr:
        tests = [one.expr for one in self.filters]
        if not tests:
            return records
        return e.Where(
            records=records, test=tests[0] if len(tests) == 1 else e.apply("and", *tests)
        )


@dataclass(frozen=True)
class Ranking:
    rule: e.Rule
    by: Term | None
    winners: int
    ahead: int
    """The records that would win instead, unless a filter takes them out."""
    cost: float
    tied: Sequence[int] = ()
    """For each occasion, those level with the winner, if the goal does not excuse that."""

    def decides(self, passed: int) -> bool:
        """Whether it picks the winners from these records. If it always ties, it says nothing."""
        always_ties = bool(self.tied) and all(passed & level for level in self.tied)
        return not passed & self.ahead and passed & self.winners == self.winners and not always_ties


def conjunctions(
    situation: Situation, table: Table, groups: Sequence[Sequence[int]], reach: float
) -> list[Conjunction]:
    wanted = situation.idle

    def price(one: Filter) -> float:
        return one.cost + 0.5 * (one.passed == table.all)

    useful = [
        one
        for one in Filters(situation, table, groups, reach)
        if one.passed != table.all
        or (one.input in wanted and one.cost < FAR_FETCHED)
        or is_naming(one, table)
    ]
    useful.sort(key=lambda one: price(one) - WANTED_BONUS * (one.input in wanted))
    found = [Conjunction((), table.all, 0)]
    for size, width in WIDTHS.items():
        for some in combinations(useful[:width], size):
            used = wanted.intersection(one.input for one in some)
            cost = sum(map(price, some)) + 0.5 * (size - 1) * (not used) - WANTED_BONUS * len(used)
            if cost <= DEAREST:
                passed = reduce(and_, (one.passed for one in some))
                found.append(Conjunction(some, passed, cost))
    return found


def alternatives(
    situation: Situation, table: Table, taken: Sequence[int], left: int, reach: float
) -> Iterator[Conjunction]:
    """Pairs of tests joined by "or". No record of those that were `left` passes either."""
    sound = [one for one in Filters(situation, table, [taken], reach) if not one.passed & left]
    for one, other in combinations(sorted(sound, key=lambda one: one.cost)[: WIDTHS[2]], 2):
        passed, used = one.passed | other.passed, situation.idle & {one.input, other.input}
        cost = 0.5 + one.cost + other.cost - WANTED_BONUS * len(used)
        if used or passed not in (one.passed, other.passed):
            either = replace(one, expr=e.apply("or", one.expr, other.expr), passed=passed)
            yield Conjunction((either,), passed, cost)


def is_naming(one: Filter, table: Table) -> bool:
    """A lone record that an input names was chosen for that, though nothing else was on offer."""
    is_exact = isinstance(one.expr, e.Apply) and one.expr.function == "equals"
    return is_exact and one.input is not None and all(len(span) == 1 for span in table.spans)


def which_record(
    situation: Situation, source: Term, chosen: Sequence[Sequence[int]]
) -> list[Guess]:
    """Rules that pick, on each occasion, a record at one of the `chosen` places."""
    table = Table(source)
    near = picks(situation, table, chosen, NEAR)
    is_settled = any(guess.cost - source.cost <= NEAR + 1 for guess in near)
    return near if is_settled else picks(situation, table, chosen, inf)


def picks(
    situation: Situation, table: Table, chosen: Sequence[Sequence[int]], reach: float
) -> list[Guess]:
    source = table.source
    groups = [[span[at] for at in places] for span, places in zip(table.spans, chosen, strict=True)]
    rankings = list(rankings_of(situation, table, groups))
    places = list(places_of(situation, table))
    fits: list[tuple[float, Conjunction, e.Rule, e.Expr | None]] = []
    for test in conjunctions(situation, table, groups, reach):
        for ranking in rankings:
            if ranking.decides(test.passed):
                same = ranking.by and any(one.column == ranking.by.name for one in test.filters)
                names = ranking.rule == "only" and any(
                    is_naming(one, table) for one in test.filters
                )
                cost = test.cost + ranking.cost - 0.5 * bool(same) - 1.4 * names
                cost += 0.5 * (ranking.rule == "only" and not test.filters)
                fits.append((cost, test, ranking.rule, ranking.by.expr if ranking.by else None))
        if len(test.filters) < 2 and all(test.passed >> group[0] & 1 for group in groups):
            ranks = tuple(
                (test.passed & (2 << group[0]) - (1 << span.start)).bit_count()
                for span, group in zip(table.spans, groups, strict=True)
            )
            fits += [
                (test.cost + p.cost, test, "nth", p.expr)
                for p in places
                if p.values == ranks and not (test.filters and counts_across_pages(p))
            ]
            if len(set(ranks)) == 1 and ranks[0] > 1:
                cost = -0.5 if situation.task.hints.place(ranks[0]) else 2.5 + (len(ranks) == 1)
                fits.append((test.cost + cost, test, "nth", e.Const(value=ranks[0])))
    best = min(map(itemgetter(0), fits), default=0)
    return [
        Guess(e.Pick(records=test.over(source.expr), rule=rule, by=by), source.cost + cost)
        for cost, test, rule, by in fits
        if cost <= min(best + MARGIN, DEAREST)
    ]


def rankings_of(
    situation: Situation, table: Table, groups: Sequence[Sequence[int]]
) -> Iterator[Ranking]:
    hints, spans = situation.task.hints, table.spans
    chosen = bits(at for group in groups for at in group)
    if all(len(group) == 1 for group in groups):
        yield Ranking("only", None, chosen, table.all & ~chosen, 0)
    pairs = list(zip(spans, groups, strict=True))
    ahead = sum((1 << group[0]) - (1 << span.start) for span, group in pairs)
    yield Ranking(
        "first",
        None,
        bits(g[0] for g in groups),
        ahead,
        1.1 - 1.6 * (hints.state("first") or hints.say(ANY_ONE)),
    )
    behind = sum((1 << span.stop) - (2 << group[-1]) for span, group in pairs)
    yield Ranking(
        "last", None, bits(g[-1] for g in groups), behind, 1.2 - 1.7 * hints.state("last")
    )
    keys = [key for key in table.measures if not is_identifier(key.name) or hints.name(key.name)]
    if hints.say("alphabet"):
        keys += [
            column for column in table.columns if column.has(str) and not is_identifier(column.name)
        ]
    if hints.say("closest|nearest"):
        keys += distances(situation, table)
    for key in keys:
        values = key.values
        if any(values[at] is None for group in groups for at in group):
            continue
        rules: list[e.Rule] = ["lowest", "highest"]
        for rule, best in zip(rules, (min, max), strict=True):
            winners = [best(group, key=values.__getitem__) for group in groups]
            ahead = bits(
                at
                for span, winner in zip(spans, winners, strict=True)
                for at in span
                if values[at] is not None and best(values[winner], values[at]) != values[winner]
            )
            support = hints.state(rule, key.name)
            tied = [
                bits(at for at in span if values[at] == values[winner] and at not in group)
                for span, group, winner in zip(spans, groups, winners, strict=True)
            ]
            is_asked = support >= 0.9 and not key.name.startswith(OF_ROW)  # all its controls tie
            vague = any(tied) and not is_asked  # a key on which many tie explains little
            cost = 1.2 + key.cost - 1.8 * support + 0.8 * vague
            if is_asked or len(set(values)) > 1:
                yield Ranking(rule, key, bits(winners), ahead, cost, () if is_asked else tied)


def distances(situation: Situation, table: Table) -> Iterator[Term]:
    """How far each record's number lies from an input's."""
    given = (as_number(term) for term in terms_of(situation) if term.input and term.whole)
    for aim, key in product(filter(None, given), table.amounts):
        pairs = zip(key.values, (aim.values[owner] for owner in table.owners), strict=True)
        values = tuple(map(FUNCTIONS["distance"], pairs))
        yield Term(e.apply("distance", key.expr, aim.expr), values, key.cost - 0.5, key.name)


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


def which_records(
    situation: Situation, source: Term, chosen: Sequence[Sequence[int]], prefix: bool = False
) -> list[Guess]:
    """Filters that leave just the chosen records. With `prefix`, later ones do not count."""
    table = Table(source)
    pairs = list(zip(table.spans, chosen, strict=True))
    taken = [span[at] for span, places in pairs for at in places]
    judged = table.all
    if prefix:
        judged = bits(at for span, places in pairs for at in span[: max(places, default=-1) + 1])
    wanted = bits(taken)
    for reach in (NEAR, inf):
        tests = conjunctions(situation, table, [[at] for at in taken], reach)
        if situation.task.hints.say(ONE_OR_OTHER):
            tests += alternatives(situation, table, taken, judged & ~wanted, reach)
        fits = [test for test in tests if test.passed & judged == wanted]
        if any(test.cost <= NEAR for test in fits):
            break
    return [Guess(test.over(source.expr), source.cost + test.cost) for test in fits]
