"""The front end's files, as the single texts that a notebook takes."""

import re
from functools import cache
from pathlib import Path

from skilllab.javascript import linked

WEB = Path(__file__).parent / "web"
CSS_PADDING = re.compile(r"/\*.*?\*/|\n *", re.DOTALL)


@cache
def script(view: str) -> str:
    """The module of that name, which exports `<view>View`, joined with all that it imports."""
    code = linked(WEB / "widget.js", *WEB.rglob(f"{view}.js"))
    return f"{code}export default widgetOf({view}View);"


@cache
def styles(*names: str) -> str:
    sheets = ((WEB / "styles" / f"{name}.css").read_text("utf-8") for name in ("base", *names))
    return CSS_PADDING.sub("", "".join(sheets))
