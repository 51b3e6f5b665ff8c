"""Named values with versions, a folder for each name."""

import difflib
import warnings
from abc import abstractmethod
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import ClassVar, Generic, NamedTuple, Protocol, TypeVar, overload

from skilllab.core.errors import StoreError, UsageError
from skilllab.core.values import Json
from skilllab.store import files

SHOWN = 20


class Named(Protocol):
    @property
    def name(self) -> str: ...


class Lock(Protocol):
    def __call__(self) -> AbstractContextManager[None]: ...


V = TypeVar("V", bound=Named)


class MissingError(UsageError, KeyError):
    """Nothing is stored under that name."""

    __str__ = Exception.__str__  # a KeyError would put the message in quotes


class PlaceError(MissingError, IndexError):
    """Nothing is stored at that place."""


class Entry(NamedTuple, Generic[V]):
    stamp: tuple[int, ...]
    created: str
    value: V


class Packed(NamedTuple):
    """A value as the fields of its own file, and the files beside that by path."""

    fields: dict[str, Json]
    parts: dict[str, bytes]


def missing(noun: str, name: object, names: list[str]) -> MissingError:
    if close := difflib.get_close_matches(str(name), names, n=1):
        hint = f"Did you mean {close[0]!r}?"
    elif names:
        hint = f"There are: {', '.join(map(repr, names[:SHOWN]))}{' …' * (len(names) > SHOWN)}"
    else:
        hint = "There is none yet."
    return MissingError(f"No {noun} is named {name!r} in this workspace. {hint}")


