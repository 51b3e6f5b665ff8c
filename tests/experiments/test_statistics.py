"""The statistics against SciPy's, and against published tables."""

from itertools import combinations

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from skilllab.experiments.statistics import pass_k
from skilllab.experiments.statistics.distributions import sign_test, t_critical, t_test
from skilllab.experiments.statistics.intervals import (
    mean_difference,
    rate_difference,
    standard_error,
    wilson,
    worth,
)

seeded = settings(derandomize=True, deadline=None, max_examples=100)


def one_task(count):
    return pl.Series(["task"] * count)


@seeded
@given(st.integers(0, 300), st.integers(0, 300))
def test_wilson_and_the_sign_test_are_scipys(wins, losses):
    if runs := wins + losses:
        expected = stats.binomtest(wins, runs)
        interval = expected.proportion_ci(method="wilson")
        assert wilson(wins / runs, runs) == pytest.approx(interval, abs=1e-12)
    assert sign_test(wins, losses) == pytest.approx(expected.pvalue if runs else 1, rel=1e-9)


@pytest.mark.parametrize("freedom", [1, 2, 3, 7, 30, 999, 100_000])
def test_students_t_is_scipys(freedom):
    assert t_critical(freedom) == pytest.approx(stats.t.ppf(0.975, freedom), rel=1e-7)
    for t in 0, 0.01, -0.7, 1.7, 2, 9, 300:
        assert t_test(t, freedom) == pytest.approx(2 * stats.t.sf(abs(t), freedom), rel=1e-6)


@pytest.mark.parametrize(
    ("table", "interval"),
    # Newcombe, Statistics in Medicine 17 (1998) 2635, table III, method 10.
    [
        ((36, 12, 2, 0), (0.0569, 0.3404)),
        ((20, 12, 2, 16), (0.0562, 0.3292)),
        ((18, 12, 2, 18), (0.0562, 0.3290)),
        ((36, 14, 0, 0), (0.1528, 0.4167)),
        ((35, 14, 0, 1), (0.1461, 0.4175)),
        ((0, 29, 1, 0), (0.6666, 0.9882)),
        ((1, 98, 0, 1), (0.9171, 0.9916)),
        ((0, 30, 0, 0), (0.8395, 1)),
        ((54, 0, 0, 0), (-0.0664, 0.0664)),
        ((30, 0, 0, 24), (-0.0358, 0.0358)),
    ],
)
def test_paired_rates_have_newcombes_interval(table, interval):
    both, ours, theirs, neither = table
    arm = pl.Series([1.0] * (both + ours) + [0.0] * (theirs + neither))
    baseline = pl.Series([1.0] * both + [0.0] * ours + [1.0] * theirs + [0.0] * neither)
    found = rate_difference(arm, baseline, one_task(sum(table)))
    assert (found.low, found.high) == pytest.approx(interval, abs=1e-4)
    assert found.p_value == sign_test(ours, theirs)


@pytest.mark.parametrize("count", [2, 5, 200])
def test_paired_means_are_scipys(count):
    arm, baseline = np.random.default_rng(count).gamma(2, 3, (2, count))
    expected = stats.ttest_rel(arm, baseline)
    found = mean_difference(pl.Series(arm), pl.Series(baseline), one_task(count))
    assert found[1:] == pytest.approx((*expected.confidence_interval(), expected.pvalue))


def test_tasks_of_one_size_cluster_as_a_t_test_of_their_means():
    random = np.random.default_rng(1)
    gaps = random.normal(size=(6, 10)) + random.normal(1, 3, size=(6, 1))
    tasks = pl.Series([f"task {n}" for n in range(6) for _ in range(10)])
    expected = stats.ttest_1samp(gaps.mean(axis=1), 0)
    found = mean_difference(pl.Series(gaps.ravel()), pl.Series([0.0] * 60), tasks)
    assert found[1:] == pytest.approx((*expected.confidence_interval(), expected.pvalue))


def test_several_tasks_are_worth_korn_and_graubards_sample_size():
    won = np.array([20, 18, 11, 16, 14, 19, 9, 17])
    runs = pl.DataFrame(
        [(f"task {at}", seed, seed < n) for at, n in enumerate(won.tolist()) for seed in range(20)],
        ["task", "seed", "success"],
        orient="row",
    )
    rate, error = won.sum() / 160, stats.sem(won / 20)
    assert standard_error(runs["success"], runs["task"]) == pytest.approx(error)
    size = rate * (1 - rate) / error**2 * (stats.t.ppf(0.975, 159) / stats.t.ppf(0.975, 7)) ** 2
    assert worth(runs) == (pytest.approx(size), "task") and size < 40


def test_clustered_intervals_cover_the_true_rate_where_plain_ones_do_not():
    random, covered = np.random.default_rng(0), np.zeros(2)
    places = {"task": np.repeat(np.arange(8), 25), "seed": np.tile(np.arange(25), 8)}
    for _ in range(300):
        success = (random.random((8, 25)) < random.beta(3, 1, (8, 1))).ravel()
        sizes = worth(pl.DataFrame(places | {"success": success}))[0], 200
        intervals = [wilson(success.mean(), size) for size in sizes]
        covered += [low <= 0.75 <= high for low, high in intervals]
    clustered, plain = covered / 300
    assert clustered > 0.92 and plain < 0.7


@seeded
@given(st.lists(st.lists(st.booleans(), min_size=3, max_size=5), min_size=1, max_size=4))
def test_pass_k_is_the_share_of_draws_that_all_succeed(cases):
    rows = [("a", "t", seed, won, False) for seed, case in enumerate(cases) for won in case]
    runs = pl.DataFrame(rows, ["arm", "task", "seed", "success", "crashed"], orient="row")
    for k in 1, 2, 3:
        drawn = np.mean([np.mean([*map(all, combinations(case, k))]) for case in cases])
        assert pass_k(runs, k)["pass_k"][0] == pytest.approx(drawn)
