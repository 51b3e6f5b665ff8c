"""The inspector's log of calls."""

from collections import deque
from collections.abc import Iterable
from itertools import count

from skilllab.core.errors import UsageError
from skilllab.core.tool import Call
from skilllab.core.values import Json
from skilllab.widgets import wording

LOG_LIMIT = 500


class CallLog:
    """The latest calls. Views get a line for each, and ask for the rest when it is opened."""

    def __init__(self, calls: Iterable[Call]) -> None:
        self._indexes = count()
        self._kept: deque[tuple[dict[str, Json], Call]] = deque(maxlen=LOG_LIMIT)
        for call in calls:
            self.add(call)

    def add(self, call: Call) -> None:
        self._kept.append((wording.log_entry(next(self._indexes), call), call))

    @property
    def entries(self) -> list[dict[str, Json]]:
        return [entry for entry, _ in self._kept]

    async def outcome(self, index: int) -> dict[str, Json]:
        for entry, call in self._kept:
            if entry["index"] == index:
                return wording.outcome(call)
        raise UsageError(f"The log keeps the last {LOG_LIMIT} calls. Look in page.calls.")
