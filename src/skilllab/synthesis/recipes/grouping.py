"""Sorts changes into recipes: alike apart from a quantity, or from a name that an input gave."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeVar

from skilllab.core.program.formats import is_number, text_of
from skilllab.core.program.frame import get
from skilllab.core.program.recipes.book import Book, Recipe, Use, mark
from skilllab.core.program.recipes.facts import (
    QUANTITY,
    Facts,
    contents,
    item_of,
    parts_of,
    place_of,
    spoken,
)
from skilllab.core.tool import Tool
from skilllab.synthesis.recipes.changes import Change, Episode, changes_in

T = TypeVar("T")
BULK = 10
"""Quantities that are all multiples of at least this, as grams are, keep that unit."""


def grouped(things: Iterable[T], key: Callable[[T], Hashable]) -> list[list[T]]:
    groups = defaultdict(list)
    for thing in things:
        groups[key(thing)].append(thing)
    return list(groups.values())


def substitute(episodes: Sequence[Episode], new: Mapping[Change, Change]) -> None:
    for episode in episodes:
        episode.changes = [new.get(change, change) for change in episode.changes]


def scale(episodes: Sequence[Episode]) -> None:
    """Where an argument multiplies a tool's effect, a call is so many turns of one recipe."""
    for changes in grouped(changes_in(episodes), lambda change: change.use.tool):
        keys = dict.fromkeys(key for change in changes for key in change.use.arguments)
        for key in keys:
            if scaled := in_units(changes, key):
                substitute(episodes, scaled)
                break


