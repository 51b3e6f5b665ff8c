"""Numbers, dates and ordinals as people write them."""

import json
import re
from datetime import datetime
from functools import cache, lru_cache

from skilllab.core.values import Json

MONTHS = (
    *("January", "February", "March", "April", "May", "June", "July", "August"),
    *("September", "October", "November", "December"),
)
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
CARDINALS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
ORDINALS = (
    *("first", "second", "third", "fourth", "fifth"),
    *("sixth", "seventh", "eighth", "ninth", "tenth"),
)
SPELLED = {word: at for words in (CARDINALS, ORDINALS) for at, word in enumerate(words, 1)}
NUMBER = re.compile(
    r"(?P<minus>(?<!\w)[-\u2212][^\w\s]?)?"
    r"(?P<digits>\d{1,3}(?:[\u00a0\u202f]\d{3})+(?:[.,]\d+)?|\d+(?:[.,]\d+)*|\.\d+)"
)
TOKEN = re.compile(r"YYYY|YY|MMMM|MMM|MM|M|DD|Do|D|dddd|ddd|HH|H|hh|h|mm|ss|A|a")
TOKEN_TEXT = {
    "YYYY": r"\d{4}",
    "MMMM": "|".join(MONTHS),
    "MMM": "|".join(month[:3] for month in MONTHS),
    "dddd": "|".join(WEEKDAYS),
    "ddd": "|".join(day[:3] for day in WEEKDAYS),
    "Do": r"\d\d?(?:st|nd|rd|th)",
    **dict.fromkeys(("YY", "MM", "DD", "HH", "hh", "mm", "ss"), r"\d\d"),
    **dict.fromkeys("MDHh", r"\d\d?"),
    **dict.fromkeys("Aa", "[ap]m"),
}
ISO_TAIL = re.compile(r"(?<=T\d\d:\d\d:\d\d)(\.\d+)?(Z|[+-]\d\d:?\d\d)?$")


def is_number(value: Json) -> bool:
    return type(value) in (int, float)


def tidy(number: float) -> float:
    """Without the noise of binary fractions, and an integer if it is whole."""
    number = round(number, 9)
    return int(number) if number % 1 == 0 else number


def text_of(value: Json) -> str:
    if isinstance(value, str):
        return value
    return str(tidy(value)) if is_number(value) else json.dumps(value, ensure_ascii=False)


def number_of(value: Json) -> float | None:
    """The number that a value holds: "$1,204.50", "1.204,50 €", "3rd", "third"."""
    if isinstance(value, str):
        return number_in(value)
    return value if is_number(value) else None


@lru_cache(maxsize=65536)
def number_in(text: str) -> float | None:
    found = NUMBER.search(text)
    if not found:
        return SPELLED.get(text.strip().lower())
    digits = re.sub(r"\s", "", found["digits"])
    if re.search(r",(\d\d?|\d{4,})$|\.\d{3},\d+$|^0,|\.\d{3}\.\d{3}$", digits):
        digits = digits.replace(".", "").replace(",", ".")
    try:
        return tidy(float(digits.replace(",", "")) * (-1 if found["minus"] else 1))
    except ValueError:
        return None


def write_number(number: float, pattern: str) -> str:
    """`pattern` shows how 1234.5 is written: "1234.50", "1,235", "1.234,50"."""
    shape = re.fullmatch(r"1(\D?)23\d(?:(\D)(\d+))?", pattern)
    if not shape:
        raise ValueError(pattern)
    group, point, decimals = shape.groups("")
    return f"{number:,.{len(decimals)}f}".translate({ord(","): group, ord("."): point})


def month_of(text: str) -> int | None:
    """The number of a month, from its name or its first three letters."""
    name = text.strip().title()
    return next((at for at, month in enumerate(MONTHS, 1) if name in (month, month[:3])), None)


def ordinal(number: int) -> str:
    last = 0 if number % 100 in (11, 12, 13) else number % 10
    return f"{number}{ {1: 'st', 2: 'nd', 3: 'rd'}.get(last, 'th') }"


@cache
def date_reader(pattern: str) -> re.Pattern[str]:
    spaced = re.escape(pattern).replace(r"\ ", r"\s+")
    return re.compile(TOKEN.sub(lambda t: f"(?P<{t[0]}>{TOKEN_TEXT[t[0]]})", spaced), re.I)


@lru_cache(maxsize=65536)
def read_date(text: str, pattern: str) -> str | None:
    """The moment that a text names, in ISO form. `pattern` is like "DD/MM/YYYY" or "h:mm A"."""
    found = date_reader(pattern).fullmatch(ISO_TAIL.sub("", text.strip()))
    if not found:
        return None
    parts = {"Y": 2000, "M": 1, "D": 1, "H": 0, "m": 0, "s": 0}
    for token, part in found.groupdict().items():
        if token.startswith("MMM"):
            parts["M"] = [month[:3] for month in MONTHS].index(part[:3].title()) + 1
        elif token[0] == "h":
            parts["H"] = int(part) % 12 + 12 * ("pm" in text.lower())
        elif token[0] in parts:
            parts[token[0]] = int(part.rstrip("stndrhSTNDRH")) + 2000 * (token == "YY")
    year, month, day, hour, minute, second = parts.values()
    try:
        return datetime(year, month, day, hour, minute, second).isoformat()
    except ValueError:
        return None


@lru_cache(maxsize=16384)
def write_date(moment: str, pattern: str) -> str:
    at = datetime.fromisoformat(moment)
    month, weekday = MONTHS[at.month - 1], WEEKDAYS[at.weekday()]
    half = "AM" if at.hour < 12 else "PM"
    words = {"MMMM": month, "MMM": month[:3], "dddd": weekday, "ddd": weekday[:3]}
    words |= {"A": half, "a": half.lower(), "Do": ordinal(at.day), "YY": f"{at.year % 100:02}"}
    numbers = {"Y": at.year, "M": at.month, "D": at.day, "H": at.hour, "h": at.hour % 12 or 12}
    numbers |= {"m": at.minute, "s": at.second}
    return TOKEN.sub(lambda t: words.get(t[0]) or f"{numbers[t[0][0]]:0{len(t[0])}}", pattern)
