"""Applets: small apps that are written, proved and run inside the lab."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Annotated, Any, Literal, Self, TypeAlias, get_args

from pydantic import Field, StrictBool, ValidationError, field_validator, model_validator

from skilllab.core.errors import UsageError
from skilllab.core.program.checks import placed
from skilllab.core.publication import Edition
from skilllab.core.suite import Call, Suite
from skilllab.core.turn import Authorship
from skilllab.core.values import Json, Value, brief, digest

PREFIX = "applet_"
MAX_SOURCE_BYTES = 1_000_000
MAX_STATE_BYTES = 2_000_000
MAX_ACTIONS = 100
NAME = re.compile(r"[a-z][a-z0-9_-]{0,47}")

Part: TypeAlias = Literal["html", "css", "js", "logic"]
PARTS: tuple[Part, ...] = get_args(Part)


def check_state(state: Json) -> None:
    if not isinstance(state, dict):
        raise UsageError(f"An applet's state is a JSON object, not {brief(state)}.")
    if (size := _size(state)) > MAX_STATE_BYTES:
        raise UsageError(
            f"The state would take {size:,} bytes, and the limit is {MAX_STATE_BYTES:,}. "
            "Remove some of what it holds."
        )


def _size(data: Json) -> int:
    try:
        text = json.dumps(data, ensure_ascii=False, separators=(",", ":"), allow_nan=False)
    except (TypeError, ValueError, RecursionError) as error:
        raise UsageError(f"An applet holds only JSON values: {error}.") from None
    return len(text.encode(errors="replace"))


class AppletAction(Value):
    """What the function of this name in an applet's logic does."""

    name: Annotated[str, Field(pattern=r"^[A-Za-z][A-Za-z0-9_]{0,55}$")]
    description: Annotated[str, Field(pattern=r"\S")]
    input_schema: dict[str, Json] = {"type": "object", "properties": {}}
    read_only: StrictBool = False

    @property
    def tool(self) -> str:
        return PREFIX + self.name

    def __repr__(self) -> str:
        return f"<{'Read' if self.read_only else 'Write'} {self.name}>"


class Edit(Value):
    """Replaces the one place where a text stands in a part of the source."""

    part: Part
    old: Annotated[str, Field(min_length=1)]
    new: str


class Applet(Value):
    name: str
    description: str = ""
    html: str = ""
    css: str = ""
    js: str = ""
    """The view's module. It draws the state and calls actions."""
    logic: str = ""
    """A module that exports a function `(state, input)` for each action."""
    actions: tuple[AppletAction, ...] = Field(default=(), max_length=MAX_ACTIONS)
    state: dict[str, Json] = {}
    """What it holds at first."""
    suite: Suite = Suite()
    authorship: Authorship | None = None

    def __init__(self, /, name: str = "", **fields: Any) -> None:
        try:
            super().__init__(**fields | {"name": name})
        except ValidationError as error:
            raise UsageError(f"The applet is not valid. {placed(error)}") from None

    @field_validator("suite", mode="before")
    @classmethod
    def _as_suite(cls, given: Json) -> Suite:
        return Suite.of(given)

    @model_validator(mode="after")
    def _well_formed(self) -> Self:
        if not NAME.fullmatch(self.name):
            raise UsageError(
                f"{brief(self.name)} cannot name an applet. Use up to 48 lower-case letters, "
                "digits, - and _, with a letter first."
            )
        check_state(self.state)
        source = self.model_dump(include={*PARTS, "description", "actions", "suite"})
        if (size := _size(source)) > MAX_SOURCE_BYTES:
            raise UsageError(
                f"The source takes {size:,} bytes with its actions and suite, and the limit is "
                f"{MAX_SOURCE_BYTES:,}. Shorten it."
            )
        names = Counter(["seed", *(action.name for action in self.actions)])
        for at, action in enumerate(self.actions):
            if names[action.name] > 1:
                raise UsageError(f"At actions[{at}].name: {action.name} is taken. Use another.")
        return self

    @cached_property
    def version(self) -> str:
        return digest(self.model_dump(mode="json", exclude={"authorship"}))

    @cached_property
    def edition(self) -> Edition:
        """As it is verified and published. A case may call an action without the tools' prefix."""
        tools = {action.name: action.tool for action in self.actions}
        cases = [
            case.model_copy(
                update={
                    "steps": tuple(
                        step.model_copy(update={"tool": tools.get(step.tool, step.tool)})
                        if isinstance(step, Call)
                        else step
                        for step in case.steps
                    )
                }
            )
            for case in self.suite.cases
        ]
        return Edition(
            name=self.name,
            version=self.version,
            site=self.name,
            content=self.model_dump(mode="json", exclude={"authorship"}),
            text=self.text,
            suite=Suite(cases),
        )

    @property
    def source(self) -> dict[str, str]:
        return {part: getattr(self, part) for part in PARTS}

    @property
    def text(self) -> str:
        """All of it but the suite, as a person reads it."""
        sections: dict[str, str] = {
            "actions": "\n".join(
                f"{a.name} ({'read' if a.read_only else 'write'}): {a.description}\n"
                f"    {json.dumps(a.input_schema, ensure_ascii=False)}"
                for a in self.actions
            ),
            **self.source,
            "state": json.dumps(self.state, ensure_ascii=False, indent=1),
        }
        parts = (f"## {name}\n\n{text.strip()}" for name, text in sections.items() if text)
        return "\n\n".join((f"# {self.name}", self.description, *parts))

    def changed(
        self, edits: Iterable[Edit | Mapping[str, Json]] = (), /, **fields: Any
    ) -> "Applet":
        """With these fields replaced, and then these edits made."""
        fields = {name: getattr(self, name) for name in Applet.model_fields} | fields
        source = Applet(**fields).source
        for at, given in enumerate(edits):
            try:
                edit = Edit.model_validate(given)
            except ValidationError as error:
                raise UsageError(f"edits[{at}] is not valid. {placed(error)}") from None
            if (count := source[edit.part].count(edit.old)) != 1:
                raise UsageError(
                    f"At edits[{at}].old: {brief(edit.old)} stands {count} times in {edit.part}. "
                    "Give a text that stands there exactly once."
                )
            source[edit.part] = source[edit.part].replace(edit.old, edit.new)
        return Applet(**fields | source)

    def __repr__(self) -> str:
        counts = {"action": len(self.actions), "case": len(self.suite.cases)}
        has = ", ".join(f"{count} {noun}{'s' * (count != 1)}" for noun, count in counts.items())
        return f"<Applet {self.name} {self.version}: {has}>"
