"""Which recipes, in which order, lead from the facts to a goal; or else what is short."""

import heapq
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import count
from typing import TypeAlias

from skilllab.core.errors import StepError
from skilllab.core.program.formats import is_number, text_of
from skilllab.core.program.recipes.book import Book, Recipe
from skilllab.core.program.recipes.facts import Facts, condition, item_of, meets, place_of, shifted
from skilllab.core.values import Json

SHORTEST_BUDGET = 3000
"""So many nodes go to finding the plan with the fewest calls."""
ANY_BUDGET = 20_000
"""Then so many go to finding any plan."""
LOAN_COST = 1000
MAX_OPTIONS = 3

Want: TypeAlias = tuple[str, Json]


class Exhausted(Exception):
    """A search used up its budget."""


@dataclass(frozen=True)
class Loan:
    """Something that a plan pretends to have, to find out what is short."""

    want: Want
    amount: float
    purpose: tuple[str, ...]


@dataclass(frozen=True)
class Node:
    facts: Facts
    agenda: tuple[tuple[int, Want | None], ...]
    """Recipes by number, each with what it is wanted for by the one before it."""
    done: tuple[Recipe, ...] = ()
    loans: tuple[Loan, ...] = ()
    cost: float = 0


class Planner:
    """Works back from the goal, which is a recipe with needs and no calls."""

    def __init__(self, book: Book, goal: Recipe) -> None:
        self.book = book
        self.recipes = [goal]
        self.relevant: set[str] = set()
        self._helpers: dict[tuple[str, str], list[int]] = {}
        for recipe in self.recipes:
            for want in (*book.ingredients(recipe).items(), *recipe.needs.items()):
                self.relevant.add(want[0])
                self.recipes += [
                    other
                    for other in sorted(book.recipes, key=lambda other: -other.shown)
                    if book.helps(other, *want) and not any(other is one for one in self.recipes)
                ]

    def view(self, facts: Facts) -> Facts:
        """The facts on which a plan depends."""
        trays = {tray.place for tray in self.book.trays}
        return {
            f: value for f, value in facts.items() if f in self.relevant or place_of(f) in trays
        }

    def helpers(self, want: Want) -> list[int]:
        if (key := (want[0], repr(want[1]))) not in self._helpers:
            numbered = enumerate(self.recipes)
            self._helpers[key] = [n for n, recipe in numbered if self.book.helps(recipe, *want)]
        return self._helpers[key]

    def plan(self, facts: Facts) -> list[Recipe]:
        """The recipes to follow, ending with the goal. Raises `StepError` if there are none."""
        if (found := self.find(facts)) is None:
            raise self.shortage(Node(self.view(facts), ((0, None),)))
        return found

    def find(self, facts: Facts) -> list[Recipe] | None:
        start = Node(self.view(facts), ((0, None),))
        try:
            found = search(start, self.backward)
            if found is None and self.may_be_order(start):
                found = search(start, self.forward)
        except Exhausted:
            message = f"No plan was found in {ANY_BUDGET} tries. Ask for less at a time."
            raise StepError("limit", message) from None
        return list(found.done) if found else None

    def followed(self, node: Node, recipe: Recipe) -> Node:
        moves = list(self.book.moves(recipe, node.facts))
        facts = self.view(moves[-1].after) if moves else node.facts
        return Node(facts, node.agenda, (*node.done, recipe), node.loans, node.cost + len(moves))

    def backward(self, node: Node) -> Iterator[Node]:
        """Follows the latest recipe on the agenda, or takes on one that gives what it lacks."""
        number, purpose = node.agenda[-1]
        if purpose and meets(self.book.stock(node.facts, purpose[0]), purpose[1]):
            yield replace(node, agenda=node.agenda[:-1])
        elif want := self.book.lack(self.recipes[number], node.facts):
            under_way = {number for number, _ in node.agenda}
            for other in self.helpers(want):
                if other not in under_way:
                    yield replace(node, agenda=(*node.agenda, (other, want)))
        else:
            yield replace(self.followed(node, self.recipes[number]), agenda=node.agenda[:-1])

    def forward(self, node: Node) -> Iterator[Node]:
        """Follows any recipe that lacks nothing. It finds orders that working back cannot."""
        for number, recipe in enumerate(self.recipes):
            if not self.book.lack(recipe, node.facts):
                yield replace(self.followed(node, recipe), agenda=node.agenda if number else ())

    def may_be_order(self, start: Node) -> bool:
        """Whether there would be a plan if a status, once set, stayed so."""
        book, changing = self.book, {fact for recipe in self.recipes for fact in recipe.sets}
        if not changing:
            return False

        def marked(want: Want) -> Want:
            fact, value = want
            return (f"{fact}={value}", True) if fact in changing and not is_number(value) else want

        def eased(recipe: Recipe) -> Recipe:
            tables = {"sets": recipe.sets, "needs": recipe.needs}
            return recipe.model_copy(
                update={name: dict(map(marked, table.items())) for name, table in tables.items()}
            )

        facts = start.facts | dict(marked((f, start.facts.get(f, False))) for f in changing)
        goal, *others = map(eased, self.recipes)
        planner = Planner(Book(recipes=tuple(others), trays=book.trays), goal)
        return search(replace(start, facts=facts), planner.backward) is not None

    def shortage(self, start: Node) -> StepError:
        """Names the least that would have to be added, and other things that would do."""
        first = self.loans(start, None)
        others = (self.loans(start, loan.want[0]) for loan in first)
        options = list(dict.fromkeys(map(wording, filter(None, (first, *others)))))[:MAX_OPTIONS]
        goal = " and ".join(condition(*want) for want in self.recipes[0].needs.items())
        short = f"Short of {'; or else of '.join(options)}" if options else "No order of them works"
        return StepError("no_match", f"The known recipes cannot make it so that {goal}. {short}.")

    def loans(self, start: Node, barred: str | None) -> tuple[Loan, ...]:
        book = self.book

        def borrowing(node: Node) -> Iterator[Node]:
            steps = list(self.backward(node))
            yield from steps
            want = None if steps else book.lack(self.recipes[node.agenda[-1][0]], node.facts)
            if want is None or want[0] == barred:
                return
            fact, value = want
            amount = value - (book.stock(node.facts, fact) or 0) if is_number(value) else 0
            purpose = tuple(
                item_of(wanted[0])
                for _, wanted in reversed(node.agenda)
                if wanted and item_of(wanted[0]) != item_of(fact)
            )
            is_raw = not self.helpers(want)
            yield replace(
                node,
                facts=shifted(node.facts, {fact: amount}, {} if amount else {fact: value}),
                loans=(*node.loans, Loan(want, amount, purpose)),
                cost=node.cost + LOAN_COST * (amount or 1) * (1 if is_raw else LOAN_COST),
            )

        try:
            found = search(start, borrowing)
        except Exhausted:
            return ()
        return found.loans if found else ()


