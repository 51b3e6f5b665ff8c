"""Holds a live run to the demonstration that it repeats."""

import re
from collections.abc import Container, Iterable, Sequence
from typing import TYPE_CHECKING

from skilllab.core.action import Action
from skilllab.core.demo import Demo, Step
from skilllab.core.program.formats import text_of
from skilllab.core.screen import Snapshot
from skilllab.core.screen.tree import CONTROLS, TOGGLES
from skilllab.core.tool import Call
from skilllab.core.values import Json, brief, scalars

if TYPE_CHECKING:
    from skilllab.synthesis.trace import Event

CLICKS = ("click", "double_click", "right_click")
SECRET = re.compile(r"«\w+»")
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


def departure(demo: Demo, steps: Sequence[Step], demos: Iterable[Demo]) -> str | None:
    """A write that the demonstration made otherwise, or that the run added or left out."""
    return _other_call(demo, steps) or _other_action(demo, steps) or _omission(demo, steps, demos)


def _other_call(demo: Demo, steps: Sequence[Step]) -> str | None:
    """Pairs the calls off. What the site told a paired call, such as a new id, may differ."""
    unpaired = [event for event in _events(demo) if event.step.kind == "call"]
    old, fresh = _heard(demo.steps), set[str]()

    def agrees(call: Call, shown: "Event") -> bool:
        mine, theirs = call.arguments, shown.call.arguments
        return call.tool == shown.call.tool and all(
            _is_like(mine.get(key), theirs.get(key), _told(demo, shown.place), fresh)
            for key in mine | theirs
        )

    for event in _events(demo.model_copy(update={"steps": tuple(steps), "scenes": ()})):
        if event.step.kind != "call":
            continue
        if twin := next((shown for shown in unpaired if agrees(event.call, shown)), None):
            unpaired.remove(twin)
        elif not event.reads:
            return f"It called {event.step}, which the demonstration did not, or not so often."
        if twin or not any(shown.verb == event.verb for shown in unpaired):
            fresh |= _heard([event.step]) - old
    return next((f"It left out {shown.step}." for shown in unpaired if not shown.reads), None)


def _other_action(demo: Demo, steps: Sequence[Step]) -> str | None:
    others = (s for s in steps if s.kind == "action" and _acts_otherwise(s, demo))
    return next((f"It did {step}, which the demonstration did not." for step in others), None)


def _acts_otherwise(action: Action, demo: Demo) -> bool:
    """A target counts only if the demonstration had it to choose as well."""
    shown = {
        at: step
        for at, step in enumerate(demo.steps)
        if step.kind == "action" and step.label == action.label
    }
    if action.verb in ("fill", "select") and shown:
        return not any(_is_like(action.value, s.value, _told(demo, at)) for at, s in shown.items())
    if action.verb not in CLICKS or shown:
        return False
    pages = {scene.snapshot for scene in demo.scenes if scene.snapshot}
    return any(
        page.describe(node.ref) == action.label
        for page in pages
        for node in page.tree
        if node.role in CONTROLS and node.name[:20] in action.label
    )


def _omission(demo: Demo, steps: Sequence[Step], demos: Iterable[Demo]) -> str | None:
    """What only some demonstrations did may have been a detour, so it need not be done."""
    shown, done = _deeds(demo.steps), _deeds(steps)
    always = [set(_deeds(other.steps)) for other in demos]
    telling = {_deed(event.step) for event in _events(demo) if event.before != event.after}
    last = next(filter(None, map(_deed, reversed(demo.steps))), "")
    for deed, actions in shown.items():
        is_meant = len(always) > 1 or not deed.startswith("button")
        is_due = deed == last or (deed in telling and is_meant)
        if is_due and deed not in done and all(deed in each for each in always):
            return f"It left out {actions[-1]}."
    if last in done and last in shown:
        if len(done[last]) > len(shown[last]):
            return f"It did {done[last][-1]} more often than the demonstration."
        mine, theirs = ({action.label for action in each[last]} for each in (done, shown))
        if len(mine) < len(theirs) and shown.keys() <= done.keys():
            return f"It left out {min(theirs - mine)}."
    return None


def _deeds(steps: Iterable[Step]) -> dict[str, list[Action]]:
    found: dict[str, list[Action]] = {}
    for step in steps:
        if step.kind == "action" and (deed := _deed(step)):
            found.setdefault(deed, []).append(step)
    return found


def _deed(step: Step) -> str | None:
    """The button or the field of an action, in whichever record. None if it only moves about."""
    if step.kind == "call" or step.error or not step.label:
        return None
    role = step.label.partition(" ")[0]
    sets = step.verb in ("fill", "select", "check", "upload")
    if not (sets or (step.verb == "click" and role in {"button", *TOGGLES})):
        return None
    return re.sub(r"\d+", "0", step.label.partition('" in ')[0].removesuffix('"') + '"')


def _is_like(mine: Json, theirs: Json, told: str, fresh: Container[str] = ()) -> bool:
    """A time or an id may differ only if the demonstration had its own from the site."""
    if text_of(mine) == text_of(theirs) or all(each in (None, "", []) for each in (mine, theirs)):
        return True
    parts = [list(map(text_of, scalars(each))) for each in (mine, theirs)]
    return len(parts[0]) == len(parts[1]) and all(
        one == other or one in fresh or SECRET.search(one) or (is_fleeting(one) and other in told)
        for one, other in zip(*parts, strict=True)
    )


def _told(demo: Demo, at: int) -> str:
    """All that the site had shown before a step."""
    pages = (scene.snapshot for scene in demo.scenes[: at + 1] if scene.snapshot)
    return " ".join((*_heard(demo.steps[:at]), *("".join(page.tree.texts) for page in pages)))


def _events(demo: Demo) -> list["Event"]:
    """Its steps as the learner reads them, without those that failed."""
    from skilllab.synthesis.trace import Trace

    return [event for event in Trace.of(demo).events if event.failure is None]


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
