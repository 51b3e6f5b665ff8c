"""95% intervals. A *case* is a task with a seed: its repeats are not independent of each other."""

from math import inf, sqrt
from typing import NamedTuple

import polars as pl

from skilllab.experiments.statistics.distributions import Z, sign_test, t_critical, t_test

CASE = ("task", "seed")


class Difference(NamedTuple):
    difference: float | None = None
    low: float | None = None
    high: float | None = None
    p_value: float | None = None


def wilson(rate: float, runs: float) -> tuple[float, float]:
    """The Wilson score interval, which stays honest at 0% and 100%."""
    centre = (rate * runs + Z**2 / 2) / (runs + Z**2)
    half = Z * sqrt(rate * (1 - rate) * runs + Z**2 / 4) / (runs + Z**2)
    return centre - half if rate > 0 else 0.0, centre + half if rate < 1 else 1.0


def worth(runs: pl.DataFrame) -> tuple[float, str]:
    """How many independent runs these are worth to a success rate, and by what they cluster.

    Several tasks give Korn and Graubard's effective sample size.
    """
    if runs["task"].has_nulls():  # no experiment made them
        return len(runs), ""
    cases, tasks = runs.n_unique(CASE), runs["task"].n_unique()
    if tasks == 1:
        return cases, "seed" * (cases < len(runs))
    rate, error = mean(runs["success"]), standard_error(runs["success"], runs["task"])
    effective = min(cases, rate * (1 - rate) / error**2 if error else inf)
    return max(tasks, effective * (t_critical(cases - 1) / t_critical(tasks - 1)) ** 2), "task"


def mean(values: pl.Series) -> float:
    return float(values.sum()) / len(values)


def standard_error(values: pl.Series, clusters: pl.Series) -> float:
    """Of a mean, robust to likeness within each of two or more clusters."""
    residuals = _totals(values.cast(pl.Float64) - mean(values), clusters)
    count = len(residuals)
    return sqrt(float((residuals**2).sum()) * count / (count - 1)) / len(values)


def mean_difference(arm: pl.Series, baseline: pl.Series, tasks: pl.Series) -> Difference:
    """The paired t interval and test, clustered by task where there are several."""
    gaps, clusters = arm - baseline, _clusters(tasks)
    gap, freedom = mean(gaps), clusters.n_unique() - 1
    if not freedom:
        return Difference(gap)
    error = standard_error(gaps, clusters)
    reach = t_critical(freedom) * error
    p_value = t_test(gap / error, freedom) if error else float(gap == 0)
    return Difference(gap, gap - reach, gap + reach, p_value)


def rate_difference(arm: pl.Series, baseline: pl.Series, tasks: pl.Series) -> Difference:
    """Newcombe's paired score interval (his method 10), and the exact sign test.

    Over several tasks it is widened to the clustered t interval, and each task is one sign.
    """
    pairs, ours, theirs = len(arm), mean(arm), mean(baseline)
    (our_low, our_high), (their_low, their_high) = wilson(ours, pairs), wilson(theirs, pairs)
    together = pairs * float((arm * baseline).sum()) - pairs**2 * ours * theirs
    together = max(together - pairs / 2, 0) if together > 0 else together
    spread = pairs**2 * sqrt(ours * (1 - ours) * theirs * (1 - theirs))
    correlation = together / spread if spread else 0

    def reach(one: float, other: float) -> float:
        return sqrt(one**2 - 2 * correlation * one * other + other**2)

    gap = ours - theirs
    low = gap - reach(ours - our_low, their_high - theirs)
    high = gap + reach(our_high - ours, theirs - their_low)
    if (count := tasks.n_unique()) > 1:
        wider = t_critical(count - 1) * standard_error(arm - baseline, tasks)
        low, high = max(min(low, gap - wider), -1), min(max(high, gap + wider), 1)
    signs = _totals(arm - baseline, _clusters(tasks)).round(9)
    return Difference(gap, low, high, sign_test(int((signs > 0).sum()), int((signs < 0).sum())))


def _clusters(tasks: pl.Series) -> pl.Series:
    return tasks if tasks.n_unique() > 1 else pl.int_range(len(tasks), eager=True)


def _totals(values: pl.Series, clusters: pl.Series) -> pl.Series:
    frame = pl.DataFrame({"value": values, "cluster": clusters})
    return frame.group_by("cluster", maintain_order=True).sum()["value"]
