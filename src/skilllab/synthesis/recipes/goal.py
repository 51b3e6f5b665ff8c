"""The state that every demonstration was after."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from skilllab.core.program.formats import SPELLED, is_number
from skilllab.core.program.recipes.book import filled, mark
from skilllab.core.program.recipes.facts import (
    EVERY,
    Facts,
    as_known,
    contents,
    inside,
    item_of,
    meets,
    parts_of,
    place_of,
)
from skilllab.core.program.recipes.reaching import names_in, spread
from skilllab.core.values import Json
from skilllab.synthesis.recipes.changes import Change, Episode, with_marks
from skilllab.synthesis.recipes.needs import Usage
from skilllab.synthesis.words import Hints, words_in


@dataclass(frozen=True)
class Aim:
    """One fact of the goal. The fact and the value may hold the marks of inputs."""

    fact: str
    value: Json
    is_count: bool = False
    more: bool = False

    def slots(self, inputs: Sequence[str]) -> frozenset[str]:
        return frozenset(n for n in inputs if mark(n) in (*parts_of(self.fact), self.value))


@dataclass
class Aims:
    usage: Usage
    hints: Hints

    def __post_init__(self) -> None:
        self.book, self.episodes = self.usage.book, self.usage.episodes
        self.inputs = [
            name
            for name in self.episodes[0].trace.inputs
            if all(episode.trace.inputs.get(name) is not None for episode in self.episodes)
        ]
        goals = {episode.trace.demo.goal for episode in self.episodes}
        self.is_one_task = len(goals) == 1 and all(goals) and not self.inputs
        self.consumed = self.usage.consumed

    def find(self) -> list[Aim]:
        """What inputs name, or else what the last work gave; and whatever else was always left."""
        every = self.fitting([(e, c) for e in self.episodes for c in e.changes])
        named = [aim for aim in every if aim.slots(self.inputs)]
        endings = [(e, change) for e in self.episodes for change in self.ending(e.changes)]
        last = self.fitting(endings)
        tidying = [aim for aim in last if aim.fact in self.usage.reversible]
        last = [aim for aim in last if aim not in tidying]
        main = self.one_each(named, last) or self.chief(last)
        idle = {spare.fact for spare in self.usage.spares if not spare.users}
        covered = {fact for aim in main for _, fact, _ in self.instances(aim.fact, aim.value)}
        idle -= {aim.fact for aim in last}
        others = [
            aim
            for aim in every
            if not aim.slots(self.inputs) and aim.fact not in self.consumed | covered
            if self.is_mentioned(aim) or (aim.fact in idle and self.is_sole(aim))
            if aim.fact not in self.usage.reversible
        ]
        finals = [aim for ending in self.finals() for aim in self.chief(ending)]
        aims = {aim.fact: aim for aim in (*others, *finals * (not named), *main, *tidying)}
        more = any(aim.more for aim in main)
        return [aim for aim in aims.values() if not aim.is_count or aim.more == more]

    def finals(self) -> Iterator[list[Aim]]:
        for episode in self.episodes:
            aims = self.fitting([(episode, c) for c in self.ending(episode.changes)[-1:]])
            yield [aim for aim in aims if aim.fact not in self.usage.reversible]

    def ending(self, changes: Sequence[Change]) -> list[Change]:
        """From the end back: the changes that only put things back, and the one before them."""
        ending = []
        for change in reversed(changes):
            ending.append(change)
            if not self.usage.is_errand(self.usage.number[change]):
                break
        return ending

    def chief(self, aims: Sequence[Aim]) -> list[Aim]:
        """Of all that the last work did, what it was done for."""
        products = [aim for aim in aims if aim.value is not False] or list(aims)
        own = [aim for aim in products if self.is_sole(aim, by_products=True)]
        kept = [aim for aim in own if aim.fact not in self.consumed]
        best = [aim for aim in products if self.is_mentioned(aim)] or kept or own or products
        counts = [aim for aim in best if aim.is_count]
        return self.one_each(counts, counts) + [aim for aim in best if not aim.is_count]

    def one_each(self, aims: Sequence[Aim], last: Sequence[Aim]) -> list[Aim]:
        """One count for each input: what came last, and the stock rather than a tally of it."""
        stores = {place_of(fact) for fact in self.consumed}
        ranked = sorted(
            aims, key=lambda aim: (aim not in last, aim.more, place_of(aim.fact) not in stores)
        )
        chosen: dict[object, Aim] = {}
        for aim in ranked:
            slots = Aim(aim.fact, None).slots(self.inputs)
            chosen.setdefault(slots if aim.is_count else aim.fact, aim)
        if any(slots and aim.is_count for slots, aim in chosen.items()):
            chosen.pop(frozenset(), None)  # the item that an input names was often this one
        return list(chosen.values())

    def is_sole(self, aim: Aim, *, by_products: bool = False) -> bool:
        """Whether a fact is all that its work gives; with by-products, all that gives it."""
        makers = [r for r in self.book.recipes if aim.fact in (*self.book.products(r), *r.sets)]
        if by_products:
            return not aim.is_count or len(makers) == 1
        return all(len(maker.gives) + len(maker.sets) == 1 for maker in makers)

    def is_mentioned(self, aim: Aim) -> bool:
        name = aim.value if isinstance(aim.value, str) else item_of(aim.fact)
        return aim.value is not False and not self.hints.words.isdisjoint(words_in(name)[-1:])

    def fitting(self, changes: Sequence[tuple[Episode, Change]]) -> list[Aim]:
        """The effects of some changes that every demonstration ended with."""
        effects: dict[tuple[str, Json], None] = {}
        for episode, change in changes:
            made = {self.book.home(fact): 1 for fact in change.gives}
            gone = {fact: False for fact in change.takes if self.book.home(fact) == fact}
            for table in (made, change.sets, {} if made else gone):
                inputs = [episode.trace.inputs]
                inputs += [{name: episode.trace.inputs[name]} for name in self.inputs]
                for slots in (*inputs, {}):
                    general = with_marks(table, slots).items()
                    effects |= {(f, None if table is made else v): None for f, v in general}
        aims = (self.count(f) if value is None else self.status(f, value) for f, value in effects)
        return [aim for aim in aims if aim]

    def instances(self, fact: str, value: Json) -> Iterator[tuple[Episode, str, Json]]:
        for episode in self.episodes:
            known = names_in(self.book, episode.end | episode.start)
            inputs = {name: as_known(given, known) for name, given in episode.trace.inputs.items()}
            for slots in spread(fact, inputs, known):
                yield episode, *next(iter(filled({fact: value}, slots).items()))

    def status(self, fact: str, value: Json) -> Aim | None:
        cases = list(self.instances(fact, value))
        if not all(meets(episode.end.get(f), v) for episode, f, v in cases):
            return None
        if value is not False or fact not in self.consumed:
            return Aim(fact, value)
        if any(self.book.helps(recipe, fact, 1) for recipe in self.book.recipes):
            return None
        place = place_of(fact)
        is_emptied = place and not any(contents(episode.end, place) for episode in self.episodes)
        if is_emptied and not Aim(fact, False).slots(self.inputs):
            return Aim(inside(place, EVERY), False)
        return Aim(fact, False) if all(episode.start.get(f) for episode, f, _ in cases) else None

    def count(self, fact: str) -> Aim | None:
        """The amount must be one at which each demonstration would have stopped where it did."""
        cases = [(episode, named) for episode, named, _ in self.instances(fact, 1)]
        if not cases or not all(self.book.stock(episode.end, named) for episode, named in cases):
            return None
        says_more = self.hints.say(r"\b(more|another|extra|additional)\b")
        spans = {more: [self.span(*case, more) for case in cases] for more in (False, True)}
        readings = [(more, spans[more]) for more in (says_more, not says_more)]
        for more, some in readings:
            for name in self.inputs:
                given = [episode.trace.inputs[name] for episode, _ in cases]
                pairs = zip(given, some, strict=True)
                if all(is_number(n) and low < n <= high for n, (low, high) in pairs):
                    return Aim(fact, mark(name), is_count=True, more=more)
        for more, some in readings:
            low, high = max(low for low, _ in some), min(high for _, high in some)
            if low >= high and not more and self.is_one_task:  # somebody made one too many
                low = min(low for low, _ in some)
            if low < high:
                spelled = (n for word, n in SPELLED.items() if self.hints.say(rf"\b{word}\b"))
                stated = (*self.hints.numbers, *spelled, *[1] * self.hints.say(r"\ban?\b"))
                amount = next((n for n in stated if low < n <= high), high)
                return Aim(fact, amount, is_count=True, more=more)
        return None

    def span(self, episode: Episode, fact: str, more: bool) -> tuple[float, float]:
        """The count before the last turn that added to it, and the count at the end."""
        start, end = (self.book.stock(facts, fact) or 0 for facts in (episode.start, episode.end))
        gains = [
            n for c in episode.changes for f, n in c.gives.items() if self.book.home(f) == fact
        ]
        low = end - gains[-1] if gains else 0
        return (max(low - start, 0), end - start) if more else (low, end)


def invent_inputs(usage: Usage) -> Iterator[list[Facts]]:
    """Inputs for each demonstration that could account for different endings, the fewest first."""
    book, episodes = usage.book, usage.episodes
    lasts = [next(iter(e.changes[-1].gives), None) if e.changes else None for e in episodes]
    products = [book.home(fact) for fact in lasts if fact]
    if len(products) == len(episodes):
        items = [{"item": item_of(fact)} if len(set(products)) > 1 else {} for fact in products]
        yield items
        yield [
            item | {"quantity": book.stock(episode.end, fact)}
            for item, episode, fact in zip(items, episodes, products, strict=True)
        ]
