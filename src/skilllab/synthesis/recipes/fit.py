"""How well a book of recipes explains the demonstrations that it was learned from."""

from collections import Counter
from collections.abc import Iterator

from skilllab.core.errors import StepError
from skilllab.core.program import steps as s
from skilllab.core.program.recipes.book import Book, Recipe
from skilllab.core.program.recipes.facts import item_of, parts_of
from skilllab.core.program.recipes.reaching import posed
from skilllab.synthesis.recipes.needs import Usage

SOME = 0.25
FAIR = 0.5
CLOSE = 0.75
"""Shares of the demonstrated work."""


def explained(reach: s.Reach, usage: Usage) -> float:
    """The share of the demonstrated work that a plan from the same start has too."""
    shared = total = 0
    for episode in usage.episodes:
        slots = {slot: episode.trace.inputs.get(slot) for slot in reach.slots}
        try:
            plan = posed(reach, slots, episode.start).find(episode.start)
        except StepError:
            return 0
        if plan is None:
            return 0
        planned = Counter(recipe.name for recipe in plan[:-1])
        shown = Counter(usage.recipe(c).name for c in episode.changes for _ in range(c.times))
        if shown and not planned:
            return 0
        shared += (planned & shown).total()
        total += max(planned.total(), shown.total())
    return shared / total if total else 0


def links(book: Book) -> Iterator[tuple[Recipe, str]]:
    """Each recipe with each fact that it has from another."""
    for recipe in book.recipes:
        for fact, wanted in (book.ingredients(recipe) | recipe.needs).items():
            if any(book.helps(maker, fact, wanted) for maker in book.recipes):
                yield recipe, fact


def is_plausible(book: Book, usage: Usage) -> bool:
    """Whether recipes build on each other, or recur, enough to be more than a list of the calls."""
    if any(links(book)):
        return len(usage.episodes) <= 2 or recurrence(usage) >= SOME
    return varies(usage) and recurrence(usage) >= FAIR


def is_clear(book: Book, usage: Usage, share: float) -> bool:
    """Whether the work plainly follows from the state, so that fixed steps would only overfit."""
    conversions = sum(is_conversion(book, *link) for link in links(book))
    if not varies(usage):
        return conversions > 1
    is_checklist = len({recipe.calls[-1].tool for recipe in book.recipes}) == len(book.recipes)
    is_routine = min(share, recurrence(usage)) >= CLOSE and (is_checklist or any(links(book)))
    return conversions > 0 or (is_routine and not may_be_loop(book, usage))


def is_conversion(book: Book, recipe: Recipe, fact: str) -> bool:
    """Whether a recipe turns a thing into something else, and does not only move it."""
    made = (*recipe.gives, *recipe.sets)
    is_moved = any(item_of(fact) in parts_of(other) for other in made)
    return fact in book.ingredients(recipe) and bool(made) and not is_moved


def may_be_loop(book: Book, usage: Usage) -> bool:
    """Whether one step was done to many records, which were looked up first each time."""
    shapes = Counter(
        (recipe.calls[-1].tool, repr([(item_of(f), value) for f, value in recipe.sets.items()]))
        for recipe in book.recipes
        if recipe.sets
    )
    looked = all(episode.trace.events[0].reads for episode in usage.episodes)
    return looked and max(shapes.values(), default=0) > 1


def varies(usage: Usage) -> bool:
    return len({repr([(usage.number[c], c.times) for c in e.changes]) for e in usage.episodes}) > 1


def recurrence(usage: Usage) -> float:
    """The share of the changes whose recipe was shown more than once."""
    sizes = [len(group.changes) for group in usage.groups]
    return sum(size for size in sizes if size > 1) / max(sum(sizes), 1)
