"""MiniWoB++: `python benchmarks/miniwob_suite [TASK ...]`, after `pip install --no-deps miniwob`.

Each task is taught on its first five seeds and run on unseen ones, in three ways: the skill with
the task's inputs, the skill from the goal sentence alone, and a literal replay of the first
demonstration. The page is the judge. A run is wrong if it loses marks or claims a false success.
"""

import argparse
import tempfile
from collections import Counter
from contextlib import closing, contextmanager

from demonstrators import DEMONSTRATORS
from hands import Hands

import skilllab as sl
from skilllab.experiments.miniwob import marks
from skilllab.synthesis import match_goal

TEACHING_SEEDS = range(5)
FIRST_UNSEEN_SEED = 1000
SOLVED = 0.95
TIMEOUT = 15
WAYS = ("skill", "goal", "literal")


class Taped:
    """A page whose mouse and keyboard are copied to a tape, for the literal replay."""

    def __init__(self, real, tape, path=()):
        self.real, self.tape, self.path = real, tape, path

    def __getattr__(self, name):
        return Taped(getattr(self.real, name), self.tape, (*self.path, name))

    def __call__(self, *args):
        if self.path[0] in ("mouse", "keyboard"):
            self.tape.append((self.path, args))
        return self.real(*args)


class Trial:
    def __init__(self, lab, task):
        self.lab, self.task = lab, task
        self.source = sl.tasks.get(f"miniwob/{task}")
        self.site = self.source.site
        self.page = lab.open(self.site)
        self.tape = []

    @contextmanager
    def open(self):
        self.page.goto(self.site.url)
        yield self.page

    def close(self):
        self.page.close()

    def demonstrate(self, seed):
        with self.open() as page:
            episode = self.source.begin(page, seed)
            hands = Hands(page if seed else Taped(page, self.tape))
            name = f"{self.task}-{seed}"
            with page.record(goal=episode.goal, inputs=episode.inputs, name=name) as recording:
                DEMONSTRATORS[self.task](hands, **episode.inputs)
            if marks(page) != "right":
                raise sl.RecordingError(f"demonstration {seed} did not do the task")
            return recording.demo

    def attempt(self, seed, act):
        """`act(page, episode)` says whether it succeeded, or gives None if it cannot tell."""
        with self.open() as page:
            episode = self.source.begin(page, seed)
            claimed, verdict = act(page, episode), marks(page)
        if verdict == "wrong" or (claimed and verdict != "right"):
            return episode, "wrong"
        return episode, "right" if verdict == "right" and claimed is not False else "stopped"

    def replay(self, page, _):
        for (device, method), args in self.tape:
            page.snapshot()
            getattr(getattr(page, device), method)(*args)
        page.snapshot()

    def outcomes(self, skill, seed):
        """With the task's inputs, and with those read from its goal if they are any different."""

        def run(page, inputs):
            return self.lab.run(skill, inputs, page=page, timeout=TIMEOUT).ok

        episode, given = self.attempt(seed, lambda page, episode: run(page, episode.inputs))
        try:
            _, read = match_goal(episode.goal, [skill])
        except sl.SkillLabError:
            return given, "stopped"
        if read == episode.inputs:
            return given, given
        return given, self.attempt(seed, lambda page, _: run(page, read))[1]

    def tallies(self, runs, literal_runs):
        seeds = range(FIRST_UNSEEN_SEED, FIRST_UNSEEN_SEED + runs)
        try:
            skill = self.lab.synthesize(list(map(self.demonstrate, TEACHING_SEEDS)), name=self.task)
        except sl.SkillLabError as error:
            pairs, note = [("stopped", "stopped")] * runs, f"not learned: {str(error)[:70]}"
        else:
            pairs, note = [self.outcomes(skill, seed) for seed in seeds], ""
        literal = [self.attempt(seed, self.replay)[1] for seed in seeds[:literal_runs]]
        columns = map(Counter, (*zip(*pairs, strict=True), literal))
        return dict(zip(WAYS, columns, strict=True)), note


def cells(tallies):
    return " | ".join(f"{t['right']} / {t['stopped']} / {t['wrong']}" for t in tallies.values())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", nargs="*", default=sorted(DEMONSTRATORS))
    parser.add_argument("--runs", type=int, default=50, help="unseen seeds for each task")
    parser.add_argument("--literal-runs", type=int, help="fewer seeds for the literal replay")
    options = parser.parse_args()
    if unknown := set(options.tasks) - DEMONSTRATORS.keys():
        parser.error(f"no demonstrator for {', '.join(sorted(unknown))}")
    totals, solved = {way: Counter() for way in WAYS}, Counter()
    print(f"| Task (right / stopped / wrong) | {' | '.join(WAYS)} | |")
    print("|---" * (len(WAYS) + 2) + "|")
    with tempfile.TemporaryDirectory() as folder, sl.Lab(folder) as lab:
        for task in options.tasks:
            with closing(Trial(lab, task)) as trial:
                tallies, note = trial.tallies(options.runs, options.literal_runs)
            for way, tally in tallies.items():
                totals[way] += tally
                solved[way] += tally["right"] >= SOLVED * tally.total()
            print(f"| {task} | {cells(tallies)} | {note} |", flush=True)
    print(f"| All runs | {cells(totals)} | |\n")
    for way, total in totals.items():
        if total:
            share, tasks = total["wrong"] / total.total(), len(options.tasks)
            print(f"{way}: {solved[way]} of {tasks} tasks solved, {share:.2%} of runs wrong")


if __name__ == "__main__":
    main()
