"""Recipes, the trays that they are loaded into, and the calls that follow one from given facts."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from skilllab.core.program.formats import is_number, text_of
from skilllab.core.program.recipes.facts import (
    Facts,
    contents,
    count,
    inside,
    item_of,
    meets,
    parts_of,
    path,
    place_of,
    shifted,
)
from skilllab.core.values import Json, Value, brief


class Use(Value):
    """A call to be made."""

    tool: str
    arguments: dict[str, Json] = {}

    def __str__(self) -> str:
        given = ", ".join(f"{key}={brief(value, 400)}" for key, value in self.arguments.items())
        return f"{self.tool}({given})"


class Mover(Value):
    """A call that moves things into a tray, or out of it."""

    use: Use
    """With the arguments that are always the same."""
    item: str | None = None
    """The argument that names the item."""
    only: str | None = None
    """Or else the one item that it moves. With neither, it moves every item."""
    amount: str | None = None
    """The argument that says how many."""
    each: float | None = None
    """Or else how many one call moves. With neither, it moves them all."""
    discards: bool = False

    def call(self, item: str, amount: Json) -> Use:
        given = {key: value for key, value in ((self.item, item), (self.amount, amount)) if key}
        return Use(tool=self.use.tool, arguments=self.use.arguments | given)


class Tray(Value):
    """A place in a device. It must hold exactly what a recipe takes from it."""

    place: str
    store: str
    """Where its items come from, and go back to."""
    puts: tuple[Mover, ...] = ()
    takes: tuple[Mover, ...] = ()

    def put(self, item: str) -> Mover | None:
        return next((mover for mover in self.puts if mover.only in (None, item)), None)

    def take(self, item: str) -> Mover | None:
        return next((mover for mover in self.takes if mover.only in (None, item)), None)

    def gives_back(self, item: str) -> bool:
        return (mover := self.take(item)) is not None and not mover.discards


class Recipe(Value):
    """A group of calls, with what it needs and what it gives. Keys are facts."""

    name: str
    calls: tuple[Use, ...] = ()
    """What is called once the trays are loaded."""
    trays: tuple[str, ...] = ()
    takes: dict[str, float | int] = {}
    gives: dict[str, float | int] = {}
    sets: dict[str, Json] = {}
    needs: dict[str, Json] = {}
    """What must be so, and is not used up."""
    suspects: dict[str, Json] = {}
    """What was so every time, perhaps by chance. It is needed once the site has refused."""
    batch: str | None = None
    """The argument of the last call by which it makes several turns at once."""
    most: float | None = None
    """The most that this argument may be."""
    shown: int = 0

    def allows(self, turns: int) -> bool:
        """Whether one call can make so many turns."""
        if self.batch is None or self.trays or self.sets:
            return turns == 1
        return self.most is None or self.calls[-1].arguments[self.batch] * turns <= self.most

    def times(self, turns: int) -> Self:
        if self.batch is None or turns == 1:
            return self
        *lead, last = self.calls
        given = last.arguments | {self.batch: last.arguments[self.batch] * turns}
        update = {
            "calls": (*lead, Use(tool=last.tool, arguments=given)),
            "takes": {fact: amount * turns for fact, amount in self.takes.items()},
            "gives": {fact: amount * turns for fact, amount in self.gives.items()},
        }
        return self.model_copy(update=update)


@dataclass(frozen=True)
class Move:
    """A call, and the facts on either side of it."""

    use: Use
    before: Facts
    after: Facts


class Book(Value):
    recipes: tuple[Recipe, ...]
    trays: tuple[Tray, ...] = ()

    @cached_property
    def _trays(self) -> dict[str, Tray]:
        return {tray.place: tray for tray in self.trays}

    def tray(self, place: str) -> Tray:
        return self._trays[place]

    def faults(self) -> Iterator[str]:
        for recipe in self.recipes:
            if not recipe.calls:
                yield f"the recipe {recipe.name!r} has no calls"
            for place in sorted(set(recipe.trays) - self._trays.keys()):
                yield f"the recipe {recipe.name!r} uses the unknown tray {place!r}"
            for fact in recipe.takes:
                tray = self._trays.get(place_of(fact))
                if tray and not (tray.place in recipe.trays and tray.put(item_of(fact))):
                    yield f"the recipe {recipe.name!r} cannot load {fact!r}"

    def home(self, fact: str) -> str:
        """For an item in a tray, the same item in the store."""
        tray = self._trays.get(place_of(fact))
        return inside(tray.store, item_of(fact)) if tray else fact

    def holders(self, fact: str) -> list[Tray]:
        """The trays from which an item can be brought back to its store."""
        place, item = place_of(fact), item_of(fact)
        return [tray for tray in self.trays if tray.store == place and tray.gives_back(item)]

    def stock(self, facts: Facts, fact: str) -> Json:
        """A fact's value, counting what can be brought back from trays."""
        away = sum(count(facts, inside(tray.place, item_of(fact))) for tray in self.holders(fact))
        return count(facts, fact) + away if away else facts.get(fact, False)

    def products(self, recipe: Recipe) -> dict[str, float]:
        return {self.home(fact): amount for fact, amount in recipe.gives.items()}

    def ingredients(self, recipe: Recipe) -> dict[str, float]:
        totals: dict[str, float] = {}
        for fact, amount in recipe.takes.items():
            totals[self.home(fact)] = totals.get(self.home(fact), 0) + amount
        return totals

    def helps(self, recipe: Recipe, fact: str, wanted: Json) -> bool:
        if fact in recipe.sets:
            return meets(recipe.sets[fact], wanted)
        if is_number(wanted):
            return fact in self.products(recipe)
        return wanted is False and fact in recipe.takes

    def lack(self, recipe: Recipe, facts: Facts) -> tuple[str, Json] | None:
        """The first thing that a recipe still needs. Statuses come last, as work upsets them."""
        wants: Facts = dict(self.ingredients(recipe))
        for tray in map(self.tray, recipe.trays):
            surplus = self._surplus(recipe, tray, facts)
            for item, held in contents(facts, tray.place).items():
                if item in surplus and not tray.take(item):
                    return inside(tray.place, item), False
                if not tray.gives_back(item) and not surplus and inside(tray.store, item) in wants:
                    wants[inside(tray.store, item)] -= held
        needs = sorted(recipe.needs.items(), key=lambda need: not is_number(need[1]))
        unmet = (w for w in (*wants.items(), *needs) if not meets(self.stock(facts, w[0]), w[1]))
        return next(unmet, None)

    def moves(self, recipe: Recipe, facts: Facts) -> Iterator[Move]:
        """The calls that follow a recipe which lacks nothing."""
        trays = list(map(self.tray, recipe.trays))
        made = [Move(Use(tool=""), facts, facts)]

        def now() -> Facts:
            return made[-1].after

        def fetch(fact: str, amount: float, but: Tray | None = None) -> None:
            for tray in self.holders(fact):
                held = count(now(), inside(tray.place, item_of(fact)))
                if tray is not but and (some := min(held, amount - count(now(), fact))) > 0:
                    made.extend(taking(tray, item_of(fact), some, now()))

        for tray in trays:
            while surplus := self._surplus(recipe, tray, now()):
                made.extend(taking(tray, *next(iter(surplus.items())), now()))
        for fact, amount in (*recipe.needs.items(), *recipe.takes.items()):
            if place_of(fact) in recipe.trays and fact in recipe.takes:
                tray = self.tray(place_of(fact))
                if (missing := amount - count(now(), fact)) > 0:
                    fetch(self.home(fact), missing, but=tray)
                    made.extend(putting(tray, item_of(fact), missing, now()))
            elif is_number(amount):
                fetch(fact, amount)
        yield from made[1:]
        change = shifted(recipe.gives, {fact: -amount for fact, amount in recipe.takes.items()})
        for at, use in enumerate(recipe.calls, 1):
            is_last = at == len(recipe.calls)
            yield Move(use, now(), shifted(now(), change, recipe.sets) if is_last else now())

    def _surplus(self, recipe: Recipe, tray: Tray, facts: Facts) -> Facts:
        return {
            item: extra
            for item, held in contents(facts, tray.place).items()
            if (extra := held - recipe.takes.get(inside(tray.place, item), 0)) > 0
        }

    def needing(self, recipe: Recipe, needs: Facts) -> Self:
        """The book in which a recipe has further needs."""
        sure = recipe.model_copy(update={"needs": needs | recipe.needs})
        recipes = tuple(sure if other is recipe else other for other in self.recipes)
        return type(self)(recipes=recipes, trays=self.trays)

    def filled(self, slots: Mapping[str, Json]) -> Self:
        """The book with a value in place of each slot's mark."""

        def recipe_of(recipe: Recipe) -> Recipe:
            tables = ("takes", "gives", "sets", "needs", "suspects")
            calls = tuple(
                Use(tool=use.tool, arguments=filled(use.arguments, slots)) for use in recipe.calls
            )
            update = {table: filled(getattr(recipe, table), slots) for table in tables}
            return recipe.model_copy(update=update | {"calls": calls})

        return type(self)(recipes=tuple(map(recipe_of, self.recipes)), trays=self.trays)


