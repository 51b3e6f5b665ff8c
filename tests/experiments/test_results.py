import json

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from scipy import stats
from stored import a_run
from trials import a_trial, experiment_of

import skilllab as sl
from skilllab.core.turn import Tokens
from skilllab.experiments import Results
from skilllab.experiments.frames import json_series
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


def test_runs_are_found_by_goal_and_by_value_and_paged_from_the_last(results_of):
    goals = ["Buy a Crème mug", "Buy a lamp (50%)", "Return the mug"]
    results = results_of(
        *(a_run("no_match" * (n == 2) or None, goal=g, seed=n) for n, g in enumerate(goals))
    )
    assert results.where("MUG crème").frame["row"].to_list() == [0]
    assert results.where("(50%").frame["goal"].to_list() == [goals[1]]
    assert results.where("mug", success=False).frame["row"].to_list() == [2]
    assert len(results.where(seed=range(2))) == 2 and not results.where(seed="x")
    assert [row["goal"] for row in json.loads(json.dumps(results.page(1, 5)))] == goals[1::-1]
    assert results.runs[results.failures()["id"][0]].goal == goals[2]


def test_a_real_experiment_gives_its_steps_and_a_file(lab, tmp_path):
    def search(page):
        page.call("search_products", {"query": "mug"})

    arms = {"searches": search, "idles": lambda page: None}
    lab.experiment(sl.tasks.get("market"), arms, [1, 2], name="analysed", progress=False).wait()
    results = lab.results("analysed")
    assert results.steps.select("arm", "seed", "step", "name", "success").rows() == [
        ("searches", seed, 1, "search_products", False) for seed in (1, 2)
    ]
    assert results.compare().row(0)[:4] == ("idles", "searches", "success", 2)
    results.save(tmp_path / "runs.csv")
    assert (tmp_path / "runs.csv").read_text("utf-8-sig").startswith("task,arm,seed,repeat,success")


def test_crashes_and_overflows_are_counted_apart(tmp_path):
    results = experiment_of(
        tmp_path,
        a_trial("ui", 0, seconds=10, thinking=8, tokens=100),
        a_trial("ui", 1, "context_overflow", seconds=20, thinking=19, tokens=300),
        a_trial("ui", 2, "wrong", seconds=30, thinking=25, tokens=500),
        a_trial("ui", 3, "wrong", seconds=40, thinking=30, tokens=700),
        a_trial("ui", 4, "model_error", crashed=True, seconds=900, tokens=9000),
        a_trial("down", 0, "model_error", crashed=True),
    )
    ui, down = results.summary().to_dicts()
    assert [ui[n] for n in ("runs", "crashes", "context_overflows", "successes")] == [4, 1, 1, 1]
    interval = stats.binomtest(1, 4).proportion_ci(method="wilson")
    assert (ui["success_low"], ui["success_high"]) == pytest.approx(interval)
    assert [ui[f"median_{part}seconds"] for part in ("", "model_", "browser_")] == [25, 22, 3.5]
    assert (ui["p95_seconds"], ui["mean_tokens"], ui["given"]) == (38.5, 400, "goal")
    assert (down["runs"], down["success_rate"], down["success_low"]) == (0, None, None)
    assert results.failures().select("arm", "cause", "crashed", "runs", "share").rows() == [
        ("ui", "wrong", False, 2, 0.4),
        ("ui", "context_overflow", False, 1, 0.2),
        ("ui", "model_error", True, 1, 0.2),
        ("down", "model_error", True, 1, 1),
    ]
    assert repr(results) == "<Results: 1 of 4 ok, 2 wrong, 1 context_overflow, and 2 crashed>"
    assert results.compare()["pairs"].to_list() == [0, 0, 0]


def test_repeats_of_a_seed_do_not_narrow_the_interval(tmp_path):
    runs = (a_trial("a", n, "wrong" * (n < 2), repeat=r) for n in range(10) for r in range(3))
    results = experiment_of(tmp_path, *runs)
    for clustered, counts in (True, (8, 10)), (False, (24, 30)):
        found = results.summary(clustered=clustered).select("success_low", "success_high").row(0)
        assert found == pytest.approx(stats.binomtest(*counts).proportion_ci(method="wilson"))
    assert results.pass_k().rows() == [("a", k, 10, 0.8) for k in (1, 2, 3)]


