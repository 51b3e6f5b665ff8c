import base64
import subprocess
import sys
from datetime import UTC, datetime
from xml.etree import ElementTree

import altair as alt
import pytest
from stored import a_run
from trials import a_trial, experiment_of

from skilllab.core.turn import Tokens
from skilllab.experiments import Results
from skilllab.store import Workspace

ODD = "<b>'a' \"b\" \\ & c.d[0]</b>"


@pytest.fixture
def drawn(tmp_path):
    """The pieces of text in a chart, once it is saved as SVG."""

    def texts(chart):
        chart.save(tmp_path / "chart.svg")
        return list(ElementTree.parse(tmp_path / "chart.svg").getroot().itertext())

    return texts


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    return experiment_of(
        tmp_path_factory.mktemp("charts"),
        *(
            a_trial(ODD, n, "wrong" * (n < 3), task=f"t{n % 2}", seconds=60, tokens=1234)
            for n in range(8)
        ),
        *(a_trial("skill", n, task=f"t{n % 2}", seconds=0.1 + n / 1e4) for n in range(400)),
        a_trial("uncounted", 0, tokens=Tokens(total=None)),
        a_trial("wordy", 0, "context_overflow", tokens=9000),
        a_trial("down", 0, "model_error", crashed=True),
    )


def test_the_overview_says_what_a_reader_must_know(results, drawn):
    assert {
        *(ODD, "given the goal", "62.5% (5 of 8)", "60.0 s (p95 60.0 s)", "1,234"),
        *("skill", "given parsed inputs", "100% (400 of 400)", "not counted", "every run crashed"),
        "0% (0 of 1; 1 overflowed)",
        "95% Wilson interval, clustered by task",
        "seconds, log scale: quantiles and median",
        "Model: stand-in. Left out: 1 crashed run.",
    } <= set(drawn(results.plot()))
    assert "skill · t1" in drawn(results.plot("tokens", by=["arm", "task"]))


def test_tokens_against_success_names_what_it_cannot_place(results, drawn):
    assert {ODD, "skill", "No tokens counted for: uncounted, down."} <= set(
        drawn(results.plot("tradeoff"))
    )


def test_versions_stand_in_the_order_of_their_first_runs(tmp_path, drawn):
    store = Workspace(tmp_path).runs
    days = [("bbb", 5), ("aaa", 9), ("ccc", 1), ("ccc", 20)]
    runs = [
        a_run(version=version, started=datetime(2027, 1, day, tzinfo=UTC)) for version, day in days
    ]
    results = Results(store, dict(enumerate(store.add(run).id for run in runs)))
    texts = drawn(results.plot("versions"))
    assert [text for text in texts if text in ("aaa", "bbb", "ccc")][:3] == ["ccc", "bbb", "aaa"]
    assert {"order: success", "order: latency", "2027-01-05", "n = 2"} <= set(texts)


@pytest.mark.parametrize("kind", ["overview", "tradeoff", "versions"])
def test_no_runs_make_a_chart_that_says_so(results, drawn, kind):
    assert "No runs." in drawn(results.where(seed=-1).plot(kind))


def test_a_changed_or_joined_chart_still_shows_as_a_picture(results, drawn):
    chart = (results.plot("success") | results.plot("tradeoff")).properties(title="Mine")
    chart = chart.configure_axis(grid=False)
    assert isinstance(chart, alt.TopLevelMixin) and {"Mine", "Success"} <= set(drawn(chart))
    bundle, _ = chart._repr_mimebundle_()
    assert base64.b64decode(bundle["image/png"]).startswith(b"\x89PNG")
    assert repr(results.plot()) == "<Chart of success, latency and tokens>"


def test_charts_put_off_the_grammar_of_iris_and_leave_it_working():
    code = """
import sys, skilllab.experiments.charts, jsonschema
assert "rfc3987_syntax" not in sys.modules
checker = jsonschema.FormatChecker()
assert checker.conforms("http://localhost/a", "iri") and not checker.conforms("a b", "iri")
"""
    subprocess.run([sys.executable, "-c", code], check=True)
