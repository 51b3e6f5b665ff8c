"""A site's state, whatever its shape, as flat facts: counts and statuses by dotted path."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import TypeAlias

from skilllab.core.program.formats import is_number, text_of, tidy
from skilllab.core.values import Json, brief

Facts: TypeAlias = dict[str, Json]
"""Zero, false, null and empty text are left out, and read as False."""

EVERY = "*"
"""In a goal, as in `faults.*`: each item that is in the place at the start."""
NAMES = ("item", "name", "kind", "type", "sku", "id")
"""The fields that may name a record, the likeliest first."""
QUANTITY = re.compile(r"qty|quantity|count|amount|n|num|units?|stock|times|have|owned", re.I)
IDENTITY = re.compile(r"(u|g)?u?id|slot|index|position", re.I)
LABEL = re.compile(r"label|title|description|icon|emoji|image|unit|category", re.I)
STATUS = re.compile(r"status|state|stage", re.I)
COUNTED = re.compile(r"([^\W\d][\w -]{0,60}?) ?[:=] ?(-?\d{1,15}(?:\.\d+)?)\.?$")


def path(*parts: str) -> str:
    return ".".join(part.replace(".", "\\.") for part in parts)


@lru_cache(maxsize=65536)
def parts_of(fact: str) -> tuple[str, ...]:
    return tuple(part.replace("\\.", ".") for part in re.split(r"(?<!\\)\.", fact))


@lru_cache(maxsize=65536)
def place_of(fact: str) -> str:
    return path(*parts_of(fact)[:-1])


def item_of(fact: str) -> str:
    return parts_of(fact)[-1]


@lru_cache(maxsize=65536)
def inside(place: str, item: str) -> str:
    return f"{place}.{path(item)}" if place else path(item)


def count(facts: Facts, fact: str) -> Json:
    value = facts.get(fact)
    return value if is_number(value) else 0


def contents(facts: Facts, place: str) -> Facts:
    """How many of each item are in a place."""
    return {item_of(f): n for f, n in facts.items() if place_of(f) == place and is_number(n)}


def meets(value: Json, wanted: Json) -> bool:
    """A number asks for at least so many. Anything else asks for just that."""
    if is_number(wanted):
        return bool((value if is_number(value) else 0) >= wanted)
    return bool((value or False) == wanted)


def shifted(facts: Facts, by: Mapping[str, float], to: Mapping[str, Json] = {}) -> Facts:
    after = {**facts, **{fact: tidy(count(facts, fact) + n) for fact, n in by.items()}, **to}
    return {fact: value for fact, value in after.items() if value}


def counts_in(text: Json) -> Facts:
    """Those of a result in words, such as "wood: 2, nails: 5"."""
    phrases = re.split(r"[;\n]|, ", text) if isinstance(text, str) else ()
    found = (COUNTED.search(phrase.strip()) for phrase in phrases)
    return {each[1]: tidy(float(each[2])) for each in found if each}


def facts_of(state: Json, names: Sequence[str] = ()) -> Facts:
    """`names` are fields that name a record, to be preferred to the usual ones."""
    facts: Facts = {}
    for parts, value in flattened(state, (), (*names, *NAMES)):
        fact = path(*parts)
        if value:
            facts[fact] = tidy(count(facts, fact) + value) if is_number(value) else value
    return facts


Entries: TypeAlias = Iterator[tuple[tuple[str, ...], Json]]


def flattened(value: Json, at: tuple[str, ...], names: Sequence[str]) -> Entries:
    if isinstance(value, list):
        for place, entry in enumerate(value):
            yield from listed(entry, at, place, names)
    elif not isinstance(value, dict):
        yield at, value
    elif at and (amount := amount_field(value)):
        name = name_field(value, names)
        is_named_by_key = name is None or same_name(value[name], at[-1])
        yield from stack(value, at if is_named_by_key else (*at, text_of(value[name])), amount)
    else:
        for key, part in value.items():
            yield from flattened(part, (*at, key), names)


def listed(entry: Json, at: tuple[str, ...], place: int, names: Sequence[str]) -> Entries:
    match entry:
        case [str() as item, int() | float() as amount]:
            yield (*at, item), amount
        case str():
            yield (*at, entry), 1
        case dict() if name := name_field(entry, names) or first_text(entry):
            at = (*at, text_of(entry[name]))
            rest = {k: v for k, v in entry.items() if k != name and not IDENTITY.fullmatch(k)}
            own = [key for key in rest if key not in names and not LABEL.fullmatch(key)]
            is_measure = len(own) == 1 and is_number(rest[own[0]])
            if field := own[0] if is_measure else amount_field(rest):
                yield from stack(rest, at, field)
            else:
                yield at, 1
                for key, part in rest.items():
                    yield from flattened(part, (*at, key), names)
        case _:
            yield from flattened(entry, (*at, str(place)), names)


def stack(record: dict[str, Json], at: tuple[str, ...], amount: str) -> Entries:
    """So many of one item. Its label, price and the like only describe it."""
    yield at, record[amount]
    for key, value in record.items():
        if isinstance(value, bool) or STATUS.fullmatch(key):
            yield (*at, key), value


def amount_field(record: dict[str, Json]) -> str | None:
    if any(isinstance(value, dict | list) for value in record.values()):
        return None
    return next((k for k, v in record.items() if QUANTITY.fullmatch(k) and is_number(v)), None)


def name_field(record: dict[str, Json], names: Sequence[str]) -> str | None:
    return next((n for n in names if isinstance(record.get(n), str | int) and record[n]), None)


def first_text(record: dict[str, Json]) -> str | None:
    return next((key for key, value in record.items() if isinstance(value, str)), None)


def spoken(name: Json) -> str:
    """A name as a person says it: "iron ore" for ironOre or iron_ore."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text_of(name))
    return " ".join(re.findall(r"[^\W_]+", spaced.lower()))


def same_name(one: Json, other: Json) -> bool:
    """Apart from case, separators and a plural."""
    short, long = sorted((spoken(one), spoken(other)), key=len)
    return bool(short) and long in (short, f"{short}s", f"{short}es")


def as_known(name: Json, known: Iterable[str]) -> Json:
    """The site's own spelling of a name."""
    if not isinstance(name, str) or name in (known := list(known)):
        return name
    alike = sorted(
        (k for k in known if same_name(k, name)), key=lambda k: spoken(k) != spoken(name)
    )
    return next(iter(alike), name)


def condition(fact: str, wanted: Json) -> str:
    """What `meets` asks, in words."""
    if is_number(wanted):
        return f"`{fact}` is at least {text_of(wanted)}"
    return f"`{fact}` is {brief(wanted) if wanted else 'false, empty or absent'}"
