"""The count or the total of the records that pass a test."""

from collections.abc import Iterator, Sequence

from skilllab.core.program import expressions as e
from skilllab.core.program.formats import number_of, tidy
from skilllab.synthesis.explain.conjunctions import conjunctions
from skilllab.synthesis.explain.filters import NEAR
from skilllab.synthesis.explain.page import rows_of
from skilllab.synthesis.explain.table import table_of
from skilllab.synthesis.explain.terms import Term, lists_of
from skilllab.synthesis.situation import Situation
from skilllab.synthesis.words import Hints

MAX_LISTS = 8


def aggregates(situation: Situation, texts: Sequence[str], name: str) -> Iterator[Term]:
    """Those that give the texts' numbers. Many would by chance, so the goal or field must ask."""
    hints, wanted = situation.task.hints, tuple(map(number_of, texts))
    counts, sums = (hints.ask(cue) or Hints([name]).ask(cue) for cue in ("count", "sum"))
    if not (counts or sums) or len(set(wanted)) < 2:
        return
    on_page = (rows for lists in rows_of(situation) for rows in lists)
    for source in [one for one in (*lists_of(situation), *on_page) if one.whole][:MAX_LISTS]:
        table = table_of(source)
        groups = [span for span, number in zip(table.spans, wanted, strict=True) if number]
        for test in conjunctions(situation, table, groups, NEAR) if all(groups) else ():
            kept = table.places(test.passed)
            records, cost = test.over(source.expr), 0.5 * source.cost + max(test.cost, 0)
            if counts and tuple(map(len, kept)) == wanted:
                yield Term(e.apply("count", records), wanted, cost, name)
            for column in table.amounts if sums else ():
                totals = (tidy(sum(column.values[at] or 0 for at in some)) for some in kept)
                expr = e.apply("sum", e.Each(records=records, value=column.expr))
                if tuple(totals) == wanted and situation.values(expr) == wanted:
                    yield Term(expr, wanted, cost + 0.5 * (not hints.touch(column.name)), name)
