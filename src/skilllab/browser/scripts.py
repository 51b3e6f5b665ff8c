"""The modules of inpage/, joined into the scripts that Chromium runs in each document."""

import re
from functools import cache
from importlib.resources import files

WORLD = "skilllab"
"""The isolated world that holds our code. A page cannot see into it."""
BINDING = "tellLab"
SETTLE = "globalThis[Symbol.for('skilllab.settle')]"
"""The function that settle.js leaves in the page's world."""
MODULE_SYNTAX = re.compile(r"^import [^;]*;$|^export ", re.MULTILINE)


def _joined(*names: str) -> str:
    folder = files("skilllab.browser") / "inpage"
    sources = ((folder / f"{name}.js").read_text(encoding="utf-8") for name in names)
    return '"use strict";' + MODULE_SYNTAX.sub("", "\n".join(sources))


@cache
def page_world() -> str:
    """The one script that must run beside the page's own."""
    return f"{SETTLE} || (() => {{{_joined('activity', 'requests', 'settle')}}})()"


@cache
def lab_world(watched: bool) -> str:
    """Reading and acting; for a page that a person has open, also listening and viewing."""
    extra = ("listen", "typing", "viewer", "selectors") if watched else ("rehearse",)
    reading = ("events", "meaning", "memory", "snapshot")
    return _joined(*reading, "aim", "fields", "session", "stores", "hosting", *extra)
