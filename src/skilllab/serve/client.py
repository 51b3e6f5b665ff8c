"""Whoever asks for an operation, and what of the lab it can reach."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from skilllab.core.decision import new_id
from skilllab.core.site import Start

if TYPE_CHECKING:
    from skilllab.experiments import Job
    from skilllab.lab import Lab
    from skilllab.runtime.session import Session
    from skilllab.runtime.stage import Stage
    from skilllab.trust.desk import Desk
    from skilllab.trust.skills.publisher import SkillPublisher
    from skilllab.trust.skills.tools import PublishedTools


@dataclass(frozen=True)
class Client:
    """It is never the person: it has the desk, where one asks, and no means to decide."""

    name: str
    """The caller on a decision card."""
    lab: "Lab"
    desk: "Desk"
    stage: "Stage"
    publisher: "SkillPublisher"
    published: "PublishedTools"
    jobs: dict[str, "Job"]
    """Those that tools have started in this process, by id."""
    page: "Session | None" = None
    """Set if it asks from a site's own page."""
    waits: bool = True
    """Whether a call waits a while for the person's decision."""
    id: str = field(default_factory=new_id)
    """What a lease is granted to."""

    def may_see(self, start: Start, origins: tuple[str, ...]) -> bool:
        """A page learns only of what was taught on its own site alone, as the same user."""
        page = self.page
        return page is None or (
            start.site == page.site.name and not origins and start.login in (None, page.login)
        )
