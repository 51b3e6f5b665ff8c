"""The functions that a program can apply. Most give null for an argument that they cannot read."""

import operator
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import accumulate, takewhile
from math import ceil
from pathlib import PurePath
from urllib.parse import quote, quote_plus

from skilllab.core.program import formats, lines, units
from skilllab.core.program.formats import is_number, number_of, text_of, tidy
from skilllab.core.screen.changes import masked
from skilllab.core.values import Json

MAX_COUNTED = 100_000
"""More than any loop may turn."""


@dataclass(frozen=True)
class Function:
    run: Callable[..., Json]
    words: str
    """With a `{}` for each argument. With none, it joins any number of arguments."""
    total: bool = False
    """It has an answer for null arguments too."""

    @property
    def arity(self) -> int | None:
        return self.words.count("{}") or None

    def __call__(self, args: Sequence[Json]) -> Json:
        if not self.total and None in args:
            return None
        try:
            return self.run(*args)
        except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError, re.error):
            return None


def plain(value: Json) -> str:
    return " ".join(text_of(value).split())


def equals(left: Json, right: Json) -> bool:
    """Exact, apart from white space and from how a number is written."""
    if isinstance(left, bool) != isinstance(right, bool):
        return plain(left).lower() == plain(right).lower()
    if is_number(left) != is_number(right):
        text = right if is_number(left) else left
        if isinstance(text, str) and not re.search(r"[^\W\d]", text):
            return len(formats.NUMBER.findall(text)) == 1 and number_of(left) == number_of(right)
    return bool(left == right) or (
        (not is_number(left) or not is_number(right)) and plain(left) == plain(right)
    )


def contains(whole: Json, part: Json) -> bool:
    if isinstance(whole, list):
        return any(equals(item, part) for item in whole)
    return plain(part).casefold() in plain(whole).casefold()


def mentions(whole: Json, part: Json) -> bool:
    """Whether a text has this one in it as whole words."""
    if not contains(whole, part):
        return False
    words = re.escape(plain(part).casefold())
    return bool(re.search(rf"(?<!\w)(?<!\w-){words}(?!-?\w)", plain(whole).casefold()))


def ordering(compare: Callable[[Json, Json], bool]) -> Callable[[Json, Json], bool]:
    def run(left: Json, right: Json) -> bool:
        if is_number(left) or is_number(right):
            left, right = number_of(left), number_of(right)
        return compare(left, right)

    return run


def arithmetic(combine: Callable[[Json, Json], float]) -> Callable[[Json, Json], float]:
    return lambda left, right: tidy(combine(number_of(left), number_of(right)))


def between(text: str, before: str, after: str) -> str:
    """An empty `before` is the start of the text, and an empty `after` its end."""
    rest = text[text.index(before) + len(before) :]
    return (rest[: rest.index(after)] if after else rest).strip()


def item(items: Sequence[str], place: int) -> str:
    """Counted from 1, or back from -1."""
    return items[place - 1 if place > 0 else place or len(items)]


def truth(value: Json) -> bool | None:
    words = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
    return words.get(text_of(value).strip().lower())


def all_of(*tests: Json) -> bool | None:
    return False if False in tests else None if None in tests else True


def any_of(*tests: Json) -> bool | None:
    return True if True in tests else None if None in tests else False


def again(record: Json, records: list[Json]) -> Json:
    """A record of the page as it is now, though its list may have been drawn afresh."""

    def texts(one: Json) -> list[str]:
        return [part for name, part in one.items() if name != "text" and isinstance(part, str)]

    same = [now for now in records if now["text"] == record["text"] and texts(now) == texts(record)]
    in_place = [now for now in same or records if now["ref"] == record["ref"]]
    if same:
        return (in_place or same)[0]
    title = next(filter(None, texts(record)), None)
    return in_place[0] if title in texts(in_place[0]) else None


def later(moment: str, **lengths: float) -> str:
    return (datetime.fromisoformat(moment) + timedelta(**lengths)).isoformat()


def instant(text: str) -> float:
    moment = datetime.fromisoformat(text)
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


def days_between(start: str, end: str) -> float:
    return tidy((datetime.fromisoformat(end) - datetime.fromisoformat(start)) / timedelta(days=1))


def within_total(records: list[Json], amounts: list[Json], limit: Json) -> list[Json]:
    totals = accumulate(amounts)
    return records[: len(list(takewhile(lambda total: total <= number_of(limit), totals)))]


