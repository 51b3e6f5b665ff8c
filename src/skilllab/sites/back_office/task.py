"""Back office's task: chase every overdue invoice, and change nothing else."""

from skilllab.core.values import Json
from skilllab.sites.back_office import script
from skilllab.sites.scripting import Page


def setup(page: Page) -> tuple[str, dict[str, Json], Json]:
    [case] = script.unseen(page)
    return script.GOAL, case.inputs, case.end_state


def check(page: Page, expected: Json) -> bool:
    return bool(page.state == expected)
