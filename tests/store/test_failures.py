"""A process that is killed between two files."""

import subprocess
import sys
from pathlib import Path

import skilllab as sl

DATASET = Path(__file__).parents[2] / "datasets" / "market"
KILLED_AT_SECOND_MOVE = """
import os, sys, skilllab as sl
lab, moves = sl.Lab(sys.argv[1]), []
def count(event, _):
    if event == "os.rename":
        moves.append(event)
        if len(moves) == 2:
            os._exit(9)
sys.addaudithook(count)
lab.load(sys.argv[2])
"""


def test_a_killed_load_leaves_whole_things_and_is_finished_by_another(tmp_path):
    killed = subprocess.run([sys.executable, "-c", KILLED_AT_SECOND_MOVE, tmp_path, DATASET])
    assert killed.returncode == 9
    assert list(tmp_path.glob(".*.tmp"))
    with sl.Lab(tmp_path) as lab:
        assert not list(tmp_path.glob(".*.tmp"))
        assert (len(lab.demos), len(lab.skills)) == (1, 0)
        loaded = lab.load(DATASET)
        assert loaded.skills
        assert list(lab.skills) == [skill.name for skill in loaded.skills]
        assert set(lab.demos) == {demo.name for demo in loaded.demos}