class Shelf(Mapping[str, V]):
    """The newest version under each name, in order of creation, as the disk has it now.

    A folder holds the newest version in one file, which a person may edit, and a numbered copy of
    every version under `versions/`. A file that is not valid is refused when it is asked for by
    name, and otherwise left out with a warning.
    """

    kind: type[V]
    noun: ClassVar[str]
    file: ClassVar[str]

    def __init__(self, root: Path, writing: Lock) -> None:
        self.before_delete: Callable[[str], None] = lambda _: None
        """Ends whatever else lives by a name, such as its published copy."""
        self._root = root
        self._writing = writing
        self._entries: dict[Path, Entry[V]] = {}

    @abstractmethod
    def _identity(self, value: V) -> str:
        """What tells one version from another."""

    @abstractmethod
    def _parse(self, fields: dict[str, Json], path: Path) -> V:
        """The value in a file, less any bulk. This is kept in memory."""

    @abstractmethod
    def _lay_out(self, value: V, folder: Path) -> dict[str, Json]:
        """Writes the files that go with a value, and returns the fields of its own."""

    def _complete(self, value: V, path: Path) -> V:
        """Adds what `_parse` left out."""
        return value

    def save(self, value: V) -> V:
        """Makes this the newest version under its name, unless it is already."""
        folder = self._folder(value.name)
        newest = folder / self.file
        with self._writing(), files.accessing(folder):
            current = self._replaceable(newest)
            if current and current.value.name != value.name:
                raise UsageError(
                    f"{value.name!r} would share a folder with the {self.noun} "
                    f"{current.value.name!r}. Use that name for a new version of it, or another."
                )
            copies = self._copies(folder)
            edited = newest.exists() and not (
                copies and files.read(copies[-1]) == files.read(newest)
            )
            if current and not edited and self._identity(current.value) == self._identity(value):
                return value
            first = current or next(filter(None, map(self._valid, copies)), None)
            created = first.created if first else _now()
            content = files.encode({"created": created, **self._lay_out(value, folder)})
            if edited:
                self._keep(folder, files.read(newest))
            self._keep(folder, content)
            files.write(newest, content)
        return value

    def first_files(self, *versions: Packed) -> dict[str, bytes]:
        """All the files of a new folder, given its versions with the newest last."""
        created = _now()
        content: dict[str, bytes] = {}
        for number, (fields, parts) in enumerate(versions, start=1):
            encoded = files.encode({"created": created, **fields})
            content |= {**parts, f"versions/{number:04}.json": encoded, self.file: encoded}
        return content

    def folder(self, name: str) -> Path:
        return self._folder(name)

    def versions(self, name: str) -> list[V]:
        """Every valid version under a name, the newest last. Empty if the name is unknown."""
        return [self._complete(value, path) for value, path in self._history(name).values()]

    def delete(self, name: str) -> None:
        """Removes a name with all its versions."""
        self.before_delete(name)
        folder = self._folder(name)
        with self._writing(), files.accessing(folder):
            if self._absent(name):
                raise missing(self.noun, name, list(self))
            with files.drafting(self._root) as draft:
                folder.rename(draft)

    def path(self, name: str) -> Path:
        """The file that holds the newest version."""
        return self._folder(name) / self.file

    @overload
    def __getitem__(self, key: str | int) -> V: ...
    @overload
    def __getitem__(self, key: slice) -> list[V]: ...
    def __getitem__(self, key: str | int | slice) -> V | list[V]:
        if isinstance(key, slice):
            return [self[name] for name in list(self)[key]]
        if isinstance(key, int):
            names = list(self)
            if not -len(names) <= key < len(names):
                raise PlaceError(f"There is no {self.noun} [{key}]: {len(names)} are stored.")
            key = names[key]
        if not isinstance(key, str) or self._absent(key):
            raise missing(self.noun, key, list(self))
        return self._complete(self._entry(self.path(key)).value, self.path(key))

    def outlines(self) -> list[V]:
        """The values without their bulk, which is quick however large they are."""
        entries = []
        for path in self._root.glob(f"[!.]*/{self.file}"):
            try:
                entries.append(self._entry(path))
            except StoreError as error:
                if path.exists():  # or else another process has just deleted it
                    warnings.warn(f"A {self.noun} is left out. {error}", stacklevel=3)
        entries.sort(key=lambda entry: (entry.created, entry.value.name))
        return [entry.value for entry in entries]

    def __contains__(self, item: object) -> bool:
        """Whether a name, or any version of a value, is stored."""
        if isinstance(item, str):
            return not self._absent(item) and self._valid(self.path(item)) is not None
        return isinstance(item, self.kind) and self.holds(item)

    def holds(self, value: V) -> bool:
        return self._identity(value) in self._history(value.name)

    def __iter__(self) -> Iterator[str]:
        return (value.name for value in self.outlines())

    def __reversed__(self) -> Iterator[str]:
        return reversed(list(self))

    def __len__(self) -> int:
        return len(self.outlines())

    def __repr__(self) -> str:
        values = self.outlines()
        lines = [f"\n  {value.name}: {value!r}" for value in values[-SHOWN:]]
        earlier = f"\n  … {len(values) - SHOWN} earlier" if len(values) > SHOWN else ""
        return f"<{len(values)} {self.noun}{'s' * (len(values) != 1)}{earlier}{''.join(lines)}>"

    def _folder(self, name: str) -> Path:
        return self._root / files.file_name(name)

    def _absent(self, name: str) -> bool:
        """A file that is not valid still counts as there, so that its fault is what gets told."""
        entry = self._valid(self.path(name))
        return entry.value.name != name if entry else not self.path(name).exists()

    def _history(self, name: str) -> dict[str, tuple[V, Path]]:
        found: dict[str, tuple[V, Path]] = {}
        for path in (*self._copies(self._folder(name)), self.path(name)):
            if (entry := self._valid(path)) and entry.value.name == name:
                identity = self._identity(entry.value)
                found.pop(identity, None)
                found[identity] = entry.value, path
        return found

    def _entry(self, path: Path) -> Entry[V]:
        stamp = files.stamp(path)
        entry = self._entries.get(path)
        if entry is None or entry.stamp != stamp:
            fields = files.read_fields(path)
            entry = Entry(stamp, str(fields.pop("created", "")), self._parse(fields, path))
            if not path.is_relative_to(folder := self._folder(entry.value.name)):
                fault = f"At name: a {self.noun} named {entry.value.name!r} belongs in {folder}"
                raise files.refusal(path, fault)
            self._entries[path] = entry
        return entry

    def _valid(self, path: Path) -> Entry[V] | None:
        with suppress(StoreError):
            return self._entry(path)
        return None

    def _replaceable(self, path: Path) -> Entry[V] | None:
        try:
            return self._entry(path)
        except files.NewerFormatError:
            raise
        except StoreError:
            return None

    def _copies(self, folder: Path) -> list[Path]:
        paths = (path for path in folder.glob("versions/*.json") if path.stem.isdecimal())
        return sorted(paths, key=lambda path: int(path.stem))

    def _keep(self, folder: Path, content: bytes) -> None:
        last = max((int(path.stem) for path in self._copies(folder)), default=0)
        files.write(folder / "versions" / f"{last + 1:04}.json", content)


def _now() -> str:
    return datetime.now(UTC).isoformat("T", "microseconds")
