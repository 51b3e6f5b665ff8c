"""Inputs for which a skill should find nothing to choose.

Only an input that names or bounds something is changed, never one that the site would store.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from skilllab.core.demo import Demo
from skilllab.core.program import expressions as e
from skilllab.core.program import steps as s
from skilllab.core.program.formats import is_number, text_of
from skilllab.core.program.tree import flatten, inputs_in, own_parts, rewrite, walk
from skilllab.core.program.wording import phrase
from skilllab.core.report import Verdict
from skilllab.core.sending import is_named_as_read
from skilllab.core.skill import Skill
from skilllab.core.tool import Call
from skilllab.core.values import Json, scalars
from skilllab.runtime.schemas import fault

NONSENSE = "zzqxnosuch"
FAR = 987_654_321
SEARCH = re.compile(r"search|filter|find|query|look_?up|keyword|^(q|term)$", re.I)
IDENTIFIER = re.compile(r"(?i:(^|_)(id|sku|ref|slug))$|[a-z]Id$")
UPPER_BOUNDS = {("below", 1), ("at_most", 1), ("above", 0), ("at_least", 0)}
LOWER_BOUNDS = {(function, 1 - place) for function, place in UPPER_BOUNDS}


def unmatched(skill: Skill, demo: Demo, inputs: Mapping[str, Json]) -> dict[str, Json] | None:
    """A change to a demonstration's inputs that nothing on the site should fit, if there is one."""
    steps = _with_items_as_inputs(skill.program.steps)
    uses = [Use(name, value, steps) for name, value in inputs.items()]
    uses = [use for use in uses if not use.may_be_absent]
    tries = [(use, v) for use in uses if use.selects(demo) for v in _strangers(use.value)]
    tries += [(use, value) for use in uses for value in use.beyond_bounds()]
    for use, value in tries:
        if not fault(skill.input_schema["properties"][use.name], value):
            return {use.name: value}
    return None


def seems_to_read(call: Call | s.CallTool) -> bool:
    """Many sites mark no tool as read-only."""
    return call.read_only or is_named_as_read(call.tool)


def was_matched(verdict: Verdict, demo: Demo, inputs: Mapping[str, Json]) -> bool:
    """Whether the site made up a record for the nonsense, just like the one that was shown."""
    shown = {step.label for step in demo.steps if step.kind == "action"}
    last = verdict.findings[-1]
    chosen = [step.label for step in last.trace if step.kind == "action" and step.verb == "click"]
    return (last.status, last.code) == ("failed", None) and any(
        label.replace(NONSENSE, text_of(value)) in shown
        for label in chosen
        if NONSENSE in label
        for value in inputs.values()
    )


@dataclass(frozen=True)
class Use:
    """What a program does with one input."""

    name: str
    value: Json
    steps: s.Block

    @property
    def may_be_absent(self) -> bool:
        """The program asks whether there is a match, so it has a way to go on without."""
        asked = [node for node in walk(self.steps) if isinstance(node, e.Found)]
        tests = [step.test for step in flatten(self.steps) if isinstance(step, s.If)]
        return self.name in inputs_in([asked, tests])

    @property
    def tests(self) -> list[e.Expr]:
        """Those by which it chooses a record that must be there."""
        picks = [node.records for node in walk(self.steps) if isinstance(node, e.Pick)]
        tests = [node.test for node in walk(picks) if isinstance(node, e.Where)]
        tests += [x.until for x in flatten(self.steps) if isinstance(x, s.ForEach) and x.until]
        return [test for test in tests if self.name in inputs_in(test)]

    def beyond_bounds(self) -> list[int]:
        places = {
            (node.function, place)
            for node in walk(self.tests)
            if isinstance(node, e.Apply)
            for place, argument in enumerate(node.args)
            if self.name in inputs_in(argument)
        }
        if not is_number(self.value):
            return []
        return [-1, 0] if places & UPPER_BOUNDS else [FAR] if places & LOWER_BOUNDS else []

    def selects(self, demo: Demo) -> bool:
        """Whether it says which of the things that are there already is meant."""
        if self.beyond_bounds():
            return False
        given = list(self._given())
        names = bool(self.tests) or any(IDENTIFIER.search(slot) for slot, _ in given)
        if not all(only_reads for _, only_reads in given):
            return names and _was_there(self.value, demo)
        chooses = any(isinstance(node, e.Pick) for node in walk(self.steps))
        return names or (chooses and any(SEARCH.search(slot) for slot, _ in given))

    def _given(self) -> Iterator[tuple[str, bool]]:
        """Each argument or field that gets it, and whether that is only to look something up."""
        for step in flatten(self.steps):
            if isinstance(step, s.CallTool):
                only_reads = seems_to_read(step)
                yield from ((k, only_reads) for k, x in step.arguments.items() if self._is_in(x))
            elif isinstance(step, s.Act) and self._is_in(step.value):
                field = phrase(step.target) if step.target else ""
                yield field, bool(SEARCH.search(field))
            elif isinstance(step, s.UseSkill | s.Reach) and self._is_in(own_parts(step)):
                yield "", False

    def _is_in(self, thing: object) -> bool:
        """Other than by choosing a record."""
        picks = [node for node in walk(thing) if isinstance(node, e.Pick)]
        return self.name in inputs_in(thing) - inputs_in(picks)


def _with_items_as_inputs(steps: s.Block) -> s.Block:
    """A loop over an input does with that input whatever it does with each item."""
    lists = {
        step.into: step.items
        for step in flatten(steps)
        if isinstance(step, s.ForEach) and isinstance(step.items, e.Input)
    }
    return rewrite(steps, lambda n: lists.get(n.name, n) if isinstance(n, e.Var) else n)


def _was_there(value: Json, demo: Demo) -> bool:
    """Whether the site showed the value before the demonstration first wrote anything."""
    seen = [demo.start.state]
    for at, step in enumerate(demo.steps):
        page = demo.scenes[at].snapshot if at < len(demo.scenes) else None
        seen.append(page and "".join(page.tree.texts))
        if step.kind == "action" and step.value is not None:
            break
        if step.kind == "call":
            if not seems_to_read(step):
                break
            seen.append(step.result)
    text = text_of(seen)
    return all(text_of(part) in text for part in scalars(value))


def _strangers(value: Json) -> list[Json]:
    """Values that name nothing, those of the same shape first."""
    if isinstance(value, list):
        return [[stranger] for first in value[:1] for stranger in _strangers(first)]
    if is_number(value):
        return [FAR]
    if not isinstance(value, str):
        return []
    shaped = re.sub(r"\d", "9", value)
    is_code = shaped != value and shaped.count("9") >= 4
    return [shaped] * is_code + [NONSENSE, f"{NONSENSE}@example.invalid"]
