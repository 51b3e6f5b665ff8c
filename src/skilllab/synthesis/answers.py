"""Answering a skill's questions."""

from itertools import filterfalse

from skilllab.core.errors import UsageError
from skilllab.core.program.expressions import UNKNOWN, Apply, Either
from skilllab.core.program.questions import Question, id_of
from skilllab.core.program.steps import Program, Require, Statement
from skilllab.core.program.tree import rewrite
from skilllab.core.skill import Skill
from skilllab.core.values import Json


def answer(skill: Skill, question: Question | int, choice: int | str) -> Skill:
    """A new version that does as the choice says: one of `question.choices`, or its index."""
    asked = asked_by(skill, question)
    if isinstance(choice, str) and choice in asked.choices:
        choice = asked.choices.index(choice)
    if type(choice) is not int or not 0 <= choice < len(asked.choices):
        listed = "; ".join(f"{at}: {text}" for at, text in enumerate(asked.choices))
        raise UsageError(f"{choice!r} is not a choice. They are {listed}.")

    def choose(node: Json) -> Json:
        if isinstance(node, Either) and id_of(node) == asked.id:
            if node.options[choice] == UNKNOWN:
                raise UsageError(f"Then the rule is not known yet. {asked.settle}")
            return node.options[choice]
        if isinstance(node, Program):
            return node.model_copy(update={"steps": tuple(filterfalse(is_moot, node.steps))})
        return node

    return skill.changed(program=rewrite(skill.program, choose))


def is_moot(step: Statement) -> bool:
    test = step.test if isinstance(step, Require) else None
    return isinstance(test, Apply) and test.function == "anything"


def asked_by(skill: Skill, question: Question | int) -> Question:
    for at, own in enumerate(skill.questions):
        if question == at or (isinstance(question, Question) and question.id == own.id):
            return own
    raise UsageError(
        f"This version of {skill.name} does not ask that. Take a question from skill.questions."
    )
