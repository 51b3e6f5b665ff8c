"""Each kind of task, taught on a few seeds and judged on others."""

import pytest
import tool_tasks
import ui_tasks
from simulated import judged, taught

DEMOS = {"three_ways_by_an_input": 9}
"""Where five seeds do not show every branch."""


@pytest.mark.parametrize("task", tool_tasks.TASKS, ids=lambda task: task.__name__)
def test_with_tools(task):
    skill = taught(task, DEMOS.get(task.__name__, 5))
    assert judged(task, skill, range(1000, 1030)) == {"right": 30}, skill.protocol


@pytest.mark.parametrize("task", ui_tasks.TASKS, ids=lambda task: task.name)
def test_in_the_ui(lab, serve, task):
    url = serve({"index.html": task.html})
    skill = lab.synthesize(list(task.shown(lab, url)), name=task.name, save=False)
    outcomes = [task.outcome(lab, url, skill, seed) for seed in (102, 103)]
    assert outcomes == ["right", "right"], skill.protocol
