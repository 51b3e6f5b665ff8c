"""Tests that a record may pass, each with the records that pass it."""

from collections.abc import Iterator, Sequence
from math import inf

from skilllab.synthesis.explain.filters.constant import ByConstant
from skilllab.synthesis.explain.filters.order import OPPOSITE, ByOrder, order_cost
from skilllab.synthesis.explain.filters.search import Filter
from skilllab.synthesis.explain.filters.text import ByText
from skilllab.synthesis.explain.table import Table
from skilllab.synthesis.situation import Situation

__all__ = ["NEAR", "OPPOSITE", "Filter", "filters", "order_cost"]

NEAR = 2.3
"""The reach within which most filters that people mean are found."""


def filters(
    situation: Situation,
    table: Table,
    groups: Sequence[Sequence[int]],
    reach: float = inf,
    barred: Sequence[int] = (),
) -> Iterator[Filter]:
    """Those of every kind that at least one record of each of `groups` passes."""
    for kind in (ByText, ByOrder, ByConstant):
        yield from kind(situation, table, groups, reach, barred)
