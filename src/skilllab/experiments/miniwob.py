"""MiniWoB++'s seeded tasks, each judged by its own page.

Only the package's pages and its fields.py are used. It is never imported, so it needs none of its
dependencies.
"""

import re
import runpy
from collections.abc import Callable, Iterable
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Literal, Protocol

from skilllab.core.errors import SetupError, UsageError
from skilllab.core.site import Site
from skilllab.core.values import Json
from skilllab.experiments.task import Task
from skilllab.runtime.background import wait

PREFIX = "miniwob/"
BEGIN = """(async () => {
  if (document.readyState !== "complete") await new Promise((go) => addEventListener("load", go));
  Math.seedrandom(%d);
  core.EPISODE_MAX_TIME = 2 ** 31 - 1;
  core.startEpisodeReal();
  // Take away the countdown, the score, the marks left by clicks and the offer of a second try.
  core.clearTimer();
  core.updateDisplay = () => {};
  core.cover_div.onclick = null;
  document.body.removeEventListener("click", core.canvasDrawClick);
  for (const part of document.querySelectorAll("#reward-display, #click-canvas")) {
    part.style.display = "none";
  }
  window.begunBySkilllab = true;
  return core.getUtterance();
})()"""
MARKS = "window.begunBySkilllab && WOB_DONE_GLOBAL ? [WOB_RAW_REWARD_GLOBAL] : []"
"""A reloaded page would mark another episode than the one that was asked for."""


class Evaluates(Protocol):
    def evaluate(self, expression: str, /) -> Json: ...


class MiniWoBTask(Task):
    """Each process serves the pages for itself, on loopback."""

    def __init__(self, name: str) -> None:
        if not (known := names()):
            raise SetupError("MiniWoB++ is not installed. Run: pip install --no-deps miniwob")
        if name not in known:
            raise UsageError(f"MiniWoB++ has no task {name!r}. See sl.tasks.names().")
        super().__init__(PREFIX + name, name, _setup, _check, isolated=True)

    @property
    def pool(self) -> tuple[Site]:
        name = self.name.removeprefix(PREFIX)
        return (Site(f"{_address()}miniwob/{name}.html", name=f"miniwob-{name}", sandbox=True),)


def names() -> list[str]:
    pages = (page for folder in _folders() for page in folder.glob("html/miniwob/*.html"))
    return sorted(page.stem for page in pages)


def marks(page: Evaluates) -> Literal["right", "wrong", "undone"]:
    """Only full marks are right."""
    given = page.evaluate(MARKS)
    return "right" if given == [1] else "wrong" if given else "undone"


def _setup(page: Evaluates, seed: int) -> tuple[str, dict[str, Json]]:
    said = page.evaluate(BEGIN % seed)
    name = Path(page.evaluate("location.pathname")).stem
    if isinstance(said, dict):  # a goal in free wording comes with its fields
        goal, fields = said["utterance"], said["fields"].items()
    else:
        extract = _extractors().get(name)
        goal, fields = said, extract(said) if extract else ()
    inputs: dict[str, Json] = {"target": []} if "checkboxes" in name else {}  # there may be none
    for key, value in fields:
        if numbered := re.fullmatch(r"(.+) \d+", key):
            inputs.setdefault(_identifier(numbered[1]), []).append(value)
        else:
            inputs[_identifier(key)] = value
    return goal, inputs


def _check(page: Evaluates) -> bool:
    return marks(page) == "right"


def _folders() -> list[Path]:
    """The package's, if it is installed."""
    spec = find_spec("miniwob")
    return [Path(spec.origin).parent] if spec and spec.origin else []


@cache
def _extractors() -> dict[str, Callable[[str], Iterable[tuple[str, Json]]]]:
    return dict(runpy.run_path(str(_folders()[0] / "fields.py"))["FIELD_EXTRACTORS"])


@cache
def _address() -> str:
    from starlette.staticfiles import StaticFiles

    from skilllab.sites.server import Server

    return wait(Server.start(StaticFiles(directory=_folders()[0] / "html"))).url


def _identifier(key: str) -> str:
    return re.sub(r"\W+", "_", key)
