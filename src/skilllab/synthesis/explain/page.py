"""The texts and the lists of the page, as terms."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from skilllab.core.program import expressions as e
from skilllab.core.screen import Snapshot
from skilllab.synthesis.explain.terms import Term
from skilllab.synthesis.screen import listings, readings
from skilllab.synthesis.situation import Situation, Task
from skilllab.synthesis.trace import BLANK

RECENT_PAGES = 12


def any_text(_: int, __: str) -> bool:
    return True


def pages_of(
    situation: Situation, past: bool
) -> Iterator[tuple[str | None, list[Snapshot], float]]:
    """The page as it is, and then as it was at earlier steps, each with its name and a cost."""
    if not situation.task.sees_page:
        return
    cases = situation.cases
    shown = [case.trace.page(case.at) for case in cases]
    if all(page is not BLANK for page in shown):
        yield None, shown, 1.5
    for age, name in enumerate(reversed(situation.scope.pages[-RECENT_PAGES:] * past), 1):
        earlier = [case.stored[name][-1] for case in cases]
        if earlier != shown and all(page is not BLANK for page in earlier):
            yield name, earlier, 2 + 0.01 * age
        shown = earlier


def texts_of(
    situation: Situation, fits: Callable[[int, str], bool] = any_text, past: bool = True
) -> Iterator[list[Term]]:
    """For each of those pages, the texts that pass `fits(occasion, text)` on every occasion."""
    for seen, pages, cost in pages_of(situation, past):
        yield [
            Term(
                e.Read(target=found.target, seen=seen),
                tuple(found.texts),
                cost + found.cost + 0.001 * rank,
                str(found.target).replace(" with id ", " "),  # its text is no identifier
            )
            for rank, found in enumerate(
                situation.task.recall((fits, *map(id, pages)), partial(readings, pages, fits))
            )
        ]


def rows_of(situation: Situation, past: bool = True) -> Iterator[list[Term]]:
    """For each of those pages, its lists of records."""
    for seen, pages, cost in pages_of(situation, past):
        key = (seen, cost, *map(id, pages))
        yield situation.task.recall(key, partial(rows_on, situation.task, pages, seen, cost))


def rows_on(task: Task, pages: Sequence[Snapshot], seen: str | None, cost: float) -> list[Term]:
    found = task.recall(("listings", *map(id, pages)), partial(listings, pages))
    return [
        Term(e.Records(listing=listing, seen=seen), tuple(records), cost, "row")
        for listing, records in found
    ]
