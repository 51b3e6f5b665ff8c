import asyncio
import os
import signal
import threading

import pytest
from stored import a_run, a_skill, python

from skilllab.core.errors import SetupError, UsageError
from skilllab.experiments.dispatch import batch_of_rows
from skilllab.experiments.jobs import Jobs
from skilllab.store import Workspace

STALLS_AT_B = """
import sys
from stored import *
from skilllab.experiments.dispatch import batch_of_rows
from skilllab.experiments.job import Job
from skilllab.store import Workspace
async def run_one(inputs, live):
    if inputs["item"] == "b":
        print("writing", flush=True)
        input()
    return a_run(inputs=inputs)
rows = [{"item": item} for item in "abc"]
Job(batch_of_rows(Workspace(sys.argv[1]), a_skill(), rows, run_one, real=True), 1).wait()
"""


class Shop:
    """Stands in for the runner, and remembers what it was asked to order."""

    def __init__(self, folder):
        self.workspace = Workspace(folder)
        self.jobs = Jobs()
        self.asked = []
        self.outcomes = {}
        self.open = threading.Event()
        self.open.set()
        self.arrivals = threading.Semaphore(0)

    async def run_one(self, inputs, live):
        self.asked.append(item := inputs["item"])
        self.arrivals.release()
        while not self.open.is_set():
            await asyncio.sleep(0.002)
        outcome = self.outcomes.get(item, {})
        if isinstance(outcome, Exception):
            raise outcome
        return a_run(inputs={"item": item}, **outcome)

    def dispatch(self, items, skill=None, password="hunter2", sandbox=False, key=None, **options):
        rows = [{"item": item, "password": password} for item in items]
        given = (self.workspace, skill or a_skill(), rows, self.run_one)
        return self.jobs.start(
            (rows, key),
            lambda: batch_of_rows(*given, real=not sandbox, key=key),
            **{"concurrency": 1, "progress": False} | options,
        )

    def hold(self, items, **options):
        """A job whose first runs are under way, and stay so until the shop opens."""
        self.open.clear()
        job = self.dispatch(items, **options)
        for _ in range(options.get("concurrency", 1)):
            assert self.arrivals.acquire(timeout=30)
        return job


@pytest.fixture
def shop(tmp_path):
    shop = Shop(tmp_path)
    yield shop
    shop.jobs.close()


def test_rows_run_in_parallel_up_to_the_limit_and_come_back_in_order(shop):
    job = shop.hold("abcde", concurrency=3)
    with pytest.raises(TimeoutError, match="0 of 5"):
        job.wait(timeout=0.05)
    assert shop.asked == list("abc")
    shop.open.set()
    assert [run.inputs["item"] for run in job.wait().runs] == list("abcde")
    assert len(shop.workspace.runs) == 5


def test_a_running_job_is_joined_and_a_finished_sandbox_job_runs_again(shop):
    job = shop.hold("ab", sandbox=True)
    assert shop.dispatch("ab", sandbox=True) is job
    shop.open.set()
    job.wait()
    shop.dispatch("ab", sandbox=True).wait()
    assert shop.asked == list("abab")


def test_rows_that_wrote_are_not_run_again_until_there_is_a_new_key(shop, capsys):
    first = shop.dispatch("aab").wait()
    again = shop.dispatch("cbaaa", skill=a_skill(tool="taught_again"), password="new").wait()
    assert shop.asked == list("aabca")
    assert capsys.readouterr().err.count("skipping 3 of 5 rows") == 1
    assert again.runs[1] == first.runs[2] and "key=" in repr(again)
    shop.dispatch("b", key="week-2").wait()
    assert shop.asked == list("aabcab")


def test_a_key_resumes_in_a_sandbox_too(shop):
    shop.outcomes = {"b": {"code": "timeout"}}
    first = shop.dispatch("ab", sandbox=True, key="week-1")
    first.wait()
    assert len(shop.dispatch("abc", sandbox=True, key="week-1").wait()) == 3
    assert shop.asked == list("abbc") and len(shop.workspace.runs.ids(job=first.id)) == 2


def test_a_job_that_only_read_runs_again(shop):
    shop.outcomes = {"a": {"wrote": False}}
    shop.dispatch("a").wait()
    assert not shop.dispatch("a").wait().notes
    assert shop.asked == list("aa")


def test_a_failed_row_runs_again_only_if_it_did_not_write(shop):
    shop.outcomes = {"a": {"code": "no_match", "wrote": False}, "b": {"code": "timeout"}}
    shop.dispatch("ab").wait()
    (note,) = shop.dispatch("ab").wait().notes
    assert shop.asked == list("aba") and "may have written (row 1," in note


