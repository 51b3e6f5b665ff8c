"""The pages of the manual, and their fenced blocks."""

import re
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parents[2]
DOCS = sorted((ROOT / "docs").glob("*.md"))
FENCE = re.compile(r"^```(\w*) ?(.*)\n((?s:.*?))^```$", re.MULTILINE)


class Block(NamedTuple):
    language: str
    file: str
    """The name after the language, if the block shows a file."""
    text: str
    line: int


def blocks(page):
    text = page.read_text("utf-8")
    return [
        Block(*fence.groups(), text.count("\n", 0, fence.start()) + 1)
        for fence in FENCE.finditer(text)
    ]


def prose(page):
    return FENCE.sub("", page.read_text("utf-8"))
