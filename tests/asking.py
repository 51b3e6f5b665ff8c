"""Runs that need a person's leave, started in the background so that a test can decide."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from providers import StandIn, call, finish

import skilllab as sl
from skilllab.runtime.background import submit, wait
from skilllab.runtime.runner import SkillAttempt


def click(line):
    return lambda heard: call("ui_click", ref=heard.ref(line))


def fill(line, text):
    return lambda heard: call("ui_fill", ref=heard.ref(line), text=text)


class Errand:
    """An agent that follows a script on a page, and then finishes."""

    def __init__(self, lab, start_server, page, *script, timeout=120, **options):
        self.fake = StandIn(start_server, "openai", [*script, finish()])
        agent = sl.Agent(self.fake.model, **{"ui": True, "max_steps": 200} | options)
        pool = ThreadPoolExecutor(1)
        self._running = pool.submit(lab.run, agent, "Do it", page=page, timeout=timeout)
        pool.shutdown(wait=False)

    @property
    def run(self):
        return self._running.result(120)

    @property
    def told(self):
        """What each call gave the agent, once the run is over."""
        assert self.run
        return self.fake.heard[-1].results


def call_for(lab, asker, skill, inputs, page=None):
    """Starts a skill as a page's script or an outside client would. Gives the future run."""
    on = page and page.session
    order = wait(lab._stage.order(skill.start, 60, None, None, None, on))
    attempt = SkillAttempt(replace(order, asker=asker), skill, inputs)
    return submit(lab._stage.run(attempt, on))
