"""Whoever asks for an operation, and what of the lab it can reach."""

from collections.abc import Coroutine
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, TypeVar

from skilllab.core.decision import new_id
from skilllab.core.site import Start
from skilllab.runtime.background import submit

if TYPE_CHECKING:
    from skilllab.lab import Lab
    from skilllab.runtime.session import Session
    from skilllab.runtime.stage import Stage
    from skilllab.trust.desk import Desk
    from skilllab.trust.skills.publisher import SkillPublisher
    from skilllab.trust.skills.tools import PublishedTools

T = TypeVar("T")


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
    page: "Session | None" = None
    """Set if it asks from a site's own page."""
    waits: bool = True
    """Whether a call waits a while for the person's decision."""
    id: str = field(default_factory=new_id)
    """What a lease is granted to."""
    call: Future[None] = field(default_factory=Future)
    """Is cancelled if the client gives up on the call that is being answered."""

    def wait(self, asking: Coroutine[Any, Any, T]) -> T:
        """Blocks on work that may show a card, which goes if the client gives up."""
        answer = submit(asking)
        self.call.add_done_callback(lambda _: answer.cancel())
        return answer.result()

    def may_see(self, start: Start, origins: tuple[str, ...]) -> bool:
        """A page learns only of what was taught on its own site alone, as the same user."""
        page = self.page
        return page is None or (
            start.site == page.site.name and not origins and start.login in (None, page.login)
        )
