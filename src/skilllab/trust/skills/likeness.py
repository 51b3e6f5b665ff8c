"""Holds a live run to the demonstration that it repeats."""

import re
from collections.abc import Iterable, Sequence

from skilllab.core.action import Action
from skilllab.core.demo import Demo, Step
from skilllab.core.program.formats import text_of
from skilllab.core.screen import Snapshot
from skilllab.core.screen.tree import CONTROLS
from skilllab.core.tool import Call
from skilllab.core.values import Json, brief, scalars

FLEETING = re.compile(
    r"\d{4}-\d\d-\d\d|\d\d?:\d\d|^\d{10,13}(\.\d+)?$|\b(?=[a-z]*\d)[0-9a-f]{8,}\b|«\w+»", re.I
)
"""Times, generated ids and secrets, which no two runs need share."""


def is_fleeting(value: Json) -> bool:
    return bool(FLEETING.search(text_of(value)))


def other_start(demo: Demo, page: Snapshot, steps: Sequence[Step]) -> str | None:
    """How the site, before the run wrote, differed from what the demonstration began with."""
    shown = demo.scenes[0].snapshot if demo.scenes else None
    if shown and (unlike := sorted(_features(shown) ^ _features(page))):
        has = "has" if unlike[0] in _features(page) else "lacks"
        return f"the page {has} {brief(unlike[0])}"
    for mine, theirs in zip(steps, demo.steps, strict=False):
        if not (mine.kind == theirs.kind == "call" and str(mine) == str(theirs)):
            break
        if lasting(mine.result) != lasting(theirs.result) or mine.error != theirs.error:
            return f"{mine} gives {brief(mine.error or mine.result)}, not {brief(theirs.result)}"
        if not mine.read_only:
            break
    return None


def departure(demo: Demo, steps: Sequence[Step], others: Iterable[Demo]) -> str | None:
    """A choice that the demonstration made otherwise, or a last step that the run left out."""
    for step in steps:
        if step.kind == "call" and _writes_otherwise(step, demo, steps):
            return f"It called {step}, which the demonstration did not."
        if step.kind == "action" and _acts_otherwise(step, demo):
            return f"It did {step}, which the demonstration did not."
    last = next((step for step in reversed(demo.steps) if _deed(step)), None)
    always = last and all(_deed(last) in map(_deed, other.steps) for other in others)
    if last and always and _deed(last) not in map(_deed, steps):
        return f"It left out {last}."
    return None


def _writes_otherwise(call: Call, demo: Demo, steps: Sequence[Step]) -> bool:
    """A value that only this run was told, such as a new record's id, may differ."""
    if call.read_only:
        return False
    fresh = _heard(steps) - _heard(demo.steps)

    def agrees(shown: Step) -> bool:
        return (
            shown.kind == "call"
            and shown.tool == call.tool
            and all(
                text_of(shown.arguments.get(key)) == text_of(value)
                or any(text_of(part) in fresh or is_fleeting(part) for part in scalars(value))
                for key, value in call.arguments.items()
            )
        )

    return not any(map(agrees, demo.steps))


def _acts_otherwise(action: Action, demo: Demo) -> bool:
    """A target counts only if the demonstration had it to choose as well."""
    shown = [step for step in demo.steps if step.kind == "action" and step.label == action.label]
    if action.verb in ("fill", "select") and shown:
        values = {text_of(step.value) for step in shown}
        return not (text_of(action.value) in values or is_fleeting(action.value))
    if action.verb not in ("click", "double_click", "right_click") or shown:
        return False
    pages = {scene.snapshot for scene in demo.scenes if scene.snapshot}
    return any(
        page.describe(node.ref) == action.label
        for page in pages
        for node in page.tree
        if node.role in CONTROLS and node.name[:20] in action.label
    )


def _deed(step: Step) -> str | None:
    """What a step does, whichever record it does it to. None for one that commits nothing."""
    if step.error:
        return None
    if step.kind == "call":
        return None if step.read_only else step.tool
    is_button = step.verb == "click" and step.label.startswith("button")
    return step.label.partition(" in ")[0] if is_button else None


def _heard(steps: Iterable[Step]) -> set[str]:
    return {text_of(part) for step in steps if step.kind == "call" for part in scalars(step.result)}


def lasting(data: Json) -> list[Json]:
    return [part for part in scalars(data) if not is_fleeting(part)]


def _features(page: Snapshot) -> set[str]:
    """A page's texts and what its controls hold."""
    texts = (text.strip() for text in page.tree.texts)
    values = (
        f"{node.name}: {node.reading if prop == 'value' else prop}"
        for prop in ("value", "checked")
        for node in page.tree.having(prop)
    )
    return {text for text in (*texts, *values) if text and not is_fleeting(text)}
