"""What a dataset says of itself."""

import hashlib
from pathlib import PurePath
from typing import Literal, Self

from pydantic import NonNegativeInt

from skilllab.core.values import Value
from skilllab.sharing.loaded import Counted
from skilllab.store import files

FILE = "manifest.json"
CARD = "README.md"
RUNS = "runs.parquet"
SUITE = "suite.json"


class Checksum(Value):
    sha256: str
    size: NonNegativeInt

    @classmethod
    def of(cls, content: bytes) -> Self:
        return cls(sha256=hashlib.sha256(content).hexdigest(), size=len(content))


class Entry(Value):
    name: str
    path: str


class ProtocolEntry(Entry):
    description: str


class SkillEntry(ProtocolEntry):
    version: str
    site: str
    origins: tuple[str, ...]
    """Where it was taught, and the others that it visits."""
    runs: int = 0
    """Of this version, in this dataset."""
    successes: int = 0


class DemoEntry(Entry):
    id: str
    site: str
    made_by: Literal["person", "script", "agent"]
    steps: int
    frames: int
    page_text: bool


class Manifest(Value, Counted):
    kind: Literal["skilllab-dataset"]
    title: str
    license: str
    note: str = ""
    skills: tuple[SkillEntry, ...] = ()
    demos: tuple[DemoEntry, ...] = ()
    protocols: tuple[ProtocolEntry, ...] = ()
    applets: tuple[Entry, ...] = ()
    experiments: tuple[Entry, ...] = ()
    runs: int = 0
    includes: tuple[str, ...] = ()
    """In words, each kind of content that may be sensitive."""
    left_out: tuple[str, ...] = ()
    files: dict[str, Checksum] = {}
    """Every file but this one."""

    def __repr__(self) -> str:
        return f"<Manifest {self.title!r}: {len(self.files)} files>"


def read_manifest(content: bytes, path: PurePath) -> Manifest:
    manifest = files.validate(Manifest, files.decode(content, path), path)
    for name in manifest.files:
        files.inner_path(name, path)
    return manifest


def matches(content: bytes, listed: Checksum) -> bool:
    """Git on Windows changes the ends of lines, and nothing else."""
    return Checksum.of(content) == listed or Checksum.of(content.replace(b"\r\n", b"\n")) == listed
