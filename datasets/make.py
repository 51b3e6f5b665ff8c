"""Makes the scripted dataset of each bundled site, beside this file.

    python datasets/make.py [SITE ...]

A script gives the demonstrations. The skill is then run on seeds that it was not taught on, and
the site's own task judges each run.
"""

import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import skilllab as sl
from skilllab.sites.back_office import script as back_office
from skilllab.sites.factory import script as factory
from skilllab.sites.fulfilment import script as fulfilment
from skilllab.sites.market import script as market

SEEDS = range(100, 120)
NOTE = (
    "Scripted: a script made these demonstrations, and no person or model took part. "
    "To save space, only the first keeps every frame. "
    "`python datasets/make.py {site}` makes this dataset again."
)
KETTLE = {
    "name": "a kettle lands in the cart",
    "steps": [
        {"do": "run", "inputs": {"query": "kettle", "budget": 90}},
        {"do": "expect_state", "path": "cart", "count": 1},
        {"do": "expect_state", "path": "cart.0.name", "contains": "Kettle"},
    ],
}


def on_market(lab: sl.Lab) -> Iterator[sl.Demo]:
    for query, budget in market.LESSONS:
        with lab.open("market", seed=1) as page:
            yield market.demonstrate(page, query, budget)


def on_fulfilment(lab: sl.Lab) -> Iterator[sl.Demo]:
    for order, slot in fulfilment.LESSONS:
        with lab.open("fulfilment", seed=fulfilment.LESSON_SEED) as page:
            yield fulfilment.demonstrate(page, order, slot)


def on_factory(lab: sl.Lab) -> Iterator[sl.Demo]:
    for seed in factory.LESSONS:
        with lab.open("factory", seed=seed) as page:
            yield factory.demonstrate(page, "tools")


def on_back_office(lab: sl.Lab) -> Iterator[sl.Demo]:
    for seed in back_office.LESSONS:
        with lab.open("back-office", seed=seed) as page:
            yield back_office.demonstrate(page)


SITES = {
    "market": ("find-and-add", on_market, [KETTLE]),
    "fulfilment": ("fulfil-order", on_fulfilment, None),
    "factory": ("build-motor", on_factory, None),
    "back-office": ("chase-overdue-invoices", on_back_office, None),
}


def with_two_frames(lab: sl.Lab, demo: sl.Demo) -> sl.Demo:
    """Frames are most of a dataset's size, and nothing is learned from them."""
    first, *middle, last = demo.scenes
    scenes = (first, *(scene.model_copy(update={"frame": None}) for scene in middle), last)
    lab.demos.delete(demo.name)
    return lab.demos.save(demo.model_copy(update={"scenes": scenes}))


def make(site: str) -> None:
    name, demonstrate, suite = SITES[site]
    with tempfile.TemporaryDirectory() as folder, sl.Lab(folder) as lab:
        first, *others = demonstrate(lab)
        skill = lab.synthesize([first, *(with_two_frames(lab, each) for each in others)], name=name)
        report = lab.verify(skill, suite)
        if skill.questions or not report.ok:
            sys.exit(f"{name} is not fit to ship: {skill.questions or report}")
        arms = {"skill alone": skill}
        print(lab.experiment(sl.tasks.get(site), arms, seeds=SEEDS, name=f"{site}-scripted").wait())
        about = {"title": f"{site} (scripted)", "note": NOTE.format(site=site), "license": "MIT"}
        print(lab.export(Path(__file__).parent / site, **about))


if __name__ == "__main__":
    for site in sys.argv[1:] or SITES:
        make(site)
