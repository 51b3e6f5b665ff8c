"""Rules that rank records: the three largest, the second cheapest."""

from collections.abc import Callable, Iterator, Sequence
from itertools import product
from typing import Literal

from skilllab.core.program import expressions as e
from skilllab.core.program.formats import CARDINALS
from skilllab.core.program.frame import ranked
from skilllab.synthesis.explain.conjunctions import Conjunction, conjunctions
from skilllab.synthesis.explain.conversions import as_number
from skilllab.synthesis.explain.filters import NEAR
from skilllab.synthesis.explain.guess import Guess
from skilllab.synthesis.explain.keys import keys_of
from skilllab.synthesis.explain.table import table_of
from skilllab.synthesis.explain.terms import Term, terms_of
from skilllab.synthesis.situation import Situation

RULES: tuple[Literal["lowest", "highest"], ...] = ("lowest", "highest")
MAX_TESTS = 40


def top_records(
    situation: Situation, source: Term, taken: Sequence[Sequence[int]], *, in_rank_order: bool
) -> Iterator[Guess]:
    """Rules that give just the records at the `taken` places, in that order if it is by rank."""
    sizes = [len(places) for places in taken]
    counts = list(numbers_for(situation, sizes, situation.task.hints.count))
    arrange = list if in_rank_order else sorted
    for top, orders in standings(situation, source, taken) if counts or in_rank_order else ():
        if in_rank_order and orders == list(taken):
            yield top
            continue
        cases = zip(orders, sizes, taken, strict=True)
        if all(arrange(order[:size]) == arrange(places) for order, size, places in cases):
            for count in counts:
                update = {"count": count.expr, "in_rank_order": in_rank_order}
                yield Guess(top.expr.model_copy(update=update), top.cost + count.cost)


def best_first(
    situation: Situation, source: Term, tried: Sequence[Sequence[int]]
) -> Iterator[Guess]:
    """Orders that begin with the records that a search tried."""
    for top, orders in standings(situation, source, tried):
        if all(order[: len(some)] == some for order, some in zip(orders, tried, strict=True)):
            yield top


def runners_up(situation: Situation, source: Term, chosen: Sequence[int]) -> Iterator[Guess]:
    """Rules that give the record at a place in a ranking, other than always the first."""
    hints = situation.task.hints

    def is_stated(rank: int) -> bool:
        return hints.place(rank) or any(map(hints.count, range(rank, len(CARDINALS) + 1)))

    is_counted = any(term.input and as_number(term) for term in terms_of(situation))
    if not is_counted and not any(map(is_stated, range(2, len(CARDINALS) + 1))):
        return
    for top, orders in standings(situation, source, [[at] for at in chosen]):
        if all(at in order for at, order in zip(chosen, orders, strict=True)):
            ranks = [order.index(at) + 1 for at, order in zip(chosen, orders, strict=True)]
            for rank in numbers_for(situation, ranks, is_stated):
                records = top.expr.model_copy(update={"count": rank.expr})
                yield Guess(e.Pick(records=records, rule="nth", by=rank.expr), top.cost + rank.cost)


def numbers_for(
    situation: Situation, wanted: Sequence[int], is_stated: Callable[[int], bool]
) -> Iterator[Guess]:
    """An input that has these values, or the one number that the goals state."""
    if max(wanted) < 2:
        return
    for term in terms_of(situation):
        if term.input and (number := as_number(term)) and list(number.values) == list(wanted):
            yield Guess(number.expr, number.cost - 0.5)
    if len(set(wanted)) == 1 and is_stated(wanted[0]):
        yield Guess(e.Const(value=wanted[0]), -0.5)


def standings(
    situation: Situation, source: Term, taken: Sequence[Sequence[int]]
) -> Iterator[tuple[Guess, list[list[int]]]]:
    """Each ranking that the goals may ask for, with its order of places on each occasion."""
    table, hints = table_of(source), situation.task.hints
    rules = [rule for rule in RULES if hints.state(rule)]
    groups = [[span[at]] for span, some in zip(table.spans, taken, strict=True) for at in some]
    tests: list[Conjunction] = conjunctions(situation, table, groups, NEAR) if rules else []
    keys = list(keys_of(situation, table)) if rules else []
    for test in sorted(tests, key=lambda test: test.cost)[:MAX_TESTS]:
        kept = table.places(test.passed)
        for key, rule in product(keys, rules):
            orders = [
                ranked([at - span.start for at in some], [key.values[at] for at in some], rule)
                for span, some in zip(table.spans, kept, strict=True)
            ]
            top = e.Top(records=test.over(source.expr), rule=rule, by=key.expr)
            cost = source.cost + test.cost + 1.2 + key.cost - 1.8 * hints.state(rule, key.name)
            yield Guess(top, cost), orders
