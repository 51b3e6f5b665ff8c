import pytest

import skilllab as sl
from skilllab.sites.factory import script


@pytest.fixture
def page(lab):
    with lab.open("factory", seed=1) as page:
        state = page.state
        state["inventory"] = dict.fromkeys(state["inventory"], 0) | {"iron_plate": 3}
        state["deposits"] = {"iron_ore": 1, "copper_ore": 0}
        state["trays"] = {device: {} for device in state["trays"]}
        page.restore(state)
        yield page


def test_a_tray_must_match_exactly_and_stays_as_it_was(page):
    page.call("load", {"device": "forge", "item": "iron_plate", "qty": 3})
    before = page.state
    with pytest.raises(sl.ToolError, match="3 iron_plate, which matches no recipe"):
        page.call("forge")
    assert page.state == before
    page.click("Unload iron plate from forge")
    assert page.call("forge") == {"made": {"iron_gear": 1}}
    assert page.state["trays"]["forge"] == {}


def test_deposits_are_finite_and_a_refusal_is_shown(page):
    page.click("Mine iron ore")
    page.click("Mine iron ore")
    assert page.state["inventory"]["iron_ore"] == 1
    assert "The iron ore deposit is used up." in page.snapshot().outline()


@pytest.mark.parametrize("tool", ["load", "unload"])
def test_only_what_is_there_can_be_moved(page, tool):
    before = page.state
    with pytest.raises(sl.ToolError, match="not 4"):
        page.call(tool, {"device": "forge", "item": "iron_plate", "qty": 4})
    assert page.state == before


def test_the_state_survives_a_reload(page):
    page.call("mine_iron_ore")
    before = page.call("get_state")
    page.reload()
    assert page.state == before


def test_the_solver_builds_a_motor_by_the_sites_own_rules(lab):
    for seed in (7, 8, 9):
        with lab.open("factory", seed=seed) as page:
            steps = script.solve(page.state)
            for tool, arguments in steps or ():
                page.call(tool, arguments)
            assert page.state["inventory"]["electric_motor"] == (steps is not None)
