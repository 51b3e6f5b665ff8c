"""A task: a site, a seeded set-up, a check of what came of a run, and a teardown."""

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from pydantic_core import to_jsonable_python

from skilllab.core.applet import Applet
from skilllab.core.errors import UsageError, require
from skilllab.core.site import Site
from skilllab.core.values import Json
from skilllab.experiments.callbacks import Callback

if TYPE_CHECKING:
    from skilllab.page import Page

BEFORE = ("page", "seed", "site")
AFTER = (*BEFORE, "goal", "inputs", "expected", "answer")


class Episode(NamedTuple):
    """What a set-up gives. No arm sees `expected`, which is for the check."""

    goal: str
    inputs: dict[str, Json]
    expected: Any

    @classmethod
    def of(cls, given: object) -> "Episode":
        match given:
            case str(goal) | (str(goal),):
                return cls(goal, {}, None)
            case (str(goal), Mapping() as inputs, *expected) if len(expected) < 2:
                return cls(goal, to_jsonable_python(dict(inputs)), next(iter(expected), None))
        raise UsageError(
            f"The set-up gave {given!r}. Return goal, or (goal, inputs), or (goal, inputs, "
            "expected), where the goal is a sentence and the inputs are a dict."
        )


class Task:
    """Its functions name what they need of: page, seed, site, goal, inputs, expected and answer.

    `site` may be a list: a pool of servers that hold the same application. Each serves one run at
    a time, unless `isolated` says that browser contexts share no data there.
    """

    def __init__(
        self,
        name: str,
        site: str | Site | Applet | Sequence[str | Site],
        setup: Callable[..., Any],
        check: Callable[..., Any],
        teardown: Callable[..., Any] | None = None,
        *,
        login: str | None = None,
        isolated: bool = False,
    ) -> None:
        if not (isinstance(name, str) and name.strip()):
            raise UsageError(f"{name!r} cannot name a task. Give some text first, then the site.")
        require("login", login, str | None, "the name of a saved login")
        self._pool = tuple(site) if isinstance(site, list | tuple) else (site,)
        if not self._pool or not all(isinstance(each, str | Site | Applet) for each in self._pool):
            raise UsageError(f"site is {site!r}. Give a name, an address, an sl.Site or a list.")
        self.name = name
        self.setup = Callback("setup", setup, BEFORE)
        self.check = Callback("check", check, AFTER)
        self.teardown = None if teardown is None else Callback("teardown", teardown, AFTER)
        self.login = login
        self.isolated = isolated

    @property
    def pool(self) -> tuple[Any, ...]:
        return self._pool

    @property
    def functions(self) -> list[Callable[..., Any]]:
        return [each.function for each in (self.setup, self.check, self.teardown) if each]

    @property
    def site(self) -> Any:
        """What to give `lab.open`."""
        return self.pool[0]

    def begin(self, page: "Page", seed: int) -> Episode:
        """Sets an open page up as for a run, to try the task or to demonstrate it."""
        episode = Episode.of(self.setup({"page": page, "seed": seed, "site": page.site}))
        if not self.setup.wants("page"):
            page.reload()
        page.session.seed = seed  # so that a demonstration knows what it was taught on
        return episode

    def judge(self, page: "Page", episode: Episode, answer: Json = None) -> bool:
        """The check's verdict on a page that `begin` set up."""
        facts = {"page": page, "seed": page.session.seed, "site": page.site, "answer": answer}
        try:
            return verdict_of(self.check(facts | episode._asdict()))
        except AssertionError:
            return False

    def __repr__(self) -> str:
        return f"<Task {self.name}>"


def verdict_of(result: object) -> bool:
    """Nothing else passes for a verdict: "wrong" and [False] are both truthy."""
    if result not in (True, False):
        raise UsageError(f"The check gave {result!r}. Return True or False.")
    return bool(result)
