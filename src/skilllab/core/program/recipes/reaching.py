"""Carries out a plan: reads the state, follows each recipe, and checks what came of it."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

from skilllab.core.errors import StepError, ToolError
from skilllab.core.program.formats import is_number, text_of
from skilllab.core.program.outcome import troubles
from skilllab.core.program.recipes.book import Book, Move, Recipe, filled, mark
from skilllab.core.program.recipes.facts import (
    EVERY,
    Facts,
    as_known,
    condition,
    contents,
    count,
    counts_in,
    facts_of,
    inside,
    item_of,
    meets,
    parts_of,
    place_of,
)
from skilllab.core.program.recipes.planner import Planner
from skilllab.core.program.steps import Reach
from skilllab.core.values import Json, brief
from skilllab.core.world import World

REFUSALS = ("tool_error", "postcondition")


def state_of(results: Mapping[str, Json]) -> Json:
    """The state that read-only tools give between them, from the result of each."""
    read = {tool: counts_in(result) or result for tool, result in results.items()}
    return next(iter(read.values())) if len(read) == 1 else read


def posed(step: Reach, slots: Mapping[str, Json], facts: Facts) -> Planner:
    """The problem that a step sets, given the values of its slots and the facts at its start."""
    known = names_in(step.book, facts)
    slots = {slot: as_known(value, known) for slot, value in slots.items()}
    book = step.book.filled(slots)
    needs: Facts = {}
    for fact, wanted in step.goal.items():
        if item_of(fact) == EVERY:
            place = place_of(fact)
            needs |= {inside(place, item): wanted for item in contents(facts, place)}
            continue
        for some in spread(fact, slots, known):
            [(named, value)] = filled({fact: wanted}, some).items()
            if is_number(value) and value < 0:
                raise StepError("invalid_input", f"There cannot be {value} of `{named}`.")
            is_more = step.more and is_number(value)
            needs[named] = value + book.stock(facts, named) if is_more else value
    return Planner(book, Recipe(name="the goal", needs=needs))


def spread(fact: str, slots: Mapping[str, Json], known: Sequence[str]) -> list[dict[str, Json]]:
    """A slot that holds a list stands for each of its names in turn."""
    for slot, value in slots.items():
        if isinstance(value, list) and mark(slot) in parts_of(fact):
            return [{**slots, slot: as_known(name, known)} for name in value]
    return [dict(slots)]


def names_in(book: Book, facts: Facts) -> list[str]:
    tables = [facts, *(recipe.gives | recipe.sets for recipe in book.recipes)]
    parts = (p for table in tables for fact, v in table.items() for p in (*parts_of(fact), v))
    return [part for part in dict.fromkeys(parts) if isinstance(part, str)]


@dataclass
class Reaching:
    step: Reach
    world: World

    async def run(self, slots: Mapping[str, Json]) -> Json:
        """Gives the goal's facts as they are in the end, and the recipes that were followed."""
        facts = await self.read()
        planner = posed(self.step, slots, facts)
        goal, plan = planner.recipes[0], planner.plan(facts)
        followed: list[str] = []
        for _ in range(self.step.limit):
            if len(plan) > self.step.limit:
                break
            recipe, turns = plan[0], 1
            while plan[turns : turns + 1] == [recipe] and recipe.allows(turns + 1):
                turns += 1
            plan = plan[turns:]
            moves = list(planner.book.moves(recipe.times(turns), facts))
            if recipe is goal and not moves:
                reached = {fact: facts.get(fact, False) for fact in goal.needs}
                return {"reached": reached, "recipes": followed}
            try:
                facts = await self.follow(moves, planner)
            except StepError as refusal:
                if refusal.code not in REFUSALS or not recipe.suspects:
                    raise
                facts = await self.read()
                planner, plan = wiser(planner, recipe, facts, refusal)
                continue
            followed += [recipe.name] * turns * (recipe is not goal)
            if not plan or planner.view(facts) != planner.view(moves[-1].after):
                plan = planner.plan(facts)
        raise StepError("limit", f"It takes more than the limit of {self.step.limit} recipes.")

    async def read(self) -> Facts:
        if self.step.readers:
            state = state_of({tool: await self.world.call(tool, {}) for tool in self.step.readers})
        elif (state := await self.world.state()) is None:
            message = "The page gives no state: it has no window.skilllab.getState."
            raise StepError("postcondition", message)
        return facts_of(state, self.step.names)

    async def follow(self, moves: Sequence[Move], planner: Planner) -> Facts:
        """Makes the calls, and gives the facts once the effect of the last has been seen."""
        for move in moves:
            result = await self.world.call(move.use.tool, move.use.arguments)
            sounds_bad = bool(troubles(result, move.use.arguments))
            if not (sounds_bad or move is moves[-1]):
                continue
            may_come = not sounds_bad
            while missing := unseen(move, facts := await self.read(), planner):
                if sounds_bad:
                    raise ToolError(move.use.tool, brief(result, 300))
                if not may_come:
                    raise StepError("postcondition", f"After {move.use}, {missing}.")
                may_come = await self.world.changes()
        return facts


def unseen(move: Move, facts: Facts, planner: Planner) -> str | None:
    """A change that the call was to make, and has not. A gain counts before a loss."""
    before, after = planner.view(move.before), planner.view(move.after)
    changed = [fact for fact in sorted({*before, *after}) if before.get(fact) != after.get(fact)]
    lowered = [fact for fact in changed if count(after, fact) < count(before, fact)]
    for fact in [fact for fact in changed if fact not in lowered] or lowered:
        due = count(after, fact) - count(before, fact)
        if due:
            is_seen = (count(facts, fact) - count(before, fact)) * due > 0
        else:
            is_seen = meets(facts.get(fact), after.get(fact, False))
        if not is_seen:
            found, wanted = (text_of(some.get(fact, 0 if due else None)) for some in (facts, after))
            return f"`{fact}` is {found}, not {wanted}"
    return None


def wiser(
    planner: Planner, recipe: Recipe, facts: Facts, refusal: StepError
) -> tuple[Planner, list[Recipe]]:
    """Takes a refusal to confirm what the recipe was suspected to need, and plans for that."""
    book = planner.book
    unmet = {f: v for f, v in recipe.suspects.items() if not meets(book.stock(facts, f), v)}
    within_reach = {
        f: v for f, v in unmet.items() if any(book.helps(r, f, v) for r in book.recipes)
    }
    if within_reach:
        planner = Planner(book.needing(recipe, within_reach), planner.recipes[0])
        with suppress(StepError):
            return planner, planner.plan(facts)
    if unmet:
        so = " and ".join(condition(*need) for need in unmet.items())
        message = f"{refusal.message} It was only ever shown where {so}."
        raise StepError(refusal.code, message) from refusal
    raise refusal
