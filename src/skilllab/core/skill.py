"""Skills: a checked program, with the same procedure as text."""

import json
import re
from collections.abc import Mapping
from functools import cached_property
from typing import Any, Self

from pydantic import model_validator

from skilllab.core import skill_md
from skilllab.core.action import MARKS
from skilllab.core.errors import ProgramError, UsageError
from skilllab.core.program.checks import check, parse
from skilllab.core.program.expressions import Input
from skilllab.core.program.listing import Line, lines_of
from skilllab.core.program.questions import Question, questions_of
from skilllab.core.program.recipes.protocols import Manual
from skilllab.core.program.steps import Act, CallTool, Parameter, Program, Reach, UseSkill
from skilllab.core.program.tree import flatten, rewrite
from skilllab.core.program.wording import phrase
from skilllab.core.protocol import Protocol
from skilllab.core.site import Start
from skilllab.core.turn import Authorship, Tokens
from skilllab.core.values import Json, Value, digest


class Span(Value):
    text: str
    varies: bool = False


class Comparison(Value):
    """The demonstrations side by side. A cell is one step; it is empty where there was none."""

    demos: tuple[str, ...] = ()
    rows: tuple[tuple[tuple[Span, ...], ...], ...] = ()


class Goal(Value):
    """A sentence that asks for a skill."""

    parts: tuple[str | Input, ...]
    implies: dict[str, Json] = {}
    """Inputs that this wording settles without spelling them out."""

    def __str__(self) -> str:
        return "".join(part if isinstance(part, str) else phrase(part) for part in self.parts)


