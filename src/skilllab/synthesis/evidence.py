"""The last pass: the program is run on every demonstration, and learns what to expect."""

import re
from collections import defaultdict
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import groupby

from skilllab.core.program import steps as s
from skilllab.core.program.expressions import Const
from skilllab.core.program.formats import text_of
from skilllab.core.program.tree import blocks, flatten
from skilllab.core.skill import Comparison, Span
from skilllab.core.values import Json, brief
from skilllab.synthesis.replay import HARMLESS, Visit, rehearse
from skilllab.synthesis.screen import learn_effect
from skilllab.synthesis.situation import Case, spread
from skilllab.synthesis.trace import Event

SHOWN = 3
MAX_EXAMPLES = 40


class Evidence:
    """What each statement did in the demonstrations. Raises `StepError` if it fails on one."""

    def __init__(self, steps: s.Block, cases: Sequence[Case]) -> None:
        self.steps, self.cases = steps, cases
        self.visits: dict[int, list[list[Visit]]] = defaultdict(lambda: [[] for _ in cases])
        for at, case in enumerate(cases):
            start = Case(case.trace, 0, case.end)
            for visit in rehearse(steps, start, case.done, case.trace.page(case.end)).visits:
                self.visits[id(visit.step)][at].append(visit)

    def of(self, step: s.Statement) -> list[Visit]:
        return [visit for visits in self.visits[id(step)] for visit in visits]

    def annotated(self, block: s.Block) -> s.Block:
        return tuple(map(self.annotate, block))

    def annotate(self, step: s.Statement) -> s.Statement:
        update: dict[str, Json] = {
            name: self.annotated(inner) for name, inner in blocks(step).items()
        }
        if isinstance(step, s.Act) and step.verb not in HARMLESS:
            examples = [
                (event.before, event.action, event.after, visit.values | typed(event))
                for visit in self.of(step)
                for event in visit.events
            ]
            update["expect"] = learn_effect(spread(examples, MAX_EXAMPLES))
        return step.model_copy(update=update | {"evidence": self.words(step)})

    def words(self, step: s.Statement) -> str:
        visits = self.of(step)
        match step:
            case s.CallTool() | s.Act():
                events = [event for visit in visits for event in visit.events]
                return (
                    f"Shown {times(len(events))}: {some([detail(step, event) for event in events])}"
                )
            case s.Let():
                return f"It was {some([summary(visit.stored) for visit in visits])}"
            case s.If():
                return f"It held on {len(self.of(step.then[0]))} of {len(visits)} occasions."
            case s.ForEach() | s.Repeat() | s.Until():
                first = next(inner for inner in blocks(step).values() if inner)[0]
                turns = ", ".join(str(len(visits)) for visits in self.visits[id(first)])
                return f"Turns in each demonstration: {turns}."
        return step.evidence

    def comparison(self) -> Comparison:
        """A row for each step, and for each further turn of it."""
        rows = []
        for step in flatten(self.steps):
            if isinstance(step, s.CallTool | s.Act):
                done = [
                    [str(e.step) for visit in visits for e in visit.events]
                    for visits in self.visits[id(step)]
                ]
                for turn in range(max(map(len, done))):
                    rows.append(
                        marked([texts[turn] if turn < len(texts) else "" for texts in done])
                    )
        return Comparison(
            demos=tuple(case.trace.demo.name for case in self.cases), rows=tuple(rows)
        )


def typed(event: Event) -> dict[str, Json]:
    return {"value": value} if isinstance(value := event.action.value, str | int | float) else {}


def detail(step: s.CallTool | s.Act, event: Event) -> str:
    if isinstance(step, s.Act):
        return str(event.step)
    varying = {
        key: value
        for key, value in event.slots.items()
        if not isinstance(step.arguments.get(key), Const)
    }
    return (
        ", ".join(f"{key}={brief(value, 40)}" for key, value in varying.items()) or "always alike"
    )


def summary(value: Json) -> str:
    """A record by its plain values alone."""
    if isinstance(value, dict):
        value = ", ".join(text_of(v) for v in value.values() if isinstance(v, str | int | float))
    return brief(value, 70)


def times(count: int) -> str:
    return {1: "once", 2: "twice"}.get(count, f"{count} times")


def some(texts: Sequence[str]) -> str:
    unique = list(dict.fromkeys(texts))
    return "; ".join(unique[:SHOWN]) + ("; …" if len(unique) > SHOWN else ".")


def marked(texts: Sequence[str]) -> tuple[tuple[Span, ...], ...]:
    """The texts in spans, with the words that are not in all of them marked."""
    tokens = [re.findall(r"\w+(?:[.-]\w+)*|\W", text) for text in texts]
    cells = []
    for own in tokens:
        shared = set(range(len(own)))
        for other in filter(None, tokens):
            matches = SequenceMatcher(None, own, other, autojunk=False).get_matching_blocks()
            shared &= {at for match in matches for at in range(match.a, match.a + match.size)}
        runs = groupby(enumerate(own), key=lambda pair: pair[0] not in shared)
        cells.append(
            tuple(
                Span(text="".join(token for _, token in run), varies=varies) for varies, run in runs
            )
        )
    return tuple(cells)
