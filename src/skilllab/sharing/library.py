"""The skills and protocols of a workspace and of a shared folder, to search and to install."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from skilllab.core.errors import SkillLabError, UsageError
from skilllab.core.protocol import Protocol
from skilllab.core.skill import Skill
from skilllab.core.values import Value
from skilllab.sharing import manifest, reading
from skilllab.sharing.intake import Intake
from skilllab.sharing.loaded import Loaded
from skilllab.store import Workspace, skill_md

DEEPEST = 3
"""How many folders down a dataset is looked for."""


class Offer(Value):
    name: str
    description: str
    source: str = ""
    """Its dataset's path inside the shared folder. Empty for the workspace's own."""
    site: str = ""
    """Empty for a protocol."""
    version: str = ""
    runs: int = 0
    successes: int = 0
    license: str = ""
    installed: bool = False

    def fits(self, words: str) -> bool:
        text = " ".join((self.name, self.description, self.source, self.site)).casefold()
        return all(word in text for word in words.casefold().split())


class Library:
    def __init__(self, workspace: Workspace, shared: str | os.PathLike[str] | None = None) -> None:
        self.workspace = workspace
        self.shared = None if shared is None else Path(shared).expanduser().absolute()
        self.faults: list[str] = []
        """Why each dataset that the last listing passed over cannot be read."""
        if self.shared and not self.shared.exists():
            raise UsageError(f"There is no folder {self.shared}. Name one that holds datasets.")

    def entries(self) -> list[Offer]:
        tallies = self.workspace.runs.query(
            "SELECT skill, version, count(*), sum(success) FROM runs "
            "WHERE NOT crashed GROUP BY skill, version"
        )
        measured = {(name, v): {"runs": n, "successes": good} for name, v, n, good in tallies}
        offers = [
            _offer(each).model_copy(update=measured.get((each.name, each.version), {}))
            for each in self.workspace.skills.outlines()
        ]
        offers += map(_offer, self.workspace.protocols.values())
        here = {(offer.name, offer.version or offer.description) for offer in offers}
        faults = []
        for source, path in self._sources().items():
            try:
                for offer in _offers(path):
                    installed = (offer.name, offer.version or offer.description) in here
                    offers.append(
                        offer.model_copy(update={"source": source, "installed": installed})
                    )
            except SkillLabError as error:
                faults.append(str(error))
        self.faults = faults
        return offers

    def search(self, words: str) -> list[Offer]:
        """Those that have all the words in their name, description, site or dataset."""
        return [offer for offer in self.entries() if offer.fits(words)]

    def get(self, source: str, name: str, *, is_skill: bool) -> Skill | Protocol:
        """Nothing is stored."""
        if not source:
            return self.workspace.skills[name] if is_skill else self.workspace.protocols[name]
        contents = reading.read(self._path(source), [name], demos=False)
        values: list[Skill | Protocol] = [kit.skill for kit in contents.kits if is_skill]
        return next(each for each in (*values, *contents.protocols) if each.name == name)

    def install(self, source: str, name: str) -> Loaded:
        """Loads one of the shared folder's into the workspace."""
        return Intake(self.workspace, reading.read(self._path(source), [name])).carry_out()

    def _path(self, source: str) -> Path:
        if (path := self._sources().get(source)) is None:
            raise UsageError(f"The shared folder has no dataset {source!r} now. Refresh the list.")
        return path

    def _sources(self) -> dict[str, Path]:
        if (root := self.shared) is None:
            return {}
        found = _datasets(root, DEEPEST)
        return {root.name if p == root else p.relative_to(root).as_posix(): p for p in found}


def _datasets(path: Path, depth: int) -> Iterator[Path]:
    with suppress(OSError):  # a team's folder may have parts that are not ours to read
        marks = (path / manifest.FILE, path / skill_md.FILE)
        if path.suffix.lower() == ".zip" or any(mark.is_file() for mark in marks):
            yield path
        elif depth and path.is_dir():
            for child in sorted(path.glob("[!.]*")):
                yield from _datasets(child, depth - 1)


def _offers(path: Path) -> Iterator[Offer]:
    """Of a dataset, just the manifest is read."""
    if (listed := reading.listing(path)) is None:
        contents = reading.read(path)
        yield from (_offer(kit.skill) for kit in contents.kits)
        yield from map(_offer, contents.protocols)
        return
    for entry in (*listed.skills, *listed.protocols):
        yield Offer(**entry.model_dump(exclude={"path", "origins"}), license=listed.license)


def _offer(value: Skill | Protocol) -> Offer:
    if isinstance(value, Protocol):
        return Offer(name=value.name, description=value.summary)
    site = value.start.site
    return Offer(name=value.name, description=value.description, site=site, version=value.version)
