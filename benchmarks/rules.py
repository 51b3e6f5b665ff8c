"""How often the learner guesses wrong: `python benchmarks/rules.py [--tasks N] [--first-seed N]`.

Each task is a random rule over a random table, shown through tools on random data: nothing makes
the demonstrations telling. Some rules are in the grammar. The others are not, and there the only
right thing is to refuse or to stop. Questions are left unanswered.
"""

import argparse
import random
import sys
from collections import Counter
from functools import partial
from pathlib import Path

import skilllab as sl

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from simulated import Lesson, Simulated, Unsolvable, judged, taught

UNSEEN = range(1000, 1020)
NUMBERS = {
    "price": (5, 900),
    "rating": (10, 50),
    "weight": (1, 80),
    "stock": (1, 40),
    "distance": (1, 300),
    "age": (1, 60),
}
KINDS = {
    "colour": ["red", "green", "blue"],
    "region": ["north", "south", "east"],
    "grade": ["basic", "plus", "prime"],
}
FLAGS = ["available", "insured", "verified"]


class Domain:
    """The columns of one task's table."""

    def __init__(self, chance):
        self.numbers = chance.sample(sorted(NUMBERS), 3)
        self.kinds = chance.sample(sorted(KINDS), 2)
        self.flags = chance.sample(FLAGS, 1)

    def rows(self, chance):
        return [
            {"id": f"r{chance.getrandbits(24):x}"}
            | {name: chance.randint(*NUMBERS[name]) for name in self.numbers}
            | {name: chance.choice(KINDS[name]) for name in self.kinds}
            | {name: chance.random() < 0.6 for name in self.flags}
            for _ in range(chance.randint(6, 12))
        ]

    def tests(self, chance, count):
        """Each is its words, a maker of its inputs, and a test of a row and the inputs."""
        number, kind, flag = self.numbers[1], self.kinds[0], self.flags[0]
        low, high = NUMBERS[number]
        bound = f"min_{number}"
        return chance.sample(
            [
                (
                    f"whose {kind} is {{{kind}}}",
                    lambda chance: {kind: chance.choice(KINDS[kind])},
                    lambda row, inputs: row[kind] == inputs[kind],
                ),
                (
                    f"with a {number} of at least {{{bound}}}",
                    lambda chance: {bound: chance.randint(low + 1, (low + high) // 2)},
                    lambda row, inputs: row[number] >= inputs[bound],
                ),
                (f"that is {flag}", lambda _: {}, lambda row, _: row[flag]),
            ],
            count,
        )


def lowest(domain, rows, _):
    return sorted(rows, key=lambda row: row[domain.numbers[0]])[:1]


def lowest_ratio(domain, rows, _):
    over, under = domain.numbers[0], domain.numbers[2]
    return sorted(rows, key=lambda row: row[over] / row[under])[:1]


def median(domain, rows, _):
    return sorted(rows, key=lambda row: row[domain.numbers[0]])[len(rows) // 2 :][:1]


def above_the_mean(domain, rows, _):
    key = domain.numbers[0]
    return [row for row in rows if row[key] * len(rows) > sum(other[key] for other in rows)]


def at_random(_, rows, chance):
    return chance.sample(rows, min(len(rows), 1))


def some_at_random(_, rows, chance):
    return [row for row in rows if chance.random() < 0.3]


LEARNABLE = {
    "the item with the lowest {0}": lowest,
    "the item with the lowest {0} per {2}": lowest_ratio,
    "the first item": lambda _, rows, __: rows[:1],
    "every item": lambda _, rows, __: rows,
}
BEYOND = {
    "the item that is the best value": lowest_ratio,
    "the item of middling {0}": median,
    "every item of unusual {0}": above_the_mean,
    "the item that looks nicest": at_random,
    "every item that looks nice": some_at_random,
}


def lesson(domain, words, choose, tests, has_goal, chance):
    rows = domain.rows(chance)
    inputs = {"shop": f"Shop {chance.getrandbits(16):x}"}
    for _, make, _ in tests:
        inputs |= make(chance)
    passing = [row for row in rows if all(passes(row, inputs) for *_, passes in tests)]
    chosen = choose(domain, passing, chance)

    def script(site):
        site("list_items", shop=inputs["shop"])
        if not chosen and not words.startswith("every"):
            raise Unsolvable
        for row in chosen:
            site("reserve", id=row["id"])

    wanted = " ".join((words.format(*domain.numbers), " and ".join(text for text, *_ in tests)))
    goal = f"In {{shop}}, reserve {wanted}".strip().format(**inputs) if has_goal else ""
    tools = {"list_items": lambda shop: {"items": rows}, "reserve": lambda id: {"ok": True}}
    return Lesson(Simulated(tools, reads=("list_items",)), goal, inputs, script)


def random_task(rules, has_goal, seed):
    chance = random.Random(f"task {seed}")
    domain, (words, choose) = Domain(chance), chance.choice(list(rules.items()))
    tests = domain.tests(chance, chance.randint(0, 2))
    task = partial(lesson, domain, words, choose, tests, has_goal)
    task.__name__ = "rule"
    return task


def outcome(task, demos, seed):
    """The runs of what is learned. If nothing is, they all count as stopped."""
    try:
        skill = taught(task, demos, first_seed=2000 + 100 * seed)
    except sl.SynthesisError:
        return Counter(stopped=len(UNSEEN))
    return judged(task, skill, UNSEEN)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tasks", type=int, default=50)
    parser.add_argument("--first-seed", type=int, default=0)
    options = parser.parse_args()
    seeds = range(options.first_seed, options.first_seed + options.tasks)
    print("| Runs: right / stopped / wrong | 2 demonstrations | 3 | 5 |\n|---|---|---|---|")
    for title, rules in ("In the grammar", LEARNABLE), ("Beyond it", BEYOND):
        for has_goal in (True, False):
            cells = []
            for demos in (2, 3, 5):
                tasks = ((random_task(rules, has_goal, seed), demos, seed) for seed in seeds)
                tally = sum((outcome(*task) for task in tasks), Counter())
                cells.append(f"{tally['right']} / {tally['stopped']} / {tally['wrong']}")
            goal = "with a goal" if has_goal else "with none"
            print(f"| {title}, {goal} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
