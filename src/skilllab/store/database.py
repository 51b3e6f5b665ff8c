"""A SQLite file that any thread or process may use."""

import sqlite3
import threading
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from skilllab.store import files
from skilllab.store.shelf import Lock

PATIENCE = 60
"""Seconds to wait for another writer."""


class Database:
    """It is opened on first use, and again after `close` or if its file has been taken away.

    `schema` makes its tables, in a transaction that it begins and leaves open.
    """

    def __init__(self, path: Path, schema: str, writing: Lock, mode: int = 0o666) -> None:
        self.path = path
        self.replaced = 0
        """How often its file was found to have been deleted or moved."""
        self._schema = schema
        self._writing = writing
        self._mode = mode
        self._lock = threading.RLock()
        self._connection: sqlite3.Connection | None = None
        self._inode: int | None = None

    def query(self, sql: str, *parameters: object) -> list[tuple[Any, ...]]:
        with self._lock, files.accessing(self.path):
            return self._connect().execute(sql, parameters).fetchall()

    @contextmanager
    def transaction(self, durable: bool = False) -> Iterator[sqlite3.Connection]:
        """All or nothing, and alone among processes. One inside another is part of it.

        Any survives a killed process. A durable one survives a power cut too.
        """
        with self._lock, files.accessing(self.path):
            if (db := self._connect()).in_transaction:
                yield db
                return
            db.execute(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
            with db:
                db.execute("BEGIN IMMEDIATE")
                yield db

    def close(self) -> None:
        with self._lock:
            if self._connection:
                self._connection.close()
                self._connection = None

    def _connect(self) -> sqlite3.Connection:
        if db := self._connection:
            with suppress(FileNotFoundError):
                if db.in_transaction or self.path.stat().st_ino == self._inode:
                    return db
            self.close()  # SQLite would go on writing to a file that nobody can open
            self.replaced += 1
        self._connection = self._open()
        return self._connection

    def _open(self) -> sqlite3.Connection:
        with self._writing():
            if not self.path.exists():
                self.path.touch(self._mode)
            self._inode = self.path.stat().st_ino
            db = sqlite3.connect(
                self.path, timeout=PATIENCE, isolation_level=None, check_same_thread=False
            )
            try:
                (version,) = db.execute("PRAGMA user_version").fetchone()
                files.check_format(self.path, version)
                db.execute(f"PRAGMA mmap_size = {2**30}")
                if not version:
                    db.executescript(f"{self._schema} PRAGMA user_version = {files.FORMAT}; COMMIT")
            except BaseException:
                db.close()
                raise
        weakref.finalize(self, db.close).atexit = False  # a lab still writes as it closes
        return db
