import os
import shutil
import signal
import socket
import subprocess
import sys
from contextlib import suppress

import psutil
import pytest
from waiting import eventually

import skilllab as sl
from skilllab.browser.install import find_chromium

KERNEL = """
import sys, time, skilllab as sl
page = sl.Lab(sys.argv[1]).open("market")
try:
    print("open", flush=True)
    page.evaluate("new Promise(() => {})")
except KeyboardInterrupt:
    print(len(page.tools) > 0, flush=True)
time.sleep(60)
"""


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def test_chromium_survives_an_interrupt_and_ends_with_the_kernel(tmp_path):
    command = [sys.executable, "-c", KERNEL, tmp_path]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, text=True, start_new_session=True
    ) as kernel:
        assert kernel.stdout.readline() == "open\n"
        browser = psutil.Process(kernel.pid).children(recursive=True)
        os.killpg(kernel.pid, signal.SIGINT)
        assert kernel.stdout.readline() == "True\n"
        kernel.kill()
    assert browser
    eventually(lambda: not any(map(is_alive, browser)))


def test_chromium_starts_on_first_use_and_again_after_a_crash(tmp_path):
    others = set(psutil.Process().children())

    def browser():
        return set(psutil.Process().children()) - others

    with sl.Lab(tmp_path) as lab:
        assert not browser()
        page = lab.open("market")
        (chromium,) = browser()
        os.killpg(chromium.pid, signal.SIGKILL)
        with pytest.raises(sl.StepError, match="Chromium stopped"):
            page.call("get_cart")
        assert lab.open("market").tools
    assert not browser()


def test_a_folder_that_is_open_gives_the_same_lab(tmp_path):
    with sl.Lab(tmp_path) as lab:
        assert sl.Lab(str(tmp_path / "." / "x" / "..")) is lab
    with pytest.raises(sl.UsageError, match="closed"):
        lab.open("market")
    with sl.Lab(tmp_path) as again:
        assert again is not lab


def test_a_browser_without_webmcp_says_so_and_does_the_rest(tmp_path, monkeypatch, serve):
    plain = tmp_path / "chromium"
    plain.write_text(f'#!/bin/sh\nexec {find_chromium()} "$@" --enable-features=None\n')
    plain.chmod(0o755)
    monkeypatch.setenv("SKILLLAB_CHROMIUM", str(plain))
    with sl.Lab(tmp_path / "lab") as lab:
        page = lab.open(serve({"index.html": "<button onclick='window.n = 1'>Go</button>"}))
        for ask in (lambda: page.tools, lambda: page.call("any")):
            with pytest.raises(sl.SetupError, match="no WebMCP"):
                ask()
        page.click("Go")
        assert page.evaluate("n") == 1


def test_a_browser_that_does_not_start_names_the_remedy(tmp_path, monkeypatch):
    monkeypatch.setenv("SKILLLAB_CHROMIUM", "/bin/false")
    with sl.Lab(tmp_path) as lab, pytest.raises(sl.SetupError, match="skilllab setup"):
        lab.open("market")


def test_addresses_that_lead_nowhere(lab):
    with pytest.raises(sl.UsageError, match="market"):
        lab.open("markte")
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        with pytest.raises(sl.StepError, match="Could not open"):
            lab.open(f"127.0.0.1:{unused.getsockname()[1]}")


def test_a_folder_that_was_deleted_gives_a_new_lab(tmp_path):
    old = sl.Lab(tmp_path / "lab")
    shutil.rmtree(old.path)
    with sl.Lab(tmp_path / "lab") as new:
        assert new is not old
        assert len(new.demos) == 0


@pytest.mark.parametrize(
    "misuse",
    [
        lambda lab, page: lab.open(None),
        lambda lab, page: sl.Site(5),
        lambda lab, page: page.click(None),
        lambda lab, page: page.fill("Name", None),
        lambda lab, page: page.call("tool", [1]),
        lambda lab, page: page.record(inputs=[1]),
        lambda lab, page: lab.run("any", page="x"),
    ],
)
def test_an_argument_of_the_wrong_type_is_named(lab, show, misuse):
    with pytest.raises(sl.UsageError, match="must be"):
        misuse(lab, show("<label>Name <input></label>"))