class Skill(Value):
    name: str
    description: str
    program: Program
    start: Start
    origins: tuple[str, ...] = ()
    demos: tuple[str, ...] = ()
    """The ids of the demonstrations that it was learned from."""
    examples: tuple[dict[str, Json], ...] = ()
    """The inputs of each of those, declared or inferred. Secrets are left out."""
    goals: tuple[Goal, ...] = ()
    comparison: Comparison = Comparison()
    authorship: Authorship | None = None
    unverified: bool = False
    """It was drafted from a description, and no demonstration bears it out."""

    @model_validator(mode="after")
    def well_formed(self) -> Self:
        if not self.slug:
            raise UsageError(f"{self.name!r} cannot name a skill. Use some letters or digits.")
        check(self.program)
        return self

    @cached_property
    def version(self) -> str:
        return digest(self.model_dump(mode="json", exclude={"start": {"origin"}}))

    @property
    def slug(self) -> str:
        """The name as the Agent Skills format allows it, for SKILL.md and its folder."""
        return skill_md.slug(self.name)

    @property
    def tokens(self) -> Tokens:
        """What was spent on making it."""
        return self.authorship.tokens if self.authorship else Tokens()

    @property
    def secrets(self) -> tuple[str, ...]:
        return tuple(parameter.name for parameter in self.program.inputs if parameter.secret)

    @property
    def uses(self) -> tuple[str, ...]:
        """The names of the skills that it runs."""
        steps = flatten(self.program.steps)
        return tuple(dict.fromkeys(step.skill for step in steps if isinstance(step, UseSkill)))

    @property
    def read_only(self) -> bool:
        """Whether no step can change anything."""
        return not any(
            isinstance(step, UseSkill | Reach)
            or (isinstance(step, CallTool) and not step.read_only)
            or (isinstance(step, Act) and step.verb not in MARKS)
            for step in flatten(self.program.steps)
        )

    @property
    def input_schema(self) -> dict[str, Json]:
        inputs = self.program.inputs
        return {
            "type": "object",
            "properties": {
                p.name: p.accepts | ({"writeOnly": True} if p.secret else {}) for p in inputs
            },
            "required": [parameter.name for parameter in inputs if parameter.required],
            "additionalProperties": False,
        }

    @property
    def questions(self) -> tuple[Question, ...]:
        return questions_of(self.program)

    @property
    def lines(self) -> tuple[Line, ...]:
        return lines_of(self.program)

    @property
    def protocol(self) -> str:
        """The procedure, for a person or an agent to follow."""
        return self._procedure(self.step_lines())

    def input_lines(self) -> list[str]:
        return [f"- {described(parameter)}" for parameter in self.program.inputs]

    def step_lines(self, *, recipes: bool = True) -> list[str]:
        return [
            f"{'    ' * line.depth}{f'{line.number}.' if line.number else '-'} {line.text}"
            for line in lines_of(self.program, recipes=recipes)
        ]

    def _procedure(self, steps: list[str]) -> str:
        output = self.program.output
        sections = {
            "Inputs": self.input_lines(),
            "Steps": [*steps, "", "If a step fails or a choice finds nothing, stop and say why."],
            "Output": [f"Give back {phrase(output)}."] if output else [],
            "Open questions": [f"- {question}" for question in self.questions],
        }
        return "\n\n".join(
            "\n".join((f"## {title}", "", *body)) for title, body in sections.items() if body
        )

    @property
    def protocols(self) -> tuple[Protocol, ...]:
        """The procedure as an agent loads it. The first is the one to begin with."""
        steps = list(flatten(self.program.steps))
        manuals = [Manual(step, self.name) for step in steps if isinstance(step, Reach)]
        parts = [protocol for manual in manuals for protocol in manual.protocols]
        text = self._procedure(self.step_lines(recipes=False))
        text += "".join(f"\n\n## Following recipes\n\n{manual.overview}" for manual in manuals)
        tools = [tool for manual in manuals for tool in manual.readers]
        tools += [step.tool for step in steps if isinstance(step, CallTool)]
        summary = self.description.strip() or self.name
        return (Protocol(self.name, summary, text, tools + [p.tool_name for p in parts]), *parts)

    @cached_property
    def markdown(self) -> str:
        """The skill's SKILL.md."""
        return skill_md.markdown(self)

    def changed(self, **fields: Any) -> Self:
        """A new version with other values for some fields, checked like any skill."""
        return type(self)(
            **{name: getattr(self, name) for name in type(self).model_fields} | fields
        )

    def edited(self, program: Program | dict[str, Json]) -> Self:
        """A new version with another program, given as nodes or in its JSON form."""
        data = program.model_dump(warnings=False) if isinstance(program, Program) else program
        return self.changed(program=parse(data))

    def renamed(self, names: Mapping[str, str]) -> Self:
        """A new version whose inputs have other names."""
        known = [parameter.name for parameter in self.program.inputs]
        if unknown := [name for name in names if name not in known]:
            raise ProgramError(f"{self.name} has no input {unknown[0]!r}. Its inputs are {known}.")

        def rename(node: Json) -> Json:
            if isinstance(node, Input | Parameter):
                return node.model_copy(update={"name": names.get(node.name, node.name)})
            if isinstance(node, Act):
                return node.model_copy(update={"expect": node.expect.renamed(names)})
            return node

        return self.changed(
            program=rewrite(self.program, rename),
            examples=tuple(
                {names.get(name, name): value for name, value in each.items()}
                for each in self.examples
            ),
            description=re.sub(
                r"(?<={)[^{}]+(?=})", lambda name: names.get(name[0], name[0]), self.description
            ),
            goals=tuple(
                Goal(
                    parts=rewrite(goal.parts, rename),
                    implies={names.get(name, name): value for name, value in goal.implies.items()},
                )
                for goal in self.goals
            ),
        )

    def __repr__(self) -> str:
        inputs = ", ".join(parameter.name for parameter in self.program.inputs)
        return (
            f"<Skill {self.name}({inputs}) on {self.start.site}{', unverified' * self.unverified}>"
        )


def described(parameter: Parameter) -> str:
    accepts = parameter.accepts
    notes = [str(accepts.get("type", "any value"))]
    notes += ["optional"] * (not parameter.required) + ["secret"] * parameter.secret
    if "enum" in accepts:
        notes.append(f"one of {json.dumps(accepts['enum'], ensure_ascii=False)}")
    about = " ".join(str(accepts.get("description", "")).split())
    return f"{{{parameter.name}}} ({', '.join(notes)}){f': {about}' if about else ''}"
