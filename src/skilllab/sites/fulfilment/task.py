"""Fulfilment's task: fulfil one order, and change nothing else."""

import random

from skilllab.core.values import Json
from skilllab.sites.fulfilment import script
from skilllab.sites.scripting import Page, ends_as_expected


def setup(page: Page, seed: int) -> tuple[str, dict[str, Json], Json]:
    case = random.Random(seed).choice(script.unseen(page, seed))
    goal = "Fulfil {order_id} for pickup in the {slot}".format(**case.inputs)
    return goal, case.inputs, case.end_state


check = ends_as_expected
