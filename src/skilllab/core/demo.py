"""Demonstrations: the steps that were shown, with the evidence to test a guess about them."""

from typing import Annotated, Literal, Self, TypeAlias

from pydantic import Field

from skilllab.core.action import Action
from skilllab.core.chat import chat_format
from skilllab.core.errors import UsageError
from skilllab.core.screen.snapshot import Snapshot
from skilllab.core.site import Start
from skilllab.core.tool import Call, Tool
from skilllab.core.transcript import transcript
from skilllab.core.values import Json, Value

Step: TypeAlias = Annotated[Call | Action, Field(discriminator="kind")]


def secret_mark(name: str) -> str:
    """What stands for a secret's value wherever it would be stored or shown."""
    return f"«{name}»"


class Scene(Value):
    """The page just before a step."""

    snapshot: Snapshot | None = None
    frame: bytes | None = None
    """The screen, as a JPEG."""
    state: Json = None
    """Before a call and at the end: the opt-in's state, or the result of each of `readers`."""


class Demo(Value):
    id: str
    """Unique to this recording. Versions of one demonstration share the name, not the id."""
    name: str
    goal: str = ""
    inputs: dict[str, Json] = {}
    secrets: tuple[str, ...] = ()
    """Inputs whose values were replaced by `secret_mark(name)` everywhere."""
    start: Start
    steps: tuple[Step, ...]
    scenes: tuple[Scene, ...] = ()
    """One before each step, and one after the last."""
    tools: tuple[Tool, ...] = ()
    """Every tool that the page offered during the recording."""
    origins: tuple[str, ...] = ()
    """The origins visited, apart from the site's own."""
    end_state: Json = None
    readers: tuple[str, ...] = ()
    """On a site that does not opt in, the read-only tools by which its state was read."""
    made_by: Literal["person", "script", "agent"] = "script"
    signed_in: bool = False
    """The page was somebody's account, so what it showed is kept out of an export."""

    def without(self, *indexes: int) -> Self:
        """A copy that lacks the steps at these places, counted from 0."""
        try:
            dropped = {range(len(self.steps))[index] for index in indexes}
        except IndexError:
            raise UsageError(f"{self.name} has only {len(self.steps)} steps.") from None
        steps = tuple(step for at, step in enumerate(self.steps) if at not in dropped)
        scenes = tuple(scene for at, scene in enumerate(self.scenes) if at not in dropped)
        suffix = "".join(f"-{at}" for at in sorted(dropped))
        return self.model_copy(update={"id": self.id + suffix, "steps": steps, "scenes": scenes})

    def to_messages(self) -> list[dict[str, Json]]:
        """The conversation that an agent gets as an example, in OpenAI's chat format."""
        return list(chat_format(transcript(self)))

    def __repr__(self) -> str:
        return f"<Demo {self.goal or self.name!r} on {self.start.site}: {len(self.steps)} steps>"
