"""Work that goes on in the background."""

import asyncio
import sys
import threading
from collections.abc import Generator, Iterator
from concurrent.futures import Future
from contextlib import suppress
from functools import singledispatch
from typing import TYPE_CHECKING, Any, NoReturn

from skilllab.core.errors import UsageError
from skilllab.experiments.batch import Batch
from skilllab.experiments.bench import Live
from skilllab.experiments.results import Results
from skilllab.runtime import background

if TYPE_CHECKING:
    from tqdm import tqdm


@singledispatch
def watch(job: object) -> Any:
    """What a job shows as in a notebook. The lab registers its board here."""
    return None


class JobTimeout(UsageError, TimeoutError):
    """`Job.wait` gave up. The job goes on."""


class Job:
    """Runs being made. Each is stored as it ends, whether or not anyone waits."""

    def __init__(self, batch: Batch, concurrency: int) -> None:
        self.id = batch.id
        self.name = batch.name
        self.total = batch.size
        self.experiment = batch.experiment
        earlier = batch.earlier.values()
        self.crashes = sum(outcome.crashed for outcome in earlier)
        self.failures = sum(not outcome.ok for outcome in earlier) - self.crashes
        self._batch = batch
        self._ids = {place: outcome.run for place, outcome in batch.earlier.items()}
        self._error: Exception | None = None
        self._said: set[str] = set()
        self._bars: list[tqdm[NoReturn]] = []
        self._lock = threading.Lock()
        self._workers: list[asyncio.Task[None]] = []
        self._ended: Future[None] = Future()
        self._ended.set_running_or_notify_cancel()  # so that no waiter can cancel it
        self._say_notes()
        self._driver = background.submit(self._drive(concurrency))

    @property
    def done(self) -> bool:
        return self._ended.done()

    @property
    def stopping(self) -> bool:
        """Whether it starts no more runs, having been cancelled or halted."""
        return self._batch.stopped is not None

    @property
    def finished(self) -> int:
        """How many runs there are so far."""
        return len(self._ids)

    @property
    def live(self) -> list[Live]:
        """The runs under way."""
        return list(self._batch.live.values())

    @property
    def notes(self) -> tuple[str, ...]:
        """Which runs are not being made or do not count, and why."""
        notes, left = tuple(self._batch.notes(self.done)), self.total - self.finished
        if not (self.done and left):
            return notes
        total, why = self._batch.counted(self.total), self._batch.stopped
        cut = len(self._batch.unsettled)
        doubt = f" Of those, {cut} had begun and may have written. Check the site." * bool(cut)
        return (*notes, f"{self.name}: {left} of {total} not run, because {why}.{doubt}")

    @property
    def results(self) -> Results:
        """The runs so far, in the order of their rows or seeds."""
        with self._lock:
            ids = dict(sorted(self._ids.items()))
        return Results(self._batch.runs, ids, self.notes, self.experiment)

    def wait(self, timeout: float | None = None) -> Results:
        """Blocks until the job ends. After an interrupt or a timeout it goes on: wait again."""
        try:
            background.result(self._ended, timeout)
        except TimeoutError:
            raise JobTimeout(
                f"{self.name} has made {self.finished} of {self.total} runs in {timeout:g} s. "
                "It goes on: wait again, or cancel it."
            ) from None
        except KeyboardInterrupt as interrupt:
            interrupt.add_note(
                f"{self.name} goes on. The same call gives its job again, to wait for or cancel()."
            )
            raise
        self._say_notes()
        if self._error:
            raise self._error
        return self.results

    def __await__(self) -> Generator[Any, None, Results]:
        yield from asyncio.shield(asyncio.wrap_future(self._ended)).__await__()
        return self.wait()

    def cancel(self) -> None:
        """Starts no more runs. Those under way finish, so that none is left half done."""
        self._batch.stop("it was cancelled")

    def abort(self) -> None:
        """Cuts off the runs under way too, and returns when they are gone."""
        self.cancel()
        background.wait(self._abort())

    def yield_to(self, later: "Job") -> None:
        """Stops if a later job has changed what this one runs: its functions may see the change."""
        mine, theirs = self.experiment, later.experiment
        if mine and theirs and mine.name == theirs.name:
            whole = mine.extended(theirs)
            arms = all(whole.arms[name].version == arm.version for name, arm in mine.arms.items())
            if not (arms and mine.tasks.items() <= whole.tasks.items()):
                self._batch.stop("a later call changed its tasks or arms")

    def show_progress(self) -> None:
        """Adds a bar: a widget in a notebook, a line in a terminal, nothing in a log."""
        from tqdm.auto import tqdm

        # It starts from nothing, so that a saved notebook has the same text every time.
        bar = tqdm(desc=self.name, total=self.total, unit="run", disable=None, miniters=1)
        with self._lock:
            self._bars.append(bar)
            self._draw()

    def __repr__(self) -> str:
        return f"<Job {self.name}: {self._batch.counted(self.total)}>"

    def _repr_mimebundle_(self, **_: object) -> Any:
        return watch(self)

    def _say_notes(self) -> None:
        for note in self.notes:
            if note not in self._said:
                self._said.add(note)
                print(note, file=sys.stderr)

    async def _drive(self, concurrency: int) -> None:
        places = iter([place for place in self._batch.order if place not in self._ids])
        count = min(concurrency, self.total)
        self._workers = [asyncio.create_task(self._work(places)) for _ in range(count)]
        await asyncio.gather(*self._workers, return_exceptions=True)
        self._workers = []
        with self._lock:
            try:
                self._batch.close()
                self._draw(last=True)
            finally:
                self._ended.set_result(None)

    async def _work(self, places: Iterator[int]) -> None:
        batch = self._batch
        while not batch.stopped and (place := next(places, None)) is not None:
            try:
                run = await batch.run(place)
                batch.check_stored()
            except Exception as error:
                self._error = self._error or error
                batch.stop(f"of an error ({type(error).__name__})")
                return
            if run is None:
                return
            is_locked_out = run.error and run.error.code == "login_required"
            if (
                is_locked_out
                and (not run.trial or run.trial.crashed)
                and place not in batch.earlier
            ):
                batch.stop("the site asked for a login. Save the login anew and call again")
            with self._lock:
                self._ids[place] = run.id
                if run.trial and run.trial.crashed:
                    self.crashes += 1
                else:
                    self.failures += not (run.trial.success if run.trial else run.ok)
                self._draw()
            await asyncio.sleep(0)  # refused rows never wait, and would hold up the loop

    async def _abort(self) -> None:
        for worker in self._workers:
            worker.cancel()
        await asyncio.shield(asyncio.wrap_future(self._ended))

    def _draw(self, last: bool = False) -> None:
        for bar in self._bars:
            with suppress(OSError, ValueError):  # a closed stream must not stop the runs
                counts = {"failed": self.failures, "crashed": self.crashes}
                said = ", ".join(f"{count} {what}" for what, count in counts.items() if count)
                bar.set_postfix_str(said, refresh=False)
                bar.update(self.finished - bar.n)
                if last or self.done:
                    bar.close()
