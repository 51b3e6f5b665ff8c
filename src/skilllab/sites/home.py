"""A site's page as one response. Every run has a cold cache, so each further request costs."""

import re
from pathlib import Path

from starlette.responses import HTMLResponse
from starlette.routing import Route

from skilllab.javascript import linked

STYLESHEET = re.compile(r'<link rel="stylesheet" href="([^"]+)" ?/?>')
INCLUDE = re.compile(r"<!-- include (\S+) -->")
SCRIPT = re.compile(r'<script type="module" src="([^"]+)"></script>')


def home(package_file: str, **parts: str) -> Route:
    """The route to the `web/index.html` beside this file, with all that it needs inline.

    `<!-- include NAME -->` stands for one of `parts`, or else for the file of that name.
    """
    web = Path(package_file).parent / "web"

    def text(name: str) -> str:
        return parts.get(name) or (web / name).read_text("utf-8")

    html = INCLUDE.sub(lambda tag: text(tag[1]), text("index.html"))
    html = STYLESHEET.sub(lambda tag: f"<style>{text(tag[1])}</style>", html)
    html = SCRIPT.sub(lambda tag: f'<script type="module">{linked(web / tag[1])}</script>', html)
    return Route("/", HTMLResponse(html), methods=["GET"])
