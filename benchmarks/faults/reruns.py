"""Reruns the tutorials' cells: `python benchmarks/faults/reruns.py [PATTERN]`.

Each cell is run twice in a row, then all backwards, then all in order in a new kernel. Backwards,
a cell may end in one of skilllab's own errors. Otherwise it may end in none.
"""

import re
import sys
import tempfile
from pathlib import Path

import nbformat
from kernel import Broken, Kernel, check

sys.path.append(str(Path(__file__).parents[2] / "tests"))
from tutorials import TUTORIALS, fresh_start


def play(kernel, way, cells):
    for number, cell in cells:
        try:
            said = kernel.run(cell)
            if re.match(r"\w+Error: ", said):
                check(way == "backwards", said)
                print(f"  {way}, cell {number}: {said}", flush=True)
        except Broken as complaint:
            yield f"{way}, cell {number}: {complaint}"


def complaints(path, scratch):
    book = nbformat.read(path, as_version=4)
    cells = list(enumerate((c.source for c in book.cells if c.cell_type == "code"), start=1))
    twice = [cell for cell in cells for _ in range(2)]
    start = fresh_start(scratch)
    for ways in ({"twice": twice, "backwards": cells[::-1]}, {"after a restart": cells}):
        kernel = Kernel()
        try:
            kernel.run(start)
            for way, order in ways.items():
                yield from play(kernel, way, order)
        finally:
            kernel.end()


if __name__ == "__main__":
    broken = 0
    for path in (each for each in TUTORIALS if re.search("".join(sys.argv[1:]), each.name)):
        print(path.name, flush=True)
        with tempfile.TemporaryDirectory() as scratch:
            for complaint in complaints(path, Path(scratch)):
                broken += 1
                print(f"  BROKEN {complaint}", flush=True)
    sys.exit(bool(broken))
