"""What a job costs for each run, apart from the run: planning, claiming, counting and storing.

    python benchmarks/bookkeeping.py [--runs 5000]

One real Market run is made, and copies of it stand in for the rest, so no browser is timed.
"""

import argparse
import tempfile
import time
import uuid
from unittest.mock import patch

import skilllab as sl
from skilllab.experiments.bench import RowWork
from skilllab.experiments.trial import TrialWork
from skilllab.sites.market import script


def timed(what, runs, start):
    began = time.perf_counter()
    assert len(start().wait()) == runs
    print(f"| {what} | {(time.perf_counter() - began) / runs * 1000:.2f} ms |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=5000)
    count = parser.parse_args().runs
    with tempfile.TemporaryDirectory() as folder, sl.Lab(folder) as lab:
        with lab.open("market", seed=1) as page:
            skill = lab.synthesize([script.demonstrate(page, *each) for each in script.LESSONS])
        sample = lab.run(skill, {"query": "vase", "budget": 60})

        async def row(work, bench, inputs, live):
            return sample.model_copy(update={"id": uuid.uuid4().hex, "inputs": inputs})

        async def trial(work, bench, slot, live):
            judged = slot.trial.model_copy(update={"success": True})
            fields = {"id": uuid.uuid4().hex, "seed": slot.seed, "trial": judged}
            return sample.model_copy(update=fields)

        def experiment(task):
            return lambda: lab.experiment(task, {"skill": skill}, seeds, progress=False)

        def dispatch(**options):
            return lambda: lab.dispatch(skill, rows, progress=False, **options)

        market, nowhere = sl.tasks.get("market"), "http://127.0.0.1:9"
        real = sl.Task("real", nowhere, market.setup.function, market.check.function)
        moved = {skill.start.origin: nowhere}
        seeds = range(100, 100 + count)
        rows = [{"query": "vase", "budget": budget} for budget in seeds]
        print(f"| Mean of {count:,} runs | For each run |\n|---|---|")
        with patch.object(RowWork, "run", row), patch.object(TrialWork, "run", trial):
            timed("Experiment in a sandbox", count, experiment(market))
            timed("The same call again, with nothing left", count, experiment(market))
            timed("Experiment on a real site", count, experiment(real))
            timed("Dispatch in a sandbox", count, dispatch())
            timed("Dispatch on a real site", count, dispatch(origins=moved))


if __name__ == "__main__":
    main()
