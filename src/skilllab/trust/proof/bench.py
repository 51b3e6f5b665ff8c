"""The isolated place in which one case is tried."""

from abc import ABC, abstractmethod
from collections.abc import Mapping

from skilllab.browser import state
from skilllab.core.changes import changes
from skilllab.core.errors import StepError
from skilllab.core.run import Run
from skilllab.core.values import Json
from skilllab.runtime.secrets import concealed
from skilllab.runtime.session import TIMEOUT_SECONDS, Session

PASSING = ("cookies", "sessionStorage")
"""Parts of a browser's storage that hold a visit, not a site's data."""


class Unproved(Exception):
    """A case cannot go on, through no fault of what is being verified."""


class Bench(ABC):
    """Its methods raise `StepError` to fail the case, and `Unproved` to leave it open."""

    session: Session | None = None
    opted_in = False
    """The state that was last read is the site's own."""
    wrote = False
    """It may have written to a real server."""

    @abstractmethod
    async def open(self) -> None:
        """Sets `session` to a new one, on the page at which the case begins."""

    @abstractmethod
    async def restart(self) -> None:
        """Opens the page anew, so that only what was stored is left. It may replace `session`."""

    async def run(self, inputs: Mapping[str, Json]) -> Run:
        raise StepError("invalid_input", "Only a skill's suite can have a run step. Use call.")

    async def state(self) -> Json:
        """What the site's opt-in gives, or else what the browser has stored for it."""
        assert self.session
        reading = state.read(self.session.context)
        found = await self.session.within(TIMEOUT_SECONDS, "Reading the state", reading)
        self.opted_in = found.opted_in
        if found.opted_in:
            return found.data
        return {key: part for key, part in found.data.items() if key not in PASSING}

    async def changed(self, since: Json) -> list[str]:
        """All that is known to have changed since a state."""
        return [str(concealed(change)) for change in changes(since, await self.state())]

    async def check(self) -> None:
        """Is asked after each step, for faults that the step itself would not show."""
        return

    async def finish(self) -> None:
        """Is asked after the last step, for what the page had put off until then."""
        return

    def hint(self) -> str:
        """What else may explain a failed step."""
        return ""

    async def close(self) -> None:
        if self.session:
            await self.session.context.close()
