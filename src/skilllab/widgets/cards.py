"""Values as HTML that needs no kernel. Importing this module registers a card for each."""

from base64 import b64encode
from functools import cache
from typing import TYPE_CHECKING, Any

from skilllab.core.demo import Demo
from skilllab.core.program.wording import phrase
from skilllab.core.protocol import Protocol
from skilllab.core.run import Run
from skilllab.core.skill import Skill
from skilllab.core.tool import Call, Tool
from skilllab.core.values import brief, card
from skilllab.widgets import assets, wording

if TYPE_CHECKING:
    from jinja2 import Environment

FRAME_LIMIT = 30
"""Pictures in one filmstrip. Each adds to the size of the notebook."""


class ToolList(list[Tool]):
    """A list that shows as a card."""

    def _repr_html_(self) -> str:
        return render("tools", tools=self)


@card.register
def tool_card(tool: Tool) -> str:
    return render("tool", tool=tool)


@card.register
def call_card(call: Call) -> str:
    return render("call", call=call)


@card.register
def demo_card(demo: Demo) -> str:
    frames = {at: scene.frame for at, scene in enumerate(demo.scenes[:FRAME_LIMIT]) if scene.frame}
    return render("demo", demo=demo, frames=frames)


@card.register
def skill_card(skill: Skill, *, answerable: bool = False) -> str:
    """With `answerable`, each choice is a button that asks for the action `answer`."""
    output = skill.program.output and phrase(skill.program.output)
    return render("skill", skill=skill, output=output, answerable=answerable)


@card.register
def protocol_card(protocol: Protocol) -> str:
    return render("protocol", protocol=protocol)


@card.register
def run_card(run: Run) -> str:
    return render("run", run=run)


def jpeg_url(jpeg: bytes) -> str:
    return f"data:image/jpeg;base64,{b64encode(jpeg).decode()}"


def render(name: str, **values: Any) -> str:
    return _templates().get_template(f"{name}.html").render(values)


@cache
def _templates() -> "Environment":
    import jinja2

    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.globals["styles"] = assets.styles("cards")
    templates.tests["table"] = wording.is_table
    templates.filters |= {
        "badges": wording.badges,
        "brief": brief,
        "counted": wording.counted,
        "diff_lines": wording.diff_lines,
        "duration": wording.duration,
        "fields": wording.fields,
        "jpeg_url": jpeg_url,
        "plain": wording.plain,
        "pretty": wording.pretty,
        "spans": wording.spans,
        "step_line": wording.step_line,
        "untold": wording.untold,
        "usage": wording.usage,
        "whole": wording.whole,
    }
    return templates