def search(start: Node, steps: Callable[[Node], Iterator[Node]]) -> Node | None:
    """The cheapest node with an empty agenda or, if there are too many to compare, any one."""
    try:
        return best_first(start, steps, lambda node: node.cost, SHORTEST_BUDGET)
    except Exhausted:
        return best_first(
            start, steps, lambda node: -len(node.done) - len(node.agenda) / 2, ANY_BUDGET
        )


def best_first(
    start: Node, steps: Callable[[Node], Iterator[Node]], rank: Callable[[Node], float], budget: int
) -> Node | None:
    order = count()
    queue, seen = [(rank(start), next(order), start)], set()
    while queue:
        *_, node = heapq.heappop(queue)
        if not node.agenda:
            return node
        if (key := (frozenset(node.facts.items()), node.agenda)) not in seen:
            seen.add(key)
            if len(seen) > budget:
                raise Exhausted
            for step in steps(node):
                heapq.heappush(queue, (rank(step), next(order), step))
    return None


def wording(loans: tuple[Loan, ...]) -> str:
    parts = []
    for fact, loan in sorted({loan.want[0]: loan for loan in loans}.items()):
        what = f"{text_of(sum(other.amount for other in loans if other.want[0] == fact))} `{fact}`"
        why = f" (for {', for '.join(loan.purpose)})" if loan.purpose else ""
        parts.append((what if loan.amount else f"a state in which {condition(*loan.want)}") + why)
    return " and ".join(parts)
