"""The whole loop with no screen and no model: show a task twice, learn it, run it, plot it."""

from pathlib import Path

from skilllab.core.errors import SkillLabError
from skilllab.core.values import Json
from skilllab.lab import Lab
from skilllab.sites.market import script

RUNS = 40
SHOWN = ("skill", "runs", "successes", "median_seconds", "p95_seconds", "mean_tokens")


def run(folder: Path) -> dict[str, Json]:
    """Prints the skill and a summary of its runs, and saves their chart in the workspace."""
    with Lab(folder) as lab:
        demos = []
        for query, budget in script.LESSONS:
            with lab.open("market", seed=1) as page:
                demos.append(script.demonstrate(page, query, budget))
            print(f"Shown: {demos[-1].goal}", *demos[-1].steps, sep="\n  ")

        skill = lab.synthesize(demos, name="find-and-add")
        print(f"\nLearned {skill.name}:\n{skill.protocol}\n")

        with lab.open("market", seed=1) as page:
            cases = script.unseen(page, RUNS)
        results = lab.dispatch(skill, [case.inputs for case in cases]).wait()
        right = sum(
            run.ok and run.output["product_id"] == case.end_state["cart"][0]["product_id"]
            for run, case in zip(results.runs, cases, strict=True)
        )
        chart = lab.path / "results.png"
        results.plot().save(chart, scale_factor=2)

        print(results.summary().select(SHOWN))
        print(f"{right} of {RUNS} runs on unseen inputs added the right product.")
        print(f"The chart is in {chart}")
        if right < RUNS:
            raise SkillLabError(
                f"{RUNS - right} runs were not right. Their traces are in {folder}."
            )
        return {"skill": skill.name, "runs": RUNS, "right": right, "chart": str(chart)}
