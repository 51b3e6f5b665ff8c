"""A book of recipes as protocols: one for each recipe, one for recovery, and one over them all."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from skilllab.core.program.formats import text_of
from skilllab.core.program.recipes.book import Book, Mover, Recipe, Use, filled, putting
from skilllab.core.program.recipes.facts import Facts, condition, inside, item_of, place_of
from skilllab.core.program.steps import Reach
from skilllab.core.program.wording import phrase
from skilllab.core.protocol import Protocol, tool_name
from skilllab.core.values import Json, brief


def slots_in_words(step: Reach) -> dict[str, Json]:
    return {slot: phrase(expr) for slot, expr in step.slots.items()}


def goal_in_words(step: Reach) -> str:
    def words(fact: str, wanted: Json, is_count: bool) -> str:
        if not is_count:
            return condition(fact, wanted)
        return f"`{fact}` {'has risen by' if step.more else 'is at least'} {text_of(wanted)}"

    goal = zip(filled(step.goal, slots_in_words(step)).items(), step.goal.values(), strict=True)
    return " and ".join(words(*want, step.is_count(value)) for want, value in goal)


def amounts(table: Facts) -> str:
    return " and ".join(f"{text_of(amount)} `{fact}`" for fact, amount in table.items())


def bargain(book: Book, recipe: Recipe) -> str:
    """What a recipe takes, needs and gives, in a phrase."""
    parts = {
        "takes": amounts(book.ingredients(recipe)),
        "needs that": " and ".join(condition(*need) for need in recipe.needs.items()),
        "gives": amounts(book.products(recipe)),
        "sets": " and ".join(f"`{fact}` to {brief(value)}" for fact, value in recipe.sets.items()),
    }
    return "; ".join(f"{verb} {what}" for verb, what in parts.items() if what)


def calls_of(book: Book, recipe: Recipe) -> Iterator[Use]:
    """From empty trays to the product in its store."""
    for fact, amount in recipe.takes.items():
        if (home := book.home(fact)) != fact:
            moves = putting(book.tray(place_of(fact)), item_of(fact), amount, {home: amount})
            yield from (move.use for move in moves)
    yield from recipe.calls
    for fact, amount in recipe.gives.items():
        if book.home(fact) != fact and (mover := book.tray(place_of(fact)).take(item_of(fact))):
            yield mover.call(item_of(fact), amount)


def recipe_lines(step: Reach) -> list[tuple[str, str]]:
    """Each recipe in a line, with its evidence."""
    book = step.book.filled(slots_in_words(step))
    return [
        (
            f"{recipe.name}, with {', '.join(f'`{use}`' for use in calls_of(book, recipe))}: "
            f"{bargain(book, recipe)}.",
            f"Times shown: {recipe.shown}.",
        )
        for recipe in book.recipes
    ]


def numbered(steps: Iterable[str]) -> str:
    return "\n".join(f"{number}. {step}" for number, step in enumerate(steps, 1))


@dataclass
class Manual:
    """The protocols of one step."""

    step: Reach
    skill: str

    def __post_init__(self) -> None:
        self.book = self.step.book.filled(slots_in_words(self.step))
        self.readers = self.step.readers or self.step.viewers
        tools = " and ".join(f"`{tool}()`" for tool in self.readers)
        self.read = f"Call {tools}" if tools else "Look at the page"
        self.recovery = f"recover {self.skill}"

    def name(self, recipe: Recipe) -> str:
        clashes = tool_name(recipe.name) == tool_name(self.skill)
        return f"{recipe.name} recipe" if clashes else recipe.name

    def makers(self, fact: str, wanted: Json) -> list[str]:
        recipes = (r for r in self.book.recipes if self.book.helps(r, fact, wanted))
        return [tool_name(self.name(recipe)) for recipe in recipes]

    @property
    def protocols(self) -> list[Protocol]:
        return [*map(self.of_recipe, self.book.recipes), self.of_recovery()]

    @property
    def overview(self) -> str:
        """How to reach the goal with the other protocols."""
        steps = (
            f"{self.read} to see the state. If {goal_in_words(self.step)} already, it is done.",
            "Work back from the goal: find the recipe below that gives what is missing, then "
            "those that give what that one takes. Do not make what is there already.",
            "If no recipe can give something, change nothing and say what is short.",
            "Load the protocol of each recipe that is needed, and follow it, ingredients first.",
            f"If a call is refused, load `{tool_name(self.recovery)}` and follow it.",
            f"{self.read} again, and check the goal.",
        )
        recipes = (
            f"- `{tool_name(self.name(recipe))}` {bargain(self.book, recipe)}."
            for recipe in self.book.recipes
        )
        return "\n".join((numbered(steps), "", *recipes))

    def of_recipe(self, recipe: Recipe) -> Protocol:
        book, tools = self.book, [*self.readers]

        def steps() -> Iterator[str]:
            yield f"{self.read} to see the state."
            for fact, wanted in (book.ingredients(recipe) | recipe.needs).items():
                tools.extend(makers := self.makers(fact, wanted))
                remedy = f"follow {' or '.join(f'`{maker}`' for maker in makers)}"
                remedy = remedy if makers else "this recipe cannot be used"
                yield f"Check that {condition(fact, wanted)}. If not, {remedy}."
            for place in recipe.trays:
                tools.append(recovery := tool_name(self.recovery))
                yield f"If `{place}` is not empty, follow `{recovery}`."
            for use in calls_of(book, recipe):
                tools.append(use.tool)
                yield f"Call `{use}`."
            effects = [f"`{f}` has risen by {text_of(n)}" for f, n in book.products(recipe).items()]
            effects += [condition(*effect) for effect in recipe.sets.items()]
            effects = effects or [f"`{fact}` has fallen" for fact in recipe.takes]
            yield f"Check that {' and '.join(effects)}."
            if recipe.suspects:
                suspects = " and ".join(condition(*need) for need in recipe.suspects.items())
                yield f"If it was refused, see to it that {suspects}, and try again."

        text = numbered(steps())
        summary = f"How to {recipe.name}: it {bargain(book, recipe).replace('`', '')}."
        return Protocol(self.name(recipe), summary, text, tools)

    def of_recovery(self) -> Protocol:
        def steps() -> Iterator[str]:
            yield f"{self.read} to see the state. A refused call is not worth repeating as it is."
            for tray in self.book.trays:
                ways = " or ".join(f"`{emptying(mover)}`" for mover in tray.takes)
                leftover = f"If `{tray.place}` is needed and holds more than the recipe takes"
                if not ways:
                    yield f"{leftover}, stop and say so: no way to empty it is known."
                elif tray.takes[0].discards:
                    yield f"{leftover}, call {ways}. What it held is lost."
                else:
                    back = inside(tray.store, "ITEM")
                    leftover += ", or holds what is needed elsewhere"
                    yield f"{leftover}, call {ways}, which returns it to `{back}`."
            yield "Work out again what is missing, and go on from there. If it is short, say so."

        tools = (mover.use.tool for tray in self.book.trays for mover in tray.takes)
        what = "a refused call or leftovers in a device" if self.book.trays else "a refused call"
        summary = f"How to recover from {what}."
        return Protocol(self.recovery, summary, numbered(steps()), (*self.readers, *tools))


def emptying(mover: Mover) -> str:
    return str(mover.call("ITEM", "AMOUNT")).replace('"ITEM"', "ITEM").replace('"AMOUNT"', "AMOUNT")
