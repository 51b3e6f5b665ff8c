"""A Recorder file, as the steps that are worth replaying."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, Field

from skilllab.core.site import origin_of
from skilllab.core.values import Json, brief
from skilllab.store import files

MAX_STEPS = 10_000
WEB = r"https?://([^/?#\[\]\s]+|\[[\da-f:]+\](:\d+)?)([/?#]|$)"
MODIFIERS = ("Control", "Meta", "Alt", "Shift")
EDITING = ("Backspace", "Delete", "ArrowLeft", "ArrowRight", "Home", "End", "CapsLock", "Process")
SECRET_FIELD = re.compile(
    r"(?P<password>pass.?(word|wd|code|phrase|wort)|\bpwd?\b|\bpass\b)|(?P<api_key>api.?key)"
    r"|(?P<token>token\b)|(?P<secret>secret\b)|(?P<otp>\bt?otp\b|one.?time.?code)",
    re.IGNORECASE,
)
NEEDS = {
    **dict.fromkeys(("click", "doubleClick", "hover", "waitForElement"), ("selectors",)),
    **dict.fromkeys(("keyDown", "keyUp"), ("key",)),
    **{"navigate": ("url",), "change": ("selectors", "value"), "scroll": (), "close": ()},
}
"""The kinds of step that are replayed, with the fields that each must have."""
REASONS = {
    "waitForExpression": "its JavaScript is never run",
    "customStep": "it belongs to an extension",
    "setViewport": "skills run in the lab's own viewport",
    "emulateNetworkConditions": "the network is left as it is",
}

Chain = Annotated[tuple[str, ...], BeforeValidator(lambda s: (s,) if isinstance(s, str) else s)]


class FlowStep(BaseModel, frozen=True, defer_build=True):
    """What was typed is not shown, since any field may turn out to hold a password."""

    number: int
    """Its place in the file, from 1."""
    type: str
    url: str | None = None
    selectors: tuple[Chain, ...] | None = Field(default=None, min_length=1, max_length=50)
    value: str | None = None
    key: str | None = None
    held: tuple[str, ...] = ()
    """The modifier keys that were down."""
    button: str = "primary"
    target: str = "main"
    frame: tuple[int, ...] = ()
    count: int = 1
    operator: Literal[">=", "==", "<="] = ">="
    visible: bool = True
    attributes: dict[str, str] = {}
    properties: dict[str, Json] = {}

    def __str__(self) -> str:
        """A field's text/ selector is what it held, so that is not shown either."""
        chains = (" > ".join(chain) for chain in self.selectors or ())
        chain = next((each for each in chains if "text/" not in each), "")
        return f"{self.type} {brief(chain) if chain else ''}".strip()

    def __repr__(self) -> str:
        return f"<Step {self.number}: {self}>"


class Outline(BaseModel, defer_build=True):
    title: str = ""
    steps: list[dict[str, Json]] = Field(max_length=MAX_STEPS)


@dataclass(frozen=True)
class Flow:
    """A recording from Chrome. `lab.replay` makes a demonstration of it."""

    name: str
    steps: tuple[FlowStep, ...]
    skipped: tuple[str, ...]
    """Each step that is not replayed, and why."""
    passwords: dict[str, str] = field(repr=False)
    """By name, what was typed into fields that are named like secrets."""

    @property
    def secrets(self) -> tuple[str, ...]:
        return tuple(self.passwords)

    @property
    def origins(self) -> tuple[str, ...]:
        """Those that it navigates to, the first one first."""
        return tuple(dict.fromkeys(origin_of(step.url) for step in self.steps if step.url))

    def __repr__(self) -> str:
        place = f" on {', '.join(self.origins)}" if self.origins else ""
        return f"<Recording {self.name!r}{place}: {len(self.steps)} steps>"


def read_flow(data: Json, path: PurePath) -> Flow:
    outline = files.validate(Outline, data, path)
    steps, skipped = [], []
    for number, given in enumerate(outline.steps, start=1):
        kind = given.get("type")
        if not isinstance(kind, str):
            raise files.refusal(path, f"Step {number} has no type")
        if why := _unsupported(kind, given):
            skipped.append(f"Step {number}, {kind[:60]}, is not replayed: {why}.")
        elif lacking := [name for name in NEEDS[kind] if given.get(name) is None]:
            raise files.refusal(path, f"Step {number}, {kind}, has no {lacking[0]}")
        else:
            fields = given | {"number": number, "url": given["url"] if kind == "navigate" else None}
            steps.append(files.validate(FlowStep, fields, PurePath(f"{path}, step {number},")))
    steps = _without_typing(_with_modifiers(steps))
    return Flow(outline.title.strip() or path.stem, tuple(steps), tuple(skipped), _secrets(steps))


def _unsupported(kind: str, step: dict[str, Json]) -> str | None:
    if kind not in NEEDS:
        return REASONS.get(kind, "that kind of step is unknown")
    if kind == "navigate" and "url" in step and not re.match(WEB, str(step["url"])):
        return "it does not lead to a web address"
    if step.get("button", "primary") not in ("primary", "secondary"):
        return "only the left and right buttons are pressed"
    return None


def _with_modifiers(steps: Sequence[FlowStep]) -> Iterator[FlowStep]:
    """A key's release is no step, and a modifier is part of what it modifies."""
    down: set[str | None] = set()
    for step in steps:
        if step.type == "keyUp":
            down.discard(step.key)
        elif step.type == "keyDown" and step.key in MODIFIERS:
            down.add(step.key)
        else:
            yield step.model_copy(update={"held": tuple(key for key in MODIFIERS if key in down)})
            if step.type == "navigate":  # the release went to another document
                down.clear()


def _without_typing(steps: Iterable[FlowStep]) -> list[FlowStep]:
    """A change holds the field's whole text, so the edits that led up to it are left out."""
    kept: list[FlowStep] = []
    for step in steps:
        while step.type == "change" and kept and _leads_up_to(kept[-1], step):
            kept.pop()
        kept.append(step)
    return kept


def _leads_up_to(earlier: FlowStep, change: FlowStep) -> bool:
    if earlier.type == "keyDown":
        is_text = len(earlier.key or "") == 1 and set(earlier.held) <= {"Shift"}
        is_clipboard = earlier.key in ("a", "v", "x", "z")
        return is_text or is_clipboard or earlier.key in EDITING
    return earlier.type == "change" and earlier.selectors == change.selectors


def _secrets(steps: Sequence[FlowStep]) -> dict[str, str]:
    names: dict[str, str] = {}
    for step in steps:
        if step.type == "change" and step.value not in (None, "", "on", *names.values()):
            # Only the field's own part counts: the form around it may be "#password-reset".
            own = (re.split(r" > |/(?=[a-z*]+\[)", c[-1])[-1] for c in step.selectors or () if c)
            if found := SECRET_FIELD.search(" ".join(own).replace("_", " ")):
                kind = str(found.lastgroup)
                taken = sum(name.startswith(kind) for name in names)
                names[f"{kind}_{taken + 1}" if taken else kind] = step.value or ""
    return names
