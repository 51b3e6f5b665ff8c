"""A long Market experiment whose kernel is killed once, and then its browser.

    python benchmarks/soak.py [--runs 2000] [--concurrency 4]

Both kills come in the first tenth, so that memory is followed in one kernel and one browser from
there to the end. The exit status is 1 if a run was lost or doubled, or a process was left behind.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress

import psutil

import skilllab as sl
from skilllab.sites.market import script

FIRST_SEED = 100
KERNEL = """
import sys
import skilllab as sl
folder, first, runs, concurrency = sys.argv[1], *map(int, sys.argv[2:])
with sl.Lab(folder) as lab:
    seeds = range(first, first + runs)
    task = sl.tasks.get("market")
    lab.experiment(task, {"skill": "buy"}, seeds, concurrency=concurrency, progress=False).wait()
    input()
"""


def teach(folder):
    with sl.Lab(folder) as lab, lab.open("market", seed=1) as page:
        lab.synthesize([script.demonstrate(page, *lesson) for lesson in script.LESSONS], "buy")


class Soak:
    def __init__(self, lab, options):
        self.lab, self.options = lab, options
        self.seen = set()
        """Every process that a kernel was seen to have."""

    def start(self):
        given = (self.lab.path, FIRST_SEED, self.options.runs, self.options.concurrency)
        command = [sys.executable, "-c", KERNEL, *map(str, given)]
        self.kernel = psutil.Popen(command, stdin=subprocess.PIPE, text=True)

    def reach(self, share):
        """Waits until this share of the runs has a verdict, and gives their number."""
        judged = "SELECT count(*) FROM runs WHERE NOT crashed"
        while (count := self.lab.workspace.runs.query(judged)[0][0]) < share * self.options.runs:
            if self.kernel.poll() is not None:
                sys.exit("The kernel ended by itself.")
            self.seen.update(self.kernel.children(recursive=True))
            time.sleep(0.2)
        return count

    def kill_browser(self):
        for process in self.kernel.children(recursive=True):
            with suppress(psutil.Error):
                if process.cmdline()[1:2] == ["--remote-debugging-pipe"]:
                    process.kill()

    def memory(self):
        """In MB: the kernel's own pages, and the browser's proportional share."""
        own, browser = self.kernel.memory_info(), 0
        for process in self.kernel.children(recursive=True):
            with suppress(psutil.Error):
                browser += process.memory_full_info().pss
        return (own.rss - own.shared) / 1e6, browser / 1e6

    def left_behind(self):
        """Polls, since psutil's own wait fails on a number that a thread has since been given."""
        deadline = time.monotonic() + 10
        while (alive := list(filter(is_alive, self.seen))) and time.monotonic() < deadline:
            time.sleep(0.2)
        return alive


def is_alive(process):
    with suppress(psutil.Error):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=2000)
    parser.add_argument("--concurrency", type=int, default=4)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        teach(folder)
        with sl.Lab(folder) as lab:
            soak, began = Soak(lab, options), time.perf_counter()
            soak.start()
            print(f"Killing the kernel at run {soak.reach(0.03)}")
            soak.kernel.kill()
            soak.kernel.wait()
            soak.start()
            print(f"Killing the browser at run {soak.reach(0.07)}")
            soak.kill_browser()
            print("| Run | Kernel, MB | Browser, MB |\n|---|---|---|")
            for tenth in range(1, 11):
                print("| {} | {:.0f} | {:.0f} |".format(soak.reach(tenth / 10), *soak.memory()))
            soak.kernel.communicate("\n")
            seconds, left = time.perf_counter() - began, soak.left_behind()
            stored, results = lab.runs.frame, lab.results("market")
            judged = Counter(stored.filter(~stored["crashed"])["seed"])
            lost = len(set(range(FIRST_SEED, FIRST_SEED + options.runs)) - judged.keys())
            doubled = judged.total() - len(judged)
            print(f"{results!r} in {seconds:.0f} s")
            print(f"Lost: {lost}. Doubled: {doubled}. Processes left: {len(left)}.")
            print(f"Made again after the browser's crash: {stored['crashed'].sum()}.")
    sys.exit(bool(lost or doubled or left))


if __name__ == "__main__":
    main()
