"""Joins calls that mean nothing apart into one change."""

from collections.abc import Sequence
from dataclasses import replace

from skilllab.synthesis.recipes.changes import Change, Episode, changes_in

LONGEST_CYCLE = 5


def join_cycles(episodes: Sequence[Episode]) -> None:
    """A status that only ever leaves and returns around one piece of work belongs to that work.

    A lid is shut and opened again; a device is started, awaited and emptied.
    """
    for fact in dict.fromkeys(fact for change in changes_in(episodes) for fact in change.sets):
        setters = [change for change in changes_in(episodes) if fact in change.sets]
        if not any(change.sets[fact] in change.use.arguments.values() for change in setters):
            joined = [with_cycles(episode.changes, fact) for episode in episodes]
            if None not in joined:
                for episode, changes in zip(episodes, joined, strict=True):
                    episode.changes = changes or []


def with_cycles(changes: list[Change], fact: str) -> list[Change] | None:
    """None unless the status changes in cycles only, or is put right before the first."""
    joined, rest = list[Change](), changes
    while rest:
        first = rest[0]
        back = (n for n, c in enumerate(rest, 1) if c.after.get(fact) == first.before.get(fact))
        cycle = rest[: next(back, 0)]
        work = [at for at, change in enumerate(cycle) if change.takes]
        if fact in first.sets and len(work) == 1 and len(cycle) <= LONGEST_CYCLE:
            uses = [use for change in cycle for use in (*change.lead, change.use, *change.trail)]
            main = cycle[work[0]].use
            lead, trail = tuple(uses[: uses.index(main)]), tuple(uses[uses.index(main) + 1 :])
            joined.append(Change(main, first.before, cycle[-1].after, lead=lead, trail=trail))
            rest = rest[len(cycle) :]
        elif fact not in first.sets or (not joined and any(fact in c.sets for c in rest[1:])):
            joined.append(first)
            rest = rest[1:]
        else:
            return None
    return joined


def join_unseen(episodes: Sequence[Episode]) -> None:
    """A call that never shows an effect belongs to the next one that does."""
    seen = {str(change.use) for change in changes_in(episodes) if change.changed}
    for episode in episodes:
        changes: list[Change] = []
        unseen: list[Change] = []
        for change in episode.changes:
            if change.changed:
                lead = (*(other.use for other in unseen), *change.lead)
                changes.append(replace(change, lead=lead))
                unseen = []
            elif str(change.use) not in seen:
                unseen.append(change)
        episode.changes = changes + unseen
