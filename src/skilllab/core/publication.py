"""What is verified and published, and the versions that were."""

import difflib
from datetime import datetime
from functools import cached_property

from skilllab.core import protocol
from skilllab.core.decision import fingerprint
from skilllab.core.errors import UsageError
from skilllab.core.suite import Suite
from skilllab.core.values import Json, Value

PREFIX = "skilllab"
"""Begins the name of each published skill's tool, and of the tools that go with them."""


def tool_name(name: str) -> str:
    """The name of the tool of a published skill."""
    return f"{PREFIX}_{protocol.tool_name(f'_{name}').removeprefix(protocol.PREFIX)}"[:64]


class Edition(Value):
    """One version of a skill or an applet, whole, with the suite that goes with it."""

    name: str
    version: str
    site: str
    content: Json
    """All that is needed to run it, so that no later edit can change what was approved."""
    text: str
    """As a person reads it. Diffs are made of this."""
    suite: Suite = Suite()
    basis: tuple[str, ...] = ()
    """Digests of whatever else it is verified against, such as demonstrations."""

    @cached_property
    def hash(self) -> str:
        bound = {"name", "content", "suite", "basis"}
        return fingerprint(self.model_dump(mode="json", include=bound))

    def diff(self, earlier: "Edition | None") -> str:
        """What differs from an earlier edition, as a unified diff."""
        old, new = (each._lines() if each else [] for each in (earlier, self))
        versions = earlier.version if earlier else "nothing", self.version
        return "\n".join(difflib.unified_diff(old, new, *versions, lineterm=""))

    def _lines(self) -> list[str]:
        suite = f"\n\n## Suite\n\n{self.suite.text}" * bool(self.suite.cases)
        return (self.text.rstrip() + suite).splitlines()

    def __repr__(self) -> str:
        return f"<Edition {self.name} {self.version}>"


class Release(Value):
    edition: Edition
    published: datetime

    @property
    def version(self) -> str:
        return self.edition.version

    def __repr__(self) -> str:
        return f"<Release {self.edition.name} {self.version}>"


class Publication(Value):
    """Every version that was published under a name, the latest last."""

    name: str
    versions: tuple[Release, ...]
    revoked: bool = False

    @property
    def live(self) -> Edition | None:
        return None if self.revoked or not self.versions else self.versions[-1].edition

    def edition(self, which: int | str) -> Edition:
        """By its place among the versions, or by its version."""
        named = {release.version: release.edition for release in self.versions}
        if isinstance(which, str) and which in named:
            return named[which]
        if isinstance(which, int) and -len(self.versions) <= which < len(self.versions):
            return self.versions[which].edition
        raise UsageError(
            f"{self.name} has no published version {which!r}. It has {', '.join(named)}."
        )

    def diff(self, old: int | str | None = None, new: int | str = -1) -> str:
        """Between two versions; by default, what the latest changed."""
        earlier = [None, *(release.edition for release in self.versions)][-2]
        return self.edition(new).diff(earlier if old is None else self.edition(old))

    def __repr__(self) -> str:
        state = f"at {self.live.version}" if self.live else "revoked"
        return f"<Publication {self.name} {state}, version {len(self.versions)}>"
