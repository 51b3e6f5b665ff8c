"""What the demonstrations left open."""

from skilllab.core.program.expressions import UNKNOWN, Either
from skilllab.core.program.steps import Program
from skilllab.core.program.tree import flatten, own_parts, walk
from skilllab.core.program.wording import phrase
from skilllab.core.values import Value, digest


class Question(Value):
    id: str
    step: int | None
    """None if it is about the output."""
    text: str
    choices: tuple[str, ...]
    settle: str
    """The demonstration that would answer it."""

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        return f"<Question {self.text}>"


def id_of(either: Either) -> str:
    return digest(either.model_dump(mode="json"))


def questions_of(program: Program) -> tuple[Question, ...]:
    places: list[tuple[int | None, object]] = [
        *enumerate(map(own_parts, flatten(program.steps)), 1),
        (None, program.output),
    ]
    asked = [
        ask(node, step)
        for step, parts in places
        for node in walk(parts)
        if isinstance(node, Either)
    ]
    return tuple({question.id: question for question in asked}.values())


def ask(either: Either, step: int | None) -> Question:
    choices = tuple(map(phrase, either.options))
    settle = f"Show a case in which ({choices[0]}) and ({choices[1]}) differ."
    if UNKNOWN in either.options:
        settle = "Show another case or two, or state the rule in the goal."
    return Question(
        id=id_of(either),
        step=step,
        text=f"{either.about}: {', or '.join(choices)}?",
        choices=choices,
        settle=settle,
    )
