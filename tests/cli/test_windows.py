"""The commands that open something for a person."""

import json
import os
import subprocess

import httpx2
import pytest
from faces import SKILLLAB
from waiting import eventually
from widgets.jupyter import listening_at
from x_server import display, needs_x_server, xdotool  # noqa: F401

BUTTON = """<title>Bell</title><button style="width: 100%; height: 100vh"
  onclick="fetch('rung'); this.textContent = 'Rung'" onmousemove="fetch('near')">Ring</button>"""


def test_lab_opens_the_tutorials_on_localhost_and_keeps_edits(tmp_path):
    (edited := tmp_path / "skilllab-tutorials/notebooks/02-any-website.ipynb").parent.mkdir(
        parents=True
    )
    edited.write_text("mine")
    home, log = str(tmp_path / ".jupyter"), tmp_path / "log"
    places = dict.fromkeys(("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR"), home)
    words = [SKILLLAB, "lab", "--folder", tmp_path, "--no-browser", "--port=0"]
    words += [
        "--LabApp.extension_manager=readonly",
        "--ServerApp.jpserver_extensions=jupyter_lsp=False",
    ]
    with log.open("w") as output:
        server = subprocess.Popen(
            words, stderr=output, env=os.environ | places | {"JUPYTER_TOKEN": "t"}
        )
    try:
        address = eventually(lambda: listening_at(log.read_text()), 120)
        assert "http://localhost:" in log.read_text()
        with httpx2.Client(
            base_url=address, params={"token": "t"}, trust_env=False, timeout=60
        ) as http:
            lesson = http.get("/").headers["location"].removeprefix("/lab/tree/").partition("?")[0]
            assert http.get(f"/api/contents/{lesson}").json()["type"] == "notebook"
    finally:
        server.terminate()
        server.wait()
    assert (
        edited.read_text() == "mine" and (tmp_path / "skilllab-tutorials/datasets/market").is_dir()
    )


@needs_x_server
@pytest.mark.usefixtures("display")
def test_record_saves_what_a_person_did_when_they_close_the_window(lab, start_server):
    site = start_server({"index.html": BUTTON, "rung": "", "near": ""})
    words = [SKILLLAB, "record", site.url, "--name=bell", "-i", "times=1", "--json", "-w", lab.path]
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(words, **pipes) as recorder:
        try:
            assert b"Recording" in recorder.stderr.readline()
            wiggle = ("mousemove", "300", "400", "mousemove", "310", "410")
            eventually(lambda: xdotool(*wiggle) or "GET /near" in site.requests)
            xdotool("click", "1")
            eventually(lambda: "GET /rung" in site.requests)
            xdotool("key", "ctrl+w")
            told = json.loads(recorder.communicate(timeout=120)[0])
        finally:
            recorder.terminate()
    assert (recorder.returncode, told["steps"]) == (0, ['click button "Ring"'])
    assert (lab.demos["bell"].made_by, lab.demos["bell"].inputs) == ("person", {"times": 1})
