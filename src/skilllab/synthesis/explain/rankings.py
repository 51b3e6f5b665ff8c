"""The orders in which a chosen record comes first."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from skilllab.core.program import expressions as e
from skilllab.core.screen.records import OF_ROW
from skilllab.synthesis.explain.keys import keys_of
from skilllab.synthesis.explain.table import Table, bits
from skilllab.synthesis.explain.terms import Term
from skilllab.synthesis.situation import Situation


@dataclass(frozen=True)
class Ranking:
    rule: e.Rule
    by: Term | None
    winners: int
    ahead: int
    """The records that would win instead, unless a filter takes them out."""
    cost: float
    tied: Sequence[int] = ()
    """For each occasion, those level with the winner, if the goal does not excuse that."""

    @property
    def is_stated(self) -> bool:
        return self.cost < 0

    def decides(self, passed: int) -> bool:
        """Whether it picks the winners from these records. If it always ties, it says nothing."""
        always_ties = bool(self.tied) and all(passed & level for level in self.tied)
        return not passed & self.ahead and passed & self.winners == self.winners and not always_ties


def rankings_of(
    situation: Situation, table: Table, groups: Sequence[Sequence[int]]
) -> Iterator[Ranking]:
    hints, spans = situation.task.hints, table.spans
    chosen = bits(at for group in groups for at in group)
    if all(len(group) == 1 for group in groups):
        yield Ranking("only", None, chosen, table.all & ~chosen, 0)
    pairs = list(zip(spans, groups, strict=True))
    ahead = sum((1 << group[0]) - (1 << span.start) for span, group in pairs)
    yield Ranking(
        "first",
        None,
        bits(g[0] for g in groups),
        ahead,
        1.1 - 1.6 * (hints.state("first") or hints.ask("any one")),
    )
    behind = sum((1 << span.stop) - (2 << group[-1]) for span, group in pairs)
    yield Ranking(
        "last", None, bits(g[-1] for g in groups), behind, 1.2 - 1.7 * hints.state("last")
    )
    for key in keys_of(situation, table):
        values = key.values
        if any(values[at] is None for group in groups for at in group):
            continue
        rules: list[e.Rule] = ["lowest", "highest"]
        for rule, best in zip(rules, (min, max), strict=True):
            winners = [best(group, key=values.__getitem__) for group in groups]
            ahead = bits(
                at
                for span, winner in zip(spans, winners, strict=True)
                for at in span
                if values[at] is not None and best(values[winner], values[at]) != values[winner]
            )
            support = hints.state(rule, key.name)
            tied = [
                bits(at for at in span if values[at] == values[winner] and at not in group)
                for span, group, winner in zip(spans, groups, winners, strict=True)
            ]
            is_asked = support >= 0.9 and not key.name.startswith(OF_ROW)  # all its controls tie
            vague = any(tied) and not is_asked  # a key on which many tie explains little
            cost = 1.2 + key.cost - 1.8 * support + 0.8 * vague
            if is_asked or len(set(values)) > 1:
                yield Ranking(rule, key, bits(winners), ahead, cost, () if is_asked else tied)


def tie_break(
    table: Table, first: Ranking, passed: int, rankings: Sequence[Ranking]
) -> Ranking | None:
    """What chose among those that tie: a stated ranking, or the only one that fits."""
    assert first.by
    values, winners = first.by.values, [some[0] for some in table.places(first.winners)]
    kept = table.places(passed)
    level = [
        [at for at in some if values[at] == values[won]]
        for some, won in zip(kept, winners, strict=True)
    ]
    ties = bits(at for some in level for at in some)
    fitting = [r for r in rankings if r.by and r.by.name != first.by.name and r.decides(ties)]
    stated = [ranking for ranking in fitting if ranking.is_stated]
    is_shown = [some[0] for some in level] != winners
    found = stated if stated and first.is_stated else fitting * is_shown
    return found[0] if len(found) == 1 and (is_shown or ties != first.winners) else None
