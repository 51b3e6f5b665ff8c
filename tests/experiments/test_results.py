import base64
import json

import polars as pl
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from stored import a_run

from skilllab.experiments import Results
from skilllab.experiments.frames import json_series
from skilllab.experiments.statistics import wilson
from skilllab.store import Workspace


@pytest.fixture
def results_of(tmp_path):
    store = Workspace(tmp_path).runs
    return lambda *runs: Results(store, dict(enumerate(store.add(run).id for run in runs)))


def test_the_frame_has_a_column_for_each_input_and_typed_outputs(results_of):
    good = a_run(inputs={"zip": "007", "seconds": 3}, output={"cart": [{"id": 1}]})
    results = results_of(good, a_run("no_match", inputs={"zip": "1", "seconds": 2.5}))
    frame = results.frame
    assert frame.select("zip", "input.seconds", "success", "error", "output").rows() == [
        ("007", 3, True, None, good.output),
        ("1", 2.5, False, "no_match", None),
    ]
    assert frame["started"][0] == good.started and frame["id"][0] == good.id
    assert repr(results) == "<Results: 1 of 2 ok, 1 no_match>"


def test_the_summary_leaves_untimed_runs_out_of_latency(results_of):
    runs = a_run(seconds=1), a_run("timeout", seconds=3), a_run("outcome_unknown", seconds=0)
    (row,) = results_of(*runs).summary().to_dicts()
    assert (row["runs"], row["successes"], row["median_seconds"], row["mean_tokens"]) == (
        3,
        1,
        2,
        0,
    )


@pytest.mark.parametrize(
    ("successes", "runs", "interval"),
    # As scipy.stats.binomtest(successes, runs).proportion_ci(method="wilson") gives them.
    [
        (81, 263, (0.2553, 0.3662)),
        (0, 20, (0, 0.1611)),
        (1, 29, (0.0061, 0.1718)),
        (29, 29, (0.8830, 1)),
    ],
)
def test_wilson_intervals(successes, runs, interval):
    low, high = wilson(pl.lit(successes), pl.lit(runs))
    assert pl.select(low=low, high=high).row(0) == pytest.approx(interval, abs=5e-5)


@pytest.mark.parametrize(("count", "words"), [(0, "No runs"), (1, "1 of 1"), (400, "400 of 400")])
def test_the_chart_draws_offline_whatever_the_number_of_runs(results_of, tmp_path, count, words):
    results = results_of(*(a_run(seconds=n / 100) for n in range(count)))
    chart = results.plot()
    chart.save(tmp_path / "chart.svg")
    drawn = (tmp_path / "chart.svg").read_text()
    assert all(text in drawn for text in (words, "Success", "Latency", "Tokens"))
    bundle, _ = chart.properties(title="Mine")._repr_mimebundle_()
    assert base64.b64decode(bundle["image/png"]).startswith(b"\x89PNG")
    assert bundle["text/plain"] == "<Chart of success, latency and tokens>"
    assert len(results.frame) == count and len(chart.to_json()) < 50_000


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from("ab"), inner),
    max_leaves=6,
)


def without_nulls(value):
    if isinstance(value, dict):
        return {key: without_nulls(item) for key, item in value.items() if item is not None}
    return [without_nulls(item) for item in value] if isinstance(value, list) else value


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(JSON, max_size=3))
@example([{"a": [0, 0.5]}, {"a": [None, 1, 0.5]}])
def test_any_outputs_keep_their_values_in_a_column(values):
    cells = json_series(values).to_list()
    if without_nulls(cells) != without_nulls(values):
        assert [cell and json.loads(cell) for cell in cells] == values
