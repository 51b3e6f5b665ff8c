"""Stored runs, as values, frames, statistics and charts. polars is imported on first use."""

import os
from collections.abc import Container, Iterator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, get_args, overload

from skilllab.core.errors import UsageError, require
from skilllab.core.experiment import Experiment
from skilllab.core.run import Run
from skilllab.core.values import Json, card
from skilllab.store.runs import Runs

if TYPE_CHECKING:
    import polars as pl

    from skilllab.experiments.charts import Figure

By: TypeAlias = str | Sequence[str] | None
Prices: TypeAlias = Mapping[str, Any] | None
Kind: TypeAlias = Literal["overview", "success", "latency", "tokens", "tradeoff", "versions"]
LABELS = (
    *("experiment", "task", "arm", "given", "seed", "repeat", "skill", "version", "site", "model"),
)
"""The columns by which runs can be grouped."""
FILTERS = (*LABELS, "success", "crashed", "cause", "error", "id")
SEARCHED = ("goal", "skill", "task", "arm", "cause")
LISTED = (
    *("id", "task", "arm", "skill", "site", "seed", "repeat", "goal"),
    *("success", "crashed", "cause", "seconds", "tokens", "started"),
)


class StoredRuns(Sequence[Run]):
    """Runs by place or id. Each is read, with its steps and screenshot, when it is asked for."""

    def __init__(self, store: Runs, ids: Sequence[str]) -> None:
        self._store = store
        self.ids = ids

    @overload
    def __getitem__(self, at: int | str) -> Run: ...
    @overload
    def __getitem__(self, at: slice) -> list[Run]: ...
    def __getitem__(self, at: int | str | slice) -> Run | list[Run]:
        if isinstance(at, slice):
            return [self._store.get(id) for id in self.ids[at]]
        return self._store.get(at if isinstance(at, str) else self.ids[at])

    def __len__(self) -> int:
        return len(self.ids)

    def __repr__(self) -> str:
        return f"<{len(self)} run{'s' * (len(self) != 1)}>"


