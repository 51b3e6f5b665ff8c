"""A few demonstrations give one skill that the server's own state says is right."""

from functools import partial
from types import SimpleNamespace

import pytest
from simulated import Simulated

from skilllab.sites.fulfilment import script
from skilllab.sites.fulfilment.actions import ACTIONS
from skilllab.sites.fulfilment.depot import Depot


@pytest.fixture(scope="module")
def skill(lab):
    demos = []
    for order_id, slot in script.LESSONS:
        with lab.open("fulfilment", seed=script.LESSON_SEED) as page:
            demos.append(script.demonstrate(page, order_id, slot))
    assert len(demos) <= 4
    return lab.synthesize(demos, name="fulfil-order")


def test_it_is_right_on_over_200_unseen_orders(skill):
    """These go straight to the server's actions, with no page in between."""

    def act(action, depot, **arguments):
        return action(**arguments).run(depot)

    right = 0
    for seed in range(100, 117):
        start = Depot.seeded(seed).model_dump()
        for case in script.unseen(SimpleNamespace(state=start), seed):
            depot = Depot.model_validate(start)
            site = Simulated(
                {name: partial(act, action, depot) for name, action in ACTIONS.items()}
            )
            assert site.run(skill, case.inputs) == case.inputs | {"status": "booked"}, seed
            assert depot.model_dump() == case.end_state, (seed, case.inputs)
            right += 1
    assert right == 204


def test_it_is_right_on_the_page_for_each_kind_of_order(lab, skill):
    done = []
    for seed in (100, 101):
        with lab.open("fulfilment", seed=seed) as page:
            start = page.state
            for case in script.unseen(page, seed):
                page.restore(start)
                run = lab.run(skill, case.inputs, page=page)
                assert (run.error, page.state) == (None, case.end_state), (seed, case.inputs)
                done.append({step.tool for step in run.steps})
    mixes = {("find_substitute" in tools, "gift_wrap" in tools) for tools in done}
    assert len(mixes) == 4


def test_parallel_runs_of_one_order_each_have_an_instance_of_their_own(lab, skill):
    rows = [{"order_id": "G-1003", "slot": slot} for slot in ("morning", "afternoon", "evening")]
    runs = lab.dispatch(skill, rows, concurrency=2, progress=False).wait().runs
    assert [run.output for run in runs] == [row | {"status": "booked"} for row in rows]
