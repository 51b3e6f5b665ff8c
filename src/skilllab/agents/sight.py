"""What an agent is shown of the page: only what is within bounds, and no secret."""

from contextlib import suppress

from skilllab.agents.agent import Agent
from skilllab.core.chat import Outliner
from skilllab.core.errors import StepError
from skilllab.core.screen import Snapshot
from skilllab.runtime.attempt import Attempt, safe_picture
from skilllab.runtime.session import Session
from skilllab.runtime.world import LiveWorld

OUT_OF_BOUNDS = "The tab in front shows no page of this site."


class Sight:
    def __init__(self, agent: Agent, attempt: Attempt, session: Session) -> None:
        self.outliner = Outliner(attempt.order.site.origin)
        self._agent = agent
        self._attempt = attempt
        self._session = session
        self._seen: Snapshot | None = None
        self._outline = ""

    @property
    def may_look(self) -> bool:
        bounds = self._attempt.bounds
        return bool(bounds and bounds.allows(self._session.context.tab.main.url))

    async def news(self, world: LiveWorld) -> tuple[str, tuple[bytes, ...]]:
        """The page's outline if that has changed, and its picture, for an agent that has them."""
        await world.settle()
        text, picture, before = "", None, self._outline
        if self._agent.ui or self._session.context.prompts.dialog:
            text = await self.outline(world)
        if self._agent.screenshots and self.may_look:
            with suppress(StepError):  # a dialog is open
                picture = await safe_picture(self._session)
        return text * (text != before), (picture,) if picture else ()

    async def outline(self, world: LiveWorld, part: int = 1) -> str:
        self._seen = page = await world.look()
        shown = (
            self.outliner.show(self._attempt.mask(page), part) if self.may_look else OUT_OF_BOUNDS
        )
        context = self._session.context
        if len(context.tabs) > 1:
            shown += (
                f"\nThis is tab {context.tabs.index(context.tab)} of {len(context.tabs)}, from 0."
            )
        self._outline = shown if part == 1 else self._outline
        return shown

    def check_unchanged(self, page: Snapshot, ref: int) -> None:
        """Pages reuse elements, so one may have come to mean something else since it was shown."""
        seen = self._seen
        if not (seen and seen.has(ref) and page.has(ref)):
            raise StepError("target_missing", "That element is no longer on the page.")
        if seen.describe(ref) != page.describe(ref):
            message = f"That element is now {page.describe(ref)}. Nothing was done."
            raise StepError("target_missing", message)
