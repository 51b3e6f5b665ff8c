"""What bookkeeping costs: `python benchmarks/store.py [RUNS]`. No browser is involved."""

import statistics
import subprocess
import sys
import tempfile
import time
import uuid
from contextlib import contextmanager
from datetime import UTC, datetime

from skilllab.core.run import Failure, Run
from skilllab.core.site import Start
from skilllab.core.skill import Skill
from skilllab.core.tool import Call
from skilllab.experiments.dispatch import Dispatcher
from skilllab.store import Workspace

SKILL = Skill.model_validate(
    {
        "name": "add",
        "description": "Add a product.",
        "start": Start(site="shop", origin="http://localhost"),
        "program": {
            "inputs": [{"name": "product"}],
            "steps": [
                {
                    "kind": "call",
                    "tool": "add",
                    "arguments": {"id": {"kind": "input", "name": "product"}},
                }
            ],
        },
    }
)
FOUND = [{"id": n, "name": f"Product {n}", "price": 9.5 + n} for n in range(5)]
STEPS = (
    Call(tool="search", arguments={"query": "mug"}, result=FOUND, read_only=True),
    Call(tool="add", arguments={"id": 1}, result={"items": 1}),
)


def made_up_run(inputs):
    """Two steps. One run in a hundred fails, with a 30 kB screenshot."""
    fails = inputs["product"] % 100 == 0
    return Run(
        id=uuid.uuid4().hex,
        skill=SKILL.name,
        version=SKILL.version,
        site="shop",
        inputs=inputs,
        output=None if fails else FOUND[1],
        error=Failure(code="no_match", message="Nothing matches.", step=2) if fails else None,
        screenshot=bytes(30_000) if fails else None,
        steps=STEPS,
        started=datetime.now(UTC),
        seconds=0.1 + inputs["product"] % 97 / 1000,
    )


async def run_one(inputs):
    return made_up_run(inputs)


def report(what, seconds):
    print(f"{what:<58}{seconds * 1000:>10.2f} ms")


@contextmanager
def timed(what, per=1):
    began = time.perf_counter()
    yield
    report(what, (time.perf_counter() - began) / per)


def import_seconds():
    code = "import time; t = time.perf_counter(); import skilllab; print(time.perf_counter() - t)"
    return float(subprocess.check_output([sys.executable, "-c", code]))


def main(count):
    report("import skilllab, median of 7", statistics.median(import_seconds() for _ in range(7)))
    rows = [{"product": n} for n in range(count)]
    with tempfile.TemporaryDirectory() as folder:
        workspace = Workspace(folder)
        dispatcher = Dispatcher(workspace)
        with timed(f"dispatch on a sandbox, mean of {count:,} runs", per=count):
            results = dispatcher.dispatch(SKILL, rows, run_one, sandbox=True, progress=False).wait()
        few = rows[:1000]
        with timed(f"dispatch on a real site, mean of {len(few):,} runs", per=len(few)):
            dispatcher.dispatch(SKILL, few, run_one, sandbox=False, progress=False).wait()
        runs = [made_up_run(row) for row in few]
        with timed("add one more run, mean", per=len(runs)):
            for run in runs:
                workspace.runs.add(run)
        workspace.close()
        with timed("open the workspace and count its runs"):
            len(Workspace(folder).runs)
        with timed(f"load and summarize {count:,} runs, importing polars"):
            results.summary()
        with timed("build the chart, importing Altair"):
            chart = results.plot()
        with timed("draw it as a PNG"):
            chart._repr_mimebundle_()
        with timed("the full frame, with inputs and outputs"):
            _ = results.frame
        print(f"{workspace.runs.path.stat().st_size / 1e6:.0f} MB on disk")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 100_000)
