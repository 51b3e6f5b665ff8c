"""Starts jobs, and joins a rerun cell to the job that it started before."""

import threading
from collections.abc import Callable

from skilllab.experiments.batch import Batch
from skilllab.experiments.job import Job


class Jobs:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._jobs: dict[Job, object] = {}

    def start(
        self, request: object, prepare: Callable[[], Batch], concurrency: int, progress: bool
    ) -> Job:
        """The running job of an equal request, or else a new one."""
        with self._lock:
            self._jobs = {job: asked for job, asked in self._jobs.items() if not job.done}
            same = (job for job, asked in self._jobs.items() if asked == request)
            job = next((job for job in same if not job.stopping), None)
            if job is None:
                job = Job(prepare(), concurrency)
                for other in self._jobs:
                    other.yield_to(job)
                self._jobs[job] = request
        if progress:
            job.show_progress()
        return job

    def close(self) -> None:
        """Cuts off every job. Runs that have ended are stored already."""
        with self._lock:
            jobs, self._jobs = self._jobs, {}
        for job in jobs:
            job.cancel()
        for job in jobs:
            job.abort()
