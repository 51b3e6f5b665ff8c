"""The modules of inpage/, joined into the scripts that Chromium runs in each document."""

import re
from functools import cache
from pathlib import Path

from skilllab.javascript import linked

WORLD = "skilllab"
"""The isolated world that holds our code. A page cannot see into it."""
BINDING = "tellLab"
SETTLE = "globalThis[Symbol.for('skilllab.settle')]"
"""The function that settle.js leaves in the page's world."""
UNREAD = re.compile(r"/\*\*.*?\*/|^ *//[^\n]*|^ +", re.MULTILINE | re.DOTALL)
"""Comments and indentation, which each new process would have to receive and scan."""


def _joined(*names: str) -> str:
    folder = Path(__file__).parent / "inpage"
    source = UNREAD.sub("", linked(*(folder / f"{name}.js" for name in names)))
    # One character beyond ASCII would double the size of every copy.
    return '"use strict";' + source.encode("ascii", "backslashreplace").decode()


@cache
def page_world() -> str:
    """The one script that must run beside the page's own."""
    return f"{SETTLE} || (() => {{{_joined('activity', 'requests', 'messages', 'settle')}}})()"


@cache
def lab_world(watched: bool) -> str:
    """Reading and acting; for a page that a person has open, also listening and viewing."""
    extra = ("listen", "typing", "viewer", "selectors") if watched else ("rehearse",)
    reading = ("events", "meaning", "memory", "snapshot")
    return _joined(*reading, "aim", "fields", "session", "stores", "hosting", *extra)
