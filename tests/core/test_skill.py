"""A skill's texts, and edits to it."""

import pytest
import skills_ref
import tool_tasks
from simulated import Simulated, judged, taught

import skilllab as sl
from skilllab.core.errors import ProgramError
from skilllab.core.program.expressions import Get, Input, Var
from skilllab.core.program.steps import ForEach, Parameter, Program, UseSkill
from skilllab.core.skill import Skill
from skilllab.synthesis import match_goal


@pytest.fixture(scope="module")
def skill():
    return taught(tool_tasks.best_rated_within_two_limits, 5)


@pytest.mark.parametrize("description", ['Hire: a "van" --- now\n# [x] \u2028', "é" * 2000])
def test_skill_md_is_valid_whatever_the_words(skill, description, tmp_path):
    odd = skill.changed(name="Hire_a Van!", description=description)
    (folder := tmp_path / odd.slug).mkdir()
    (folder / "SKILL.md").write_text(odd.markdown, encoding="utf-8")
    assert odd.slug == "hire-a-van" and skills_ref.validate(folder) == []


def test_a_skill_survives_json(skill):
    again = Skill.model_validate_json(skill.model_dump_json())
    assert (again.version, again.protocol) == (skill.version, skill.protocol)
    assert judged(tool_tasks.best_rated_within_two_limits, again, range(9, 14)) == {"right": 5}


def test_renaming_reaches_the_schema_the_steps_and_the_goal(skill):
    renamed = skill.renamed({"people": "party"})
    assert "{people}" not in renamed.markdown and "is at least {party}" in renamed.protocol
    sentence = "Hire the best rated van for at least 3 people, for at most $70"
    assert match_goal(sentence, [renamed])[1] == {"party": 3, "budget": 70}
    with pytest.raises(ProgramError, match="no input 'seats'"):
        skill.renamed({"seats": "party"})
    with pytest.raises(ProgramError, match="'budget' is declared twice"):
        skill.renamed({"people": "budget"})


BAD_EDITS = {
    r"steps\[1\].*rule": lambda steps: steps[1]["value"].update(rule="nicest"),
    r"steps\[2\].*tol": lambda steps: steps[2].update(tol="hire"),
    "Step 2: the rule first takes no 'by'": lambda steps: steps[1]["value"].update(rule="first"),
    "Step 2: no earlier step stores 'chosen'": lambda steps: steps.pop(1),
    "Step 2: there is no function 'eval'": lambda steps: steps[1]["value"]["records"][
        "test"
    ].update(function="eval"),
    "Step 3: there is no input 'van'": lambda steps: steps[2]["arguments"].update(
        van={"kind": "input", "name": "van"}
    ),
    "Step 4: a skill uploads only files that are given": lambda steps: steps.append(
        {"kind": "act", "verb": "upload", "value": {"kind": "const", "value": "notes.txt"}}
    ),
}


@pytest.mark.parametrize(("place", "edit"), BAD_EDITS.items())
def test_a_bad_edit_is_refused_with_its_place(skill, place, edit):
    program = skill.program.model_dump(mode="json")
    edit(program["steps"])
    with pytest.raises(ProgramError, match=place):
        skill.edited(program)


def test_an_edit_is_a_new_version(skill):
    program = skill.program.model_dump(mode="json")
    program["steps"][1]["value"]["rule"] = "lowest"
    edited = skill.edited(program)
    assert "lowest rating" in edited.protocol and edited.version != skill.version


def test_a_skill_that_calls_itself_is_stopped(skill):
    endless = skill.edited(Program(steps=(UseSkill(skill=skill.name),)))
    assert Simulated({}).run(endless, {}, {skill.name: endless}).code == "limit"


def test_skills_call_skills(lab):
    page = lab.open("market", seed=1)
    with page, page.record("Add the first mug", {"query": "mug"}) as recording:
        found = page.call("search_products", {"query": "mug"})["products"]
        page.call("add_to_cart", {"product_id": found[0]["id"]})
    one = lab.synthesize([recording.demo], name="add-the-first")
    use = UseSkill(skill=one.name, inputs={"query": Get(of=Var(name="want"), key="query")})
    loop = ForEach(into="want", items=Input(name="wants"), body=(use,))
    many = one.changed(
        name="add-many", goals=(), program=Program(inputs=(Parameter(name="wants"),), steps=(loop,))
    )
    with lab.open("market", seed=1) as page:
        run = lab.run(
            many, {"wants": [{"query": "lamp"}, {"query": "kettle"}, {"query": "zebra"}]}, page=page
        )
        added = [step.result["name"] for step in run.steps if step.tool == "add_to_cart"]
        assert [name.split()[-1].lower() for name in added] == ["lamp", "kettle"]
        assert page.state["cart"] == []  # rolled back
    assert (run.error.code, run.error.step) == ("no_match", 2) and one.name in run.error.message
    assert lab.run("Add the first lamp").ok
    with pytest.raises(sl.SkillLabError, match="No skill fits"):
        lab.run("Paint the first lamp")
