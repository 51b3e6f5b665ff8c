import json
import subprocess
import sys
from pathlib import Path

from providers import data

BENCHMARK = Path(__file__).parents[2] / "benchmarks" / "synthesis.py"


def test_the_synthesis_benchmark_tells_a_models_right_program_from_its_wrong_one(buying, stand_in):
    right = buying.program.model_dump_json()
    wrong = right.replace('"lowest"', '"highest"')
    fake = stand_in(*(data({"program": json.loads(program)}) for program in (right, wrong)))
    options = ["--site=market", "--cases=3", "--model=stand-in", f"--base-url={fake.url}v1"]
    table = subprocess.check_output([sys.executable, BENCHMARK, *options], text=True)
    rows = [[cell.strip() for cell in line.split("|")[2:6]] for line in table.splitlines()[2:]]
    assert rows[:2] == [["induction", "3/3", "0", "0"], ["proposal", "3/3", "0", "0"]]
    assert rows[2][0] == "description"
    assert int(rows[2][3]) > 0
