"""Which rows are being run now, so that none is run twice, even after a crash."""

import uuid
from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout

from skilllab.store import files
from skilllab.store.runs import Outcome, Runs


class Claims:
    """One job's claims on the rows of a batch.

    A claim is on disk before its run begins, and storing the run ends it. The job holds a file
    lock, which the system frees when a process dies: that tells a crashed job from a busy one.
    """

    def __init__(self, runs: Runs, locks: Path, batch: str) -> None:
        self._runs = runs
        self._locks = locks
        self._batch = batch
        self._owner = uuid.uuid4().hex
        self._alive = self._lock(self._owner)
        with files.accessing(locks):
            self._alive.acquire()

    def take(self, row: str, last: Outcome | None, *, durable: bool) -> bool:
        """Claims a row, unless another job has it or has run it since `last`."""
        with self._runs.transaction(durable) as db:
            if self._runs.outcome(self._batch, row) != last:
                return False
            claim = (self._batch, row, self._owner)
            return db.execute("INSERT OR IGNORE INTO claims VALUES (?, ?, ?)", claim).rowcount == 1

    def rows(self) -> set[str]:
        """Those that any job, living or not, has claimed."""
        found = self._runs.query("SELECT row FROM claims WHERE batch = ?", self._batch)
        return {row for (row,) in found}

    def adopt(self, row: str) -> bool:
        """Takes over the claim on a row, if the job that made it is gone."""
        where = "WHERE batch = ? AND row = ?"
        for (owner,) in self._runs.query(f"SELECT owner FROM claims {where}", self._batch, row):
            with files.accessing(self._locks), suppress(Timeout):
                self._lock(owner).acquire(blocking=False).lock.release()
                self._path(owner).unlink(missing_ok=True)
                with self._runs.transaction() as db:
                    change = f"UPDATE claims SET owner = ? {where} AND owner = ?"
                    return db.execute(change, (self._owner, self._batch, row, owner)).rowcount == 1
        return False

    def give_up(self, row: str) -> None:
        """Ends a claim whose run never began."""
        with self._runs.transaction() as db:
            db.execute("DELETE FROM claims WHERE batch = ? AND row = ?", (self._batch, row))

    def close(self) -> None:
        """Claims that are still open can now be adopted."""
        self._alive.release()
        with suppress(OSError):
            self._path(self._owner).unlink()

    def _path(self, owner: str) -> Path:
        return self._locks / f"job-{files.file_name(owner)}.lock"

    def _lock(self, owner: str) -> FileLock:
        return FileLock(self._path(owner), thread_local=False)
