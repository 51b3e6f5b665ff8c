"""Numbers that are worked out from others."""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from itertools import combinations, permutations, product

from skilllab.core.program import expressions as e
from skilllab.core.program.formats import NUMBER, number_of, tidy
from skilllab.core.program.functions import FUNCTIONS
from skilllab.synthesis.explain.conversions import as_dates, as_number, pattern_of
from skilllab.synthesis.explain.terms import Term, distinct, lists_of, parts_of
from skilllab.synthesis.situation import Situation
from skilllab.synthesis.words import is_identifier

OPERATIONS = {"add": 1.5, "subtract": 1.5, "multiply": 1.6, "divide": 2.1}
OPERATIONS |= {"lesser": 2.1, "greater": 2.1, "divide_up": 2.6}
PERCENTAGES = {"percent": 2.1, "percent_less": 1.6, "percent_more": 1.6}
SYMMETRIC = {"add", "multiply", "lesser", "greater"}
LATER = {"later": timedelta(days=1), "minutes_later": timedelta(minutes=1)}
EXTREMES = {"lowest": "least", "highest": "most"}
PAGE_SIZES = range(2, 101)
MAX_OPERANDS = 24
MAX_NUMBERS = 4
MAX_LISTS = 4
parse = datetime.fromisoformat


def totals(situation: Situation) -> Iterator[Term]:
    """How long each list is; each column's sum and extremes; and the sum of a product of two."""
    stated = situation.task.hints.state
    summaries = {"sum": 1.2} | {f: 0.3 if stated(rule) else 1.7 for rule, f in EXTREMES.items()}
    for source in lists_of(situation)[:MAX_LISTS]:
        yield source.through("count", cost=0.8)
        records = Term(e.IT, tuple(record for records in source.known for record in records), 0, "")
        columns = [c for c in parts_of(records) if as_number(c) and not is_identifier(c.name)]
        tried = [(f, c.expr, c.name, cost) for f, cost in summaries.items() for c in columns]
        for left, right in combinations(columns[:MAX_NUMBERS], 2):
            tried.append(("sum", e.apply("multiply", left.expr, right.expr), left.name, 1.7))
        for function, value, name, cost in tried:
            expr = e.apply(function, e.Each(records=source.expr, value=value))
            yield Term(expr, situation.values(expr), source.cost + cost, name)


def spans_of_days(terms: Sequence[Term]) -> Iterator[Term]:
    dates = [date for term in terms if term.whole for date in as_dates(term)[:1]]
    for start, end in permutations(dates[:MAX_NUMBERS], 2):
        days = tuple(map(FUNCTIONS["days_between"], zip(start.values, end.values, strict=True)))
        if min(days) >= 0:
            expr = e.apply("days_between", start.expr, end.expr)
            yield Term(expr, days, 0.8 + start.cost + end.cost, "days")


def worked_out(terms: Sequence[Term], texts: Sequence[str], stated: set[float]) -> Iterator[Term]:
    """Terms for a number within the texts, or for the date that they are."""
    if dates := as_dates(Term(e.IT, tuple(texts), 0, "")):
        yield from later_dates(terms, dates, stated)
        return
    numbers = [[number_of(found[0]) or 0 for found in NUMBER.finditer(text)] for text in texts]
    if len(set(map(len, numbers))) == 1 and len(numbers[0]) <= MAX_NUMBERS:
        for wanted in zip(*numbers, strict=True):
            if len(numbers[0]) == 1 or len(set(wanted)) > 1:
                yield from (
                    term for term in map(as_number, terms) if term and term.values == wanted
                )
                yield from sums(terms, wanted, stated)


def later_dates(terms: Sequence[Term], dates: Sequence[Term], stated: set[float]) -> Iterator[Term]:
    starts = [start for term in terms if term.whole for start in as_dates(term)]
    for start, date, (function, unit) in product(starts, dates, LATER.items()):
        moments = zip(start.values, date.values, strict=True)
        gaps = [tidy((parse(end) - parse(begin)) / unit) for begin, end in moments]
        counts = [
            number for term in terms if (number := as_number(term)) and list(number.values) == gaps
        ]
        is_natural = gaps[0] % 1 == 0 and (function == "later" or 0 < abs(gaps[0]) < 24 * 60)
        if len(set(gaps)) == 1 and is_natural and (start.varies or gaps[0] in stated):
            counts.append(Term(e.Const(value=gaps[0]), tuple(gaps), 0.8, ""))
        for days in counts:
            expr = e.apply(function, start.expr, days.expr)
            moment = Term(expr, date.values, 0.8 + start.cost + days.cost + date.cost, "")
            yield moment.through("write_date", pattern_of(date), cost=0)


def sums(terms: Sequence[Term], wanted: Sequence[float], stated: set[float]) -> Iterator[Term]:
    """One operation on two terms, or on a term and a constant, that gives the wanted numbers."""
    numbers = (as_number(term) for term in terms if not is_identifier(term.name))
    operands = distinct([number for number in numbers if number and number.whole])[:MAX_OPERANDS]
    for left, right in permutations(operands, 2):
        could_be_a_share = all(0 < value < 100 for value in right.values)
        for name, cost in (OPERATIONS | (PERCENTAGES if could_be_a_share else {})).items():
            if name in SYMMETRIC and operands.index(left) > operands.index(right):
                continue
            values = tuple(
                FUNCTIONS[name](pair) for pair in zip(left.values, right.values, strict=True)
            )
            if values in (left.values, right.values):
                continue
            cost += 0.5 * (left.cost + right.cost) - 0.5 * (name == "percent" and right.given)
            yield from matching(
                Term(e.apply(name, left.expr, right.expr), values, cost, ""), wanted
            )
    for term, size in product(operands, PAGE_SIZES):
        if term.input and len(set(wanted)) > 2 and size < max(term.values):
            yield from matching(term.through("pages_before", size, cost=2.0), wanted)
    for term in operands:
        value, goal = next(
            (pair for pair in zip(term.values, wanted, strict=True) if pair[0]), (1, 0)
        )
        shift = "add" if goal > value else "subtract"
        ratios = {tidy(round(goal / value, places)) for places in (2, 3)} - {0, 1}
        for name, constant in (
            (shift, tidy(abs(goal - value))),
            *(("multiply", r) for r in sorted(ratios)),
        ):
            is_stated = not stated.isdisjoint(
                (constant, tidy(constant * 100), tidy(abs(constant - 1) * 100))
            )
            if constant and (term.varies or is_stated):
                cost = 1.5 if is_stated else 2.3 if len(set(term.values)) > 2 else 3
                yield from matching(term.through(name, constant, cost=cost), wanted)


def matching(term: Term, wanted: Sequence[float]) -> Iterator[Term]:
    if term.whole and abs(term.values[0] - wanted[0]) < 0.01:
        rounded = (term, term.through("round", 2, cost=0.3))
        yield from [result for result in rounded if list(result.values) == list(wanted)][:1]
