"""The folder in which a lab keeps everything."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from skilllab.core.errors import StoreError
from skilllab.store import files
from skilllab.store.applets import Applets
from skilllab.store.demos import Demos
from skilllab.store.protocols import Protocols
from skilllab.store.runs import Runs
from skilllab.store.sites import Logins, Sites
from skilllab.store.skills import Skills

UNSHARED = ("logins", "downloads", "locks", "composer", "console", "batches", "pictures", "reports")
GITIGNORE = "".join(f"{name}/\n" for name in UNSHARED).encode() + b"*.sqlite*\n.*.tmp\n"
PATIENCE = 120
"""Seconds to wait for another writer."""


class Workspace:
    """Opening one reads a single small file. Any thread or process may use it at any time."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path).expanduser().resolve()
        self.locks = self.path / "locks"
        self.demos = Demos(self.path / "demos", self.writing)
        self.skills = Skills(self.path / "skills", self.writing)
        self.protocols = Protocols(self.path / "protocols", self.writing)
        self.applets = Applets(self.path / "applets", self.writing)
        self.sites = Sites(self.path / "sites", self.writing)
        self.logins = Logins(self.path / "logins", self.writing)
        self.runs = Runs(self.path / "runs.sqlite", self.writing)
        marker = self.path / "workspace.json"
        with files.accessing(self.path):
            self.is_new = not marker.exists()
            if self.path.is_file():
                raise StoreError(f"{self.path} is a file. A workspace is a folder: name one.")
            if not self.is_new:
                files.read_fields(marker)
                files.clear_drafts(self.path)
                return
            if not (self.path / ".gitignore").exists():
                files.write(self.path / ".gitignore", GITIGNORE)
            files.write(marker, files.encode({}))

    @property
    def downloads(self) -> Path:
        """The folder for files that pages download."""
        folder = self.path / "downloads"
        with files.accessing(folder):
            folder.mkdir(parents=True, exist_ok=True)
        return folder

    def close(self) -> None:
        self.runs.close()

    def __repr__(self) -> str:
        return f"<Workspace {self.path.name}>"

    @contextmanager
    def writing(self) -> Iterator[None]:
        """One writer at a time, among all threads and processes. It cannot be nested."""
        from filelock import FileLock, Timeout

        lock = FileLock(self.locks / "write.lock", timeout=PATIENCE)
        with files.accessing(self.locks):
            try:
                lock.acquire(poll_interval=0.005)
            except Timeout:
                raise StoreError(
                    f"Another process has been writing to {self.path} for {PATIENCE} s. "
                    "Let it finish or end it, then try again."
                ) from None
        try:
            yield
        finally:
            lock.release()