def test_jobs_that_overlap_share_their_common_row(shop):
    one, other = shop.hold("ab"), shop.dispatch("ac")
    shop.open.set()
    assert one.wait().runs[0] == other.wait().runs[0]
    assert sorted(shop.asked) == list("abc")


def test_a_row_cut_off_by_a_kill_is_reported_and_not_run_again(shop):
    with python(STALLS_AT_B, shop.workspace.path) as other:
        assert other.stdout.readline() == "writing\n"
        other.kill()
    results = shop.dispatch("abc").wait()
    assert shop.asked == ["c"]
    assert results.frame["error"].to_list() == [None, "outcome_unknown", None]
    assert "may have written" in results.notes[1]
    assert shop.dispatch("abc").wait().runs[1] == results.runs[1]


def test_a_row_that_another_process_is_running_is_waited_for(shop):
    with python(STALLS_AT_B, shop.workspace.path) as other:
        assert other.stdout.readline() == "writing\n"
        job = shop.dispatch("abc")
        other.communicate("\n")
    assert all(run.ok for run in job.wait()) and len(shop.workspace.runs) == 3


def test_secrets_leave_no_trace_when_a_run_is_cut_off(shop):
    job = shop.hold("a")
    shop.jobs.close()
    assert len(job.wait()) == 0
    (run,) = shop.dispatch("a", password="another").wait()
    assert run.error.code == "outcome_unknown" and run.inputs["password"] == "«password»"
    stored = b"".join(
        p.read_bytes() for p in shop.workspace.path.glob("runs.sqlite*") if "shm" not in p.name
    )
    assert b"outcome_unknown" in stored and b"hunter2" not in stored and b"another" not in stored


def test_cancel_lets_the_run_under_way_finish_and_a_rerun_does_the_rest(shop):
    job = shop.hold("abc")
    job.cancel()
    shop.open.set()
    assert job.wait().notes == ("order: 2 of 3 rows not run, because it was cancelled.",)
    assert len(shop.dispatch("abc").wait()) == 3 and shop.asked == list("abc")


def test_an_expired_login_halts_the_batch(shop):
    shop.outcomes = {"b": {"code": "login_required", "wrote": False}}
    results = shop.dispatch("abcd").wait()
    assert len(results) == 2 and "login" in results.notes[0]
    shop.outcomes = {}
    assert all(run.ok for run in shop.dispatch("abcd").wait())
    assert shop.asked == list("abbcd")


def test_broken_set_up_is_raised_and_leaves_the_row_free(shop):
    shop.outcomes = {"a": SetupError("No Chromium")}
    with pytest.raises(SetupError, match="No Chromium"):
        shop.dispatch("ab").wait()
    shop.outcomes = {}
    assert not shop.dispatch("ab").wait().notes and shop.asked == list("aab")


def test_an_interrupt_of_wait_loses_nothing(shop):
    job = shop.hold("ab")
    with pytest.raises(KeyboardInterrupt):
        threading.Timer(0.05, os.kill, (os.getpid(), signal.SIGINT)).start()
        job.wait()
    shop.open.set()
    assert len(job.wait()) == 2


def test_a_job_can_be_awaited_and_outlives_a_cancelled_await(shop):
    async def cell():
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(job, 0.01)
        shop.open.set()
        return await job

    job = shop.hold("ab")
    assert len(asyncio.run(cell())) == 2


def test_a_terminal_shows_a_bar_and_a_log_does_not(shop, capsys, monkeypatch):
    shop.outcomes = {"b": {"code": "no_match"}}
    shop.dispatch("ab", sandbox=True, progress=True).wait()
    assert capsys.readouterr().err == ""
    monkeypatch.setattr("sys.stderr.isatty", lambda: True)
    shop.dispatch("ab", sandbox=True, progress=True).wait()
    last = capsys.readouterr().err.split("\r")[-1]
    assert "2/2" in last and "1 failed" in last


@pytest.mark.parametrize("option", [{"concurrency": 0}, {"concurrency": "4"}, {"key": 12}])
def test_a_bad_option_is_named(lab, option):
    with pytest.raises(UsageError, match=next(iter(option))):
        lab.dispatch(a_skill(), [], **option)


def test_no_rows_is_an_empty_result(shop):
    assert repr(shop.dispatch("", progress=True).wait()) == "<Results: 0 of 0 ok>"
