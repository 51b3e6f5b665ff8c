"""How much recording holds up a person's input: `python benchmarks/recording_delay.py`.

The page notes the time from each press of a button or key to its own handler.
"""

import statistics
import sys
import tempfile
import time
from pathlib import Path

import apps

import skilllab as sl

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from person import Person

WATCH = """window.delays = [];
for (const type of ["pointerdown", "keydown"]) {
  document.addEventListener(type, (event) => delays.push(performance.now() - event.timeStamp));
}"""


def delays(page):
    field, button = map(Person(page).point, ("#find input", "#find button"))
    page.evaluate("delays.length = 0")
    for _ in range(10):
        for act in (
            lambda: page.mouse.click(*field),
            lambda: page.keyboard.press("N"),
            lambda: page.mouse.click(*button),
        ):
            act()
            time.sleep(0.25)
    return page.evaluate("delays")


with apps.folder() as url, tempfile.TemporaryDirectory() as home, sl.Lab(home) as lab:
    for rows in (60, 4000):
        with lab.open(f"{url}shop.html?rows={rows}") as page:
            page.evaluate(WATCH)
            plain = delays(page)
            with page.record():
                recorded = delays(page)
            elements = page.evaluate("document.querySelectorAll('*').length")
        print(
            f"{elements} elements: median {statistics.median(recorded):.1f} ms, worst "
            f"{max(recorded):.1f} ms; not recording {statistics.median(plain):.1f} ms, "
            f"worst {max(plain):.1f} ms"
        )
