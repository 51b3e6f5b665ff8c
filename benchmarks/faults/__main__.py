"""Breaks each kind of work in each way: `python benchmarks/faults [PATTERN]`. Linux only.

It prints what the user would see, and exits with 1 if a promise of docs/failures.md was broken.
"""

import os
import re
import sys
import tempfile
import time
from pathlib import Path

import hangs
import midway
import neighbours
import saves
from kernel import Broken
from scene import Scene

PRIVATE = "SKILLLAB_FAULTS_HAVE_OWN_MOUNTS"
PARTS = midway, hangs, saves, neighbours


def held(name, case, scene):
    began = time.monotonic()
    try:
        verdict, said = "ok", case(scene)[:1200]
    except Broken as complaint:
        verdict, said = "BROKEN", complaint
    print(f"{verdict:6} {time.monotonic() - began:3.0f} s  {name}: {said}", flush=True)
    return verdict == "ok"


def main():
    wanted, began = re.compile("".join(sys.argv[1:])), time.monotonic()
    cases = [(name, case) for part in PARTS for name, case in part.cases() if wanted.search(name)]
    with tempfile.TemporaryDirectory() as folder, saves.small_disk(Path(folder, "disk")):
        scene = Scene(Path(folder))
        try:
            broken = sum(not held(name, case, scene) for name, case in cases)
        finally:
            scene.kernel.end()
    print(f"{len(cases)} cases in {time.monotonic() - began:.0f} s. Broken: {broken}.")
    sys.exit(bool(broken))


if __name__ == "__main__":
    if not os.environ.get(PRIVATE):  # start again, where no other process sees the mounts
        command = ["unshare", "--map-root-user", "--mount", sys.executable, *sys.argv]
        os.execvpe("unshare", command, os.environ | {PRIVATE: "1"})
    main()
