from importlib.util import find_spec

import pytest

import skilllab as sl
from skilllab.experiments.miniwob import MiniWoB


@pytest.fixture(scope="module")
def miniwob():
    if not find_spec("miniwob"):
        pytest.skip("needs: pip install --no-deps miniwob")
    with MiniWoB() as source:
        yield source


def test_a_task_is_taught_and_judged_by_its_page(lab, miniwob):
    site, demos = miniwob.site("enter-text"), []
    with lab.open(site) as page:
        for seed in range(2):
            page.goto(site.url)
            episode = miniwob.begin(page, seed)
            with page.record(goal=episode.goal, inputs=episode.inputs) as recording:
                page.keyboard.press("Tab")
                page.keyboard.type(episode.inputs["target"])
                page.click("Submit")
            demos.append(recording.demo)
        skill = lab.synthesize(demos, save=False)
        for typo, verdict in ("", "right"), ("x", "wrong"):
            page.goto(site.url)
            target = miniwob.begin(page, 1000).inputs["target"]
            assert miniwob.judge(page) == "undone"
            lab.run(skill, {"target": target + typo}, page=page)
            assert miniwob.judge(page) == verdict


def test_an_unknown_task_is_refused(miniwob):
    with pytest.raises(sl.UsageError, match=r"\.tasks"):
        miniwob.site("../core")
