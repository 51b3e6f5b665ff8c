"""Back office's task: chase every overdue invoice, and change nothing else."""

from skilllab.core.values import Json
from skilllab.sites.back_office import script
from skilllab.sites.scripting import Page, ends_as_expected


def setup(page: Page) -> tuple[str, dict[str, Json], Json]:
    [case] = script.unseen(page)
    return script.GOAL, case.inputs, case.end_state


check = ends_as_expected
