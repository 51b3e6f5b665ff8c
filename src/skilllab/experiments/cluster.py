"""Runs on dask.distributed. Workers make them, and this process alone claims and stores them."""

import asyncio
import pickle
import tempfile
import threading
import uuid
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, ExitStack, suppress
from dataclasses import dataclass
from typing import Any, TypeAlias

import cloudpickle
from distributed import Client, Event, KilledWorker, WorkerPlugin, get_worker

from skilllab.core.errors import SetupError, UsageError
from skilllab.core.run import Run
from skilllab.core.site import Site
from skilllab.core.skill import Skill
from skilllab.core.values import Json
from skilllab.experiments.bench import Bench, Live, LostError, Work
from skilllab.runtime.background import wait

OpenBench: TypeAlias = Callable[[str], AbstractContextManager[Bench]]
PLUGIN = "skilllab"
KEPT_JOBS = 8


@dataclass(frozen=True)
class Luggage:
    """A job's work, and what that needs from the workspace."""

    work: Work
    skills: Iterable[Skill]
    sites: Iterable[Site]
    logins: dict[str, Json]
    secrets: dict[str, str]

    def unpack(self, bench: Bench) -> Work:
        for skill in self.skills:
            bench.workspace.skills.save(skill)
        for site in self.sites:
            bench.workspace.sites.save(site)
        for name, login in self.logins.items():
            bench.workspace.logins.save(name, login)
        bench.secrets.update(self.secrets)
        return self.work


class Outpost(WorkerPlugin):
    """A worker's own lab, with its one browser. It opens on first use, and ends with the worker."""

    name = PLUGIN
    idempotent = True

    def __init__(self, open_bench: OpenBench) -> None:
        self._open_bench = open_bench

    def setup(self, worker: object) -> None:
        self._lock = threading.Lock()
        self._closing = ExitStack()
        self._bench: Bench | None = None
        self._works: dict[str, Work] = {}

    def teardown(self, worker: object) -> None:
        self._closing.close()

    def run(self, job: str, luggage: bytes, item: Any) -> Run:
        with self._lock:
            if self._bench is None:
                folder = tempfile.TemporaryDirectory(dir=get_worker().local_directory)
                opening = self._open_bench(self._closing.enter_context(folder))
                self._bench = self._closing.enter_context(opening)
            if job not in self._works:
                self._works = dict(list(self._works.items())[-KEPT_JOBS:])
                self._works[job] = _opened(luggage).unpack(self._bench)
            work = self._works[job]
        return wait(work.run(self._bench, item, Live("")))


def _opened(luggage: bytes) -> Luggage:
    try:
        opened: Luggage = pickle.loads(luggage)
    except (ImportError, AttributeError) as error:
        raise SetupError(
            f"A worker cannot load the job: {error}. Install the same packages and modules "
            "there, or define the task's functions in a cell."
        ) from None
    return opened


def make_run(job: str, luggage: bytes, item: Any, begun: str | None) -> Run | None:
    """Dask repeats a lost worker's tasks. A run that sets `begun` gives None the second time."""
    if begun:
        if (event := Event(begun)).is_set():
            return None
        event.set()
    outpost: Any = get_worker().plugins[PLUGIN]
    run: Run = outpost.run(job, luggage, item)
    return run


def threads_of(client: object) -> int:
    if not isinstance(client, Client) or client.asynchronous or client.status != "running":
        raise UsageError(f"client is {client!r}. Give an open, blocking distributed.Client.")
    return max(sum(client.nthreads().values()), 1)


class Cluster:
    def __init__(self, client: Client, open_bench: OpenBench, luggage: Luggage) -> None:
        try:
            self._luggage: bytes = cloudpickle.dumps(luggage)
        except Exception as error:
            raise UsageError(
                f"The job cannot be sent to workers: {error}. Its functions must not use the "
                "lab, an open page, a connection or a lock from outside themselves."
            ) from None
        self._client = client
        self._job = uuid.uuid4().hex
        client.register_plugin(Outpost(open_bench))

    async def run(self, item: Any, live: Live) -> Run:
        """Raises `LostError` for a run that was lost and is not to be repeated."""
        key = f"skilllab-{uuid.uuid4().hex}"
        arguments = (self._job, self._luggage, item, key if live.is_real else None)
        # Wrapped, or Dask would search the item for futures and tasks.
        call = _Call(arguments)
        run = None
        with suppress(KilledWorker):
            run = await _settled(self._client.submit(call, key=key))
        if live.is_real:
            await asyncio.to_thread(Event(key, self._client).clear)
        if run is None:
            raise LostError("A run went down with each worker that took it. See their logs.")
        return run


@dataclass(frozen=True, repr=False)
class _Call:
    """Dask logs the repr of a failed task, and these arguments hold secrets."""

    arguments: tuple[str, bytes, Any, str | None]

    def __call__(self) -> Run | None:
        return make_run(*self.arguments)


async def _settled(future: Any) -> Run | None:
    ended, loop = asyncio.Event(), asyncio.get_running_loop()
    future.add_done_callback(lambda _: loop.call_soon_threadsafe(ended.set))
    try:
        await ended.wait()
        if future.cancelled():
            raise ConnectionError("The Dask client closed. Connect again, and repeat the call.")
        run: Run | None = await asyncio.to_thread(future.result)
        return run
    finally:
        future.release()
