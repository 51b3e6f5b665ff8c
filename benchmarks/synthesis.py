"""Scores skills made from the bundled sites' demonstrations by running them on unseen inputs.

    python benchmarks/synthesis.py [--cases N] [--site SITE] [--model NAME [--base-url URL]]

With a model, it also scores the program that the model proposes from the same demonstrations, and
the one that it drafts from a description alone. The site's state decides, never the run's claim.
"""

import argparse
import itertools
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

from real_model import model_of

import skilllab as sl
from skilllab.agents.authoring.author import Author
from skilllab.sites.factory import script as factory
from skilllab.sites.fulfilment import script as fulfilment
from skilllab.sites.market import script as market

UNSEEN_SEEDS = 100
"""The first seed that no demonstration uses."""
CASES_A_SEED = 5


@dataclass
class Task:
    site: str
    words: str
    lessons: list
    """For each demonstration, its seed and the arguments of `demonstrate`."""
    demonstrate: Callable
    cases: Callable
    """For a fresh page: inputs, each with a test of the end state, or None if a run must stop."""


def exactly(cases):
    return [(case.inputs, lambda state, case=case: state == case.end_state) for case in cases]


def motor(page):
    can = factory.solve(page.state) is not None
    return [({}, (lambda state: state["inventory"]["electric_motor"] > 0) if can else None)]


TASKS = (
    Task(
        "market",
        "Add to the cart the cheapest {query} that costs at most {budget} dollars.",
        [(1, lesson) for lesson in market.LESSONS],
        market.demonstrate,
        lambda page: exactly(market.unseen(page, CASES_A_SEED)),
    ),
    Task(
        "fulfilment",
        "Fulfil the order {order_id}: reserve each item, or its substitute if it is short of "
        "stock; gift-wrap it if it asks; make the packing slip; book the pickup for {slot}.",
        [(fulfilment.LESSON_SEED, lesson) for lesson in fulfilment.LESSONS],
        fulfilment.demonstrate,
        lambda page: exactly(fulfilment.unseen(page)[:CASES_A_SEED]),
    ),
    Task(
        "factory",
        f"{factory.GOAL}, from whatever the inventory and the deposits hold.",
        [(seed, ()) for seed in factory.LESSONS],
        factory.demonstrate,
        motor,
    ),
)


def unseen(lab, task):
    for seed in itertools.count(UNSEEN_SEEDS):
        with lab.open(task.site, seed=seed) as page:
            cases = task.cases(page)
        yield from ((seed, *case) for case in cases)


def verdict(lab, skill, seed, inputs, is_right):
    with lab.open(skill.start.site, seed=seed, sandbox=True) as page:
        run = lab.run(skill, inputs, page=page)
        if not run.ok:
            return "stopped" if is_right else "right"
        return "right" if is_right and is_right(page.state) else "wrong"


def makers(lab, task, model):
    """Each way of making the skill, by name. The demonstrations are recorded through the UI."""
    demos = []
    for seed, lesson in task.lessons:
        with lab.open(task.site, seed=seed) as page:
            demos.append(task.demonstrate(page, *lesson))

    def draft():
        with lab.open(task.site, seed=task.lessons[0][0]) as page:
            return lab.draft(task.words, page, task.site, model=model, save=False)

    yield "induction", lambda: lab.synthesize(demos, task.site, save=False)
    if model:
        yield "proposal", lambda: Author(model, {}).propose(demos, task.site)
        yield "description", draft


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, default=20)
    parser.add_argument("--site", action="append", choices=[task.site for task in TASKS])
    parser.add_argument("--model")
    parser.add_argument("--base-url")
    parser.add_argument("--max-tokens", type=int, default=4000, help="of a local model's reply")
    options = parser.parse_args()
    model = options.model and model_of(
        options.model, options.base_url, max_tokens=options.max_tokens
    )
    print("| Site | Made by | Right | Stopped | Wrong | Questions | Seconds to make | Tokens |")
    print("|---" * 8 + "|")
    with tempfile.TemporaryDirectory() as home, sl.Lab(home) as lab:
        for task in (task for task in TASKS if task.site in (options.site or [task.site])):
            cases = list(itertools.islice(unseen(lab, task), options.cases))
            for way, make in makers(lab, task, model):
                began = time.perf_counter()
                try:
                    skill = make()
                except (sl.SynthesisError, sl.ModelError) as error:
                    print(f"| {task.site} | {way} | 0/{len(cases)} | No skill: {error} |")
                    continue
                seconds = time.perf_counter() - began
                tally = Counter(verdict(lab, skill, *case) for case in cases)
                print(
                    f"| {task.site} | {way} | {tally['right']}/{len(cases)} | {tally['stopped']} "
                    f"| {tally['wrong']} | {len(skill.questions)} | {seconds:.2f} "
                    f"| {skill.tokens.total} |",
                    flush=True,
                )


if __name__ == "__main__":
    main()
