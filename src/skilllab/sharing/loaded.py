"""What `lab.load` gives."""

from dataclasses import dataclass, field
from typing import Any, SupportsIndex, TypeVar, overload

from skilllab.core.applet import Applet
from skilllab.core.demo import Demo
from skilllab.core.protocol import Protocol
from skilllab.core.skill import Skill
from skilllab.core.values import Json, card
from skilllab.sharing.recorder.flow import Flow
from skilllab.store.shelf import MissingError, Named

V = TypeVar("V", bound=Named)
NOUNS = {
    "skills": "skill",
    "demos": "demonstration",
    "protocols": "protocol",
    "applets": "applet",
    "recordings": "recording",
    "experiments": "experiment",
}


class NamedList(list[V]):
    """A list whose items can also be asked for by name."""

    @overload
    def __getitem__(self, key: str | SupportsIndex) -> V: ...
    @overload
    def __getitem__(self, key: slice) -> list[V]: ...
    def __getitem__(self, key: Any) -> Any:
        if not isinstance(key, str):
            return super().__getitem__(key)
        if key not in self.names:
            raise MissingError(f"Nothing named {key!r} was loaded. There are {self.names[:20]}.")
        return next(item for item in reversed(self) if item.name == key)

    def __contains__(self, item: object) -> bool:
        return item in self.names if isinstance(item, str) else super().__contains__(item)

    @property
    def names(self) -> list[str]:
        return [item.name for item in self]


class Counted:
    """A dataset's contents, as its manifest lists them or as they were loaded."""

    @property
    def counts(self) -> dict[str, int]:
        listed = {noun: len(getattr(self, kind, ())) for kind, noun in NOUNS.items()}
        return listed | {"run": vars(self)["runs"]}


@dataclass(frozen=True, repr=False)
class Loaded(Counted):
    """Each value as the workspace now has it, whether or not it was there before."""

    skills: NamedList[Skill]
    demos: NamedList[Demo]
    protocols: NamedList[Protocol]
    recordings: NamedList[Flow]
    """These are not stored. `lab.replay` makes a demonstration of one."""
    experiments: list[str]
    runs: int
    origins: dict[str, tuple[str, ...]]
    """By skill, where a run of it may go from this workspace."""
    notes: list[str]
    """What was renamed or left out, and what a skill will need."""
    license: str | None
    added: int
    """How many of all these were new."""
    applets: NamedList[Applet] = field(default_factory=NamedList)

    def to_json(self) -> dict[str, Json]:
        kinds = ("skills", "demos", "protocols", "applets", "recordings")
        return vars(self) | {kind: getattr(self, kind).names for kind in kinds}

    def _repr_html_(self) -> str | None:
        return card(self)

    def __repr__(self) -> str:
        origins = sorted({origin for each in self.origins.values() for origin in each})
        touches = [f"Its skills may touch: {', '.join(origins)}"] if origins else []
        return "<Loaded {}>".format("\n  ".join((tally(self.counts), *touches, *self.notes[:20])))


def tally(counts: dict[str, int]) -> str:
    said = (f"{count:,} {noun}{'s' * (count != 1)}" for noun, count in counts.items() if count)
    return ", ".join(said) or "nothing"
