"""Every feature through each interface, at the usual size and at ten times that.

Times are in ms, of one try. Growth of 10x is in step with the size. CPU (of all processes), stall
(the longest that the background loop was busy) and kB (of the output) are for the larger size.
The usual size goes first, so it also pays for whatever is imported on first use.
"""

import argparse
import sys
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

HERE = Path(__file__).parent
sys.path += [str(HERE.parent), str(HERE.parents[1] / "tests")]

import apps  # noqa: E402
from interfaces import NAMES, Interfaces  # noqa: E402
from stopwatch import Stopwatch  # noqa: E402
from subjects import SUBJECTS  # noqa: E402
from widgets.jupyter import chromium, jupyterlab  # noqa: E402

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--only", nargs="+", choices=SUBJECTS, default=SUBJECTS)
parser.add_argument("--through", nargs="*", choices=NAMES, default=NAMES, help="besides Python")
asked = parser.parse_args()

with ExitStack() as stack:
    home = Path(stack.enter_context(TemporaryDirectory()))
    depot = stack.enter_context(apps.folder(HERE))
    browser = stack.enter_context(chromium()) if {"widget", "webmcp"} & {*asked.through} else None
    notebook = stack.enter_context(jupyterlab(browser, home)) if "widget" in asked.through else None
    stopwatch = Stopwatch()
    print(__doc__.partition("\n\n")[2], end="")
    for name in asked.only:
        for times in (1, 10):
            folder = home / f"{name}-{times}"
            with Interfaces(folder, depot, stopwatch, asked.through, browser, notebook) as through:
                SUBJECTS[name](through, times)
        stopwatch.report(SUBJECTS[name].__doc__)
