from importlib.util import find_spec

import pytest

import skilllab as sl

pytestmark = pytest.mark.skipif(
    not find_spec("miniwob"), reason="needs: pip install --no-deps miniwob"
)


def enter(page, text):
    page.keyboard.press("Tab")
    page.keyboard.type(text)
    page.click("Submit")


def test_a_task_is_taught_and_judged_by_its_page(lab):
    task, demos = sl.tasks.get("miniwob/enter-text"), []
    for seed in range(2):
        with lab.open(task.site) as page:
            episode = task.begin(page, seed)
            assert not task.judge(page, episode)
            with page.record(goal=episode.goal, inputs=episode.inputs) as recording:
                enter(page, episode.inputs["target"])
            assert task.judge(page, episode)
        demos.append(recording.demo)
    skill = lab.synthesize(demos, save=False)
    arms = {
        "skill": skill,
        "from the goal": sl.Arm(skill, given="goal"),
        "literal": demos[0],
        "typo": lambda page, inputs: enter(page, inputs["target"] + "x"),
    }
    results = lab.experiment(task, arms, [1, 1000]).wait()
    assert results.frame.select("seed", "given", "success", "error").rows() == [
        (1000, "inputs", True, None),
        (1000, "goal", True, None),
        (1000, "nothing", False, None),
        (1000, "inputs", False, None),
    ]


def test_an_unknown_task_is_refused():
    assert "miniwob/click-button" in sl.tasks.names()
    with pytest.raises(sl.UsageError, match=r"tasks\.names"):
        sl.tasks.get("miniwob/../core")
