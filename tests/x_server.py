"""A screen for real windows, and a person's hands on it."""

import os
import shutil
import subprocess

import pytest

needs_x_server = pytest.mark.skipif(
    not all(map(shutil.which, ("Xvfb", "xdotool", "chromium"))),
    reason="needs Xvfb, xdotool and a full Chromium",
)


@pytest.fixture
def display(monkeypatch, tmp_path_factory):
    # A real address bar would also ask a search engine for suggestions.
    offline = tmp_path_factory.mktemp("bin") / "chromium"
    rules = "MAP * ~NOTFOUND, EXCLUDE localhost"
    offline.write_text(f'#!/bin/sh\nexec chromium "$@" --host-resolver-rules="{rules}"\n')
    offline.chmod(0o755)
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1280x900x24", "-nolisten", "tcp"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        monkeypatch.setenv("DISPLAY", f":{server.stdout.readline().strip()}")
        monkeypatch.setenv("SKILLLAB_CHROMIUM", str(offline))
        yield
        server.terminate()


def xdotool(*words):
    subprocess.run(["xdotool", *words], check=True, env=os.environ)