class Results:
    """Stored runs, in the order of their rows. `ids` gives the id of each row's run.

    `loaded` holds any of their columns that have been read already.
    """

    def __init__(
        self,
        store: Runs,
        ids: Mapping[int, str],
        notes: tuple[str, ...] = (),
        experiment: Experiment | None = None,
        loaded: "pl.DataFrame | None" = None,
    ) -> None:
        self.notes = notes
        """What was not run, and why."""
        self.experiment = experiment
        """Its arms, tasks and provenance, if the runs are an experiment's."""
        self._store = store
        self._rows, self._ids = list(ids), list(ids.values())
        self._columns = {} if loaded is None else loaded.to_dict()
        self.runs = StoredRuns(store, self._ids)

    @cached_property
    def frame(self) -> "pl.DataFrame":
        """One row for each run."""
        from skilllab.experiments import frames

        rows = None if self.experiment else self._rows
        return frames.full_frame(self._load(*frames.STORED), rows)

    @cached_property
    def steps(self) -> "pl.DataFrame":
        """One row for each step of each run. This reads every trace."""
        from skilllab.experiments import frames

        return frames.steps_frame(self.runs)

    @property
    def headline(self) -> str:
        """How many runs succeeded, and why the others did not."""
        runs = self._load("success", "crashed", "cause")
        scored = runs.filter(~runs["crashed"])
        counts = scored["cause"].drop_nulls().value_counts()
        causes = counts.sort("count", "cause", descending=[True, False])
        failures = "".join(f", {count:,} {cause}" for cause, count in causes.rows())
        crashes = f", and {len(runs) - len(scored):,} crashed" * (len(runs) > len(scored))
        return f"{int(scored['success'].sum()):,} of {len(scored):,} ok{failures}{crashes}"

    def where(self, goal: str | None = None, **columns: Any) -> "Results":
        """The runs with these values, or any of a list of them, and with all of `goal`'s words."""
        import polars as pl

        _check_names(list(columns), FILTERS, "chosen")
        require("goal", goal, str | None, "some words")
        places: Sequence[int] = range(len(self))
        if words := (goal or "").lower().split():
            text = pl.concat_str(SEARCHED, separator=" ", ignore_nulls=True).str.to_lowercase()
            has_all = pl.all_horizontal(text.str.contains(word, literal=True) for word in words)
            places = self._load(*SEARCHED).select(has_all).to_series().arg_true().to_list()
        for name, wanted in columns.items():
            allowed = wanted if isinstance(wanted, list | tuple | set | range) else [wanted]
            values = self._load(name)[name].to_list()
            places = [at for at in places if values[at] in allowed]
        return self._some(places)

    def page(self, offset: int = 0, limit: int = 20) -> list[dict[str, Json]]:
        """The outline of some runs as JSON, counting from the last."""
        places = range(len(self))[::-1][offset : offset + limit]
        rows = self._some(places)._load(*LISTED).to_dicts()
        return [row | {"started": row["started"].isoformat(timespec="seconds")} for row in rows]

    def summary(
        self, by: By = None, *, prices: Prices = None, clustered: bool = True
    ) -> "pl.DataFrame":
        """For each arm or skill: success with its 95% Wilson interval, latency, tokens and cost.

        `prices` are for a million tokens, as in `{"input": 0.30, "output": 2.50}`.
        """
        from skilllab.experiments.statistics import priced, summarize

        names = self._by(by)
        return summarize(priced(self._measures(*names), prices), names, clustered)

    def compare(self, baseline: str | None = None, *, prices: Prices = None) -> "pl.DataFrame":
        """Each arm less the baseline, by default the first arm, paired by task and seed."""
        from skilllab.experiments.statistics import compare, priced

        self._experiment_for("compare")
        return compare(priced(self._measures(), prices), self._baseline(baseline))

    def pass_k(self, k: int | None = None) -> "pl.DataFrame":
        """For each arm, the chance that k repeats of a seed all succeed. By default, for each k."""
        from skilllab.experiments.statistics import pass_k

        self._experiment_for("pass_k")
        return pass_k(self._measures(), k)

    def failures(self, by: By = None) -> "pl.DataFrame":
        """How often each cause ended a run, with an example. Crashes are marked as such."""
        from skilllab.experiments.statistics import failures

        names = self._by(by)
        return failures(self._measures(*names, "message", "remark", "id"), names)

    def payback(self, baseline: str | None = None, *, spent: int | None = None) -> "pl.DataFrame":
        """After how many runs each arm with a skill has saved the tokens that made the skill.

        `spent` replaces what the skills record of their making.
        """
        from skilllab.experiments.statistics import payback

        if spent is not None and not (type(spent) is int and spent >= 0):
            raise UsageError(f"spent is {spent!r}. Give a whole number of tokens from 0.")
        made = {
            name: arm.making.total if spent is None else spent
            for name, arm in self._experiment_for("payback").arms.items()
            if arm.skills
        }
        return payback(self._measures(), self._baseline(baseline, made), made)

    def plot(self, kind: Kind = "overview", *, by: By = None) -> "Figure":
        """An Altair chart. The overview has success, latency and tokens side by side."""
        if kind not in get_args(Kind):
            raise UsageError(f"There is no {kind!r} chart. Use {', '.join(get_args(Kind))}.")
        from skilllab.experiments import charts

        if kind == "versions":
            if by:
                raise UsageError("That chart is by skill and version. Choose runs with .where().")
            return charts.versions(self._measures("skill", "version", "started"))
        names = self._by(by)
        if kind == "tradeoff":
            return charts.tradeoff(self._measures(*names), names)
        panels = list(charts.PANELS) if kind == "overview" else [kind]
        return charts.overview(self._measures(*names), names, panels)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the frame as a .csv, .tsv, .jsonl or .parquet file."""
        from skilllab.experiments.tables import write_table

        write_table(self.frame, path)

    def __len__(self) -> int:
        return len(self.runs)

    def __iter__(self) -> Iterator[Run]:
        return iter(self.runs)

    def __repr__(self) -> str:
        return "<Results: {}>".format("\n  ".join((self.headline, *self.notes)))

    def _repr_html_(self) -> str | None:
        return card(self)

    def _some(self, places: Sequence[int]) -> "Results":
        ids = {self._rows[at]: self._ids[at] for at in places}
        return Results(self._store, ids, self.notes, self.experiment)

    def _load(self, *names: str) -> "pl.DataFrame":
        """Each column is read from the store once."""
        import polars as pl

        from skilllab.experiments import frames

        if missing := [name for name in dict.fromkeys(names) if name not in self._columns]:
            rows = self._store.table(self._ids, missing)
            self._columns |= frames.stored_frame(rows, missing).to_dict()
        return pl.DataFrame({name: self._columns[name] for name in names})

    def _measures(self, *more: str) -> "pl.DataFrame":
        """What statistics need, with the arms in the order in which the user gave them."""
        from skilllab.experiments import frames

        runs = self._load(*frames.MEASURES, *more)
        if self.experiment is None:
            return runs
        arms = list(self.experiment.arms)
        order = runs["arm"].replace_strict(arms, range(len(arms)), default=len(arms))
        return runs.sort(order, maintain_order=True)

    def _experiment_for(self, method: str) -> Experiment:
        if self.experiment is None:
            raise UsageError(f"{method} needs an experiment's results. Use lab.results(name).")
        return self.experiment

    def _by(self, by: By) -> list[str]:
        require("by", by, str | list | tuple | None, "a column's name, or a list of them")
        if not by:
            return ["arm" if self.experiment else "skill"]
        names = [by] if isinstance(by, str) else list(by)
        _check_names(names, LABELS, "grouped")
        return list(dict.fromkeys(names))

    def _baseline(self, name: str | None, last: Container[str] = ()) -> str:
        arms: list[str] = self._measures()["arm"].unique(maintain_order=True).to_list()
        if name is None:
            return min(arms, key=last.__contains__, default="")
        if name not in arms:
            raise UsageError(f"No arm named {name!r} has runs here. These do: {arms}.")
        return name


def _check_names(names: Sequence[str], known: Sequence[str], verb: str) -> None:
    if strangers := [name for name in names if name not in known]:
        raise UsageError(f"Runs cannot be {verb} by {strangers[0]!r}. Use {', '.join(known)}.")
