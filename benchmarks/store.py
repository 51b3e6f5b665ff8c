"""Loading, summarizing and plotting stored runs: `python benchmarks/store.py [RUNS]`.

The runs are made up. They are read by a new process, so every import is counted.
"""

import random
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from datetime import UTC, datetime

ARMS = {"ui": 20_000, "tools": 6000, "protocol": 5000, "skill as a tool": 2000, "skill alone": 0}
TASKS = ("shop", "search", "return", "review")
FOUND = [{"id": n, "name": f"Product {n}", "price": 9.5 + n} for n in range(5)]


def fill(folder, count):
    from skilllab.core.experiment import ArmRecord, Experiment, Trial
    from skilllab.core.run import Run
    from skilllab.core.tool import Call
    from skilllab.core.turn import Tokens
    from skilllab.store import Workspace
    from skilllab.store.run_rows import pack

    chance = random.Random(0)
    steps = (
        Call(tool="search", arguments={"query": "mug"}, result=FOUND, read_only=True),
        Call(tool="add", arguments={"id": 1}, result={"items": 1}),
    )

    def made_up(number):
        case, arm = number // len(ARMS), list(ARMS)[number % len(ARMS)]
        success, tokens = chance.random() < 0.9, round(ARMS[arm] * chance.uniform(0.5, 1.5))
        trial = Trial(
            **{"experiment": "large", "task_version": "1", "arm_version": "1", "given": "goal"},
            task=TASKS[case % len(TASKS)],
            arm=arm,
            goal=f"Buy the cheapest mug under ${case % 90}",
            success=success,
            cause=None if success else "wrong",
        )
        return Run(
            **{"id": chance.randbytes(8).hex(), "skill": arm, "version": "1", "site": "shop"},
            seed=case // len(TASKS),
            inputs={"query": "mug", "budget": case % 90},
            output=FOUND[1],
            steps=steps,
            started=datetime.now(UTC),
            seconds=chance.uniform(0.1, 0.2) + tokens / 300,
            tokens=Tokens(input=tokens, total=tokens),
            trial=trial,
        )

    arms = dict.fromkeys(ARMS, ArmRecord(version="1", kind="agent", given="goal"))
    experiment = Experiment(name="large", tasks=dict.fromkeys(TASKS, "1"), arms=arms)
    runs = Workspace(folder).runs
    with runs.adding(map(pack, map(made_up, range(count))), [experiment]):
        pass
    runs.close()
    print(f"{count:,} runs, {runs.path.stat().st_size / 1e6:.0f} MB on disk")


@contextmanager
def timed(what):
    began, used = time.perf_counter(), time.process_time()
    yield
    took, used = time.perf_counter() - began, time.process_time() - used
    print(f"{what:<44}{took:>7.2f} s{used:>7.2f} s of CPU")


def read(folder):
    with timed("import the lab"):
        from skilllab import Lab
    with timed("in all: load, summarize, plot and draw"):
        with timed("  open the lab and find the runs"):
            results = Lab(folder).results("large")
        with timed("  load and summarize, importing polars"):
            results.summary()
        with timed("  build the chart, importing Altair"):
            chart = results.plot()
        with timed("  draw it as a PNG"):
            chart._repr_mimebundle_()
    with timed("paired differences"):
        results.compare()
    with timed("the full frame, with inputs and outputs"):
        _ = results.frame


if __name__ == "__main__":
    if sys.argv[1:2] == ["--read"]:
        read(sys.argv[2])
    else:
        with tempfile.TemporaryDirectory() as folder:
            fill(folder, int(sys.argv[1]) if len(sys.argv) > 1 else 100_000)
            subprocess.run([sys.executable, __file__, "--read", folder], check=True)
