"""A page's latest calls, within a bound on their number and on their size."""

from collections import deque
from collections.abc import Iterator

from skilllab.core.tool import Call
from skilllab.core.values import encoded

MAX_CALLS = 1000
MAX_BYTES = 25_000_000
"""Of the results as JSON. As values they take several times as much memory."""


class RecentCalls:
    def __init__(self) -> None:
        self.count = 0
        """Of all that were ever made."""
        self._kept: deque[tuple[Call, int]] = deque()
        self._size = 0

    def append(self, call: Call) -> None:
        """The newest is always kept."""
        size = len(encoded(call.result))
        self._kept.append((call, size))
        self.count += 1
        self._size += size
        while len(self._kept) > (1 if self._size > MAX_BYTES else MAX_CALLS):
            self._size -= self._kept.popleft()[1]

    def numbered(self) -> list[tuple[int, Call]]:
        return list(enumerate(self, self.count - len(self._kept)))

    def __iter__(self) -> Iterator[Call]:
        return (call for call, _ in self._kept)
