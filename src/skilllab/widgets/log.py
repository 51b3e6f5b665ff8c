"""The inspector's log of calls."""

from collections import deque
from collections.abc import Iterable

from skilllab.core.errors import UsageError
from skilllab.core.tool import Call
from skilllab.core.values import Json
from skilllab.widgets import wording

LOG_LIMIT = 500


class CallLog:
    """The latest calls. A view hears only the count, and asks for what it lacks."""

    def __init__(self, calls: Iterable[Call]) -> None:
        self._kept = deque(enumerate(calls), maxlen=LOG_LIMIT)

    @property
    def count(self) -> int:
        return self._kept[-1][0] + 1 if self._kept else 0

    def add(self, call: Call) -> None:
        self._kept.append((self.count, call))

    async def log_from(self, start: int) -> dict[str, Json]:
        entries = [wording.log_entry(index, call) for index, call in self._kept if index >= start]
        return {"entries": entries, "kept": len(self._kept), "end": self.count}

    async def outcome(self, index: int) -> dict[str, Json]:
        if call := dict(self._kept).get(index):
            return wording.outcome(call)
        raise UsageError(f"The log keeps the last {LOG_LIMIT} calls. Look in page.calls.")
