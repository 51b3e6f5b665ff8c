"""Runs, in SQLite. The columns that frames need are apart from traces and screenshots."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from skilllab.core.errors import StoreError
from skilllab.core.experiment import Experiment, batch_of
from skilllab.core.run import Run
from skilllab.store import files
from skilllab.store.database import Database
from skilllab.store.frames import Frames
from skilllab.store.run_rows import COLUMNS, Packed, pack, unpack
from skilllab.store.shelf import Lock, MissingError

SCHEMA = f"""
PRAGMA journal_mode = WAL;
BEGIN;
CREATE TABLE runs (
    number INTEGER PRIMARY KEY, batch TEXT, row TEXT, job TEXT,
    {", ".join(f"{name} {kind}" for name, kind in COLUMNS.items())}
);
CREATE INDEX runs_by_row ON runs (batch, row) WHERE batch IS NOT NULL;
CREATE TABLE traces (number INTEGER PRIMARY KEY REFERENCES runs, run TEXT NOT NULL);
CREATE TABLE screenshots (number INTEGER PRIMARY KEY REFERENCES runs, jpeg BLOB NOT NULL);
CREATE TABLE claims (batch TEXT, row TEXT, owner TEXT, PRIMARY KEY (batch, row)) WITHOUT ROWID;
CREATE TABLE experiments (name TEXT PRIMARY KEY, definition TEXT NOT NULL);
"""
WANTED = "(SELECT value FROM json_each(?)) CROSS JOIN runs ON id = value"
"""The runs with the ids in a JSON list. CROSS keeps their order."""
PACKED = (
    f"SELECT {', '.join(COLUMNS)}, run, jpeg FROM {WANTED} JOIN traces USING (number) "
    "LEFT JOIN screenshots USING (number)"
)
OUTCOME = "id, success, wrote OR error IS 'outcome_unknown', crashed, cause"
READ_AT_ONCE = 500


class Outcome(NamedTuple):
    """How a row of a batch last ended."""

    run: str
    ok: bool
    wrote: bool
    crashed: bool
    cause: str | None


class Runs(Database):
    """Every stored run."""

    def __init__(self, path: Path, writing: Lock) -> None:
        super().__init__(path, SCHEMA, writing)
        self._frames = Frames(path.with_name("pictures"))

    def add(
        self, run: Run, batch: str | None = None, row: str | None = None, job: str | None = None
    ) -> Run:
        """Stores a run, and with it ends any claim on its row."""
        packed = pack(run)
        place = packed.place or (batch, row)
        self._frames.save(run.id, run.frames)
        with self.transaction() as db:
            _insert(db, packed, place, job)
            db.execute("DELETE FROM claims WHERE batch = ? AND row = ?", place)
        return run

    @contextmanager
    def adding(
        self, runs: Iterable[Packed], experiments: Iterable[Experiment] = ()
    ) -> Iterator[int]:
        """Stores all of these when the block ends well, or none. Gives how many runs are new.

        An experiment that is here already keeps its present tasks and arms.
        """
        with self.transaction(durable=True) as db:
            for experiment in experiments:
                known = self.experiments(experiment.name).get(experiment.name)
                _define(db, experiment.extended(known) if known else experiment)
            yield sum(_insert(db, run, run.place or (None, None), None) for run in runs)

    def get(self, id: str) -> Run:
        for packed in self.packed([id]):
            return unpack(packed, self.path).model_copy(update={"frames": self._frames.load(id)})
        raise MissingError(f"No run has the id {id!r} in this workspace.")

    def packed(self, ids: Sequence[str]) -> Iterator[Packed]:
        """These runs as they are stored, which is quicker than making values of them."""
        for first in range(0, len(ids), READ_AT_ONCE):
            some = json.dumps(list(ids[first : first + READ_AT_ONCE]))
            for *fields, trace, screenshot in self.query(PACKED, some):
                yield Packed(dict(zip(COLUMNS, fields, strict=True)), trace, screenshot)

    def ids(self, **equal: str) -> list[str]:
        """Of all runs, or of those with a value in a column, such as `job=`. Oldest first."""
        where = "".join(f" AND {column} = ?" for column in equal)
        found = self.query(
            f"SELECT id FROM runs WHERE true{where} ORDER BY number", *equal.values()
        )
        return [id for (id,) in found]

    def table(self, ids: Sequence[str], columns: Sequence[str]) -> list[tuple[Any, ...]]:
        """Columns of the `runs` table, for these runs in this order."""
        return self.query(f"SELECT {', '.join(columns)} FROM {WANTED}", json.dumps(list(ids)))

    def outcome(self, batch: str, row: str) -> Outcome | None:
        last = "WHERE batch = ? AND row = ? ORDER BY number DESC LIMIT 1"
        found = self.query(f"SELECT {OUTCOME} FROM runs {last}", batch, row)
        return Outcome(*found[0]) if found else None

    def outcomes(self, batch: str) -> dict[str, Outcome]:
        """By row."""
        every = f"SELECT max(number), row, {OUTCOME} FROM runs WHERE batch = ? GROUP BY row"
        return {row: Outcome(*last) for _, row, *last in self.query(every, batch)}

    def tokens(self, batch: str, rows: Sequence[str]) -> int | None:
        """What every run of these rows has spent, or None if some run's total is unknown."""
        [(total, uncounted)] = self.query(
            "SELECT total(tokens), count(*) - count(tokens) FROM runs "
            "WHERE batch = ? AND row IN (SELECT value FROM json_each(?))",
            batch,
            json.dumps(rows),
        )
        return None if uncounted else int(total)

    def pairings(self, experiment: str) -> list[tuple[str, str, str, str, int]]:
        """Each task and version with each arm and version that was run, and how many times."""
        return self.query(
            "SELECT task, task_version, arm, arm_version, count(*) FROM runs WHERE batch = ? "
            "GROUP BY 1, 2, 3, 4",
            batch_of(experiment),
        )

    def experiments(self, name: str | None = None) -> dict[str, Experiment]:
        """Every definition, or the one of this name."""
        found = self.query("SELECT * FROM experiments WHERE name = coalesce(?, name)", name)
        return {name: files.validate(Experiment, json.loads(it), self.path) for name, it in found}

    def define(self, experiment: Experiment) -> Experiment:
        """Adds tasks and arms to an experiment, or begins one."""
        with self.transaction() as db:
            known = self.experiments(experiment.name).get(experiment.name)
            _define(db, whole := known.extended(experiment) if known else experiment)
        return whole

    def __len__(self) -> int:
        return int(self.query("SELECT count(*) FROM runs")[0][0])

    def __repr__(self) -> str:
        return f"<Runs: {len(self)}>"


def _insert(
    db: sqlite3.Connection, run: Packed, place: tuple[str | None, str | None], job: str | None
) -> bool:
    """False if a run of this id is stored already."""
    added = db.execute(_inserting(tuple(run.fields)), (*place, job, *run.fields.values()))
    if not added.rowcount:
        return False
    db.execute("INSERT INTO traces VALUES (?, ?)", (added.lastrowid, run.trace))
    if run.screenshot is not None:
        db.execute("INSERT INTO screenshots VALUES (?, ?)", (added.lastrowid, run.screenshot))
    return True


@lru_cache
def _inserting(columns: tuple[str, ...]) -> str:
    """Only the columns that a run has, since binding a null is slow."""
    if strangers := set(columns) - COLUMNS.keys():
        raise StoreError(f"A run has no field {min(strangers)!r}.")
    names = ("batch", "row", "job", *columns)
    return f"INSERT OR IGNORE INTO runs ({', '.join(names)}) VALUES ({', '.join('?' * len(names))})"


def _define(db: sqlite3.Connection, experiment: Experiment) -> None:
    db.execute(
        "INSERT INTO experiments VALUES (?1, ?2) ON CONFLICT DO UPDATE SET definition = ?2",
        (experiment.name, experiment.model_dump_json()),
    )
