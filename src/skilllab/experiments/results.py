"""The runs of a job, as values, a frame, a summary and a chart."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from html import escape
from typing import TYPE_CHECKING, overload

from skilllab.core.run import Run
from skilllab.store.runs import Runs

if TYPE_CHECKING:
    import polars as pl

    from skilllab.experiments.charts import Chart


class StoredRuns(Sequence[Run]):
    """Runs that are read, with their steps and screenshots, as they are asked for."""

    def __init__(self, store: Runs, ids: Sequence[str]) -> None:
        self._store = store
        self._ids = ids

    @overload
    def __getitem__(self, at: int) -> Run: ...
    @overload
    def __getitem__(self, at: slice) -> list[Run]: ...
    def __getitem__(self, at: int | slice) -> Run | list[Run]:
        if isinstance(at, slice):
            return [self._store.get(id) for id in self._ids[at]]
        return self._store.get(self._ids[at])

    def __len__(self) -> int:
        return len(self._ids)

    def __repr__(self) -> str:
        return f"<{len(self)} run{'s' * (len(self) != 1)}>"


class Results:
    """Stored runs, in the order of their rows. `ids` gives the id of each row's run."""

    def __init__(self, store: Runs, ids: Mapping[int, str], notes: tuple[str, ...] = ()) -> None:
        self.runs = StoredRuns(store, list(ids.values()))
        self.notes = notes
        """Which rows were not run, and why."""
        self._store = store
        self._ids = ids

    @cached_property
    def frame(self) -> "pl.DataFrame":
        """One row for each run."""
        from skilllab.experiments.frames import full_frame

        return full_frame(self._store, self._ids)

    def summary(self) -> "pl.DataFrame":
        """One row for each skill: success with its 95% Wilson interval, latency and tokens."""
        from skilllab.experiments.statistics import summarize

        return summarize(self._measures, by="skill")

    def plot(self) -> "Chart":
        """Success, latency and tokens side by side, as an Altair chart."""
        from skilllab.experiments.charts import overview

        return overview(self._measures, by="skill")

    def __len__(self) -> int:
        return len(self.runs)

    def __iter__(self) -> Iterator[Run]:
        return iter(self.runs)

    def __repr__(self) -> str:
        return "<Results: {}>".format("\n  ".join((self._headline(), *self.notes)))

    def _repr_html_(self) -> str:
        notes = "".join(f"<p>{escape(note)}</p>" for note in self.notes)
        return (
            f"<p><strong>{escape(self._headline())}</strong></p>{notes}<p>See <code>.frame</code>, "
            "<code>.summary()</code>, <code>.plot()</code> and <code>.runs</code>.</p>"
        )

    @cached_property
    def _measures(self) -> "pl.DataFrame":
        from skilllab.experiments.frames import measures

        return measures(self._store, self._ids)

    def _headline(self) -> str:
        errors = self._measures["error"].drop_nulls()
        causes = errors.value_counts().sort("count", "error", descending=[True, False])
        failures = "".join(f", {count:,} {code}" for code, count in causes.rows())
        return f"{len(self) - len(errors):,} of {len(self):,} ok{failures}"
