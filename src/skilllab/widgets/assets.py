"""The front end's files, as the single texts that a notebook takes."""

import re
from functools import cache
from pathlib import Path

from skilllab.browser.scripts import MODULE_SYNTAX

WEB = Path(__file__).parent / "web"
CSS_PADDING = re.compile(r"/\*.*?\*/|\n *", re.DOTALL)


@cache
def script() -> str:
    """Every module of web/ in one, so top-level names must not repeat across them."""
    sources = "\n".join(module.read_text("utf-8") for module in sorted(WEB.rglob("*.js")))
    return MODULE_SYNTAX.sub("", sources) + "\nexport default { render };"


@cache
def styles(*names: str) -> str:
    sheets = ((WEB / "styles" / f"{name}.css").read_text("utf-8") for name in ("base", *names))
    return CSS_PADDING.sub("", "".join(sheets))
