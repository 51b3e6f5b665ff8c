"""A few demonstrations give one skill that the server's own state says is right."""

from skilllab.sites.fulfilment import script


def test_it_is_right_on_over_200_unseen_orders(lab):
    demos = []
    for order_id, slot in script.LESSONS:
        with lab.open("fulfilment", seed=script.LESSON_SEED) as page:
            demos.append(script.demonstrate(page, order_id, slot))
    assert len(demos) <= 4
    skill = lab.synthesize(demos, name="fulfil-order")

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
