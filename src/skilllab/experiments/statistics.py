"""What a frame of runs adds up to."""

from statistics import NormalDist

import polars as pl

Z = NormalDist().inv_cdf(0.975)


def wilson(successes: pl.Expr, runs: pl.Expr) -> tuple[pl.Expr, pl.Expr]:
    """The 95% Wilson score interval, which stays honest at 0% and 100%."""
    successes, runs = successes.cast(pl.Float64), runs.cast(pl.Float64)
    centre = (successes + Z**2 / 2) / (runs + Z**2)
    half = Z * (successes * (runs - successes) / runs + Z**2 / 4).sqrt() / (runs + Z**2)
    return (
        pl.when(successes > 0).then(centre - half).otherwise(0.0),
        pl.when(successes < runs).then(centre + half).otherwise(1.0),
    )


def summarize(frame: pl.DataFrame, by: str) -> pl.DataFrame:
    """One row for each value of the column `by`, in order of first appearance."""
    success, seconds, tokens = pl.col("success"), pl.col("seconds"), pl.col("tokens")
    low, high = wilson(success.sum(), pl.len())
    return frame.group_by(by, maintain_order=True).agg(
        runs=pl.len(),
        successes=success.sum(),
        success_rate=success.mean(),
        success_low=low,
        success_high=high,
        median_seconds=seconds.median(),
        p95_seconds=seconds.quantile(0.95, "linear"),
        mean_tokens=tokens.mean(),
    )
