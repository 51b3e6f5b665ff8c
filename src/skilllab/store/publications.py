"""Skills' suites, the reports of verifying, and what has been published."""

import warnings
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from pathlib import Path

from skilllab.core.errors import StoreError
from skilllab.core.publication import Edition, Publication, Release
from skilllab.core.report import Report
from skilllab.core.suite import Suite
from skilllab.core.values import Json
from skilllab.store import files
from skilllab.store.shelf import missing
from skilllab.store.workspace import Workspace


class Suites:
    """Each skill's suite, in the skill's own folder. One that was given none has an empty one."""

    def __init__(self, workspace: Workspace) -> None:
        self._skills = workspace.skills

    def path(self, name: str) -> Path:
        return self._skills.path(name).with_name("suite.json")

    def __getitem__(self, name: str) -> Suite:
        path = self.path(name)
        return files.validate(Suite, files.read_fields(path), path) if path.exists() else Suite()

    def __setitem__(self, name: str, suite: Json) -> None:
        fields = Suite.of(suite).model_dump(mode="json", exclude_defaults=True)
        files.write(self.path(name), files.encode(fields))

    def __repr__(self) -> str:
        return f"<Suites {[name for name in self._skills if self.path(name).exists()]}>"


class Reports:
    """The last report for each hash."""

    def __init__(self, workspace: Workspace) -> None:
        self._root = workspace.path / "reports"

    def save(self, report: Report) -> None:
        content = files.encode(report.model_dump(mode="json"), indent=None)
        files.write(self._root / f"{report.hash}.json", content)

    def get(self, edition: Edition) -> Report | None:
        path = self._root / f"{edition.hash}.json"
        return files.validate(Report, files.read_fields(path), path) if path.exists() else None


class Publications(Mapping[str, Publication]):
    """All that was ever published of one kind, by name, as the disk has it now."""

    def __init__(self, workspace: Workspace, noun: str) -> None:
        self._root = workspace.path / "published" / f"{noun}s"
        self._noun = noun
        self._writing = workspace.writing
        self._read: dict[Path, tuple[tuple[int, ...], Publication]] = {}

    def live(self, name: str) -> Edition | None:
        """The version that is published now."""
        return self[name].live if name in self else None

    def editions(self) -> list[Edition]:
        """Everything that is published now."""
        return [each.live for each in self._all() if each.live]

    def release(self, edition: Edition) -> None:
        with self._writing():
            live = self.live(edition.name)
            if not (live and live.hash == edition.hash):
                earlier = self[edition.name].versions if edition.name in self else ()
                release = Release(edition=edition, published=datetime.now(UTC))
                self._save(Publication(name=edition.name, versions=(*earlier, release)))

    def revoke(self, name: str) -> bool:
        """Whether there was anything to revoke."""
        with self._writing():
            if was_live := self.live(name) is not None:
                self._save(self[name].model_copy(update={"revoked": True}))
        return was_live

    def __getitem__(self, name: str) -> Publication:
        if name not in self:
            raise missing(f"published {self._noun}", name, list(self))
        return self._load(self._path(name))

    def __contains__(self, name: object) -> bool:
        return isinstance(name, str) and self._path(name).exists()

    def __iter__(self) -> Iterator[str]:
        return (each.name for each in self._all())

    def __len__(self) -> int:
        return len(self._all())

    def __repr__(self) -> str:
        return f"<Publications {self._all()}>"

    def _path(self, name: str) -> Path:
        return self._root / f"{files.file_name(name)}.json"

    def _all(self) -> list[Publication]:
        found = []
        for path in sorted(self._root.glob("[!.]*.json")):
            try:
                found.append(self._load(path))
            except StoreError as error:
                warnings.warn(f"A published {self._noun} is left out. {error}", stacklevel=3)
        return found

    def _load(self, path: Path) -> Publication:
        stamp = files.stamp(path)
        if path not in self._read or self._read[path][0] != stamp:
            self._read[path] = stamp, files.validate(Publication, files.read_fields(path), path)
        return self._read[path][1]

    def _save(self, publication: Publication) -> None:
        fields = publication.model_dump(mode="json")
        files.write(self._path(publication.name), files.encode(fields))
