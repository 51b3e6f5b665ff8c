"""Arrow keys that are pressed until a number on the page is the one wanted, as on a slider."""

from collections.abc import Iterator
from functools import partial
from itertools import takewhile

from skilllab.core.program import expressions as e
from skilllab.core.program.steps import Act, Until
from skilllab.synthesis.explain.conversions import as_number
from skilllab.synthesis.explain.guess import Guess, settle
from skilllab.synthesis.explain.page import texts_of
from skilllab.synthesis.explain.terms import terms_of
from skilllab.synthesis.situation import Situation
from skilllab.synthesis.structure.loops import Loop
from skilllab.synthesis.structure.moves import Move, Progress, Solver, checked
from skilllab.synthesis.structure.single import element

AXES = (("ArrowRight", "ArrowLeft"), ("ArrowUp", "ArrowDown"))


def steerings(situation: Situation, solve: Solver) -> Iterator[Move]:
    for keys in AXES:
        cuts = []
        for case in situation.cases:
            presses = (event.verb == "press" and event.action.value in keys for event in case.rest)
            cuts.append(tuple(range(case.at, case.at + sum(takewhile(bool, presses)) + 1)))
        loop = Loop(situation, tuple(cuts), solve)
        if max(loop.counts) > 1:
            yield Move(1, loop.ends, partial(steering, loop, keys))


def steering(loop: Loop, keys: tuple[str, str]) -> Progress | None:
    """Whichever way the demonstrations went, the opposite key is taken to go the other way.

    It costs what one plain step does, since it sets one control.
    """
    ends = loop.situation.among(stops[-1] for stops in loop.stops)
    turns = loop.situation.among(turn for some in loop.turns for turn in some)
    goals = [term for term in terms_of(ends) if term.given and term.whole and as_number(term)]
    shown = [term for readings in texts_of(ends, past=False) for term in readings]
    target = element(turns, [event.action.target for event in turns.events])
    events = [[event for turn in some for event in turn] for some in loop.runs]
    for reading in sorted(shown, key=lambda term: term.cost):
        here = reading.through("number", cost=0)
        there = (goal.through("number", cost=0) for goal in goals)
        fits = [Guess(goal.expr, goal.cost) for goal in there if goal.values == here.values]
        if not (goal := settle(fits, "Which number is wanted")):
            continue
        for up, down in (keys, keys[::-1]):
            is_low = e.apply("below", here.expr, goal.expr)
            key = e.When(test=is_low, then=e.Const(value=up), otherwise=e.Const(value=down))
            press = Act(verb="press", target=target and target.expr, value=key)
            step = Until(test=e.apply("equals", here.expr, goal.expr), advance=(press,))
            if progress := checked(loop.situation, (step,), 1, loop.ends, events):
                return progress
    return None
