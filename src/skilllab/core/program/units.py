"""Sizes as pages write them, so that they can be compared: "2h 30m", "1.2K", "3 days ago"."""

import re
from collections import Counter
from collections.abc import Sequence

from skilllab.core.errors import StepError
from skilllab.core.program.formats import NUMBER, number_of, tidy
from skilllab.core.values import Json, brief

DAY = 86400
SPELLINGS: tuple[dict[str, float], ...] = (
    {"ms": 0.001, "s sec second": 1, "m min minute": 60, "h hr hour": 3600, "d day": DAY}
    | {"w wk week": 7 * DAY, "mo month": 30.44 * DAY, "y yr year": 365.25 * DAY},
    {"b byte": 1, "kb": 1e3, "mb": 1e6, "gb": 1e9, "tb": 1e12}
    | {"kib": 2**10, "mib": 2**20, "gib": 2**30, "tib": 2**40},
    {"mg": 0.001, "g gram": 1, "kg": 1000, "oz": 28.3495, "lb": 453.592},
    {"mm": 0.001, "cm": 0.01, "m metre meter": 1, "km": 1000, "ft": 0.3048, "mi mile": 1609.344},
    {"ml": 0.001, "cl": 0.01, "l litre liter": 1},
)
FAMILIES = [
    {word: size for words, size in family.items() for word in words.split()} for family in SPELLINGS
]
PART = re.compile(rf"{NUMBER.pattern}\s*(?P<unit>[^\W\d]*)")
SHORTENED = re.compile(r"\d(k|K|M|bn)\b")
OWED = re.compile(r"\([$\u20ac\u00a3][\d.,]+\)")
SCALES = {"k": 1e3, "K": 1e3, "M": 1e6, "bn": 1e9}
MOMENTS = {"just now": 0, "now": 0, "today": 0, "yesterday": DAY}
SCALE = (
    *("none trivial", "lowest xs", "low minor small s", "medium normal moderate m"),
    *("high major large l", "highest urgent xl", "critical xxl", "blocker"),
)
LEVELS = {word: place for place, words in enumerate(SCALE) for word in words.split()}
VERSION = re.compile(r"v?\d+(\.\d+){1,3}")


def quantity(value: Json) -> float | None:
    """A text such as "2 for $400" has no one number, and must not pass for the first."""
    if not isinstance(value, str):
        return number_of(value)
    if len(NUMBER.findall(value)) > 1:
        raise StepError("ambiguous", f"One number was expected in {brief(value)}.")
    if is_free(value):
        return 0
    if OWED.fullmatch(value):
        return -(number_of(value) or 0)
    number, short = number_of(value), SHORTENED.search(value)
    return tidy(number * SCALES[short[1]]) if number and short else number


def is_free(text: str) -> bool:
    return text.strip().casefold() == "free"


def parts_in(text: str) -> list[tuple[float, str]]:
    def singular(unit: str) -> str:
        return unit.removesuffix("s") if len(unit) > 2 else unit

    found = PART.finditer(text)
    return [(number_of(part[0]) or 0, singular(part["unit"].lower())) for part in found]


def converted(text: str, unit: str) -> float | None:
    parts = parts_in(text)
    for family in FAMILIES:
        if unit in family and all(own in family or not size for size, own in parts):
            return tidy(sum(size * family.get(own, 0) for size, own in parts) / family[unit])
    return None


def in_unit(text: str, unit: str) -> float | None:
    if not NUMBER.search(text):
        return None
    size = converted(text, unit)
    if size is None:
        raise StepError("ambiguous", f"There is no telling how many {unit} {brief(text)} is.")
    return size


def unit_of(texts: Sequence[str]) -> str | None:
    """The commonest unit, if nearly all the texts are sizes that can be given in it."""
    sized = [text for text in texts if NUMBER.search(text)]
    if 5 * len(sized) < 4 * len(texts) or not all(map(has_unit, sized)):
        return None
    unit = Counter(parts_in(text)[-1][1] for text in sized).most_common()[0][0]
    return unit if all(converted(text, unit) is not None for text in sized) and unit else None


def has_unit(text: str) -> bool:
    size, unit = parts_in(text)[-1]
    return not size or (any(unit in family for family in FAMILIES) and not SHORTENED.search(text))


def age_of(text: str) -> float | None:
    """The seconds in a text such as "an hour ago"."""
    text = re.sub(r"^last (.*)", r"1 \1 ago", re.sub(r"\b(an?|one) ", "1 ", text.strip().lower()))
    return converted(text, "s") or None if text.endswith(" ago") else MOMENTS.get(text)


def recency(text: str) -> float:
    """Greater for what is later."""
    age = age_of(text)
    if age is None:
        raise StepError("ambiguous", f"There is no telling how long ago {brief(text)} is.")
    return -age


def level(text: str) -> int:
    """The place of a word such as "urgent" or "XL" on its scale."""
    if text.lower() not in LEVELS:
        raise StepError("ambiguous", f"There is no telling how {brief(text)} ranks.")
    return LEVELS[text.lower()]


def version(text: str) -> str:
    """A text that sorts as the version does, so that 1.10 follows 1.9."""
    if not VERSION.fullmatch(text.strip()):
        raise StepError("ambiguous", f"There is no telling how the version {brief(text)} ranks.")
    return ".".join(part.zfill(9) for part in re.findall(r"\d+", text))
