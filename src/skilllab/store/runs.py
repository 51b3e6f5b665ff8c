"""Runs, in SQLite. The columns that frames need are apart from traces and screenshots."""

import json
import sqlite3
import threading
import weakref
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from skilllab.core.run import Run
from skilllab.store import files
from skilllab.store.shelf import Lock, MissingError

SCHEMA = f"""
PRAGMA journal_mode = WAL;
BEGIN;
CREATE TABLE runs (
    number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, batch TEXT, row TEXT,
    skill TEXT, version TEXT, site TEXT, seed INTEGER, wrote INTEGER,
    error TEXT, step INTEGER, message TEXT, started REAL, seconds REAL, tokens INTEGER,
    inputs TEXT, output TEXT
);
CREATE INDEX runs_by_row ON runs (batch, row) WHERE batch IS NOT NULL;
CREATE TABLE traces (number INTEGER PRIMARY KEY REFERENCES runs, run TEXT NOT NULL);
CREATE TABLE screenshots (number INTEGER PRIMARY KEY REFERENCES runs, jpeg BLOB NOT NULL);
CREATE TABLE claims (batch TEXT, row TEXT, owner TEXT, PRIMARY KEY (batch, row)) WITHOUT ROWID;
PRAGMA user_version = {files.FORMAT};
COMMIT;
"""


class Outcome(NamedTuple):
    """How a row of a batch last ended."""

    run: str
    ok: bool
    wrote: bool


class Runs:
    """Every stored run. The file is opened on first use, and again after `close`."""

    def __init__(self, path: Path, writing: Lock) -> None:
        self.path = path
        self._writing = writing
        self._lock = threading.RLock()
        self._connection: sqlite3.Connection | None = None

    def add(self, run: Run, batch: str | None = None, row: str | None = None) -> Run:
        """Stores a run, and with it ends any claim on its row."""
        error = run.error
        seed = run.seed if abs(run.seed or 0) < 2**63 else None  # the trace has any seed in full
        trace = json.dumps(run.model_dump(mode="json", exclude={"screenshot", "inputs", "output"}))
        data = run.model_dump(mode="json", include={"inputs", "output"})
        fields = (
            *(run.id, batch, row, run.skill, run.version, run.site, seed, run.wrote),
            *((error.code, error.step, _storable(error.message)) if error else (None,) * 3),
            *(run.started.timestamp(), run.seconds, run.tokens.total),
            *(json.dumps(data["inputs"]), json.dumps(data["output"])),
        )
        with self.transaction() as db:
            marks = ", ?" * len(fields)
            number = db.execute(f"INSERT INTO runs VALUES (NULL{marks})", fields).lastrowid
            db.execute("INSERT INTO traces VALUES (?, ?)", (number, trace))
            if run.screenshot is not None:
                db.execute("INSERT INTO screenshots VALUES (?, ?)", (number, run.screenshot))
            db.execute("DELETE FROM claims WHERE batch = ? AND row = ?", (batch, row))
        return run

    def get(self, id: str) -> Run:
        found = self.query(
            "SELECT run, inputs, output, jpeg FROM runs JOIN traces USING (number) "
            "LEFT JOIN screenshots USING (number) WHERE id = ?",
            id,
        )
        if not found:
            raise MissingError(f"No run has the id {id!r} in this workspace.")
        trace, inputs, output, screenshot = found[0]
        try:
            fields = json.loads(trace) | {
                "inputs": json.loads(inputs),
                "output": json.loads(output),
            }
        except ValueError as error:
            raise files.refusal(self.path, f"At run {id}: {error}") from None
        return files.validate(Run, fields, self.path).model_copy(update={"screenshot": screenshot})

    def ids(self) -> list[str]:
        """Of all runs, oldest first."""
        return [id for (id,) in self.query("SELECT id FROM runs ORDER BY number")]

    def table(self, ids: Sequence[str], columns: Sequence[str]) -> list[tuple[Any, ...]]:
        """Columns of the `runs` table, for these runs in this order."""
        return self.query(
            f"SELECT {', '.join(columns)} FROM json_each(?) AS wanted "
            "CROSS JOIN runs ON runs.id = wanted.value",  # CROSS keeps the order of the ids
            json.dumps(list(ids)),
        )

    def outcome(self, batch: str, row: str) -> Outcome | None:
        found = self.query(
            "SELECT id, error IS NULL, wrote OR error IS 'outcome_unknown' FROM runs "
            "WHERE batch = ? AND row = ? ORDER BY number DESC LIMIT 1",
            batch,
            row,
        )
        return Outcome(found[0][0], bool(found[0][1]), bool(found[0][2])) if found else None

    def query(self, sql: str, *parameters: object) -> list[tuple[Any, ...]]:
        with self._lock, files.accessing(self.path):
            return self._connect().execute(sql, parameters).fetchall()

    @contextmanager
    def transaction(self, durable: bool = False) -> Iterator[sqlite3.Connection]:
        """Any transaction survives a killed process. A durable one survives a power cut too."""
        with self._lock, files.accessing(self.path):
            db = self._connect()
            db.execute(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
            with db:
                db.execute("BEGIN IMMEDIATE")
                yield db

    def close(self) -> None:
        with self._lock:
            if self._connection:
                self._connection.close()
                self._connection = None

    def __len__(self) -> int:
        return int(self.query("SELECT count(*) FROM runs")[0][0])

    def __repr__(self) -> str:
        return f"<Runs: {len(self)}>"

    def _connect(self) -> sqlite3.Connection:
        if self._connection is None:
            with self._writing():
                db = sqlite3.connect(self.path, 60, isolation_level=None, check_same_thread=False)
                try:
                    (version,) = db.execute("PRAGMA user_version").fetchone()
                    files.check_format(self.path, version)
                    if not version:
                        db.executescript(SCHEMA)
                except BaseException:
                    db.close()
                    raise
            weakref.finalize(self, db.close).atexit = False  # a lab still writes as it closes
            self._connection = db
        return self._connection


def _storable(text: str) -> str:
    return text.encode(errors="replace").decode()
