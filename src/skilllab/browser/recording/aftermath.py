"""What a step turns out to have done, once the page has come to rest."""

from contextlib import suppress

from skilllab.browser.frame import Frame, ScriptError
from skilllab.browser.optin import NO_STATE, read_state
from skilllab.browser.prompts import Blocked
from skilllab.browser.protocol import Gone
from skilllab.browser.recording.timeline import Timeline
from skilllab.browser.screen import Screen
from skilllab.core.site import origin_of
from skilllab.core.tool import Tool
from skilllab.core.values import Json


class Aftermath:
    def __init__(self, screen: Screen, timeline: Timeline) -> None:
        self.state: Json = NO_STATE
        self.tools: dict[str, Tool] = {}
        """Every tool that has been on offer."""
        self.called = False
        """A call has been made since the last rest, which explains any change."""
        self._screen = screen
        self._context = context = screen.context
        self._failures = len(screen.failures)
        self._timeline = timeline
        self._surroundings: Json = None
        self._downloads = len(context.downloads.finished)
        self._visits = len(context.visited)
        self._frame_origins: set[str] = set()

    @property
    def origins(self) -> set[str]:
        """Those that a tab visited, and those of the frames that were used."""
        return {*self._context.visited[self._visits :], *self._frame_origins}

    def used(self, frame: Frame | None) -> None:
        if frame and frame.url.startswith("http"):
            self._frame_origins.add(origin_of(frame.url))

    async def read_state(self) -> None:
        with suppress(Blocked, Gone, ScriptError):
            self.state = await read_state(self._context)

    def attribute(self) -> None:
        """Puts what has changed since the last rest down to the latest steps."""
        context, last = self._context, self._timeline.last
        offered = [offer.tool for offer in context.webmcp.offers(context.tab)]
        self.tools |= {tool.name: tool for tool in offered}
        surroundings = self.state, context.tab.main.document, offered
        if surroundings != self._surroundings and not self.called:
            self._timeline.keep_since_last_call()
        self._surroundings, self.called = surroundings, False
        fresh = [path.name for path in context.downloads.finished[self._downloads :]]
        self._downloads += len(fresh)
        if fresh and last and last.action:
            last.change(downloads=(*last.action.downloads, *fresh))
            last.matters = True
        if (failed := self._screen.failures[self._failures :]) and last and last.action:
            last.change(failures=(*last.action.failures, *failed))
        self._failures += len(failed)
