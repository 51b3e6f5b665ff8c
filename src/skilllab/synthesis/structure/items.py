"""What the turns of a loop run over."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations, islice

from skilllab.core.action import Action
from skilllab.core.program import expressions as e
from skilllab.core.program.formats import text_of
from skilllab.core.program.outcome import leaves
from skilllab.core.program.steps import LIMIT
from skilllab.core.screen import Listing
from skilllab.core.values import Json
from skilllab.synthesis.explain.elements import ways_to
from skilllab.synthesis.explain.guess import Guess, settle
from skilllab.synthesis.explain.ranks import best_first, top_records
from skilllab.synthesis.explain.subsets import slices, which_records
from skilllab.synthesis.explain.table import table_of
from skilllab.synthesis.explain.terms import Term, lists_of, terms_of
from skilllab.synthesis.explain.values import INVENTED
from skilllab.synthesis.situation import Case, Situation, spread
from skilllab.synthesis.trace import PAGING, Event
from skilllab.synthesis.words import words_in

Turns = Sequence[Sequence[Case]]
"""For each case, its turns."""
MAX_WAYS = 3
WHICH = "Which ones are meant"
SEPARATORS = ",;>/"


@dataclass(frozen=True)
class Items:
    guess: Guess
    name: str
    order: Sequence[Sequence[int]]
    """For each case, its turns in the order of their items."""


def items_of(situation: Situation, turns: Turns, search: bool) -> list[Items]:
    """The lists that could drive these turns, best first. A `search` may leave items over."""
    found: list[Items] = []
    for source, places in (*listed(situation, turns, search), *on_page(situation, turns)):
        if not search and is_last_first(places):
            found += last_first(situation, source, places)
        elif items := as_listed(situation, source, places, search):
            found.append(items)
        if places != list(map(sorted, places)):
            ranking = best_first if search else partial(top_records, in_rank_order=True)
            if guess := settle(ranking(situation, source, places), WHICH):
                found.append(Items(guess, source.name, [range(len(some)) for some in places]))
    if not found and not search:
        found += invented(situation, turns)
    return sorted(found, key=lambda items: items.guess.cost)


def is_last_first(places: list[list[int]]) -> bool:
    is_telling = sum(len(some) - 1 for some in places if some) > 1
    return is_telling and all(some == sorted(some, reverse=True) for some in places)


def last_first(situation: Situation, source: Term, places: list[list[int]]) -> Iterator[Items]:
    if items := as_listed(situation, source, [some[::-1] for some in places], search=False):
        guess = Guess(e.apply("reversed", items.guess.expr), items.guess.cost)
        yield replace(items, guess=guess)


def as_listed(
    situation: Situation, source: Term, places: list[list[int]], search: bool
) -> Items | None:
    """The records at these places, in their list's order, as on a page or in a search they were."""
    chosen = [sorted(some) for some in places]
    whole = all(
        some == list(range(len(some) if search else len(records or ())))
        for some, records in zip(chosen, source.values, strict=True)
    )
    is_any_order = not search and not isinstance(source.expr, e.Records)
    guesses: list[Guess] = []
    if source.input and whole:
        guesses = [Guess(source.expr, source.cost)]
    elif max(map(len, places)) > 1 and (places == chosen or is_any_order):
        guesses = which_records(situation, source, chosen, search)
        if not search:
            by_rank = list(top_records(situation, source, chosen, in_rank_order=True))
            guesses += by_rank or top_records(situation, source, chosen, in_rank_order=False)
            guesses += slices(situation, source, chosen)
    order = [sorted(range(len(some)), key=some.__getitem__) for some in places]
    return Items(guess, source.name, order) if (guess := settle(guesses, WHICH)) else None


def listed(
    situation: Situation, turns: Turns, search: bool
) -> Iterator[tuple[Term, list[list[int]]]]:
    """Lists among inputs and results, with the place of each turn's record."""
    for source in (*lists_of(situation), *cut_up(situation), *made_up(situation)):
        counts = [
            (len(some), len(records or ()))
            for some, records in zip(turns, source.values, strict=True)
        ]
        if any(done > size for done, size in counts):
            continue
        if places := identified(source, turns):
            yield source, places
        elif search or all(done == size for done, size in counts):
            yield source, [list(range(done)) for done, _ in counts]


def cut_up(situation: Situation) -> Iterator[Term]:
    """Inputs that are lists written as text. The last part of a path is often used apart."""
    for term in terms_of(situation):
        for mark in SEPARATORS if term.input and term.has(str) else ():
            if mark in "".join(term.known):
                parts = term.through("split", mark, cost=1)
                yield from (parts, parts.through("but_last", cost=0.5))


