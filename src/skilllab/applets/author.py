"""A model writes an applet, is told how its suite went, and revises it."""

import warnings
from collections.abc import Callable, Container, Mapping
from importlib.resources import files
from itertools import count

from pydantic import BaseModel, ConfigDict

from skilllab.agents.authoring.interview import Interview
from skilllab.agents.models.model import Model
from skilllab.core.applet import Applet
from skilllab.core.errors import ProgramError, SynthesisError, UsageError
from skilllab.core.report import Report
from skilllab.core.turn import Authorship
from skilllab.core.values import Json

SYSTEM = "You write applets. Reply with one JSON object, shaped like the example, and nothing else."
REVISE = "Mend the applet. Give each field that changes, whole; the others are kept."
WRITTEN = Applet.model_fields.keys() - {"name", "authorship"}


def guide() -> str:
    """How to write an applet, for a model or an outside agent."""
    return (files("skilllab.applets") / "guide.md").read_text("utf-8")


class Fields(BaseModel):
    """`Applet` checks them, and names the place of any fault."""

    model_config = ConfigDict(extra="allow")


class AppletAuthor:
    """Makes one applet. Its methods block."""

    def __init__(
        self, model: Model, secrets: Mapping[str, str], verify: Callable[[Applet], Report]
    ) -> None:
        self._interview = Interview(model, f"{SYSTEM}\n\n{guide()}", secrets)
        self._verify = verify

    def write(self, wish: str, name: str | None, taken: Container[str], revisions: int) -> Applet:
        """The first draft that passes, or else the last. Unnamed, it takes no other's name."""
        fields: dict[str, Json] = {}
        drafts: list[Applet] = []
        notes: list[str] = []

        def accept(given: Fields) -> None:
            fields.update(given.model_extra or {})
            named = name or _free(str(fields.get("name", "applet")), taken)
            known = {key: fields[key] for key in fields.keys() & WRITTEN}
            try:
                draft = Applet(named, **known)
                report = self._verify(draft)
            except UsageError as error:
                problem = str(error)
            else:
                drafts.append(draft)
                problem = " ".join(filter(None, (report.reason, *report.notes)))
            notes.append(f"Try {len(notes) + 1}: {problem or 'its suite passed.'}")
            if problem:
                raise ProgramError(f"{problem} {REVISE}")

        asked = f"Write this applet: {self._interview.mask(wish)}"
        try:
            self._interview.get(Fields, accept, asked, tries=1 + revisions, enforced=False)
        except SynthesisError as error:
            if not drafts:
                raise
            warnings.warn(f"The draft does not pass. {error}", stacklevel=3)
        model, tokens = self._interview.model.name, self._interview.tokens
        signature = Authorship(model=model, tokens=tokens, notes=tuple(notes))
        return drafts[-1].changed(authorship=signature)


def _free(name: str, taken: Container[str]) -> str:
    names = (name if number == 1 else f"{name}-{number}" for number in count(1))
    return next(each for each in names if each not in taken)
