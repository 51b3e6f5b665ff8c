"""A Python process that runs cells as a notebook's kernel does, and can be killed."""

import ast
import json
import os
import re
import select
import signal
import subprocess
import sys
import tempfile
import time
import traceback
from contextlib import suppress
from pathlib import Path

import psutil

PATIENCE = 120
DASKS_OWN = re.compile("resource_tracker|dask-scratch-space")


class Broken(Exception):
    """A promise of docs/failures.md was not kept."""


def check(holds, complaint):
    if not holds:
        raise Broken(complaint)


def eventually(look, what, seconds=PATIENCE):
    deadline = time.monotonic() + seconds
    while not (found := look()):
        check(time.monotonic() < deadline, f"never saw {what}")
        time.sleep(0.02)
    return found


def arguments(process):
    with suppress(psutil.Error):
        return " ".join(process.cmdline()).split()
    return []


class Kernel:
    def __init__(self):
        self._folder = tempfile.TemporaryDirectory()
        self._temporary = Path(self._folder.name, "t")
        self._temporary.mkdir()
        self._log = Path(self._folder.name, "log")
        self._seen, self._lines_read = set(), 0
        with self._log.open("w") as log:
            self.process = psutil.Popen(
                [sys.executable, __file__],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                env=os.environ | {"TMPDIR": str(self._temporary)},
                start_new_session=True,
            )

    @property
    def alive(self):
        return self.process.poll() is None

    def start(self, cell):
        self.process.stdin.write(f"{json.dumps(cell)}\n".encode())
        self.process.stdin.flush()

    def finish(self):
        """The value of the cell's last line, or the clear error that it raised."""
        check(select.select([self.process.stdout], [], [], PATIENCE)[0], "the cell hangs")
        if not (line := self.process.stdout.readline()):
            self.process.wait()
            return "the kernel has ended"
        is_clear, said = json.loads(line)
        check(is_clear, said)
        return said

    def run(self, cell):
        self.start(cell)
        return self.finish()

    def expect(self, cell):
        """The cell's last line must be true."""
        check((said := self.run(cell)) == "True", f"{cell.strip()} gave {said}")

    def warnings(self):
        """Those that are new since the last look."""
        lines = self._log.read_text().splitlines()
        new, self._lines_read = lines[self._lines_read :], len(lines)
        return "".join(
            f" Warning:{each.split('Warning:')[1]}" for each in new if "Warning:" in each
        )

    def processes(self, *words):
        """Its descendants whose command has all these arguments."""
        self._seen.update(found := self.process.children(recursive=True))
        return [each for each in found if set(words) <= set(arguments(each))]

    def check_tidy(self):
        """For when its lab has closed, or it has ended."""

        def left():
            running = [" ".join(arguments(each)) for each in self._seen]
            found = [*running, *(path.name for path in self._temporary.iterdir())]
            return [each[:200] for each in found if each and not DASKS_OWN.search(each)]

        if self.alive:
            self.processes()
        try:
            eventually(lambda: not left(), "", 15)
        except Broken:
            raise Broken(f"left behind: {left()}") from None
        said = self._log.read_text()
        check("Traceback" not in said, f"it printed {said[-2500:]}")

    def end(self):
        if self.alive:
            self.processes()
        for process in (self.process, *self._seen):
            with suppress(psutil.Error):
                process.kill()
        self.process.wait()
        self._folder.cleanup()


def _outcome(cell, names):
    from skilllab import SkillLabError

    *statements, last = ast.parse(cell).body
    if not isinstance(last, ast.Expr):
        statements, last = [*statements, last], ast.parse("None").body[0]
    try:
        signal.signal(signal.SIGINT, signal.default_int_handler)
        exec(compile(ast.Module(statements, []), "cell", "exec"), names)
        return True, repr(eval(compile(ast.Expression(last.value), "cell", "eval"), names))
    except (SkillLabError, KeyboardInterrupt) as error:
        return True, f"{type(error).__name__}: {error}"
    except Exception:
        return False, traceback.format_exc()[-2500:]
    finally:
        signal.signal(signal.SIGINT, lambda *_: None)


if __name__ == "__main__":
    import cells

    replies, sys.stdout = sys.stdout, sys.stderr
    for line in sys.stdin:
        print(json.dumps(_outcome(json.loads(line), vars(cells))), file=replies, flush=True)