def in_units(changes: Sequence[Change], key: str) -> dict[Change, Change]:
    sizes = [change.use.arguments.get(key, 1) for change in changes]
    if not all(is_number(size) and size > 0 and size % 1 == 0 for size in sizes):
        return {}
    unit = divisor if (divisor := math.gcd(*map(int, sizes))) >= BULK else 1
    scaled = {}
    for change, size in zip(changes, sizes, strict=True):
        arguments = dict(sorted((change.use.arguments | {key: unit}).items()))
        use = Use(tool=change.use.tool, arguments=arguments)
        scaled[change] = each = replace(change, use=use, times=int(size // unit), batch=key)
        is_whole = all(n % 1 == 0 or change.takes[fact] % 1 for fact, n in each.takes.items())
        if change.trail or not is_whole or (change.gives and not each.gives) or not change.deltas:
            return {}
    alike = grouped(scaled.values(), lambda each: repr((each.use, each.takes, each.gives)))
    is_shown = any(len({each.times for each in some}) > 1 for some in alike)
    return scaled if is_shown or QUANTITY.fullmatch(key) else {}


def generalize(episodes: Sequence[Episode]) -> None:
    """Where a call did the same for several values of an input, it does so for any."""
    sources = {place_of(fact) for change in changes_in(episodes) for fact in change.takes}
    for slot in dict.fromkeys(name for episode in episodes for name in episode.trace.inputs):
        tried = {
            change: replace(change, slots=change.slots | {slot: episode.trace.inputs[slot]})
            for episode in episodes
            for change in episode.changes
            if isinstance(episode.trace.inputs.get(slot), str | int | float)
        }
        pairs = [pair for pair in tried.items() if effect(pair[1]) != effect(pair[0])]
        for some in grouped(pairs, lambda pair: str(pair[1].general.use)):
            general = [new.general for _, new in some]
            alike = grouped(some, lambda pair: effect(pair[1], loosely=True))
            is_shown = any(len({str(effect(old)) for old, _ in each}) > 1 for each in alike)
            tool = general[0].use.tool
            has_others = sum(c.use.tool == tool for c in changes_in(episodes)) > len(some)
            is_product = any(  # each product has a recipe of its own
                item_of(fact) == mark(slot) and (has_others or place_of(fact) in sources)
                for change in general
                for fact in change.gives
            )
            if is_shown and not is_product and len({repr(c.takes) for c in general}) == 1:
                substitute(episodes, dict(some))


def effect(change: Change, *, loosely: bool = False) -> str:
    general = change.general
    tables = (general.takes,) if loosely else (general.takes, general.gives, general.sets)
    return repr((str(general.use), *(sorted(table.items()) for table in tables)))


@dataclass(eq=False)
class Group:
    """The changes that were turns of one recipe."""

    changes: list[Change]

    @cached_property
    def examples(self) -> list[Change]:
        return [change.general for change in self.changes]

    def admits(self, change: Change, book: Book) -> bool:
        ours, theirs = self.changes[0].general, change.general
        if ours.use != theirs.use:
            return False
        if any(ours.after.get(f) != theirs.after.get(f) for f in (*ours.sets, *theirs.sets)):
            shared = ours.sets.items() & theirs.sets.items() or ours.gives.keys() & theirs.gives
            if not (shared or ours.takes) or ours.sets.keys() & theirs.sets.keys():
                return False
        if ours.takes == theirs.takes:
            return bool(ours.gives.keys() & theirs.gives) or not (ours.gives or theirs.gives)
        extra = theirs.takes.keys() - ours.takes.keys()
        few, many = sorted((ours.gives.keys(), theirs.gives.keys()), key=len)
        is_side_effect = all(book.home(fact) == fact for fact in extra) and few <= many
        return ours.takes.items() <= theirs.takes.items() and is_side_effect

    def recipe(self, book: Book, tools: Mapping[str, Tool]) -> Recipe:
        """With what every example agrees on, and no needs yet."""
        first, examples = self.examples[0], self.examples
        gives: Facts = {
            fact: min(example.gives[fact] for example in examples)
            for fact in first.gives
            if all(fact in example.gives for example in examples)
        }
        refills = [fact for fact in gives if len({e.gives[fact] for e in examples}) > 1]
        sets = {
            fact: first.after.get(fact, False)
            for fact in (*(fact for example in examples for fact in example.sets), *refills)
            if all(example.after.get(fact) == first.after.get(fact) for example in examples)
        }
        places = dict.fromkeys(place_of(f) for f in (*first.takes, *gives) if book.home(f) != f)
        loaded = {place_of(fact) for fact in first.takes}
        lead = (use for use in first.lead if all(use in example.lead for example in examples))
        schema = (
            get(tools[first.use.tool].input_schema, "properties") if first.use.tool in tools else {}
        )
        most = get(get(schema, first.batch), "maximum")
        return Recipe(
            name="",
            calls=(*lead, first.use, *first.trail),
            trays=tuple(
                place
                for place in places
                if place in loaded or not any(contents(e.before, place) for e in examples)
            ),
            takes=first.takes,
            gives={fact: amount for fact, amount in gives.items() if fact not in sets},
            sets=sets,
            batch=first.batch,
            most=most if is_number(most) else None,
            shown=sum(example.times for example in examples),
        )


def groups_of(changes: Sequence[Change], book: Book) -> list[Group]:
    """In the order in which they were first shown."""
    groups: list[Group] = []
    for change in sorted(changes, key=lambda change: len(change.takes)):
        if group := next((group for group in groups if group.admits(change, book)), None):
            group.changes.append(change)
        else:
            groups.append(Group([change]))
    return sorted(groups, key=lambda group: min(map(changes.index, group.changes)))


def recipes_of(groups: Sequence[Group], book: Book, tools: Mapping[str, Tool]) -> list[Recipe]:
    """Each with a name of its own: its call, and as much about it as sets it apart."""

    recipes = [group.recipe(book, tools) for group in groups]
    givers = Counter(fact for recipe in recipes for fact in book.products(recipe))

    def names(recipe: Recipe, group: Group) -> list[str]:
        use = group.examples[0].use
        said = (value for key, value in use.arguments.items() if key != recipe.batch)
        base = " ".join(map(spoken, (use.tool, *said)))
        product = min(
            book.products(recipe),
            key=lambda fact: (fact.count(".") == 0, givers[fact] > 2),
            default=None,
        )
        if (
            product
            and recipe.takes
            and not set(spoken(item_of(product)).split()) & set(base.split())
        ):
            base += f" {spoken(item_of(product))}"
        source = " and ".join(spoken(item_of(fact)) for fact in recipe.takes)
        result = " ".join(spoken(f"{parts_of(f)[-1]} {text_of(v)}") for f, v in recipe.sets.items())
        longer = f"{base} from {source}" if source else f"{base} {result or spoken(product)}"
        return [base[:48].strip(), longer[:48].strip()]

    options = list(map(names, recipes, groups))
    taken: list[str] = []
    for short, long in options:
        name = short if [other for other, _ in options].count(short) == 1 else long
        taken.append(name if name and name not in taken else f"{name} way {len(taken) + 1}".strip())
    return [r.model_copy(update={"name": name}) for r, name in zip(recipes, taken, strict=True)]
