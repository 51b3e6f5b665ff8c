"""Answering a skill's questions."""

from collections.abc import Mapping

from skilllab.core.errors import UsageError
from skilllab.core.program.expressions import Const, Either
from skilllab.core.program.questions import Question, id_of
from skilllab.core.program.steps import Program, Require
from skilllab.core.program.tree import rewrite
from skilllab.core.skill import Skill
from skilllab.core.values import Json


def answer(skill: Skill, question: Question, choice: int | str) -> Skill:
    """A new version that does as the choice says: one of `question.choices`, or its index."""
    if isinstance(choice, str) and choice in question.choices:
        choice = question.choices.index(choice)
    if type(choice) is not int or not 0 <= choice < len(question.choices):
        listed = "; ".join(f"{at}: {text}" for at, text in enumerate(question.choices))
        raise UsageError(f"{choice!r} is not a choice. They are {listed}.")
    if all(question.id != own.id for own in skill.questions):
        raise UsageError(
            f"This version of {skill.name} does not ask that. Take a question from skill.questions."
        )
    return with_answers(skill, {question.id: choice})


def with_answers(skill: Skill, answers: Mapping[str, int]) -> Skill:
    given: dict[str, int] = {}

    def choose(node: Json) -> Json:
        if isinstance(node, Either) and (key := id_of(node)) in answers:
            given[key] = answers[key]
            return node.options[answers[key]]
        if isinstance(node, Program):
            moot = Const(value=True)
            steps = tuple(s for s in node.steps if not (isinstance(s, Require) and s.test == moot))
            return node.model_copy(update={"steps": steps})
        return node

    program = rewrite(skill.program, choose)
    return skill.changed(program=program, answers=skill.answers | given) if given else skill
