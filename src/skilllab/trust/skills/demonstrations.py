"""Does each demonstration again."""

from collections.abc import Sequence

from skilllab.core.changes import changes
from skilllab.core.demo import Demo
from skilllab.core.errors import StepError
from skilllab.core.program.steps import Reach
from skilllab.core.program.tree import flatten
from skilllab.core.report import Verdict
from skilllab.core.run import Run
from skilllab.core.skill import Skill
from skilllab.core.values import Json, brief
from skilllab.trust.proof.bench import Unproved
from skilllab.trust.proof.cases import Failed, Trial
from skilllab.trust.skills import comparison
from skilllab.trust.skills.bench import SkillBench


def inputs_of(skill: Skill, demo: Demo) -> dict[str, Json]:
    """Those of the skill's inputs for which the demonstration stands."""
    examples = dict(zip(skill.demos, skill.examples, strict=False))
    given = demo.inputs | examples.get(demo.id, {})
    taken = (parameter.name for parameter in skill.program.inputs if not parameter.secret)
    return {name: given[name] for name in taken if given.get(name) is not None}


async def repeat(skill: Skill, demo: Demo, demos: Sequence[Demo], bench: SkillBench) -> Verdict:
    """What goes wrong from another start than the demonstration's proves nothing."""
    trial, inputs = Trial(bench), inputs_of(skill, demo)

    async def body() -> None:
        page = await trial.session.screen.look()

        def fault(what: str, run: Run) -> Exception:
            if demo.start.state is None:
                unlike = comparison.other_start(demo, page, run.steps)
            elif bench.has_state:
                unlike = None
            else:
                unlike = "the site's state is another, and only a sandbox's can be set"
            if unlike is None:
                return Failed(what)
            return Unproved(
                f"The demonstration's start cannot be rebuilt: {unlike}. From there: {what} "
                "Put the site's data back as it was, or record again on a page just opened."
            )

        async with trial.step(f"run inputs={brief(inputs, 200)}") as evidence:
            run = await trial.run(inputs, evidence)
            if run.error and run.error.code == "would_write":
                raise StepError(run.error.code, run.error.message)
            if run.error:
                raise fault(str(run.error), run)
        async with trial.step("compare with the demonstration") as evidence:
            if any(isinstance(step, Reach) for step in flatten(skill.program.steps)):
                evidence.seen = "It planned its own way, and saw the goal reached."
            elif bench.has_state and demo.end_state is not None:
                if unlike := _other_end(demo, trial.state):
                    raise Failed(f"It ends otherwise (demonstration → run): {unlike}")
                evidence.seen = "It leaves the site in the same state."
            elif departure := comparison.departure(demo, run.steps, demos):
                raise fault(departure, run)
            elif not demo.scenes:
                evidence.seen = (
                    "It saw each step's effect. The demonstration came without its pages."
                )
            else:
                evidence.seen = "It made the same choices, and saw each step's effect."

    return await trial.verdict(demo.name, "demonstration", body)


def _other_end(demo: Demo, state: Json) -> str:
    unlike = [
        str(change)
        for change in changes(demo.end_state, state)
        if comparison.lasting(change.before) != comparison.lasting(change.after)
    ]
    return "; ".join(unlike[:5])