def mark(slot: str) -> str:
    """What stands for a slot's value in a fact, an argument or a status."""
    return f"{{{slot}}}"


def filled(table: Facts, slots: Mapping[str, Json]) -> Facts:
    values = {mark(slot): value for slot, value in slots.items()}

    def fill(part: Json) -> Json:
        return values.get(part, part) if isinstance(part, str) else part

    def key(fact: str) -> str:
        return path(*(text_of(fill(part)) for part in parts_of(fact))) if "{" in fact else fact

    return {key(fact): fill(value) for fact, value in table.items()}


def putting(tray: Tray, item: str, amount: float, facts: Facts) -> Iterator[Move]:
    mover = tray.put(item)
    assert mover, "`Book.faults` names an item that cannot be loaded"
    return moving(mover, item, amount, (tray.store, tray.place), facts)


def taking(tray: Tray, item: str, amount: float, facts: Facts) -> Iterator[Move]:
    mover = tray.take(item)
    assert mover, "`Book.lack` names a leftover that cannot be taken out"
    return moving(mover, item, amount, (tray.place, tray.store), facts)


def moving(
    mover: Mover, item: str, amount: float, places: tuple[str, str], facts: Facts
) -> Iterator[Move]:
    source, target = places
    for _ in range(math.ceil(amount / mover.each) if mover.each else 1):
        held = contents(facts, source)
        some = amount if mover.amount else mover.each or held[item]
        change: dict[str, float] = {}
        for name, n in ({item: some} if mover.item or mover.only else held).items():
            change |= {inside(source, name): -n, inside(target, name): n * (not mover.discards)}
        before, facts = facts, shifted(facts, change)
        yield Move(mover.call(item, amount), before, facts)
