"""Each arm against a baseline, on the cases that both have run."""

from collections.abc import Iterator, Mapping
from math import ceil

import polars as pl

from skilllab.experiments.statistics.intervals import (
    CASE,
    Difference,
    mean,
    mean_difference,
    rate_difference,
)
from skilllab.experiments.statistics.summaries import SCORED

NAMES = {"arm": pl.String, "baseline": pl.String}
COMPARED = {
    **NAMES,
    "measure": pl.String,
    "pairs": pl.Int64,
    **dict.fromkeys(("mean", "baseline_mean", *Difference._fields), pl.Float64),
}
PAID_BACK = {
    **NAMES,
    "tokens_to_make": pl.Int64,
    "tokens_saved_per_run": pl.Float64,
    "runs_to_pay_back": pl.Int64,
    "success_difference": pl.Float64,
}


def compare(runs: pl.DataFrame, baseline: str) -> pl.DataFrame:
    measures = ("success", "seconds", "tokens", *{"cost"} & {*runs.columns})
    rows = []
    for arm, pairs in _paired(runs, baseline, measures):
        for measure in measures:
            known = pairs.select(measure, f"{measure}_right", "task").drop_nulls()
            ours, theirs, tasks = known.get_columns()
            differ = rate_difference if measure == "success" else mean_difference
            figures = (
                (mean(ours), mean(theirs), *differ(ours, theirs, tasks))
                if len(known)
                else (None, None, *Difference())
            )
            rows.append((arm, baseline, measure, len(known), *figures))
    return pl.DataFrame(rows, COMPARED, orient="row")


def payback(runs: pl.DataFrame, baseline: str, made: Mapping[str, int | None]) -> pl.DataFrame:
    """For the arms in `made`, which took those tokens to make. One that saves none never pays."""
    gaps = compare(runs, baseline).select("arm", "measure", "difference").rows()
    gap = {(arm, measure): difference for arm, measure, difference in gaps}
    rows = []
    for arm in dict.fromkeys(arm for arm, _ in gap if arm in made):
        cost = made[arm]
        saved = gap[arm, "tokens"] and -gap[arm, "tokens"]
        needed = ceil(round(cost / saved, 9)) if cost is not None and (saved or 0) > 0 else None
        rows.append((arm, baseline, cost, saved, needed, gap[arm, "success"]))
    return pl.DataFrame(rows, PAID_BACK, orient="row")


def _paired(
    runs: pl.DataFrame, baseline: str, measures: tuple[str, ...]
) -> Iterator[tuple[str, pl.DataFrame]]:
    """The mean of each case's repeats, with the baseline's in the columns `*_right`."""
    cases = runs.filter(SCORED).group_by("arm", *CASE, maintain_order=True)
    means = cases.agg(pl.col(measures).mean())
    theirs = means.filter(arm=baseline)
    for arm in runs["arm"].unique(maintain_order=True):
        if arm != baseline:
            ours = means.filter(arm=arm)
            yield arm, ours.join(theirs, CASE, nulls_equal=True, maintain_order="left")
