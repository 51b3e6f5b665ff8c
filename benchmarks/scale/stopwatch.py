"""Measures rows at two sizes, and prints them side by side."""

import asyncio
import json
import time
from contextlib import suppress
from typing import NamedTuple

import psutil

from skilllab.runtime.background import submit

BEAT_SECONDS = 0.005
HEADER = f"{'':<34}{'through':<9}{'usual':>8}{'10x':>8}{'growth':>8}{'CPU':>8}{'stall':>7}{'kB':>7}"


class Measure(NamedTuple):
    seconds: float
    processor: float
    """Of this process and all that it started, browsers and kernels included."""
    stall: float
    """The longest that the background loop of this process worked without a pause."""
    size: int | None


class Stopwatch:
    def __init__(self):
        self._rows = {}
        self._stall = 0
        submit(self._beat())

    def __call__(self, feature, interface, work, *, is_output=False):
        """Times `work`, and gives what it gave. The size of an output is noted too."""
        used, self._stall, began = _processor(), 0, time.perf_counter()
        value = work()
        seconds = time.perf_counter() - began
        size = len(json.dumps(value)) if is_output else None
        measure = Measure(seconds, _processor() - used, self._stall, size)
        self._rows.setdefault((feature, interface), []).append(measure)
        return value

    def report(self, title):
        print(f"\n{title}\n{HEADER}")
        for (feature, interface), (usual, large) in self._rows.items():
            size = "" if large.size is None else f"{large.size / 1000:.0f}"
            print(
                f"  {feature:<32}{interface:<9}{usual.seconds * 1000:>8.0f}"
                f"{large.seconds * 1000:>8.0f}{large.seconds / usual.seconds:>7.1f}x"
                f"{large.processor * 1000:>8.0f}{large.stall * 1000:>7.0f}{size:>7}",
                flush=True,
            )
        self._rows.clear()

    async def _beat(self):
        while True:
            before = time.thread_time()
            await asyncio.sleep(BEAT_SECONDS)
            self._stall = max(self._stall, time.thread_time() - before)


def _processor():
    total = 0
    for process in (psutil.Process(), *psutil.Process().children(recursive=True)):
        with suppress(psutil.Error):
            total += sum(process.cpu_times()[:4])
    return total