def test_arms_are_paired_on_the_seeds_that_both_have(tmp_path):
    results = experiment_of(
        tmp_path,
        *(a_trial("tools", n, "wrong" * (n < 6), tokens=1000 + n) for n in range(9)),
        *(a_trial("skill", n, tokens=700 + n) for n in range(7, -1, -1)),
        *(a_trial("wordy", n, tokens=5000) for n in range(8)),
        making={"skill": 1000, "wordy": 10},
    )
    success, _, tokens = results.compare().filter(arm="skill").to_dicts()
    assert (success["baseline"], success["pairs"], success["difference"]) == ("tools", 8, 0.75)
    assert success["p_value"] == pytest.approx(stats.binomtest(6, 6).pvalue)
    assert (tokens["difference"], tokens["low"], tokens["high"]) == (-300, -300, -300)
    assert results.compare("skill").row(0)[:2] == ("tools", "skill")
    assert results.payback().select("arm", "runs_to_pay_back").rows() == [
        ("skill", 4),
        ("wordy", None),
    ]
    assert results.payback(spent=900)["runs_to_pay_back"][0] == 3


def test_cost_bills_thinking_once_however_the_provider_counts_it(tmp_path):
    counts = {"input": 1000, "cached": 400, "thinking": 50, "total": 1150}
    results = experiment_of(
        tmp_path,
        a_trial("beside", 0, tokens=Tokens(output=100, **counts)),
        a_trial("within", 0, tokens=Tokens(output=150, **counts)),
        a_trial("uncounted", 0, tokens=Tokens(input=None, output=None, total=None)),
        a_trial("skill", 0),
    )
    prices, cost = {"input": 2, "output": 10, "cached": 0.5}, (1200 + 200 + 1500) / 1e6
    for given_prices in prices, {"stand-in": prices}:
        summary = results.summary(prices=given_prices)
        assert summary["mean_cost"].to_list() == pytest.approx([cost, cost, None, 0])
        assert summary["total_cost"].to_list() == pytest.approx([cost, cost, None, 0])
    assert results.compare(prices=prices)["difference"][-1] == pytest.approx(-cost)


def test_an_experiment_without_runs_has_empty_tables(tmp_path):
    results = experiment_of(tmp_path, a_trial("a", 0)).where(seed=1)
    tables = results.summary, results.compare, results.pass_k, results.failures, results.payback
    assert all(table().is_empty() for table in tables)
    assert results.frame.is_empty() and results.steps.is_empty()


@pytest.mark.parametrize(
    ("ask", "words"),
    [
        (lambda r: r.compare("b"), r"No arm named 'b'.*\['a'\]"),
        (lambda r: r.pass_k(2), "more repeats"),
        (lambda r: r.summary(by="colour"), "cannot be grouped by 'colour'"),
        (lambda r: r.where(colour=1), "cannot be chosen by 'colour'"),
        (lambda r: r.summary(prices={"input": 1}), "both input and output"),
        (lambda r: r.summary(prices={"input": 1, "output": "2"}), "price of output"),
        (lambda r: r.summary(prices={"other": {"input": 1}}), "none for the model 'stand-in'"),
        (lambda r: r.plot("pie"), "no 'pie' chart"),
    ],
)
def test_misuse_names_the_remedy(tmp_path, ask, words):
    with pytest.raises(sl.UsageError, match=words):
        ask(experiment_of(tmp_path, a_trial("a", 0, tokens=5)))


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from("ab"), inner),
    max_leaves=6,
)


def without_nulls(value):
    if isinstance(value, dict):
        return {key: without_nulls(item) for key, item in value.items() if item is not None}
    return [without_nulls(item) for item in value] if isinstance(value, list) else value


@settings(derandomize=True, deadline=None, max_examples=100)
@given(st.lists(JSON, max_size=3))
@example([{"a": [0, 0.5]}, {"a": [None, 1, 0.5]}])
def test_any_outputs_keep_their_values_in_a_column(values):
    cells = json_series(values).to_list()
    if without_nulls(cells) != without_nulls(values):
        assert [cell and json.loads(cell) for cell in cells] == values