def made_up(situation: Situation) -> Iterator[Term]:
    """Lists that inputs imply: two taken side by side, one with its numbering, or a count."""
    inputs = [term for term in terms_of(situation) if isinstance(term.expr, e.Input) and term.whole]
    lists = [term for term in inputs if term.has(list)]
    for pair in combinations(lists, 2):
        expr = e.apply("table", e.Build(fields={term.name: term.expr for term in pair}))
        if None not in (values := situation.values(expr)):
            yield replace(pair[0], expr=expr, values=values, cost=1, name="pairs")
    yield from (term.through("numbered", cost=1.5) for term in lists)
    for term in inputs:
        if term.has(int) and not term.has(bool) and max(term.values) <= LIMIT:
            yield replace(term.through("numbers", cost=1.5), name="numbers")


def identified(source: Term, turns: Turns) -> list[list[int]] | None:
    """Each turn's record, by a column whose value the turn used."""
    table = table_of(source)
    for column, reach in (
        (column, reach) for reach in (1, None) for column in table.columns if column.scalar
    ):
        places: list[list[int]] = []
        for span, some in zip(table.spans, turns, strict=True):
            cells = {text_of(column.values[at]): at - span.start for at in span}
            hits = [
                {cells[said] for event in turn.rest[:reach] for said in event.said if said in cells}
                for turn in some
            ]
            places.append([min(hit) for hit in hits if len(hit) == 1])
            if len(set(places[-1])) < len(some) or len(cells) < len(span):
                break
        else:
            return places
    return None


def on_page(situation: Situation, turns: Turns) -> Iterator[tuple[Term, list[list[int]]]]:
    """Lists on the page in which each turn began on another record."""
    heads = [turn.event for some in turns for turn in some]
    examples = [
        (head.before, head.step.target)
        for head in heads
        if isinstance(head.step, Action) and head.step.target is not None
    ]
    if (
        len(examples) < len(heads)
        or len(examples) < 2
        or len({(id(page), ref) for page, ref in examples}) < 2
    ):
        return
    ways = [way for way in ways_to(situation, spread(examples)) if way.listing][:MAX_WAYS]
    labels = Counter(head.label for head in heads if head.is_fixture)
    if len(labels) > 1:  # each row has several controls, and a branch chooses among them
        usual = labels.most_common(1)[0][0]
        alike = [one for one, head in zip(examples, heads, strict=True) if head.label == usual]
        rows = (w for w in ways_to(situation, spread(alike)) if w.listing and w.listing.rise)
        ways = [*islice(rows, 1), *ways]
    for way in ways:
        assert way.listing
        records = e.Records(listing=way.listing)
        source = Term(records, situation.values(records), 1 + way.cost, "rows")
        places = [
            [place_of(turn.event, way.listing, first or []) for turn in some]
            for some, first in zip(turns, source.values, strict=True)
        ]
        if all(-1 not in some and len(some) == len(set(some)) for some in places):
            yield source, places


def place_of(event: Event, listing: Listing, records: Sequence[Json]) -> int:
    """Where the row that was acted on had been when the loop began."""
    assert event.action.target is not None
    node = event.before.node(event.action.target)
    rows = {(row.ref, row.text) for row in (node, *islice(node.ancestors, listing.rise + 2))}
    refs, texts = zip(*rows, strict=True)
    likeness = [
        ((record["ref"], record["text"]) in rows, record["text"] in texts, record["ref"] in refs)
        for record in records
    ]
    best = max(likeness, default=(False, False, False))
    return likeness.index(best) if any(best) else -1


def invented(situation: Situation, turns: Turns) -> Iterator[Items]:
    """A list input that nobody declared, of what varies from turn to turn."""
    if not situation.task.may_invent or len(set(map(len, turns))) < 2:
        return
    slots = [[turn.event.slots for turn in some] for some in turns]
    keys = [
        key
        for key in next(some for some in slots if some)[0]
        if any(s.get(key) != some[0].get(key) for some in slots for s in some)
    ]
    heard = (
        any(
            turn.trace.heard_before(turn.at, leaf)
            for some in turns
            for turn in some
            for leaf in leaves(turn.event.slots.get(keys[0]))
        )
        if keys
        else True
    )
    if heard or words_in(keys[0], stem=False) in PAGING:
        return
    lists = [
        [s.get(keys[0]) if len(keys) == 1 else {key: s.get(key) for key in keys} for s in some]
        for some in slots
    ]
    words = f"{keys[0]}s" if len(keys) == 1 else "items"
    if name := situation.invent(words, lists):
        yield Items(
            Guess(e.Input(name=name), INVENTED), words, [range(len(some)) for some in turns]
        )
