"""Where runs are made, and the work that can be sent there: in this process, or to a worker."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Protocol

from skilllab.core.applet import Applet
from skilllab.core.errors import SetupError
from skilllab.core.run import Run
from skilllab.core.site import Site
from skilllab.core.skill import Skill
from skilllab.core.values import Json
from skilllab.runtime.attempt import Attempt
from skilllab.runtime.runner import SkillAttempt
from skilllab.runtime.session import Session
from skilllab.runtime.stage import Stage
from skilllab.store import Workspace


@dataclass
class Live:
    """A run that is under way."""

    label: str
    is_real: bool = False
    """It may change something that lasts, so it must not be begun twice."""
    where: Session | Attempt | None = None

    @property
    def session(self) -> Session | None:
        """None until its page is open, and for a run on another machine."""
        return self.where.session if isinstance(self.where, Attempt) else self.where


class Work(Protocol):
    """Makes one run for each item that it is given. It can be pickled."""

    async def run(self, bench: "Bench", item: Any, live: Live) -> Run: ...


@dataclass(frozen=True)
class Bench:
    """The parts of a lab that work needs."""

    stage: Stage
    workspace: Workspace
    secrets: dict[str, str]
    page_of: Callable[[Session], Any]
    """Makes the blocking page that the user's functions get."""

    def serves(self, site: Site) -> bool:
        """Whether it is a bundled site or an applet, which each lab serves for itself."""
        return site.contained or self.stage.is_bundled(site.name)

    def applet_of(self, site: Site) -> Applet | None:
        """The user's own applet that a site shows."""
        return None if self.stage.is_bundled(site.name) else getattr(site, "applet", None)


class LostError(SetupError):
    """A run went down with its worker."""


@dataclass(frozen=True)
class RowWork:
    """Runs a skill on a row of inputs."""

    skill: Skill
    timeout: float
    seed: int | None
    login: str | None
    origins: Mapping[str, str] | None

    async def run(self, bench: Bench, item: dict[str, Json], live: Live) -> Run:
        where = (self.timeout, self.seed, self.login, self.origins)
        order = await bench.stage.order(self.skill.start, *where, None)
        live.where = attempt = SkillAttempt(order, self.skill, item)
        return await bench.stage.run(attempt)


def with_used(skills: Iterable[Skill], stored: Mapping[str, Skill]) -> list[Skill]:
    """These skills, and the stored ones that they run."""
    found = list({skill.version: skill for skill in skills}.values())
    for skill in found:
        found += [used for used in map(stored.get, skill.uses) if used and used not in found]
    return found
