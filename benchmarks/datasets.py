"""Times the export and the load of a large workspace, and the opening of one.

    python benchmarks/datasets.py [--skills 1000] [--runs 100000]

The skills and runs are copies of one real skill and of one real run of it on Market.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import skilllab as sl
from skilllab.sites.market import script
from skilllab.store.run_rows import Packed, pack

OPENING = "import sys, skilllab as sl; sl.Lab(sys.argv[1]).skills['find-0']"


@contextmanager
def timed(what: str) -> Iterator[None]:
    began = time.perf_counter()
    yield
    print(f"{what:<50}{time.perf_counter() - began:6.2f} s")


def fill(lab: sl.Lab, skills: int, runs: int, by: str) -> None:
    for query, budget in script.LESSONS:
        with lab.open("market", seed=1) as page:
            script.demonstrate(page, query, budget, by)
    taught = lab.synthesize(list(lab.demos), name="find-0")
    run = pack(lab.run(taught, {"query": "kettle", "budget": 90}))
    copies = [lab.skills.save(taught.changed(name=f"find-{n}")) for n in range(skills)]

    def copy(number: int) -> Packed:
        skill, id = copies[number % skills], f"{number:016x}"
        inputs = json.dumps({"query": "kettle", "budget": number})
        fields = {"id": id, "skill": skill.name, "version": skill.version, "inputs": inputs}
        return Packed(run.fields | fields, run.trace.replace(run.fields["id"], id), None)

    with lab.workspace.runs.adding(map(copy, range(runs - 1))):
        print(f"{skills:,} skills and {runs:,} runs, each with a trace of {len(run.trace):,} bytes")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--skills", type=int, default=1000)
    parser.add_argument("--runs", type=int, default=100_000)
    parser.add_argument("--by", choices=("ui", "tools"), default="ui")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        with sl.Lab(root / "mine") as lab:
            fill(lab, options.skills, options.runs, options.by)
        for name in ("dataset", "dataset.zip"):
            with sl.Lab(root / "mine") as lab, timed(f"export to {name}"):
                lab.export(root / name)
            with sl.Lab(root / f"from-{name}") as lab:
                with timed(f"load from {name}"):
                    loaded = lab.load(root / name)
                assert (len(loaded.skills), len(lab.runs)) == (options.skills, options.runs)
        with timed("open it and get a skill"), sl.Lab(root / "from-dataset") as lab:
            lab.skills["find-0"]
        with timed("the same in a new process, with its imports"):
            subprocess.run([sys.executable, "-c", OPENING, root / "from-dataset"], check=True)


if __name__ == "__main__":
    main()
