"""Starts jobs, and joins a rerun cell to the job that it started before."""

import json
import threading

from skilllab.core.errors import UsageError
from skilllab.core.skill import Skill
from skilllab.core.values import Json
from skilllab.experiments.batch import Batch, GuardedBatch, RunOne
from skilllab.experiments.job import Job
from skilllab.experiments.rows import Rows, read_rows
from skilllab.store import Workspace

MAX_CONCURRENCY = 256


class Dispatcher:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._lock = threading.Lock()
        self._jobs: dict[Job, tuple[object, ...]] = {}

    def dispatch(
        self,
        skill: Skill,
        rows: Rows,
        run_one: RunOne,
        *,
        sandbox: bool,
        concurrency: int = 4,
        key: str | None = None,
        where: Json = None,
        progress: bool = True,
    ) -> Job:
        """Runs a skill once for each row. `run_one` makes a run, and the job stores it.

        `where` is whatever else sets these runs apart from others, such as the login.
        """
        if not isinstance(concurrency, int) or not 1 <= concurrency <= MAX_CONCURRENCY:
            raise UsageError(
                f"concurrency is {concurrency!r}. Give a whole number from 1 to {MAX_CONCURRENCY}."
            )
        if not isinstance(key, str | None):
            raise UsageError(f'key is {key!r}. Give text, such as key="week-12".')
        inputs = read_rows(rows, skill.input_schema)
        request = (skill.name, skill.version, sandbox, where, key, inputs)
        with self._lock:
            self._jobs = {job: asked for job, asked in self._jobs.items() if not job.done}
            same = (job for job, asked in self._jobs.items() if asked == request)
            job = next((job for job in same if not job.stopping), None)
            if job is None:
                if sandbox or skill.read_only:
                    batch = Batch(self._workspace, inputs, run_one)
                else:
                    name = json.dumps([skill.start.site, skill.name, where, key], sort_keys=True)
                    batch = GuardedBatch(self._workspace, inputs, run_one, skill, name)
                job = Job(skill.name, batch, concurrency)
                self._jobs[job] = request
        job.say_notes()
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
