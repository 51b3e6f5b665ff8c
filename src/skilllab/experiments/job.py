"""Work that goes on in the background."""

import asyncio
import sys
import threading
from collections.abc import Generator, Iterator
from concurrent.futures import Future
from contextlib import suppress
from typing import TYPE_CHECKING, Any, NoReturn

from skilllab.core.errors import UsageError
from skilllab.experiments.batch import Batch
from skilllab.experiments.results import Results
from skilllab.runtime import background

if TYPE_CHECKING:
    from tqdm import tqdm

ROWS_NAMED = 10


class JobTimeout(UsageError, TimeoutError):
    """`Job.wait` gave up. The job goes on."""


class Job:
    """Rows being run. Each run is stored as it ends, whether or not anyone waits."""

    def __init__(self, name: str, batch: Batch, concurrency: int) -> None:
        self.name = name
        self.total = len(batch.rows)
        self._batch = batch
        self._ids = {place: outcome.run for place, outcome in batch.earlier.items()}
        self._failures = sum(not outcome.ok for outcome in batch.earlier.values())
        self._stopped: str | None = None
        self._error: Exception | None = None
        self._said: set[str] = set()
        self._bars: list[tqdm[NoReturn]] = []
        self._lock = threading.Lock()
        self._workers: list[asyncio.Task[None]] = []
        self._ended: Future[None] = Future()
        self._ended.set_running_or_notify_cancel()  # so that no waiter can cancel it
        self._driver = background.submit(self._drive(concurrency))

    @property
    def done(self) -> bool:
        return self._ended.done()

    @property
    def stopping(self) -> bool:
        """Whether it starts no more rows, having been cancelled or halted."""
        return self._stopped is not None

    @property
    def finished(self) -> int:
        """How many rows have a run so far."""
        return len(self._ids)

    @property
    def results(self) -> Results:
        """The runs so far, in the order of their rows."""
        with self._lock:
            ids = dict(sorted(self._ids.items()))
        return Results(self._batch.runs, ids, tuple(self._notes()))

    def wait(self, timeout: float | None = None) -> Results:
        """Blocks until the job ends. After an interrupt or a timeout it goes on: wait again."""
        try:
            self._ended.result(timeout)
        except TimeoutError:
            raise JobTimeout(
                f"{self.name} has run {self.finished} of {self.total} rows after {timeout:g} s. "
                "It goes on: wait again, or cancel it."
            ) from None
        self.say_notes()
        if self._error:
            raise self._error
        return self.results

    def __await__(self) -> Generator[Any, None, Results]:
        yield from asyncio.shield(asyncio.wrap_future(self._ended)).__await__()
        return self.wait()

    def cancel(self) -> None:
        """Starts no more rows. Those under way finish, so that none is left half done."""
        self._stopped = self._stopped or "it was cancelled"

    def abort(self) -> None:
        """Cuts off the runs under way too, and returns when they are gone."""
        self.cancel()
        background.wait(self._abort())

    def show_progress(self) -> None:
        """Adds a bar: a widget in a notebook, a line in a terminal, nothing in a log."""
        from tqdm.auto import tqdm

        # It starts from nothing, so that a saved notebook has the same text every time.
        bar = tqdm(desc=self.name, total=self.total, unit="run", disable=None, miniters=1)
        with self._lock:
            self._bars.append(bar)
            self._draw()

    def say_notes(self) -> None:
        """Tells the user, once, of rows that are not being run."""
        for note in self._notes():
            if note not in self._said:
                self._said.add(note)
                print(note, file=sys.stderr)

    def __repr__(self) -> str:
        return f"<Job {self.name}: {_rows(self.total)}>"

    async def _drive(self, concurrency: int) -> None:
        places = iter([place for place in range(self.total) if place not in self._ids])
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
        while not self._stopped and (place := next(places, None)) is not None:
            try:
                run = await self._batch.run(place)
            except Exception as error:
                self._error = self._error or error
                self._stopped = f"of an error ({type(error).__name__})"
                return
            if (
                run.error
                and run.error.code == "login_required"
                and place not in self._batch.earlier
            ):
                self._stopped = "the site asked for a login. Save the login anew and dispatch again"
            with self._lock:
                self._ids[place] = run.id
                self._failures += not run.ok
                self._draw()
            await asyncio.sleep(0)  # refused rows never wait, and would hold up the loop

    async def _abort(self) -> None:
        for worker in self._workers:
            worker.cancel()
        await asyncio.shield(asyncio.wrap_future(self._ended))

    def _draw(self, last: bool = False) -> None:
        for bar in self._bars:
            with suppress(OSError, ValueError):  # a closed stream must not stop the runs
                if self._failures:
                    bar.set_postfix_str(f"{self._failures} failed", refresh=False)
                bar.update(self.finished - bar.n)
                if last or self.done:
                    bar.close()

    def _notes(self) -> Iterator[str]:
        earlier = self._batch.earlier.copy()
        if done := sum(outcome.ok for outcome in earlier.values()):
            yield (
                f"{self.name}: skipping {done} of {_rows(self.total)}, already done on this site. "
                'To run them again, start a new batch with key="a new name".'
            )
        if doubtful := sorted(place for place, outcome in earlier.items() if not outcome.ok):
            named = ", ".join(map(str, doubtful[:ROWS_NAMED])) + " …" * (len(doubtful) > ROWS_NAMED)
            yield (
                f"{self.name}: skipping {_rows(len(doubtful))} that did not finish but may have "
                f"written (row {named}, counting from 0). Check the site, then dispatch what is "
                'missing with key="a new name".'
            )
        if self.done and (left := self.total - self.finished):
            yield f"{self.name}: {left} of {_rows(self.total)} not run, because {self._stopped}."


def _rows(count: int) -> str:
    return f"{count} row{'s' * (count != 1)}"
