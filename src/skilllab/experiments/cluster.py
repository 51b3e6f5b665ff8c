"""Runs on dask.distributed. Workers make them, and this process alone claims and stores them."""

import asyncio
import pickle
import tempfile
import threading
import time
import uuid
from collections.abc import Awaitable, Callable, Iterable
from concurrent.futures import CancelledError
from contextlib import AbstractContextManager, ExitStack, suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeAlias

import cloudpickle
from distributed import Client, Event, KilledWorker, WorkerPlugin, get_worker

from skilllab.core.applet import Applet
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
PATIENCE = 30
"""Seconds to wait for workers to close their browsers."""
IDLE_SECONDS = 60
"""A lab that was killed cannot say so. Its browser and secrets leave a worker after so long."""


@dataclass(frozen=True)
class Luggage:
    """A job's work, and what that needs from the workspace."""

    work: Work
    skills: Iterable[Skill]
    sites: Iterable[Site]
    applets: Iterable[Applet]
    logins: dict[str, Json]
    secrets: dict[str, str]

    def unpack(self, bench: Bench) -> Work:
        for skill in self.skills:
            bench.workspace.skills.save(skill)
        for site in self.sites:
            bench.workspace.sites.save(site)
        for applet in self.applets:
            bench.workspace.applets.save(applet)
        for name, login in self.logins.items():
            bench.workspace.logins.save(name, login)
        bench.secrets.update(self.secrets)
        return self.work


class Outpost:
    """What stands for one lab on a worker: a lab in a scratch folder, with its one browser."""

    def __init__(self, open_bench: OpenBench) -> None:
        self.closing = ExitStack()
        folder = tempfile.TemporaryDirectory(dir=get_worker().local_directory)
        self.bench = self.closing.enter_context(open_bench(self.closing.enter_context(folder)))
        self.running = 0
        self.used = time.monotonic()
        self._works: dict[str, Work] = {}

    def work(self, job: str, luggage: bytes) -> Work:
        if job not in self._works:
            self._works = dict(list(self._works.items())[-KEPT_JOBS:])
            self._works[job] = _opened(luggage).unpack(self.bench)
        return self._works[job]


class Outposts(WorkerPlugin):
    """Each opens when it is needed, and ends with its lab, with the worker, or when left idle."""

    name = PLUGIN
    idempotent = True

    def __init__(self) -> None:
        self._idle_seconds = IDLE_SECONDS

    def setup(self, worker: object) -> None:
        self._lock = threading.Lock()
        self._open: dict[str, Outpost] = {}
        self._ended = threading.Event()
        threading.Thread(target=self._close_idle, daemon=True).start()

    def teardown(self, worker: object) -> None:
        self._ended.set()
        for lab in list(self._open):
            self.close(lab)

    def run(self, errand: "Errand") -> Run:
        with self._lock:
            if errand.lab not in self._open:
                self._open[errand.lab] = Outpost(errand.open_bench)
            outpost = self._open[errand.lab]
            work = outpost.work(errand.job, errand.luggage)
            outpost.running += 1
        try:
            return wait(work.run(outpost.bench, errand.item, Live("")))
        finally:
            with self._lock:
                outpost.running, outpost.used = outpost.running - 1, time.monotonic()

    def close(self, lab: str) -> None:
        if outpost := self._open.pop(lab, None):
            outpost.closing.close()

    def _close_idle(self) -> None:
        while not self._ended.wait(self._idle_seconds / 4):
            with self._lock:
                for lab, outpost in list(self._open.items()):
                    if not outpost.running and time.monotonic() > outpost.used + self._idle_seconds:
                        self.close(lab)


@dataclass(frozen=True, repr=False)  # Dask logs the repr of a task that fails, and this has secrets
class Errand:
    """One run, as a task for Dask."""

    lab: str
    open_bench: OpenBench
    job: str
    luggage: bytes
    item: Any
    begun: str | None
    """Dask repeats the tasks of a lost worker. This event tells a second try from the first."""

    def __call__(self) -> Run | None:
        if self.begun:
            if (event := Event(self.begun)).is_set():
                return None
            event.set()
        outposts: Any = get_worker().plugins[PLUGIN]
        run: Run = outposts.run(self)
        return run


def _opened(luggage: bytes) -> Luggage:
    try:
        opened: Luggage = pickle.loads(luggage)
    except (ImportError, AttributeError) as error:
        raise SetupError(
            f"A worker cannot load the job: {error}. Install the same packages and modules "
            "there, or define the task's functions in a cell."
        ) from None
    return opened


def threads_of(client: object) -> int:
    if not isinstance(client, Client) or client.asynchronous or client.status != "running":
        raise UsageError(f"client is {client!r}. Give an open, blocking distributed.Client.")
    return max(sum(client.nthreads().values()), 1)


class Cluster:
    """One lab's use of one client."""

    def __init__(self, client: Client, open_bench: OpenBench) -> None:
        self._client = client
        self._open_bench = open_bench
        self._lab = uuid.uuid4().hex

    def runner(self, luggage: Luggage) -> Callable[[Any, Live], Awaitable[Run]]:
        """What makes a job's runs. It raises `LostError` for one that is not to be repeated."""
        try:
            packed = cloudpickle.dumps(luggage)
        except Exception as error:
            raise UsageError(
                f"The job cannot be sent to workers: {error}. Its functions must not use the "
                "lab, an open page, a connection or a lock from outside themselves."
            ) from None
        self._client.register_plugin(Outposts())
        return partial(self._run, uuid.uuid4().hex, packed)

    def close(self) -> None:
        """Ends the lab's browsers on the workers that can still be reached."""
        if self._client.status == "running":
            with suppress(OSError):
                self._client.run(_close, self._lab, on_error="ignore", callback_timeout=PATIENCE)

    async def _run(self, job: str, luggage: bytes, item: Any, live: Live) -> Run:
        if self._client.status != "running":
            raise SetupError("The Dask client has closed. Connect again, and repeat the call.")
        key = f"skilllab-{uuid.uuid4().hex}"
        begun = key if live.is_real else None
        errand = Errand(self._lab, self._open_bench, job, luggage, item, begun)
        future, loop = self._client.submit(errand, key=key), asyncio.get_running_loop()
        ended = asyncio.Event()
        future.add_done_callback(lambda _: loop.call_soon_threadsafe(ended.set))
        try:
            await ended.wait()
            run = await asyncio.to_thread(self._collect, future, begun)
        finally:
            future.release()
        if run is None:
            raise LostError("A run went down with its worker or its cluster. See their logs.")
        return run

    def _collect(self, future: Any, begun: str | None) -> Run | None:
        run: Run | None = None
        with suppress(KilledWorker, CancelledError, OSError):
            run = future.result()
            if begun:
                Event(begun, self._client).clear()
        return run


async def _close(lab: str, dask_worker: Any) -> None:
    if outposts := dask_worker.plugins.get(PLUGIN):
        await asyncio.to_thread(outposts.close, lab)
