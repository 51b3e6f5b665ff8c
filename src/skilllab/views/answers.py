"""A skill's card as a widget, in which its questions can be answered."""

import asyncio
import json
import sys
from typing import TYPE_CHECKING
from weakref import WeakSet

from skilllab.core.errors import UsageError
from skilllab.core.skill import Skill
from skilllab.widgets.cards import skill_card

if TYPE_CHECKING:
    from skilllab.lab import Lab
    from skilllab.widgets.panel import Bundle

_labs: "WeakSet[Lab]" = WeakSet()


def offer_answers(lab: "Lab") -> None:
    """From now on, this lab's skills show in a notebook with a button for each choice."""
    if "IPython" in sys.modules and (shell := sys.modules["IPython"].get_ipython()):
        _labs.add(lab)
        shell.display_formatter.mimebundle_formatter.for_type(Skill, _answerable)


def _answerable(skill: Skill) -> "tuple[Bundle, Bundle] | None":
    """None leaves the plain card: nothing is asked, or no single lab would take the answer."""
    labs = [lab for lab in _labs if skill.questions and _is_newest(skill, lab)]
    if len(labs) != 1:
        return None
    from skilllab.widgets.panel import Panel

    async def answer(question: str, choice: int) -> str:
        nonlocal skill
        asked = next((each for each in skill.questions if each.id == question), None)
        if asked is None or not _is_newest(skill, labs[0]):
            raise UsageError(
                f"{skill.name} has changed. Show its newest version, and answer there."
            )
        skill = await asyncio.to_thread(labs[0].answer, skill, asked, choice)
        panel.show(html=skill_card(skill, answerable=True))
        return f"Saved as a new version. Use lab.skills[{json.dumps(skill.name)}] from here on."

    panel = Panel("card", lambda: repr(skill), ["html"])
    panel.show(html=skill_card(skill, answerable=True))
    panel.still = lambda: {"text/html": skill_card(skill)}
    panel.offer(answer)
    return panel._repr_mimebundle_()


def _is_newest(skill: Skill, lab: "Lab") -> bool:
    return skill.name in lab.skills and lab.skills[skill.name].version == skill.version
