"""Two demonstrations give a skill that the shop's own state says is right."""

import pytest

from skilllab.sites.market import script

EMPTY = {"cart": [], "orders": []}


def taught(lab, by):
    demos = []
    for query, budget in script.LESSONS:
        with lab.open("market", seed=1) as page:
            demos.append(script.demonstrate(page, query, budget, by=by))
    return lab.synthesize(demos, name=f"find-and-add-by-{by}")


@pytest.fixture(scope="module")
def skill(lab):
    return taught(lab, "ui")


def test_calls_teach_the_same_as_clicks(lab, skill):
    assert taught(lab, "tools").program == skill.program


def test_it_is_right_on_200_unseen_inputs(lab, skill):
    assert not skill.questions
    right = 0
    for seed in range(100, 105):
        with lab.open("market", seed=seed) as page:
            for case in script.unseen(page, 40, seed):
                page.restore(EMPTY)
                run = lab.run(skill, case.inputs, page=page)
                assert (run.error, page.state) == (None, case.end_state), case.inputs
                right += 1
    assert right == 200


def test_it_adds_to_a_cart_that_already_holds_the_product(lab, skill):
    with lab.open("market", seed=1) as page:
        for _ in range(2):
            assert lab.run(skill, {"query": "vase", "budget": 60}, page=page).ok
        assert [(line["name"], line["quantity"]) for line in page.state["cart"]] == [
            ("Iris Vase", 2)
        ]


@pytest.mark.parametrize(("query", "budget"), [("piano", 500), ("lamp", 5)])
def test_with_no_match_it_stops_and_the_cart_is_unchanged(lab, skill, query, budget):
    with lab.open("market", seed=1) as page:
        page.call("add_to_cart", {"product_id": "P105"})
        before = page.state
        run = lab.run(skill, {"query": query, "budget": budget}, page=page)
        assert run.error.code == "no_match"
        assert page.state == before
