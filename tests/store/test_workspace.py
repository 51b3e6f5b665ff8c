import sqlite3
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from stored import a_demo, a_run, python

from skilllab.core.errors import StoreError
from skilllab.core.site import Site
from skilllab.store import Workspace

WRITER = """
import sys
from stored import *
from skilllab.store import Workspace
workspace = Workspace(sys.argv[1])
for n in range(15):
    workspace.runs.add(a_run())
    workspace.demos.save(a_demo("shared"))
    workspace.skills.save(a_skill(tool=f"tool_{sys.argv[2]}_{n}"))
    assert workspace.skills["order"] and list(workspace.demos) == ["shared"]
"""
NO_ROOM = """
import resource, signal, sys
from stored import *
from skilllab.core.errors import StoreError
from skilllab.store import Workspace
workspace = Workspace(sys.argv[1])
signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000))
for save, value in (
    (workspace.demos.save, a_demo(goal="x" * 10**6)),
    (workspace.runs.add, a_run(screenshot=b"x" * 10**6)),
):
    try:
        save(value)
    except StoreError as error:
        print(error)
workspace.runs.add(a_run())
"""


def test_runs_come_back_equal_after_a_close(tmp_path):
    workspace = Workspace(tmp_path)
    runs = [a_run(output={"a": [1, None, "é"]}, seed=2**70), a_run("timeout", screenshot=b"\xff")]
    for run in runs:
        workspace.runs.add(run)
    workspace.close()
    assert [workspace.runs.get(id) for id in workspace.runs.ids()] == runs
    with pytest.raises(KeyError, match="No run"):
        workspace.runs.get("other")


def test_processes_that_write_at_once_lose_nothing(tmp_path):
    writers = [python(WRITER, tmp_path / "new", n) for n in range(3)]
    assert [writer.wait() for writer in writers] == [0, 0, 0]
    workspace = Workspace(tmp_path / "new")
    assert len(workspace.runs) == 45
    assert len(workspace.demos.versions("shared")) == len(workspace.skills.versions("order")) == 45


def test_threads_that_write_at_once_lose_nothing(tmp_path):
    workspace = Workspace(tmp_path)
    with ThreadPoolExecutor(4) as pool:
        list(
            pool.map(
                lambda _: (workspace.runs.add(a_run()), workspace.demos.save(a_demo())), "x" * 20
            )
        )
    assert len(workspace.runs) == len(workspace.demos.versions("first")) == 20


def test_a_write_with_no_room_is_an_error_and_leaves_the_old_content(tmp_path):
    workspace = Workspace(tmp_path)
    demo = workspace.demos.save(a_demo())
    workspace.runs.add(a_run())
    said, _ = python(NO_ROOM, tmp_path).communicate()
    assert said.count("the disk has room") == 2
    assert workspace.demos.versions("first") == [demo] and len(workspace.runs) == 2
    assert not list(tmp_path.rglob("*.tmp"))


def test_a_damaged_database_is_an_error_and_is_left_alone(tmp_path):
    (tmp_path / "runs.sqlite").write_text("not a database" * 100)
    with pytest.raises(StoreError, match=r"runs\.sqlite.*backup"):
        Workspace(tmp_path).runs.add(a_run())
    assert (tmp_path / "runs.sqlite").read_text() == "not a database" * 100


def test_a_newer_format_is_refused(tmp_path):
    with closing(sqlite3.connect(tmp_path / "runs.sqlite")) as db:
        db.execute("PRAGMA user_version = 2")
    with pytest.raises(StoreError, match="format 2"):
        len(Workspace(tmp_path).runs)
    (tmp_path / "workspace.json").write_text('{"format": 2}')
    with pytest.raises(StoreError, match="Upgrade skilllab"):
        Workspace(tmp_path)


def test_a_file_is_no_workspace(tmp_path):
    (tmp_path / "file").touch()
    for path in (tmp_path / "file", tmp_path / "file" / "below"):
        with pytest.raises(StoreError, match="folder"):
            Workspace(path)


def test_sites_are_kept_by_name(tmp_path):
    Workspace(tmp_path).sites.save(Site("localhost:1", name="My CRM"))
    moved = Workspace(tmp_path).sites.save(Site("localhost:2", name="My CRM", sandbox=True))
    assert dict(Workspace(tmp_path).sites) == {"My CRM": moved}


def test_logins_are_private_and_stay_out_of_git(tmp_path):
    (tmp_path / ".gitignore").write_text("mine\n")
    logins = Workspace(tmp_path).logins
    logins.save("../Work", {"cookies": [1]})
    assert logins.load("../Work") == {"cookies": [1]} and list(logins) == ["../Work"]
    (path,) = (tmp_path / "logins").glob("*.json")
    assert (path.stat().st_mode & 0o777, path.parent.stat().st_mode & 0o777) == (0o600, 0o700)
    subprocess.run(["git", "init", "-q"], cwd=tmp_path, check=True)
    seen = subprocess.check_output(["git", "status", "--short", "-uall"], cwd=tmp_path, text=True)
    assert "workspace.json" in seen and "logins" not in seen
    assert (tmp_path / ".gitignore").read_text() == "mine\n"
    with pytest.raises(KeyError, match="No saved login"):
        logins.load("home")
