"""A condition that the goal sets and that every demonstration met: "if it costs under {limit}"."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, product

from skilllab.core.program.steps import Require
from skilllab.synthesis.explain.comparisons import relation
from skilllab.synthesis.explain.conversions import as_number
from skilllab.synthesis.explain.filters import order_cost
from skilllab.synthesis.explain.guess import Guess, settle
from skilllab.synthesis.explain.page import texts_of
from skilllab.synthesis.explain.terms import Term, distinct, terms_of
from skilllab.synthesis.situation import Situation
from skilllab.synthesis.structure.moves import Move, Progress
from skilllab.synthesis.trace import SETTINGS
from skilllab.synthesis.words import is_identifier

PLAINLY_MEANT = 1.0
"""A comparison that costs more is of a number which the goal does not speak of."""
EVIDENCE = "The goal sets this condition, and every demonstration met it."


def with_proviso(situation: Situation, step: Move | None) -> Move | None:
    """The step, after a check of the condition if it writes and the condition can be told here."""
    if not step or not situation.idle or not situation.task.hints.ask("proviso"):
        return step
    if situation.events[0].reads or situation.events[0].verb in SETTINGS:
        return step
    test = settle(provisos(situation), "What must hold")
    if test is None:
        return step

    def make() -> Progress | None:
        done = step.make()
        check = Require(test=test.expr, evidence=EVIDENCE)
        return done and replace(done, steps=(check, *done.steps))

    return replace(step, make=make)


def provisos(situation: Situation) -> Iterator[Guess]:
    terms = terms_of(situation)
    limits = [n for term in terms if term.input in situation.idle and (n := as_number(term))]
    shown = map(named_by_its_words, chain(*texts_of(situation, past=False)))
    found = (*(term for term in terms if not term.input), *shown)
    numbers = [n for t in found if t.whole and not is_identifier(t.name) and (n := as_number(t))]
    for number, limit in product(distinct(numbers), limits):
        function = situation.task.hints.comparison(limit.name)
        if function and number.values != limit.values:
            test = relation(function, number, limit, order_cost(situation, function, number, limit))
            if all(test.values) and test.cost <= PLAINLY_MEANT:
                yield Guess(test.expr, test.cost)


def named_by_its_words(text: Term) -> Term:
    """As "Price: $12" says what it is, and so does "$12"."""
    words = re.sub("[$\u20ac\u00a3]", " price ", text.values[0])
    return replace(text, name=f"{text.name} {words}")
