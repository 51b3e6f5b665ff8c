"""What the board shows and does: a job's progress and pages, and a table of runs."""

import asyncio
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from skilllab.core.values import Json
from skilllab.experiments import Job, Results
from skilllab.experiments.job import watch
from skilllab.runtime import glimpses
from skilllab.runtime.background import wait
from skilllab.store.runs import Runs
from skilllab.views.polling import Polled
from skilllab.widgets import summaries, wording  # noqa: F401  (summaries registers a card)
from skilllab.widgets.cards import jpeg_url, run_card

if TYPE_CHECKING:
    from skilllab.widgets.panel import Panel

PAGE = 15
TILES = 12
"""Pages that are shown at once. Each picture takes a little of the browser's time."""


class Board(Polled):
    """The table alone. `count` says cheaply how many runs `results` would give."""

    def __init__(
        self, title: str, results: Callable[[], Results], count: Callable[[], int]
    ) -> None:
        super().__init__(self.rows, self.open_run)
        self._title = title
        self._results = results
        self._count = count
        self._kept: Results | None = None

    @classmethod
    def of_workspace(cls, runs: Runs) -> "Board":
        """Every stored run, whichever process makes it."""
        return cls("Runs", lambda: Results(runs, dict(enumerate(runs.ids()))), runs.__len__)

    async def topics(self) -> dict[str, Json]:
        return {"board": {"title": self._title, "runs": await asyncio.to_thread(self._count)}}

    async def rows(self, search: str = "", failed: bool = False, page: int = 0) -> Json:
        """One page of the runs that are found, newest first."""
        return await asyncio.to_thread(self._rows, search, failed, page)

    async def open_run(self, id: str) -> str:
        return await asyncio.to_thread(lambda: run_card(self._now().runs[id]))

    def _now(self) -> Results:
        if self._kept is None or len(self._kept) != self._count():
            self._kept = self._results()
        return self._kept

    def _rows(self, search: str, failed: bool, page: int) -> Json:
        found = self._now().where(search, **({"success": False} if failed else {}))
        page = max(0, min(page, (len(found) - 1) // PAGE))
        rows = [*map(_row, found.page(page * PAGE, PAGE))]
        return {"rows": rows, "page": page, "first": page * PAGE, "found": len(found)}


class JobBoard(Board):
    def __init__(self, job: Job) -> None:
        super().__init__(job.name, lambda: job.results, lambda: job.finished)
        self._actions += (self.pictures, self.cancel)
        self._job = job

    async def topics(self) -> dict[str, Json]:
        job = self._job
        is_done, live = job.done, job.live
        tiles = [
            {"label": each.label, "step": glimpses.latest_step(each.session)}
            for each in live[:TILES]
        ]
        progress = {
            "state": "done" if is_done else "stopping" if job.stopping else "running",
            "total": job.total,
            "failures": job.failures,
            "crashes": job.crashes,
            "notes": list(job.notes),
            "tiles": tiles,
            "more": len(live) - len(tiles),
        }
        if is_done:
            self.close()
        return {"board": {"title": job.name, "runs": job.finished, "job": progress}}

    async def pictures(self) -> dict[str, str]:
        """Of the pages now running, by label. A run that was seen keeps its last picture."""
        shown = self._job.live[:TILES]
        for each in shown:
            if each.session and each.session.attempt:
                each.session.attempt.pictured = True
        taken = await asyncio.gather(*(glimpses.picture(each.session) for each in shown))
        pairs = zip(shown, taken, strict=True)
        return {each.label: jpeg_url(jpeg) for each, jpeg in pairs if jpeg}

    async def cancel(self) -> None:
        self._job.cancel()
        self.touch()


def job_board(job: Job) -> "Panel":
    return board_panel(JobBoard(job), lambda: repr(job))


@watch.register
def _shown(job: Job) -> Any:
    return job_board(job)._repr_mimebundle_()


def board_panel(board: Board, text: Callable[[], str]) -> "Panel":
    from skilllab.widgets.panel import Panel

    panel = Panel("board", text, ["board"], ["board"])
    wait(board.attach(panel))
    return panel


def _row(run: dict[str, Json]) -> dict[str, Json]:
    return {
        "id": run["id"],
        "outcome": "ok" if run["success"] else "crashed" if run["crashed"] else "failed",
        "cause": run["cause"],
        "by": run["arm"] or run["skill"],
        "where": run["task"] or run["site"],
        "seed": "" if run["seed"] is None else str(run["seed"]),
        "goal": (run["goal"] or "")[:300],
        "took": wording.duration(run["seconds"] or 0),
        "tokens": "" if run["tokens"] is None else f"{run['tokens']:,}",
    }
