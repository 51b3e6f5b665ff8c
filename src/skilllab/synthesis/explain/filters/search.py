"""What every kind of test is searched for with."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import inf

from skilllab.core.program import expressions as e
from skilllab.core.program.formats import text_of
from skilllab.core.program.functions import FUNCTIONS
from skilllab.core.values import Json
from skilllab.synthesis.explain.chance import PLAIN
from skilllab.synthesis.explain.table import Table, bits, mask
from skilllab.synthesis.explain.terms import Term, nearest, terms_of
from skilllab.synthesis.situation import Situation
from skilllab.synthesis.words import Hints

MAX_PROBES = 40


@dataclass(frozen=True)
class Filter:
    expr: e.Expr
    passed: int
    """A bit for each record of each occasion."""
    cost: float
    column: str
    input: str | None = None
    is_tied: bool = False
    """It compares with an input or a result, which is a reason in itself."""

    @property
    def assumed(self) -> float:
        return max(self.cost - PLAIN * self.is_tied, 0)


@dataclass
class FilterSearch:
    """Proposes the tests that at least one record of each of `groups` passes."""

    situation: Situation
    table: Table
    groups: Sequence[Sequence[int]]
    reach: float = inf
    """A comparison is left out if it costs more."""
    barred: Sequence[int] = ()
    """A comparison is left out if one of these records passes."""

    @property
    def hints(self) -> Hints:
        return self.situation.task.hints

    def holding(
        self, expr: e.Expr, flags: Iterable[Json], cost: float, column: str
    ) -> Iterator[Filter]:
        """The test that gave these flags, if it leaves a record of each group."""
        passed = mask(flags)
        if all(passed & group for group in self.masks):
            yield Filter(expr, passed, cost, column)

    @cached_property
    def masks(self) -> list[int]:
        return list(map(bits, self.groups))

    def test(self, function: str, column: Term, probe: Term, cost: float) -> Filter | None:
        run, values, owners = FUNCTIONS[function], column.values, self.table.owners

        verdicts: dict[tuple[str, int], Json] = {}

        def passes(at: int) -> Json:
            key = value, owner = values[at], owners[at]
            if not isinstance(value, str):
                return run((value, probe.values[owner]))
            if key not in verdicts:  # a column's texts repeat
                verdicts[key] = run((value, probe.values[owner]))
            return verdicts[key]

        cost += probe.cost + column.cost
        if cost > self.reach or not all(any(map(passes, group)) for group in self.groups):
            return None
        if any(map(passes, self.barred)):
            return None
        passed = mask(map(passes, range(len(values))))
        expr = e.apply(function, column.expr, probe.expr)
        is_tied = not isinstance(probe.expr, e.Const)
        return Filter(expr, passed, cost, column.name, probe.input, is_tied)

    def constant(self, value: Json) -> Term:
        return Term(e.Const(value=value), (value,) * len(self.table.spans), 0, text_of(value))

    @cached_property
    def probes(self) -> list[Term]:
        """What a record may be compared with."""
        terms = [
            t
            for t in terms_of(self.situation)
            if t.whole and (t.given or t.varies or len(t.values) == 1)
        ]
        usable = [
            t for t in terms if (t.scalar and "" not in t.values) or (t.given and t.has(list))
        ]
        return nearest([term for term in usable if term.name != "ref" or term.input], MAX_PROBES)
