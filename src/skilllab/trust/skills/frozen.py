"""A skill together with the skills that it runs, as they were when it was verified."""

from collections.abc import Mapping
from typing import Self

from skilllab.core.program.steps import Act
from skilllab.core.program.tree import flatten
from skilllab.core.publication import tool_name
from skilllab.core.skill import Skill
from skilllab.core.tool import Tool
from skilllab.core.values import Value


class Frozen(Value):
    skill: Skill
    uses: dict[str, Skill] = {}
    navigates: bool = False
    """It is expected to leave the document in which it starts."""

    @classmethod
    def of(cls, skill: Skill, skills: Mapping[str, Skill], *, navigates: bool) -> Self:
        uses: dict[str, Skill] = {}
        wanted = list(skill.uses)
        for name in wanted:
            if name not in uses and name in skills:
                uses[name] = skills[name]
                wanted += uses[name].uses
        return cls(skill=skill, uses=uses, navigates=navigates)

    @property
    def all(self) -> tuple[Skill, ...]:
        return self.skill, *self.uses.values()

    @property
    def tool(self) -> Tool:
        """Secrets are left out: the lab supplies them."""
        skill = self.skill
        schema = skill.input_schema
        properties = {n: one for n, one in schema["properties"].items() if n not in skill.secrets}
        required = [name for name in schema["required"] if name in properties]
        return Tool(
            name=tool_name(skill.name),
            description=skill.description.strip() or skill.name,
            input_schema=schema | {"properties": properties, "required": required},
            annotations={"readOnly": skill.read_only and not self.powers},
        )

    @property
    def powers(self) -> tuple[str, ...]:
        """What it can do that a script on its page could not, in sentences."""
        steps = (step for each in self.all for step in flatten(each.program.steps))
        uploads = any(isinstance(step, Act) and step.verb == "upload" for step in steps)
        return (
            *(f"It uses the secret {name}." for name in self.skill.secrets),
            *(f"It may go to {origin}." for origin in self.skill.origins),
            *["It hands the site a file from this machine."] * uploads,
        )

    @property
    def text(self) -> str:
        return "\n\n".join(
            f"# {each.name}\n\n{each.description}\n\n"
            f"Start on {each.start.site}, at `{each.start.path}`.\n\n{each.protocol}"
            for each in self.all
        ) + "".join(f"\n\n{power}" for power in self.powers)

    def __repr__(self) -> str:
        return f"<Frozen {self.skill.name} {self.skill.version}>"
