"""From an agent's way round a failed step to a new version of the skill."""

from collections.abc import Iterator
from contextlib import suppress

from skilllab.agents.authoring.proof import replayed
from skilllab.core.demo import Demo
from skilllab.core.errors import ProgramError, SynthesisError
from skilllab.core.program import steps as s
from skilllab.core.program.expressions import Element
from skilllab.core.program.tree import blocks, flatten, inputs_needed
from skilllab.core.run import Failure, Run
from skilllab.core.skill import Skill
from skilllab.core.turn import Authorship, Tokens
from skilllab.synthesis import synthesize


def mended(skill: Skill, failure: Failure, demo: Demo, by_skill: int, run: Run) -> Skill | None:
    """The smallest change that repeats `demo`, whose first `by_skill` steps were the skill's."""
    for program in _candidates(skill, failure, demo, by_skill):
        with suppress(ProgramError):
            replayed(program, [demo])
            notes = skill.authorship.notes if skill.authorship else ()
            return skill.changed(
                program=program,
                demos=(*skill.demos, demo.id),
                authorship=Authorship(
                    model=run.model or "",
                    tokens=Tokens.sum((skill.tokens, run.tokens)),
                    notes=(*notes, f"Mended from an agent's run after {failure}"),
                ),
            )
    return None


def _candidates(skill: Skill, failure: Failure, demo: Demo, by_skill: int) -> Iterator[s.Program]:
    """The agent's first steps put before the failed one, as it was or aimed anew; or all anew."""
    program = skill.program
    failed = dict(enumerate(flatten(program.steps), 1)).get(failure.step or 0)
    rest = demo.without(*range(by_skill)).model_copy(update={"inputs": {}, "goal": ""})
    learned = _learned(rest, skill.name)
    new = learned.steps if learned else ()
    for lead in range(len(new) + 1) if failed else ():
        for step in filter(None, (failed, *(_aimed(failed, one) for one in new[lead:][:1]))):
            steps = _replaced(program.steps, failed, (*new[:lead], step))
            yield program.model_copy(update={"steps": steps})
    if (whole := _learned(demo, skill.name)) and (
        inputs_needed(whole.steps) == inputs_needed(program.steps)
    ):
        yield whole.model_copy(update={"inputs": program.inputs})


def _learned(demo: Demo, name: str) -> s.Program | None:
    with suppress(SynthesisError, ProgramError):
        return synthesize([demo], name).program
    return None


def _aimed(old: s.Statement | None, new: s.Statement) -> s.Statement | None:
    """The old step, with its values worked out as before, at the new step's tool or element."""
    if isinstance(old, s.CallTool) and isinstance(new, s.CallTool):
        gone = (key for key in old.arguments if key not in new.arguments)
        was = {key: key if key in old.arguments else next(gone, "") for key in new.arguments}
        return new.model_copy(
            update={
                "arguments": {k: old.arguments.get(was[k], v) for k, v in new.arguments.items()},
                "optional": tuple(key for key in was if was[key] in old.optional),
                "into": old.into,
            }
        )
    if isinstance(old, s.Act) and isinstance(new, s.Act) and isinstance(new.target, Element):
        within = old.target.within if isinstance(old.target, Element) else None
        target = new.target.target.model_copy(update={"needs": ()}) if within else new.target.target
        element = Element(target=target, within=within or new.target.within)
        return old.model_copy(update={"verb": new.verb, "target": element})
    return None


def _replaced(block: s.Block, old: s.Statement | None, new: s.Block) -> s.Block:
    steps: list[s.Statement] = []
    for step in block:
        inner = {name: _replaced(part, old, new) for name, part in blocks(step).items()}
        steps += new if step is old else (step.model_copy(update=inner),)
    return tuple(steps)
