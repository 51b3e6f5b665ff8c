"""The front end's files, as the single texts that a notebook takes."""

import re
from functools import cache
from pathlib import Path

from skilllab.browser.scripts import MODULE_SYNTAX

WEB = Path(__file__).parent / "web"
IMPORTED = re.compile(r'^import [^;]*? from "(.+)";', re.MULTILINE)
CSS_PADDING = re.compile(r"/\*.*?\*/|\n *", re.DOTALL)


@cache
def script(view: str) -> str:
    """The module of that name, which exports `<view>View`, joined with all that it imports.

    Top-level names must not repeat among them.
    """
    sources: dict[Path, str] = {}

    def add(module: Path) -> None:
        if module not in sources:
            sources[module] = source = module.read_text("utf-8")
            for imported in IMPORTED.findall(source):
                add((module.parent / imported).resolve())
            sources[module] = MODULE_SYNTAX.sub("", sources.pop(module))  # after its imports

    for module in (WEB / "widget.js", *WEB.rglob(f"{view}.js")):
        add(module.resolve())
    return "\n".join((*sources.values(), f"export default widgetOf({view}View);"))


@cache
def styles(*names: str) -> str:
    sheets = ((WEB / "styles" / f"{name}.css").read_text("utf-8") for name in ("base", *names))
    return CSS_PADDING.sub("", "".join(sheets))
