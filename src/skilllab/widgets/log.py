"""The inspector's log of calls."""

from skilllab.core.errors import UsageError
from skilllab.core.values import Json
from skilllab.runtime.calls import RecentCalls
from skilllab.widgets import wording

LOG_LIMIT = 500


class CallLog:
    """The latest calls. A view hears only the count, and asks for what it lacks."""

    def __init__(self, calls: RecentCalls) -> None:
        self._calls = calls

    async def log_from(self, start: int) -> dict[str, Json]:
        kept = self._calls.numbered()[-LOG_LIMIT:]
        entries = [wording.log_entry(index, call) for index, call in kept if index >= start]
        return {"entries": entries, "kept": len(kept), "end": self._calls.count}

    async def outcome(self, index: int) -> dict[str, Json]:
        if call := dict(self._calls.numbered()).get(index):
            return wording.outcome(call)
        raise UsageError("The log keeps only the latest calls, and no longer has this one.")
