"""Ways to turn one value into another: parts of text, case, numbers and dates."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import product

from skilllab.core.program import expressions as e
from skilllab.core.program.formats import NUMBER, is_number, month_of, number_of, read_date, text_of
from skilllab.core.values import Json
from skilllab.synthesis.explain.terms import Term

CASES = {"lower": 1.0, "upper": 1.0, "capitalize": 1.5, "title": 1.0, "trim": 1.5}
REWRITES = {"slug": 1.6, "digits": 1.6, "file_name": 1.2, "url_query": 1.5, "url_part": 1.5}
NUMBER_LOOKS = {"1234.50": 1.0, "1,234.50": 1.5, "1,235": 1.5, "1234.5": 1.6, "1.234,50": 1.6}
NUMBER_LOOKS |= {"1234,50": 1.6, "1235": 2.5}
MARKS = ("@", ",", ":", "/", "-", ".", "|", "_", ">")
PLACES = (1, -1, 2, 3, -2, 4, 5)
LONGEST_SOURCE = 2000


def days() -> Iterator[tuple[str, float]]:
    for mark, size, year in product("/.-", (2, 1), ("YYYY", "YY")):
        day, month, cost = "D" * size, "M" * size, 0.5 * (size == 1) + 0.5 * (year == "YY")
        yield mark.join((day, month, year)), cost
        yield mark.join((month, day, year)), cost + 0.5 * (mark == ".")
    weekdays, forms = ("", "dddd, ", "ddd, ", "ddd "), ("# D, YYYY", "D # YYYY", "# D YYYY")
    for weekday, day, month in product(weekdays, ("D", "DD", "Do"), ("MMMM", "MMM")):
        for form in (*forms, "D-#-YYYY", "# D", "D #"):
            cost = 0.5 * (day == "DD") + 0.1 * (month == "MMM")
            yield weekday + form.replace("D", day).replace("#", month), cost


DAYS = {"YYYY-MM-DD": 0.0, "YYYY/MM/DD": 0.0, "YYYYMMDD": 0.5, **dict(days())}
DAYS |= {"MMMM YYYY": 0.0, "MMM YYYY": 0.1, "YYYY-MM": 0.0, "MM/YYYY": 0.0, "MM/YY": 0.5}
TIMES = {"HH:mm": 0.0, "H:mm": 0.5, "HH:mm:ss": 0.0, "h:mm A": 0.0, "h:mm a": 0.0, "h:mma": 0.0}
TIMES |= {"h:mmA": 0.0, "hh:mm A": 0.5}
MOMENTS = (
    DAYS | TIMES | {f"YYYY-MM-DD{gap}{time}": 0.0 for gap in "T " for time in ("HH:mm", "HH:mm:ss")}
)
"""Each pattern with what it costs. Of two that fit, the more usual is cheaper."""
DATE_PARTS = {
    "D": 0.3,
    "DD": 0.8,
    "MMMM": 0.3,
    "MMM": 0.4,
    "M": 0.3,
    "MM": 0.8,
    "YYYY": 0.3,
    "dddd": 0.3,
}
DATE_LIKE = re.compile(r"\d[-/.:]\d|\d{8}|\d.*[A-Za-z]{3}|[A-Za-z]{3}.*\d")
QUANTITY = re.compile(
    r"(?:[A-Z]{3} |[^\w]{0,3})\d[\d.,\u00a0\u202f]*\W{0,2}(?:[^\W\d]+\W{0,2}){0,2}"
)


@lru_cache(maxsize=8192)
def patterns_of(text: str) -> frozenset[str]:
    if len(text) > 40 or not DATE_LIKE.search(text):
        return frozenset()
    return frozenset(pattern for pattern in MOMENTS if read_date(text, pattern))


def as_dates(term: Term) -> list[Term]:
    """Each reading of it as a date or a time."""
    if not term.has(str):
        return []
    patterns = patterns_of(term.known[0])
    texts = set(term.known) if patterns else ()
    patterns = frozenset(p for p in patterns if all(read_date(text, p) for text in texts))
    return [
        term.through("date", pattern, cost=0.3 + cost)
        for pattern, cost in MOMENTS.items()
        if pattern in patterns and not (cost and simpler(pattern) & patterns - {pattern})
    ]


def pattern_of(date: Term) -> str:
    """The pattern by which one of `as_dates` was read."""
    assert isinstance(date.expr, e.Apply) and isinstance(date.expr.args[1], e.Const)
    return str(date.expr.args[1].value)


def simpler(pattern: str) -> set[str]:
    return {pattern.replace("DD", "D")} if "MMM" in pattern else set()


def as_number(term: Term) -> Term | None:
    """It as a quantity, if that is all it says: 3, "$1,204.50", "4.5 stars", "Page 2"."""
    known = [value for value in term.known if value != ""]
    if known and all(map(is_number, known)):
        return term.through("number", cost=0.05) if "" in term.values else term
    if not known or not term.has(str):
        return None
    if all(map(month_of, known)):
        return term.through("month", cost=0.05)
    counted = [text for text in known if len(text) < 40 and len(NUMBER.findall(text)) == 1]
    worded = {NUMBER.sub("#", text) for text in counted}
    if 5 * len(counted) >= 4 * len(known) and (
        len(worded) == 1 or all(map(QUANTITY.fullmatch, counted))
    ):
        return term.through("number", cost=0.05)
    spelled = all(text.isalpha() and number_of(text) for text in known)
    return term.through("number", cost=0.05) if spelled else None


def extracts(term: Term, wanted: Sequence[str] = ()) -> Iterator[Term]:
    """Parts of a text. With `wanted`, also those found by the text around them."""
    texts = term.known
    for place in PLACES if any(" " in text.strip() for text in texts) else ():
        further = 0.1 * (abs(place) - 1) + 0.05 * (place < 0)
        yield term.through("word", place, cost=1.2 + further, at=1)
        yield term.through("bare_word", place, cost=1.7 + further, at=1)
    for mark in (mark for mark in MARKS if 2 * sum(mark in text for text in texts) > len(texts)):
        for place in PLACES[:4]:
            yield term.through("part", place, mark, cost=1.3 + 0.1 * (abs(place) - 1), at=1)
    if wanted and term.whole:
        yield from between(term, wanted)
        for size in sorted({1, len(wanted[0])}):
            yield term.through("head", size, cost=2.4, at=1)
            yield term.through("tail", size, cost=2.4, at=1)


def between(term: Term, wanted: Sequence[str]) -> Iterator[Term]:
    """The wanted text by what always comes before and after it."""
    lead, found, trail = term.values[0].partition(wanted[0]) if wanted[0] else ("", "", "")
    if not found:
        return
    befores = [lead[start.start() :] for start in re.finditer(r"\w+|[^\w\s]", lead)][-3:]
    afters = [trail[: end.end()] for end in re.finditer(r"\w+|[^\w\s]", trail)][:1]
    befores = sorted(befores, key=lambda text: (not re.search(r"\w", text), len(text)))
    for before, after in product(befores or [""], [*afters, trail[:1], ""] if trail else [""]):
        cut = term.through("between", before, after, cost=0.6)
        if list(cut.values) == list(wanted):
            yield cut
            return


def writings(term: Term, wanted: Sequence[str]) -> Iterator[Term]:
    """Other ways to write a value."""
    if term.has(str):
        for function, cost in (CASES | REWRITES).items():
            yield term.through(function, cost=cost)
        for old, new in (" ", ""), (" ", "_"), (" ", "-"), ("-", ""), ("_", " "), (",", ""):
            if any(old in text for text in term.known):
                yield term.through("replace", old, new, cost=2.1)
    if number := as_number(term):
        if number is not term:
            yield term.through("number", cost=0.4 if all(map(is_plain, wanted)) else 1.7)
        for look, cost in NUMBER_LOOKS.items():
            yield term.through("write_number", look, cost=cost)
        yield number.through("ordinal", cost=1.2)
    for date in as_dates(term):
        for pattern, cost in (MOMENTS | DATE_PARTS).items():
            if all(mark in wanted[0] for mark in re.findall(r"\W", pattern)):
                yield date.through("write_date", pattern, cost=0.4 + cost)


def is_plain(text: str) -> bool:
    return not re.search(r"\d[.,]\d\d\b", text)


def pieces(term: Term, wanted: Sequence[str]) -> Iterator[Term]:
    """All that can be made of a term which shows within the wanted text on every occasion."""

    def shows(piece: Term, fold: bool = False) -> bool:
        return all(
            value not in (None, "")
            and (text_of(value).casefold() in text.casefold() if fold else text_of(value) in text)
            for value, text in zip(piece.values, wanted, strict=True)
        )

    if term.has(list) and max(map(len, term.known)) > 1:
        yield from filter(
            shows, (term.through("join", mark, cost=1) for mark in (", ", ",", " ", "\n", "; "))
        )
    if (
        not term.scalar
        or not term.whole
        or term.has(bool)
        or max(map(size_of, term.values)) > LONGEST_SOURCE
    ):
        return
    if not overlaps(text_of(term.values[0]), wanted[0], term.given):
        return
    parts = [part for part in extracts(term, wanted) if part.whole] if term.has(str) else []
    for source in (term, *parts):
        if shows(source):
            yield source
        if source is term or shows(source, fold=True) or as_number(source) or as_dates(source):
            for piece in writings(source, wanted):
                if piece.values not in (source.values, term.values) and shows(piece):
                    yield piece


def overlaps(source: str, wanted: str, by_initial: bool) -> bool:
    """A quick test that any piece passes."""
    source, wanted = source.casefold(), wanted.casefold()
    digits = re.sub(r"[\W_]", "", wanted)
    return (
        wanted in source
        or any(word in wanted or word in digits for word in re.findall(r"[^\W_]+", source))
        or bool(patterns_of(source))
        or (by_initial and (source[:1] in wanted or not source.isascii()))
    )


def size_of(value: Json) -> int:
    return len(text_of(value))
