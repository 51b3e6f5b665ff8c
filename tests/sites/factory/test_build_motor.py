"""Six demonstrations give a skill that the factory's own state says is right.

SKILLLAB_FACTORY_SEEDS=200 runs the full count of unseen seeds.
"""

import os

import pytest

from skilllab.sites.factory import script

SEEDS = range(100, 100 + int(os.environ.get("SKILLLAB_FACTORY_SEEDS", "16")))


def taught(lab, by):
    demos = []
    for seed in script.LESSONS:
        with lab.open("factory", seed=seed) as page:
            demos.append(script.demonstrate(page, by))
    return lab.synthesize([demo.name for demo in demos], name=f"build-motor-by-{by}")


@pytest.fixture(scope="module")
def skill(lab):
    return taught(lab, "ui")


def stocked(page, trays=None, deposits=(0, 0), **inventory):
    state = page.state
    state["inventory"] = dict.fromkeys(state["inventory"], 0) | inventory
    state["deposits"] = dict(zip(state["deposits"], deposits, strict=True))
    state["trays"] = {device: {} for device in state["trays"]} | (trays or {})
    page.restore(state)


def test_it_builds_the_motor_wherever_that_can_be_done(lab, skill):
    sequences, short = set(), 0
    with lab.open("factory") as page:
        for seed in SEEDS:
            page.goto(f"/?seed={seed}")
            start = page.state
            run, solution = lab.run(skill, {}, page=page), script.solve(start)
            if solution is None:
                assert (run.error.code, run.steps, page.state) == ("no_match", (), start), seed
                assert "Short of" in run.error.message
                short += 1
            else:
                assert (run.error, page.state["inventory"]["electric_motor"]) == (None, 1), seed
                assert len(run.steps) <= len(solution), seed
                sequences.add(tuple(map(str, run.steps)))
    print(f"{len(SEEDS) - short} built, by {len(sequences)} sequences of calls; {short} short")
    assert short > 0
    assert len(sequences) > len(SEEDS) / 4


def test_there_is_a_protocol_for_each_recipe_for_recovery_and_for_the_whole(skill):
    top, *others = skill.protocols
    by_name = {protocol.name: protocol for protocol in others}
    assert len(by_name) == 9
    assert all(p.tool_name in top.text and p.tool_name in top.tools for p in others)
    gear = by_name["forge iron gear"]
    assert 'load(device="forge", item="iron_plate", qty=2)' in gear.text
    assert {"get_state", "load", "forge", "skill_forge_iron_plate"} <= set(gear.tools)
    assert "unload(" in others[-1].text


def test_calls_teach_the_same_as_clicks(lab, skill):
    by_tools = taught(lab, "tools")
    assert by_tools.program.steps[0].book == skill.program.steps[0].book
    assert lab.skills[by_tools.name] == by_tools


def test_it_salvages_and_recovers_what_lies_in_other_trays(lab, skill):
    with lab.open("factory") as page:
        trays = {"smelter": {"worn_gear": 1}, "forge": {"copper_coil": 2, "iron_plate": 1}}
        stocked(page, trays)
        assert lab.run(skill, {}, page=page).output == {
            "reached": {"inventory.electric_motor": 1},
            "recipes": ["forge iron plate", "forge iron gear", "assemble electric motor"],
        }


def test_with_a_motor_there_it_does_nothing(lab, skill):
    with lab.open("factory") as page:
        stocked(page, deposits=(3, 3), electric_motor=1)
        run = lab.run(skill, {}, page=page)
        assert (run.ok, run.steps) == (True, ())


def test_it_names_each_shortage_and_what_else_would_do(lab, skill):
    with lab.open("factory") as page:
        stocked(page, deposits=(1, 0))
        message = lab.run(skill, {}, page=page).error.message
    assert all(f"1 `{fact}`" in message for fact in ("deposits.copper_ore", "deposits.iron_ore"))
    assert "1 `inventory.worn_gear`" in message