FUNCTIONS = {
    # Text
    "text": Function(text_of, "{} as text"),
    "concat": Function(lambda *parts: "".join(map(text_of, parts)), " followed by "),
    "upper": Function(str.upper, "{} in capitals"),
    "lower": Function(str.lower, "{} in lower case"),
    "title": Function(str.title, "{} with each word capitalized"),
    "capitalize": Function(lambda text: text[:1].upper() + text[1:], "{} with a capital"),
    "trim": Function(plain, "{} without extra spaces"),
    "slug": Function(lambda text: "-".join(re.findall(r"\w+", text.lower())), "{} as a slug"),
    "url_part": Function(lambda text: quote(text_of(text), safe=""), "{} escaped for an address"),
    "url_query": Function(lambda text: quote_plus(text_of(text)), "{} escaped for a query"),
    "file_name": Function(lambda path: PurePath(path).name, "the file name of {}"),
    "digits": Function(lambda text: re.sub(r"\D", "", text) or None, "the digits of {}"),
    "replace": Function(str.replace, "{} with {} replaced by {}"),
    "word": Function(lambda place, text: item(text.split(), place), "word {} of {}"),
    "bare_word": Function(
        lambda place, text: item(text.split(), place).strip(".,;:!?\"'()"),
        "word {} of {} without punctuation",
    ),
    "part": Function(
        lambda place, text, mark: item(text.split(mark), place).strip(), "part {} of {} cut at {}"
    ),
    "head": Function(lambda size, text: text[:size], "the first {} characters of {}"),
    "tail": Function(lambda size, text: text[-size:], "the last {} characters of {}"),
    "between": Function(between, "the text in {} between {} and {}"),
    "split": Function(
        lambda text, mark: [part.strip() for part in text.split(mark) if part.strip()],
        "the parts of {} cut at {}",
    ),
    "join": Function(lambda items, mark: mark.join(map(text_of, items)), "{} joined by {}"),
    # Numbers and dates
    "number": Function(number_of, "{} as a number"),
    "month": Function(formats.month_of, "the number of the month {}"),
    "quantity": Function(units.quantity, "{} as one number"),
    "in_unit": Function(units.in_unit, "{} in {}"),
    "recency": Function(units.recency, "{} as a time"),
    "level": Function(units.level, "{} as a level"),
    "version": Function(units.version, "{} as a version"),
    "write_number": Function(
        lambda value, like: formats.write_number(tidy(number_of(value)), like),  # type: ignore[arg-type]
        "{} written like {}",
    ),
    "ordinal": Function(lambda value: formats.ordinal(int(value)), "{} as an ordinal"),
    "date": Function(formats.read_date, "{} read as {}"),
    "instant": Function(instant, "{} in universal time"),
    "or_else": Function(
        lambda one, other: other if one is None else one, "{}, or else {}", total=True
    ),
    "write_date": Function(formats.write_date, "{} and written as {}"),
    "later": Function(lambda moment, days: later(moment, days=days), "{} plus {} days"),
    "minutes_later": Function(lambda at, count: later(at, minutes=count), "{} plus {} minutes"),
    "days_between": Function(days_between, "the days from {} to {}"),
    "add": Function(arithmetic(operator.add), "{} plus {}"),
    "subtract": Function(arithmetic(operator.sub), "{} minus {}"),
    "multiply": Function(arithmetic(operator.mul), "{} times {}"),
    "divide": Function(arithmetic(operator.truediv), "{} divided by {}"),
    "divide_up": Function(arithmetic(lambda a, b: ceil(a / b)), "{} divided by {}, rounded up"),
    "percent": Function(arithmetic(lambda a, b: a * b / 100), "{} times {} per cent"),
    "percent_less": Function(arithmetic(lambda a, b: a - a * b / 100), "{} less {} per cent"),
    "percent_more": Function(arithmetic(lambda a, b: a + a * b / 100), "{} plus {} per cent"),
    "lesser": Function(arithmetic(min), "the lesser of {} and {}"),
    "greater": Function(arithmetic(max), "the greater of {} and {}"),
    "distance": Function(arithmetic(lambda a, b: abs(a - b)), "distance between {} and {}"),
    "round": Function(lambda value, places: tidy(round(value, places)), "{} to {} decimals"),
    "pages_before": Function(
        lambda place, size: (int(place) - 1) // size, "the pages before item {}, at {} a page"
    ),
    "place_on_page": Function(
        lambda place, size: (int(place) - 1) % size + 1, "the place of item {}, at {} a page"
    ),
    # Lists
    "but_last": Function(lambda items: items[:-1], "all but the last of {}"),
    "list": Function(lambda *items: list(items), ", ", total=True),
    "count": Function(len, "the number of {}"),
    "sum": Function(lambda items: tidy(sum(map(number_of, items))), "the sum of {}"),  # type: ignore[arg-type]
    "least": Function(lambda items: min(map(number_of, items)), "the least of {}"),  # type: ignore[type-var]
    "most": Function(lambda items: max(map(number_of, items)), "the greatest of {}"),  # type: ignore[type-var]
    "first": Function(lambda count, items: items[: max(int(count), 0)], "the first {} of {}"),
    "within_total": Function(within_total, "the first of {}, while {} add up to at most {}"),
    "without": Function(
        lambda items, others: [item for item in items if item not in others], "{}, apart from {}"
    ),
    "with": Function(lambda items, item: [*items, item], "{}, and then {}"),
    "reversed": Function(lambda items: list(items)[::-1], "{}, last first"),
    "lines": Function(lines.records_in, "the lines of {} that read {}"),
    "numbers": Function(
        lambda count: list(range(1, min(int(count), MAX_COUNTED) + 1)), "the numbers from 1 to {}"
    ),
    "numbered": Function(
        lambda items: [{"number": at, "value": item} for at, item in enumerate(items, 1)],
        "{}, numbered from 1",
    ),
    "flatten": Function(lambda lists: [item for items in lists for item in items], "all of {}"),
    "entries": Function(
        lambda table: [
            {"key": key} | (value if isinstance(value, dict) else {"value": value})
            for key, value in table.items()
        ],
        "the entries of {}",
    ),
    "table": Function(
        lambda columns: [
            dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)
        ],
        "a table of {}",
    ),
    "again": Function(again, "{} among {}"),
    "look_up": Function(lambda key, table: table[text_of(key)], "what {} stands for in {}"),
    # Tests
    "equals": Function(equals, "{} is {}"),
    "differs": Function(lambda left, right: not equals(left, right), "{} is not {}"),
    "spells": Function(
        lambda left, right: plain(left).casefold() == plain(right).casefold(),
        "{} is {} in any case",
    ),
    "reads_like": Function(
        lambda left, right: masked(plain(left).casefold()) == masked(plain(right).casefold()),
        "{} reads like {}, whatever its numbers",
    ),
    "mentions": Function(mentions, "{} mentions {}"),
    "contains": Function(contains, "{} contains {}"),
    "among": Function(lambda value, items: contains(list(items), value), "{} is one of {}"),
    "has_all": Function(
        lambda whole, parts: all(contains(whole, part) for part in list(parts)), "{} has all of {}"
    ),
    "outside": Function(lambda value, items: not contains(list(items), value), "{} is none of {}"),
    "odd": Function(lambda value: number_of(value) % 2 == 1, "{} is odd"),  # type: ignore[operator]
    "even": Function(lambda value: number_of(value) % 2 == 0, "{} is even"),  # type: ignore[operator]
    "starts": Function(
        lambda text, part: plain(text).casefold().startswith(plain(part).casefold()),
        "{} starts with {}",
    ),
    "ends": Function(
        lambda text, part: plain(text).casefold().endswith(plain(part).casefold()),
        "{} ends with {}",
    ),
    "below": Function(ordering(operator.lt), "{} is below {}"),
    "at_most": Function(ordering(operator.le), "{} is at most {}"),
    "above": Function(ordering(operator.gt), "{} is above {}"),
    "at_least": Function(ordering(operator.ge), "{} is at least {}"),
    "true": Function(truth, "{} is true"),
    "empty": Function(lambda value: value in (None, "", [], {}), "{} is empty", total=True),
    "present": Function(lambda value: value not in (None, "", [], {}), "there is {}", total=True),
    "anything": Function(lambda _: True, "{} is anything", total=True),
    "failed": Function(lambda result: isinstance(result, Refusal), "{} failed", total=True),
    "not": Function(operator.not_, "it is not so that {}"),
    "and": Function(all_of, " and ", total=True),
    "or": Function(any_of, " or ", total=True),
}


class Refusal(dict[str, Json]):
    """The result of a call that failed in a way that the program recovers from."""
