"""Put one customer on credit hold, for a given reason, and change nothing else."""

import random

from skilllab.core.values import Json
from skilllab.sites.scripting import Page, ends_as_expected

REASONS = ("Bounced cheque", "Disputed delivery", "Credit review")


def setup(page: Page, seed: int) -> tuple[str, dict[str, Json], Json]:
    books, chance = page.state, random.Random(seed)
    customer = chance.choice([each for each in books["customers"].values() if not each["hold"]])
    inputs = {"customer": customer["name"], "reason": chance.choice(REASONS)}
    customer.update(hold=True, hold_reason=inputs["reason"])
    return (
        'Put {customer} on credit hold, with the reason "{reason}"'.format(**inputs),
        inputs,
        books,
    )


check = ends_as_expected
