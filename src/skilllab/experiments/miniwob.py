"""MiniWoB++ as a source of seeded tasks, each judged by its own page.

Only the package's pages and its fields.py are used. It is never imported, so it needs none of its
dependencies.
"""

import re
import runpy
from collections.abc import Iterable
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Literal, Protocol, Self

from starlette.staticfiles import StaticFiles

from skilllab.core.errors import SetupError, UsageError
from skilllab.core.site import Site
from skilllab.core.values import Json
from skilllab.runtime.background import wait
from skilllab.sites.server import Server

Verdict = Literal["right", "wrong", "undone"]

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
  return core.getUtterance();
})()"""


class Evaluates(Protocol):
    def evaluate(self, expression: str, /) -> Json: ...


@dataclass(frozen=True)
class Episode:
    goal: str
    inputs: dict[str, Json]


class MiniWoB:
    """Serves the tasks on loopback until it is closed."""

    def __init__(self) -> None:
        spec = find_spec("miniwob")
        if spec is None or spec.origin is None:
            raise SetupError("MiniWoB++ is not installed. Run: pip install --no-deps miniwob")
        package = Path(spec.origin).parent
        self._extractors = runpy.run_path(str(package / "fields.py"))["FIELD_EXTRACTORS"]
        self.tasks = tuple(sorted(page.stem for page in package.glob("html/miniwob/*.html")))
        self._server = wait(Server.start(StaticFiles(directory=package / "html")))

    def site(self, task: str) -> Site:
        if task not in self.tasks:
            raise UsageError(f"MiniWoB++ has no task {task!r}. Their names are in `.tasks`.")
        return Site(f"{self._server.url}miniwob/{task}.html", name=f"miniwob-{task}", sandbox=True)

    def begin(self, page: Evaluates, seed: int, lists: Iterable[str] = ()) -> Episode:
        """Starts an episode on a task's page. `lists` names list inputs that may be empty."""
        said = page.evaluate(BEGIN % seed)
        if isinstance(said, dict):  # a goal in free wording comes with its fields
            goal, fields = said["utterance"], said["fields"].items()
        else:
            extract = self._extractors.get(Path(page.evaluate("location.pathname")).stem)
            goal, fields = said, extract(said) if extract else ()
        inputs: dict[str, Json] = {name: [] for name in lists}
        for key, value in fields:
            if numbered := re.fullmatch(r"(.+) \d+", key):
                inputs.setdefault(_identifier(numbered[1]), []).append(value)
            else:
                inputs[_identifier(key)] = value
        return Episode(goal, inputs)

    def judge(self, page: Evaluates) -> Verdict:
        """Only full marks are right."""
        is_done, reward = page.evaluate("[WOB_DONE_GLOBAL, WOB_RAW_REWARD_GLOBAL]")
        if not is_done:
            return "undone"
        return "right" if reward == 1 else "wrong"

    def close(self) -> None:
        wait(self._server.close())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<MiniWoB: {len(self.tasks)} tasks>"


def _identifier(key: str) -> str:
    return re.sub(r"\W+", "_", key)
