"""Sites that are only Python functions, to teach and run skills with no browser."""

import asyncio
import copy
import random
from collections import Counter
from dataclasses import dataclass, field
from itertools import count

from skilllab.core.demo import Demo
from skilllab.core.errors import StepError, ToolError
from skilllab.core.program.evaluator import evaluate
from skilllab.core.screen import Snapshot
from skilllab.core.site import Start
from skilllab.core.tool import Call, Tool
from skilllab.synthesis import synthesize

NUMBERS = count(1)


@dataclass
class Simulated:
    """A world of tools. One that raises `Refused` fails; those named in `reads` change nothing."""

    tools: dict
    reads: tuple = ()
    schemas: dict = field(default_factory=dict)
    calls: list = field(default_factory=list)

    def __call__(self, tool, /, **arguments):
        try:
            result, error = copy.deepcopy(self.tools[tool](**arguments)), None
        except Refused as refusal:
            result, error = None, str(refusal)
        self.calls.append(Call(tool=tool, arguments=arguments, result=result, error=error))
        if error:
            raise ToolError(tool, error)
        return result

    async def call(self, tool, arguments):
        return self(tool, **arguments)

    async def look(self):
        return Snapshot(url="about:blank")

    async def changes(self):
        return False

    @property
    def writes(self):
        done = (call for call in self.calls if call.tool not in self.reads and not call.error)
        return [(call.tool, call.arguments) for call in done]

    def demo(self, goal="", **inputs):
        name = f"demo-{next(NUMBERS)}"
        tools = [
            Tool(name=tool, description="", input_schema={"properties": properties})
            for tool, properties in self.schemas.items()
        ]
        start = Start(site="simulated", origin="http://localhost")
        return Demo(
            id=name, name=name, goal=goal, inputs=inputs, start=start, steps=self.calls, tools=tools
        )

    def run(self, skill, inputs, skills=None):
        """The output, or the `StepError` that stopped the run."""
        try:
            return asyncio.run(evaluate(skill.program, inputs, self, skills))
        except StepError as error:
            return error


class Refused(Exception):
    pass


class Unsolvable(Exception):
    """Raised by a script that finds nothing to do."""


@dataclass
class Lesson:
    """One seed of a task: a site, what is asked, and a script that does it."""

    site: Simulated
    goal: str
    inputs: dict
    script: object


def shown(task, seeds):
    """The demonstrations of the solvable seeds."""
    for seed in seeds:
        lesson = task(random.Random(seed))
        try:
            lesson.script(lesson.site)
        except Unsolvable:
            continue
        yield lesson.site.demo(lesson.goal, **lesson.inputs)


def taught(task, demos, first_seed=0):
    found = shown(task, count(first_seed))
    return synthesize([next(found) for _ in range(demos)], task.__name__)


def judged(task, skill, seeds):
    """How many runs were right, stopped without harm, or wrong."""
    tally = Counter()
    for seed in seeds:
        model, lesson = task(random.Random(seed)), task(random.Random(seed))
        try:
            wanted, solvable = model.script(model.site), True
        except Unsolvable:
            wanted, solvable = None, False
        output = lesson.site.run(skill, lesson.inputs)
        writes, due = lesson.site.writes, model.site.writes
        if isinstance(output, StepError):
            harmless = writes == due[: len(writes)]
            tally["wrong" if not harmless else "stopped" if solvable else "right"] += 1
        else:
            is_right = solvable and writes == due and wanted in (None, output)
            tally["right" if is_right else "wrong"] += 1
    return tally
