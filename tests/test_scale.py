"""What keeps large workspaces quick must not change what they give."""

import subprocess
import sys

from faces import lab, taught  # noqa: F401

import skilllab as sl
from skilllab.serve.toolset import Toolset


def test_help_does_not_import_the_lab():
    script = (
        "import atexit, sys; from skilllab.cli import app;"
        "atexit.register(lambda: print('skilllab.lab' in sys.modules)); app(['run', '--help'])"
    )
    said = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout
    assert "--resume" in said and said.endswith("False\n")
    assert {"Lab", "tasks"} < set(dir(sl)) and not hasattr(sl, "nothing")


def test_a_listing_holds_no_results_and_each_version_is_still_found_whole(lab):  # noqa: F811
    old = lab.demos["cheapest-mug"]
    new = lab.demos.save(old.model_copy(update={"id": "newer"}))
    assert old.steps[0].result and old.tools and old.scenes
    assert [demo.steps[0].result for demo in lab.demos.outlines()] == [None] * len(lab.demos)
    assert lab.demos.with_ids([old.id, "newer", "absent"]) == [new, old]


def test_the_list_of_tools_follows_each_edit_of_a_protocol(lab):  # noqa: F811
    tools = Toolset(lab._client("client"))
    before = tools.listing()
    for summary in ("Greets.", "Greets warmly."):
        lab.protocols.save(sl.Protocol("greet", summary, "Say hello."))
        assert tools.listing()[len(before)]["description"].startswith(summary)
