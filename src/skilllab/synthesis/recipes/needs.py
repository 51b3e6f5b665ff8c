"""What a recipe needs without using it up: a tool, a place, a switch that is on."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from graphlib import CycleError, TopologicalSorter

from skilllab.core.program.formats import is_number
from skilllab.core.program.recipes.book import Book, Recipe
from skilllab.core.program.recipes.facts import Facts, meets
from skilllab.core.values import Json
from skilllab.synthesis.recipes.changes import Change, Episode
from skilllab.synthesis.recipes.grouping import Group


@dataclass(frozen=True)
class Spare:
    """Something that a demonstration brought about, and did not go on to use up."""

    fact: str
    value: Json
    """A status, or None for a count."""
    users: tuple[int, ...]
    """The recipes after it that were never shown without it, the likeliest first."""


@dataclass
class Usage:
    """How the demonstrations used the recipes, which are known by their place in the book."""

    book: Book
    groups: Sequence[Group]
    episodes: Sequence[Episode]

    @cached_property
    def number(self) -> dict[Change, int]:
        return {change: at for at, group in enumerate(self.groups) for change in group.changes}

    def recipe(self, change: Change) -> Recipe:
        return self.book.recipes[self.number[change]]

    @cached_property
    def consumed(self) -> set[str]:
        return {fact for recipe in self.book.recipes for fact in self.book.ingredients(recipe)}

    @cached_property
    def held(self) -> list[Facts]:
        """For each recipe, what was so before every turn, of all that recipes bring about."""
        book = self.book
        made = dict.fromkeys(f for r in book.recipes for f in (*book.products(r), *r.sets))

        def common(group: Group) -> Iterator[tuple[str, Json]]:
            for fact in made:
                values = [book.stock(example.before, fact) for example in group.examples]
                if all(map(is_number, values)):
                    yield fact, min(values)
                elif values.count(values[0]) == len(values):
                    yield fact, values[0]

        return [dict(common(group)) for group in self.groups]

    @cached_property
    def spares(self) -> list[Spare]:
        return [spare for episode in self.episodes for spare in self.spares_in(episode.changes)]

    def spares_in(self, changes: Sequence[Change]) -> Iterator[Spare]:
        book = self.book
        for at, change in enumerate(changes):
            recipe, later = self.recipe(change), changes[at + 1 :]
            used = {book.home(fact) for other in later for fact in other.takes}
            is_used = any(book.home(f) in used for f in change.gives if self.is_own(f, recipe))
            used |= book.products(self.recipe(changes[-1])).keys() if later else set()
            counts = () if is_used else (f for f in book.products(recipe) if f not in used)
            for fact, value in (dict.fromkeys(counts) | recipe.sets).items():
                wanted = 1 if value is None else value
                users = (
                    number
                    for number in dict.fromkeys(self.number[other] for other in later)
                    if fact in self.held[number] and meets(self.held[number][fact], wanted)
                    if not book.helps(book.recipes[number], fact, wanted)
                )
                yield Spare(fact, value, tuple(sorted(users, key=self.is_errand)))

    def is_errand(self, number: int) -> bool:
        """Whether a recipe only changes what is changed back, as going somewhere does."""
        recipe = self.book.recipes[number]
        return bool(recipe.sets) and not recipe.gives and recipe.sets.keys() <= self.reversible

    def is_own(self, fact: str, recipe: Recipe) -> bool:
        """Whether a product is the recipe's own, unlike points that most recipes give."""
        givers = sum(fact in other.gives for other in self.book.recipes)
        return fact in recipe.gives and (givers <= 2 or 2 * givers <= len(self.book.recipes))

    @cached_property
    def reversible(self) -> set[str]:
        """The statuses that were seen to come back to a value that they had left."""
        graphs: dict[str, TopologicalSorter[Json]] = defaultdict(TopologicalSorter)
        for example in (example for group in self.groups for example in group.examples):
            for fact, value in example.sets.items():
                graphs[fact].add(value, example.before.get(fact, False))
        found = set()
        for fact, graph in graphs.items():
            try:
                graph.prepare()
            except CycleError:
                found.add(fact)
        return found

    def with_needs(self, goal: Facts) -> Book:
        spares = [spare for spare in self.spares if spare.users and spare.fact not in goal]
        sure = fewest_users(spares)
        doubts = {spare.fact for spare in spares if spare.value is None}
        recipes = []
        for number, recipe in enumerate(self.book.recipes):
            needs: Facts = {}
            suspects: Facts = {}
            for fact, value in self.held[number].items():
                makers = [r for r in self.book.recipes if self.book.helps(r, fact, value)]
                if fact in recipe.sets:
                    if not is_number(recipe.sets[fact]) and not self.is_free(number, fact):
                        is_badge = value is False and recipe.gives and recipe.takes
                        (suspects if is_badge else needs)[fact] = value
                elif is_number(value):
                    if fact in doubts and not any(fact in t for t in (recipe.takes, recipe.gives)):
                        is_sure = (number, fact) in sure or self.is_flag(number, fact, makers)
                        is_sure = is_sure and fact not in self.consumed  # or it is a surplus
                        (needs if is_sure else suspects)[fact] = self.least(fact, value, makers)
                elif any(fact in maker.sets for maker in makers):
                    is_cheap = fact in self.reversible and not all(m.takes for m in makers)
                    is_sure = (number, fact) in sure or is_cheap or self.is_usual(number)
                    (needs if is_sure else suspects)[fact] = value
                elif any(fact in other.sets for other in self.book.recipes):
                    suspects[fact] = value
            recipes.append(recipe.model_copy(update={"needs": needs, "suspects": suspects}))
        return Book(recipes=tuple(recipes), trays=self.book.trays)

    def least(self, fact: str, held: float, makers: Sequence[Recipe]) -> float:
        """A level that was worked up to is needed in full. Of a tool, one is enough."""
        yields = max(self.book.products(maker).get(fact, held) for maker in makers)
        return held if held > yields and fact not in self.consumed else min(held, 1)

    def is_usual(self, number: int) -> bool:
        """Whether a recipe was shown widely enough to trust what always came before it."""
        changes = set(self.groups[number].changes)
        return 2 * sum(not changes.isdisjoint(e.changes) for e in self.episodes) >= len(
            self.episodes
        )

    def is_flag(self, number: int, fact: str, makers: Sequence[Recipe]) -> bool:
        """Whether a count is only a name on a list of what has been done."""
        is_single = all(e.end.get(fact, 0) <= 1 for e in self.episodes)
        return is_single and self.is_usual(number) and not any(maker.takes for maker in makers)

    def is_free(self, number: int, fact: str) -> bool:
        """Whether a call that names a status can set it from any other, as in going somewhere."""
        recipe = self.book.recipes[number]
        use = recipe.calls[-1]
        if recipe.sets[fact] not in use.arguments.values() or recipe.takes:
            return False
        return fact in self.reversible or any(
            other.calls[-1].tool == use.tool and fact in other.sets and fact not in held
            for other, held in zip(self.book.recipes, self.held, strict=True)
        )


def fewest_users(spares: Sequence[Spare]) -> set[tuple[int, str]]:
    """The fewest needs that give a reason for every spare. Of equals, the likeliest user has it."""
    found = set()
    while spares:
        votes = Counter((user, spare.fact, spare.value) for spare in spares for user in spare.users)
        [((user, *thing), _)] = votes.most_common(1)
        found.add((user, thing[0]))
        spares = [s for s in spares if [s.fact, s.value] != thing or user not in s.users]
    return found
