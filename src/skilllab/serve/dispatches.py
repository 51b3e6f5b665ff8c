"""A dispatch that a tool has started, as files, so that any process can follow or cancel it."""

import threading
import time
from contextlib import suppress
from typing import TYPE_CHECKING, Literal, TypeAlias

from skilllab.core.errors import SkillLabError, UsageError
from skilllab.core.values import Value
from skilllab.experiments.job import Job, JobTimeout
from skilllab.store import Workspace, files

if TYPE_CHECKING:
    from filelock import BaseFileLock

Status: TypeAlias = Literal["running", "ok", "failed", "cancelled"]
POLL_SECONDS = 0.05
PATIENCE_SECONDS = 30
ORPHANED = "The process that dispatched this has ended. A row that was under way may have written."


class Progress(Value):
    status: Status = "running"
    total: int
    runs: tuple[str, ...] = ()
    """Their ids. Once it has ended, they are in the order of the rows."""
    notes: tuple[str, ...] = ()


class Dispatch:
    """Its process holds a lock while it runs, which the system frees if that process dies."""

    def __init__(self, workspace: Workspace, id: str) -> None:
        self._workspace = workspace
        self._id = id
        self._path = workspace.path / "console" / "dispatches" / f"{files.file_name(id)}.json"
        self._cancelled = self._path.with_suffix(".cancelled")

    @property
    def exists(self) -> bool:
        return self._path.exists()

    def follow(self, job: Job) -> None:
        """Answers for the job until it ends. One that was joined is followed already."""
        from filelock import Timeout

        with files.accessing(self._path), suppress(Timeout):
            (lock := self._lock()).acquire(blocking=False)
            self._write(Progress(total=job.total))
            threading.Thread(target=self._see_out, args=(job, lock), daemon=True).start()

    def wait(self, seconds: float) -> Progress:
        """How it stands once it has ended, or after so long."""
        from filelock import Timeout

        is_held = True
        with files.accessing(self._path), suppress(Timeout):
            self._lock().acquire(seconds, POLL_SECONDS).lock.release()
            is_held = False
        progress = files.validate(Progress, files.read_fields(self._path), self._path)
        if progress.status != "running":
            return progress
        so_far = {"runs": tuple(self._workspace.runs.ids(job=self._id))}
        lost = {} if is_held else {"status": "failed", "notes": (ORPHANED,)}
        return progress.model_copy(update=so_far | lost)

    def cancel(self) -> bool:
        """Returns once no more rows will begin, and says whether it was still running."""
        if self.wait(0).status != "running":
            return False
        files.write(self._cancelled, b"")
        deadline = time.monotonic() + PATIENCE_SECONDS
        while self._cancelled.exists() and self.wait(POLL_SECONDS).status == "running":
            if time.monotonic() > deadline:
                raise UsageError("Its process does not answer. It will stop when that does.")
        return True

    def _see_out(self, job: Job, lock: "BaseFileLock") -> None:
        faults: tuple[str, ...] = ()
        try:
            while True:
                try:
                    job.wait(POLL_SECONDS)
                except JobTimeout:
                    if self._cancelled.exists():
                        job.cancel()
                        self._cancelled.unlink(missing_ok=True)
                    continue
                except Exception as error:
                    faults = (str(error),)
                break
            with suppress(SkillLabError):  # the workspace has gone
                self._write(_outcome(job, faults))
        finally:
            lock.release()

    def _write(self, progress: Progress) -> None:
        files.write(self._path, files.encode(progress.model_dump(mode="json")))

    def _lock(self) -> "BaseFileLock":
        from filelock import FileLock

        return FileLock(self._path.with_suffix(".lock"), thread_local=False)


def _outcome(job: Job, faults: tuple[str, ...]) -> Progress:
    runs = tuple(job.results.runs.ids)
    has_failed = faults or job.failures or job.crashes
    return Progress(
        status="failed" if has_failed else "ok" if len(runs) == job.total else "cancelled",
        total=job.total,
        runs=runs,
        notes=(*job.notes, *faults),
    )
