"""Figures for each group of runs, in order of first appearance."""

from collections.abc import Sequence
from math import comb

import polars as pl

from skilllab.core.errors import UsageError
from skilllab.experiments.statistics.intervals import CASE, mean, wilson, worth
from skilllab.experiments.statistics.prices import KINDS

SCORED = ~pl.col("crashed")
INTERVAL = {"success_low": pl.Float64, "success_high": pl.Float64, "clustered_by": pl.String}


def summarize(runs: pl.DataFrame, by: Sequence[str], clustered: bool = True) -> pl.DataFrame:
    def scored(column: str) -> pl.Expr:
        return pl.col(column).filter(SCORED)

    latency = {
        f"{name}_{column}": scored(column).quantile(share, "linear")
        for column in ("seconds", "model_seconds", "browser_seconds")
        for name, share in (("median", 0.5), ("p95", 0.95))
    }
    used = ("tokens", *(f"{kind}_tokens" for kind in KINDS), *{"cost"} & {*runs.columns})
    groups = runs.group_by(by, maintain_order=True)
    counts = groups.agg(
        *[pl.col("given").unique().sort().str.join(", ")] * ("arm" in by and "given" not in by),
        runs=SCORED.sum(),
        crashes=pl.col("crashed").sum(),
        context_overflows=(pl.col("cause") == "context_overflow").sum(),
        successes=scored("success").sum(),
        success_rate=scored("success").mean(),
    )
    intervals = [_interval(group.filter(SCORED), clustered) for _, group in groups]
    measures = groups.agg(
        **latency,
        **{f"mean_{column}": scored(column).mean() for column in used},
        **(
            {"total_cost": pl.when(~pl.col("cost").has_nulls()).then(pl.sum("cost"))}
            if "cost" in used
            else {}
        ),
    )
    whole = counts.hstack(pl.DataFrame(intervals, INTERVAL, orient="row")).hstack(measures.drop(by))
    return whole.cast({pl.UInt32: pl.Int64})  # unsigned counts would wrap when subtracted


def _interval(runs: pl.DataFrame, clustered: bool) -> tuple[float | None, float | None, str | None]:
    if runs.is_empty():
        return None, None, None
    size, clusters = worth(runs) if clustered else (len(runs), "")
    return *wilson(mean(runs["success"]), size), clusters or None


def pass_k(runs: pl.DataFrame, k: int | None) -> pl.DataFrame:
    """The chance that k runs of a case all succeed: the mean of C(successes, k) / C(runs, k)."""
    cases = runs.filter(SCORED).group_by("arm", *CASE, maintain_order=True)
    counts = cases.agg(runs=pl.len(), successes=pl.col("success").sum())
    most = max(counts["runs"], default=1)
    if k is not None and not (type(k) is int and 1 <= k <= most):
        raise UsageError(
            f"k is {k!r}, and no seed was scored more than {most} time{'s' * (most > 1)}. "
            f"Give a whole number from 1 to {most}, or run the experiment with more repeats."
        )
    rows = []
    for (arm,), own in counts.group_by("arm", maintain_order=True):
        tallies = own.select("runs", "successes").rows()
        for each in [k] if k else range(1, most + 1):
            chances = [comb(won, each) / comb(n, each) for n, won in tallies if n >= each]
            rows.append((arm, each, len(chances), sum(chances) / len(chances) if chances else None))
    schema = {"arm": pl.String, "k": pl.Int64, "cases": pl.Int64, "pass_k": pl.Float64}
    return pl.DataFrame(rows, schema, orient="row")


def failures(runs: pl.DataFrame, by: Sequence[str]) -> pl.DataFrame:
    """Each cause, the commonest first, with its share of all the group's runs and an example."""
    placed = runs.with_row_index("place").with_columns(
        pl.col("place").min().over(by), all=pl.len().over(by)
    )
    causes = placed.filter(~pl.col("success")).group_by(*by, "cause", "crashed")
    counted = causes.agg(
        pl.first("place"),
        runs=pl.len().cast(pl.Int64),
        share=pl.len() / pl.first("all"),
        example=pl.coalesce("message", "remark").replace("", None).first(),
        id=pl.first("id"),
    )
    ordered = counted.sort("place", "runs", "cause", descending=[False, True, False])
    return ordered.select(*by, "cause", "crashed", "runs", "share", "example", "id")
