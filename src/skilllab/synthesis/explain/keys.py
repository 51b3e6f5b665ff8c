"""What records may be ranked by: a column, or a number worked out from two."""

import re
from collections.abc import Iterator
from itertools import permutations, product

from skilllab.core.program import expressions as e
from skilllab.core.program.functions import FUNCTIONS
from skilllab.synthesis.explain.conversions import as_number
from skilllab.synthesis.explain.table import Table
from skilllab.synthesis.explain.terms import Term, terms_of
from skilllab.synthesis.situation import Situation
from skilllab.synthesis.words import is_identifier, key_words

ZONED = re.compile(r"^\d{4}-\d\d-\d\dT[\d:.]+(Z|[+-]\d\d:?\d\d)$")
STATED = -0.6
"""A sum that the goal spells out is likelier than its first part alone."""


def keys_of(situation: Situation, table: Table) -> Iterator[Term]:
    hints = situation.task.hints
    zoned = {c.name: c for c in table.columns if c.has(str) and ZONED.search(c.known[0])}
    for key in table.measures:
        if key.name in zoned:
            yield zoned[key.name].through("instant", cost=0.3)
        elif not is_identifier(key.name) or hints.name(key.name):
            yield key
    if hints.ask("alphabetical"):
        yield from (c for c in table.columns if c.has(str) and not is_identifier(c.name))
    if hints.ask("closest"):
        given = (as_number(term) for term in terms_of(situation) if term.input and term.whole)
        for aim, key in product(filter(None, given), table.amounts):
            aims = Term(aim.expr, tuple(aim.values[owner] for owner in table.owners), 0, aim.name)
            yield combined("distance", key, aims)
    for key, other in permutations(table.amounts, 2):
        if function := hints.operation(key.name, other.name):
            yield combined(function, key, other)
        if other.whole and not key.whole and key_words(other.name) < key_words(key.name):
            yield combined("or_else", key, other)  # a sale price stands in for the price


def combined(function: str, key: Term, other: Term) -> Term:
    values = tuple(map(FUNCTIONS[function], zip(key.values, other.values, strict=True)))
    return Term(e.apply(function, key.expr, other.expr), values, key.cost + STATED, key.name)
