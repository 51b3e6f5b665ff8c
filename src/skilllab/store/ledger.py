"""The database of requests, leases and passkeys, and the audit log of all that befalls them."""

import time
from contextlib import AbstractContextManager
from datetime import UTC, datetime
from typing import Any

from skilllab.core.decision import Event, Request
from skilllab.store.database import Database
from skilllab.store.workspace import Workspace

SCHEMA = """
BEGIN;
CREATE TABLE requests (
    number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, digest TEXT,
    kind TEXT, run TEXT, site TEXT, caller TEXT, holder TEXT, asked REAL,
    status TEXT, by TEXT, reason TEXT, result TEXT, content TEXT, picture BLOB
);
CREATE INDEX requests_by_status ON requests (status);
CREATE TABLE leases (
    id TEXT PRIMARY KEY, run TEXT, site TEXT, caller TEXT,
    writes INTEGER, spent INTEGER CHECK (spent <= writes), expires REAL
);
CREATE TABLE passkeys (id TEXT PRIMARY KEY, name TEXT, host TEXT, key BLOB, uses INTEGER);
CREATE TABLE challenges (challenge TEXT PRIMARY KEY, operation TEXT, origin TEXT, expires REAL);
CREATE TABLE log (
    number INTEGER PRIMARY KEY, at REAL, event TEXT, title TEXT, site TEXT,
    by TEXT, detail TEXT, request TEXT, digest TEXT
);
CREATE INDEX log_by_request ON log (request);
"""
LOGGED = ("event", "title", "site", "by", "detail", "request", "digest")


class Ledger:
    """Any thread or process may use it. The file is made by the first write."""

    def __init__(self, workspace: Workspace) -> None:
        self.path = workspace.path / "decisions.sqlite"
        self._database = Database(self.path, SCHEMA, workspace.writing, mode=0o600)

    def transaction(self) -> AbstractContextManager[object]:
        return self._database.transaction(durable=True)

    def query(self, sql: str, *parameters: object) -> list[tuple[Any, ...]]:
        return self._database.query(sql, *map(_storable, parameters)) if self.path.exists() else []

    def change(self, sql: str, *parameters: object) -> int:
        """Gives the number of rows that changed."""
        with self._database.transaction(durable=True) as db:
            return db.execute(sql, [*map(_storable, parameters)]).rowcount

    def log(self, event: str, about: Request | None = None, by: str = "", detail: str = "") -> None:
        title, site = (about.title, about.site) if about else ("", "")
        self.change(
            "INSERT INTO log VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)",
            *(time.time(), event, title, site, by, detail),
            *((about.id, about.digest) if about else (None, None)),
        )

    def events(self, limit: int = -1) -> list[Event]:
        """The latest lines of the log, oldest first."""
        rows = self.query(
            f"SELECT at, {', '.join(LOGGED)} FROM log ORDER BY number DESC LIMIT ?", limit
        )
        return [
            Event(at=datetime.fromtimestamp(at, UTC), **dict(zip(LOGGED, rest, strict=True)))
            for at, *rest in reversed(rows)
        ]

    def revision(self) -> int:
        """Grows with every change, since every change is logged."""
        return next((last or 0 for (last,) in self.query("SELECT max(number) FROM log")), 0)

    def close(self) -> None:
        self._database.close()


def _storable(value: object) -> object:
    """Pages do cut text in the middle of an emoji."""
    return value.encode(errors="replace").decode() if isinstance(value, str) else value
