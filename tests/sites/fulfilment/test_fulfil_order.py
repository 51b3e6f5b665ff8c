"""A few demonstrations give one skill that the server's own state says is right."""

import pytest

from skilllab.sites.fulfilment import script


@pytest.fixture(scope="module")
def skill(lab):
    demos = []
    for order_id, slot in script.LESSONS:
        with lab.open("fulfilment", seed=script.LESSON_SEED) as page:
            demos.append(script.demonstrate(page, order_id, slot))
    assert len(demos) <= 4
    return lab.synthesize(demos, name="fulfil-order")


def test_it_is_right_on_over_200_unseen_orders(lab, skill):
    done = []
    for seed in range(100, 117):
        with lab.open("fulfilment", seed=seed) as page:
            start = page.state
            for case in script.unseen(page, seed):
                page.restore(start)
                run = lab.run(skill, case.inputs, page=page)
                assert (run.error, page.state) == (None, case.end_state), (seed, case.inputs)
                done.append({step.tool for step in run.steps})
    assert len(done) == 204
    mixes = {("find_substitute" in tools, "gift_wrap" in tools) for tools in done}
    assert len(mixes) == 4


def test_parallel_runs_of_one_order_each_have_an_instance_of_their_own(lab, skill):
    rows = [{"order_id": "G-1003", "slot": slot} for slot in ("morning", "afternoon", "evening")]
    runs = lab.dispatch(skill, rows, concurrency=2, progress=False).wait().runs
    assert [run.output for run in runs] == [row | {"status": "booked"} for row in rows]
