import json
import os
import pty
import signal
import subprocess
import threading

import httpx2
import pytest
from authenticator import SoftAuthenticator
from faces import SKILLLAB
from typer.testing import CliRunner

from skilllab.cli import app


@pytest.fixture
def command(lab):
    """Gives the exit code, and the JSON or the text that was printed."""

    def invoke(*words, workspace=lab.path):
        result = CliRunner().invoke(
            app, [*map(str, words), "-w", str(workspace)], catch_exceptions=False
        )
        return result.exit_code, json.loads(result.stdout) if "--json" in words else result.output

    return invoke


@pytest.fixture
def table(tmp_path):
    (path := tmp_path / "guests.csv").write_text("Guest\nCy\nDi\n007\n")
    return path


def test_each_call_is_a_new_batch_unless_it_resumes(command, table, book, tmp_path):
    assert command("run", "sign", table, "--resume")[0] == 2
    for _ in range(2):
        assert command("run", "sign", table) == (0, "3 of 3 ok\n")
    assert sorted(book.guests) == ["007", "007", "Cy", "Cy", "Di", "Di"]
    table.write_text(table.read_text() + "Ed\n")
    code, told = command("run", "sign", table, "--resume", "--json", "-o", tmp_path / "out.csv")
    assert (code, told["succeeded"], book.guests[6:]) == (0, 4, ["Ed"])
    assert len((tmp_path / "out.csv").read_text().splitlines()) == 5


def test_a_failed_row_fails_the_call_and_is_named(command, table, book):
    book.hook = lambda guest: guest == "Di" and (403, {}, "")
    code, told = command("run", "sign", table, "--json")
    assert (code, told["ok"], [run["ok"] for run in told["runs"]]) == (
        1,
        False,
        [True, False, True],
    )
    code, said = command("run", "sign", table, "--resume")
    assert code == 1 and '{"guest": "Di"}: tool_error' in said and len(book.guests) == 2


def test_what_is_refused_runs_nothing(command, table, book, tmp_path):
    assert command("run", "sign", table, "-o", "out.doc")[0] == 2
    assert command("run", "sign", table, "-o", table)[0] == 2
    assert command("run", "sign", "-i", "guest")[0] == 2
    assert command("run", "sign", table, "-o", table / "out.csv")[0] == 2
    assert "--input guest=" in command("run", "sign")[1]
    assert "no input 'gest'" in command("run", "sign", "-i", "guest=Cy", "-i", "gest=Di")[1]
    code, told = command("run", "sign", "--json", "--resum")
    assert code == 2 and "--resum" in told["error"]["message"]
    code, told = command("run", "sing", table, "--json")
    assert code == 2 and "Did you mean 'sign'?" in told["error"]["message"]
    assert command("run", "sign", table, workspace=tmp_path / "none")[0] == 2
    assert book.requests == [] and not (tmp_path / "none").exists()


def test_one_run_takes_inputs_or_a_goal(command):
    code, told = command("run", "buy", "-i", "query=lamp", "-i", "budget=45", "--json")
    assert (code, told["runs"][0]["inputs"]) == (0, {"query": "lamp", "budget": 45})
    code, said = command("run", "Buy the cheapest lamp under $1")
    assert code == 1 and "no_match" in said


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_job_that_is_told_to_stop_finishes_its_row_and_resumes(lab, command, table, book, stop):
    arrived, released = threading.Event(), threading.Event()
    book.hook = lambda _: arrived.set() or not released.wait(120)
    words = [SKILLLAB, "run", "sign", table, "--concurrency=1", "--json", "-w", lab.path]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(words, **pipes) as job:
        assert arrived.wait(120)
        job.send_signal(stop)
        assert b"--resume" in job.stderr.readline()
        released.set()
        told = json.loads(job.stdout.read())
    assert (job.returncode, told["succeeded"], told["not_run"]) == (130, 1, 2)
    assert command("run", "sign", table, "--resume")[0] == 0
    assert sorted(book.guests) == ["007", "Cy", "Di"]


def test_verify_tells_passed_failed_and_unproved_apart(command, book, tmp_path):
    assert command("verify", "buy")[0] == 0
    code, told = command("verify", "sign", "--json")
    assert (code, told["status"], book.guests) == (3, "unproved", [])
    cases = [{"name": "wrong", "steps": [{"do": "expect_state", "path": "cart", "count": 9}]}]
    (suite := tmp_path / "suite.json").write_text(json.dumps(cases), "utf-8-sig")
    code, said = command("verify", "buy", "--suite", suite)
    assert code == 1 and "'wrong' failed" in said
    suite.write_text("[")
    assert command("verify", "buy", "--suite", suite)[0] == 2


def test_skills_are_learned_exported_loaded_and_listed(lab, command, tmp_path):
    code, told = command("skills", "again", "--from", "ada", "--from", "bo", "--json")
    assert (code, told["demos"]) == (0, ["ada", "bo"])
    lab.skills.save(lab.skills["again"].changed(description="\x1b[2JClear"))
    assert command("export", tmp_path / "set.zip", "--skill", "again")[0] == 0
    other = tmp_path / "other"
    assert command("load", tmp_path / "set.zip", "--json", workspace=other)[1]["skills"] == [
        "again"
    ]
    assert "\\x1b[2JClear" in command("skills", workspace=other)[1]
    assert "## Procedure" in command("skills", "again", workspace=other)[1]
    (tmp_path / "set.zip").write_bytes(b"PK")
    assert command("load", tmp_path / "set.zip")[0] != 0


def test_serve_prints_its_address_and_ends_cleanly(lab):
    with subprocess.Popen(
        [SKILLLAB, "serve", "--json", "-w", lab.path], stdout=subprocess.PIPE
    ) as server:
        url = json.loads(server.stdout.readline())["url"]
        status = httpx2.get(url, trust_env=False).status_code
        server.terminate()
    assert (status, server.returncode) == (200, 0) and url.startswith("http://localhost:")


def test_a_lost_passkey_is_reset_only_at_a_terminal(lab, command):
    keys, device = lab._authority.passkeys, SoftAuthenticator()
    keys.enrol(device.create(keys.begin_enrolment(device.origin)))
    assert command("reset-passkey")[0] == 2
    for typed, code in ((b"yes\n", 2), (b"lab\n", 0)):
        assert lab.decisions.passkeys
        keyboard, terminal = pty.openpty()
        os.write(keyboard, typed)
        done = subprocess.run([SKILLLAB, "reset-passkey", "-w", lab.path], stdin=terminal)
        os.close(keyboard)
        os.close(terminal)
        assert done.returncode == code
    assert not lab.decisions.passkeys and "terminal" in lab.decisions.log["by"]


def test_a_chrome_recording_is_saved_only_once_it_is_replayed(lab, command, start_server, tmp_path):
    site = start_server({"index.html": "<label>Guest <input id=guest></label>"})
    steps = [
        {"type": "navigate", "url": site.url},
        {"type": "change", "value": "Ada", "selectors": [["#guest"]]},
    ]
    (path := tmp_path / "greet.json").write_text(json.dumps({"title": "Greet", "steps": steps}))
    assert "--replay" in command("load", path)[1] and site.requests == []
    assert command("load", path, "--replay", "-i", "who=Ada", "--json")[1]["demos"] == ["greet"]
    assert lab.demos["greet"].inputs == {"who": "Ada"}
