"""A program as numbered lines of plain words."""

from collections.abc import Iterator
from itertools import count

from skilllab.core.action import READS
from skilllab.core.program import steps as s
from skilllab.core.program.expressions import Const
from skilllab.core.program.recipes.protocols import goal_in_words, recipe_lines
from skilllab.core.program.tree import names_in
from skilllab.core.program.wording import phrase
from skilllab.core.values import Value

ACTIONS = {
    "fill": "Fill {target} with {value}",
    "select": "Select {value} in {target}",
    "check": "Set {target} to {value}",
    "press": "Press {value} in {target}",
    "scroll": "Scroll {target} to its {value}",
    "upload": "Choose the file {value}",
    "accept": "Accept the dialog",
    "dismiss": "Dismiss the dialog",
    "goto": "Go to {value}",
    "back": "Go back",
    "forward": "Go forward",
    "switch_tab": "Switch to tab {value}",
    "close_tab": "Close the tab",
    "read": "Read {target}",
    "read_rows": "Read the rows of {target}",
    "expect": "Check that {target} shows {value}",
}


class Line(Value):
    number: int | None
    """As in `run.error.step`. None for a recipe, or a line that only parts two blocks."""
    depth: int
    text: str
    evidence: str = ""


def lines_of(program: s.Program, *, recipes: bool = True) -> tuple[Line, ...]:
    numbers, used = count(1), names_in(program)

    def listed(block: s.Block, depth: int) -> Iterator[Line]:
        for step in block:
            text = sentence(step, used)
            yield Line(number=next(numbers), depth=depth, text=text, evidence=step.evidence)
            if recipes and isinstance(step, s.Reach):
                for recipe, evidence in recipe_lines(step):
                    yield Line(number=None, depth=depth + 1, text=recipe, evidence=evidence)
            for heading, inner in sections(step):
                if heading:
                    yield Line(number=None, depth=depth, text=heading)
                yield from listed(inner, depth + 1)

    return tuple(listed(program.steps, 0))


def sections(step: s.Statement) -> list[tuple[str, s.Block]]:
    match step:
        case s.If():
            return [("", step.then), ("Otherwise:" if step.otherwise else "", step.otherwise)]
        case s.Until(body=(_, *_), advance=(_, *_)):
            return [("", step.body), ("Between one turn and the next:", step.advance)]
        case s.Until():
            return [("", step.body + step.advance)]
        case s.ForEach() | s.Repeat():
            return [("", step.body)]
    return []


def sentence(step: s.Statement, used: set[str]) -> str:
    match step:
        case s.CallTool():
            given = ", ".join(f"{key} = {phrase(value)}" for key, value in step.arguments.items())
            text = f"Call `{step.tool}`{f' with {given}' if given else ''}."
            if step.into in used and step.into != step.tool:
                text += f" Call the result `{step.into}`."
            return text + (f" Check that {step.expect}." if str(step.expect) else "")
        case s.Act():
            text = f"{action(step)}." + (f" Call it `{step.into}`." if step.into in used else "")
            text += " A file must download." * step.downloads
            return text + (f" Expect: {step.expect}." if str(step.expect) else "")
        case s.UseSkill():
            given = ", ".join(f"{key} = {phrase(value)}" for key, value in step.inputs.items())
            text = f"Run the skill `{step.skill}`{f' with {given}' if given else ''}."
            return text + (f" Call its output `{step.into}`." if step.into in used else "")
        case s.Reach():
            text = f"Read the state, and follow known recipes until {goal_in_words(step)}."
            return text + (f" Call what was reached `{step.into}`." if step.into in used else "")
        case s.Let():
            return f"Take {phrase(step.value)}. Call it `{step.into}`."
        case s.Look():
            return f"Note what the page shows now. Call it `{step.into}`."
        case s.Require():
            return f"Stop unless {phrase(step.test)}."
        case s.If():
            return f"If {phrase(step.test)}:"
        case s.ForEach():
            until = f", until {phrase(step.until)}" if step.until else ""
            return f"For each `{step.into}` of {phrase(step.items)}{until}:"
        case s.Repeat():
            return f"Repeat {phrase(step.times)} times:"
        case s.Until():
            counting = f", counting each `{step.into}` from 1" if step.into else ""
            return f"{'Repeat until' if step.body else 'Until'} {phrase(step.test)}{counting}:"


def action(step: s.Act) -> str:
    target = phrase(step.target) if step.target else "the page"
    value = phrase(step.value) if step.value else ""
    if step.verb == "check" and isinstance(step.value, Const):
        return f"{'Tick' if step.value.value else 'Untick'} {target}"
    if step.verb == "scroll" and not value:
        return f"Scroll {target} to load more"
    if step.verb == "drag":
        return f"Drag {target} {f'onto {phrase(step.onto)}' if step.onto else f'by {value}'}"
    words = ACTIONS.get(step.verb) or f"{step.verb.replace('_', '-').capitalize()} {{target}}"
    extra = f" with {value}" if value and "{value}" not in words and step.verb not in READS else ""
    return words.format(target=target, value=value) + extra
