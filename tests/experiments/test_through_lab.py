"""Dispatch and the workspace as users meet them: through sl.Lab, with a real browser."""

import threading

import nbformat
import pytest
from nbclient import NotebookClient
from stored import python

import skilllab as sl

PAGE = """<title>Post room</title><script>
document.modelContext.registerTool({
  name: "ship",
  description: "Ships boxes to a zip code.",
  inputSchema: {
    type: "object",
    properties: {zip: {type: "string"}, boxes: {type: "integer"}},
    required: ["zip", "boxes"],
  },
  execute: async (order) => {
    await fetch("/ship", {method: "POST", body: new URLSearchParams(order)});
    return {shipped: order.zip};
  },
});
</script>"""
DISPATCH = """
import sys
import skilllab as sl
with sl.Lab(sys.argv[1]) as lab:
    rows = [{"zip": zip, "boxes": 1} for zip in sys.argv[2:]]
    print(lab.dispatch("ship", rows, concurrency=1).wait())
"""


class PostRoom:
    """A real site, with its record on the server. The zip code "slow" is answered on release."""

    def __init__(self, start_server):
        self.shipped = []
        self.stalled, self.release = threading.Event(), threading.Event()
        self.files = {"index.html": PAGE, "ship": self.ship}
        self.site = sl.Site(start_server(self.files).url, name="post-room")

    def ship(self, request):
        self.shipped.append(request.form["zip"])
        if request.form["zip"] == "slow":
            self.stalled.set()
            self.release.wait(60)
        return "done"


@pytest.fixture
def room(start_server):
    room = PostRoom(start_server)
    yield room
    room.release.set()


@pytest.fixture
def own_lab(tmp_path, room):
    """A lab that has been taught to ship."""
    with sl.Lab(tmp_path / "lab") as lab:
        for inputs in ({"zip": "94110", "boxes": 2}, {"zip": "60614", "boxes": 5}):
            page = lab.open(room.site)
            with page.record(inputs=inputs):
                page.call("ship", inputs)
            page.close()
        lab.synthesize(lab.demos[-2:], name="ship")
        room.shipped.clear()
        yield lab


def test_each_row_of_a_table_is_run_once(own_lab, room, tmp_path, capsys):
    table = tmp_path / "week.csv"
    table.write_text("Zip;Boxes\n00501;2\n10001;1\n")
    assert own_lab.dispatch("ship", table).wait().summary()["successes"].item() == 2
    assert sorted(room.shipped) == ["00501", "10001"]

    table.write_text("Zip;Boxes\n00501;2\n02134;9\n10001;1\n")
    assert own_lab.dispatch("ship", table).wait().frame["success"].all()
    assert room.shipped[2:] == ["02134"] and "skipping 2 of 3" in capsys.readouterr().err
    own_lab.dispatch("ship", table, key="next week").wait()
    assert len(room.shipped) == 6


def test_a_rerun_joins_and_a_write_that_timed_out_is_not_repeated(own_lab, room, monkeypatch):
    monkeypatch.setattr("skilllab.runtime.attempt.OVERTIME_SECONDS", 30)  # for the picture
    rows = [{"zip": "slow", "boxes": 1}]
    job = own_lab.dispatch("ship", rows, timeout=6)
    assert own_lab.dispatch("ship", rows, timeout=6) is job
    (run,) = job.wait()
    assert run.error.code == "timeout" and run.screenshot.startswith(b"\xff\xd8")
    assert "may have written" in repr(own_lab.dispatch("ship", rows).wait())
    assert room.shipped == ["slow"]


def test_after_a_kill_and_a_change_of_port_only_what_is_left_is_run(own_lab, room, start_server):
    with python(DISPATCH, own_lab.path, "a", "slow", "c") as killed:
        assert room.stalled.wait(60)
        killed.kill()
    moved = start_server(room.files)
    own_lab.open(sl.Site(moved.url, name="post-room")).close()
    said, _ = python(DISPATCH, own_lab.path, "a", "slow", "c").communicate()
    assert said.startswith("<Results: 2 of 3 ok, 1 outcome_unknown")
    assert room.shipped == ["a", "slow", "c"] and moved.requests.count("POST /ship") == 1


def test_two_processes_on_one_workspace_share_the_rows(own_lab, room):
    zips = [f"{n:05}" for n in range(6)]
    for process in [python(DISPATCH, own_lab.path, *zips) for _ in range(2)]:
        assert process.communicate()[0].startswith("<Results: 6 of 6 ok")
    assert sorted(room.shipped) == zips and len(own_lab.workspace.runs) == 6


def test_an_edit_of_the_program_is_what_runs_next(own_lab):
    program = own_lab.skills.path("ship")
    program.write_text(program.read_text().replace('"tool": "ship"', '"tool": "post"'))
    run = own_lab.run("ship", {"zip": "1", "boxes": 1})
    assert run.version == own_lab.skills.versions("ship")[1].version
    assert not run.ok and "post" in run.error.message


def test_a_notebook_shows_a_bar_and_keeps_the_chart_as_a_picture(own_lab):
    cells = (
        f"import skilllab as sl; lab = sl.Lab({str(own_lab.path)!r})",
        "results = await lab.dispatch('ship', [{'zip': '1', 'boxes': 1}]); results",
        "results.plot()",
    )
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)))
    NotebookClient(notebook, timeout=120).execute()
    (bar, results), (chart,) = (cell.outputs for cell in notebook.cells[1:])
    assert "application/vnd.jupyter.widget-view+json" in bar.data
    assert "1/1" in str(notebook.metadata.widgets)
    assert results.data["text/plain"] == "<Results: 1 of 1 ok>"
    assert set(chart.data) == {"image/png", "text/plain"}
