"""Faults in the middle of work. benchmarks/faults tries each with every kind of work."""

import os
import shutil
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from ledger import Ledger, taught

import skilllab as sl
from skilllab.browser import protocol
from skilllab.runtime.background import submit, wait

LEAVES_WHILE_RECORDING = """
import sys, skilllab as sl
from skilllab.runtime.background import wait
page = sl.Lab(sys.argv[1]).open("market")
wait(page.session.start_recording("By hand", made_by="person"))
page.call("get_cart")
"""


@pytest.fixture
def ledger(start_server):
    ledger = Ledger(start_server, slow=13)
    yield ledger
    ledger.release.set()


def once_stalled(ledger, act):
    threading.Thread(target=lambda: ledger.stalled.wait(60) and act(), daemon=True).start()


def crash(page):
    async def send():
        page.session.context.tab.channel.send("Page.crash")

    wait(send())


def test_an_interrupted_run_is_stored_with_what_it_had_sent(lab, ledger):
    skill = taught(lab, ledger)
    once_stalled(ledger, lambda: os.kill(os.getpid(), signal.SIGINT))
    with pytest.raises(KeyboardInterrupt, match="partly done: POST /enter"):
        lab.run(skill, {"amount": 13})
    assert lab.runs.runs[-1].error.code == "stopped"
    assert ledger.ever == [13]


def test_a_run_that_cannot_be_stored_is_still_given(lab, ledger):
    skill = taught(lab, ledger)
    lab.workspace.runs.query("PRAGMA query_only = true")
    with pytest.warns(UserWarning, match="not stored.*runs.sqlite"):
        assert lab.run(skill, {"amount": 5}).output == {"entered": 5}
    lab.workspace.runs.close()


def test_a_crash_is_named_and_the_recording_is_kept_as_far_as_it_got(lab, ledger):
    page = lab.open(ledger.site)
    once_stalled(ledger, lambda: crash(page))
    crashed = pytest.raises(sl.StepError, match=r"(?s)page crashed.*page\.unsaved")
    with crashed, page.record(name="cut-short"):
        page.call("enter", {"amount": 12})
        page.evaluate("fetch('/enter', {method: 'POST', body: 'amount=13'})")
    assert "cut-short" not in lab.demos
    assert [step.arguments for step in lab.demos.save(page.unsaved).steps] == [{"amount": 12}]


def test_a_demonstration_that_cannot_be_stored_is_kept_in_memory(lab, ledger):
    (lab.path / "demos").mkdir(exist_ok=True)
    (obstacle := lab.demos.folder("refused")).touch()
    with lab.open(ledger.site) as page:
        with pytest.raises(sl.StoreError, match=r"page\.unsaved"), page.record(name="refused"):
            page.call("enter", {"amount": 12})
        obstacle.unlink()
        lab.demos.save(page.unsaved)
    assert len(lab.demos["refused"].steps) == 1


def test_stop_pressed_twice_saves_one_demonstration(lab, ledger):
    before = len(lab.demos)
    with lab.open(ledger.site) as page:
        wait(page.session.start_recording(made_by="person"))
        page.call("enter", {"amount": 12})
        presses = [submit(page.session.stop_recording()) for _ in range(2)]
        assert sum(press.exception() is None for press in presses) == 1
    assert len(lab.demos) == before + 1


def test_a_persons_demonstration_is_saved_when_python_exits(tmp_path):
    subprocess.run([sys.executable, "-c", LEAVES_WHILE_RECORDING, tmp_path], check=True)
    with sl.Lab(tmp_path) as lab:
        assert lab.demos[0].goal == "By hand"


def test_a_job_stops_when_its_record_is_deleted(tmp_path, ledger):
    with sl.Lab(tmp_path / "lab") as lab:
        skill = taught(lab, ledger)
        job = lab.dispatch(skill, [{"amount": 13}, {"amount": 14}], concurrency=1)
        assert ledger.stalled.wait(60)
        shutil.rmtree(lab.path)
        ledger.release.set()
        with pytest.raises(sl.StoreError, match="deleted or moved"):
            job.wait()
    assert ledger.ever == [13]
    with sl.Lab(tmp_path / "lab") as lab:
        assert lab.runs.runs[0].inputs == {"amount": 13}


def test_a_frozen_browser_is_given_up_on_and_leaves_no_folder(tmp_path, monkeypatch):
    with sl.Lab(tmp_path) as lab:
        page = lab.open("market")
        chromium = page.session.context.chromium
        os.killpg(chromium.process.pid, signal.SIGSTOP)
        monkeypatch.setattr(protocol, "PATIENCE_SECONDS", 0.1)
        page.close()
        assert not chromium.alive
        os.killpg(chromium.process.pid, signal.SIGKILL)  # with the shell that would clear up
    assert not chromium.folder.exists()


def test_closing_the_lab_ends_its_runs_and_says_what_may_have_written(tmp_path, ledger):
    with sl.Lab(tmp_path) as lab:
        job = lab.dispatch(taught(lab, ledger), [{"amount": 13}])
        assert ledger.stalled.wait(60)
        ledger.stalled.clear()
        running = ThreadPoolExecutor().submit(lab.run, "enter-amount", {"amount": 13})
        assert ledger.stalled.wait(60)
    assert running.result().error.code == "page_closed"
    assert "1 had begun and may have written" in job.notes[-1]
