"""A run's time, which stands still while it waits for a person."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager


class Clock:
    def __init__(self) -> None:
        self._waits = 0
        self._stopped_at = 0.0
        self.lost = 0.0
        """The seconds for which it has stood."""
        self._deadlines: dict[asyncio.Timeout, float] = {}

    @property
    def is_stopped(self) -> bool:
        return self._waits > 0

    def now(self) -> float:
        wall = self._stopped_at if self._waits else asyncio.get_running_loop().time()
        return wall - self.lost

    @asynccontextmanager
    async def timeout(self, seconds: float) -> AsyncIterator[asyncio.Timeout]:
        async with asyncio.timeout(None) as deadline:
            self._deadlines[deadline] = self.now() + seconds
            self._schedule()
            try:
                yield deadline
            finally:
                self._deadlines.pop(deadline, None)

    def expire(self, deadline: asyncio.Timeout) -> None:
        """Ends a timeout now, even while the clock is stopped."""
        if self._deadlines.pop(deadline, None) is not None and not deadline.expired():
            deadline.reschedule(0)

    @contextmanager
    def stopped(self) -> Iterator[None]:
        wall = asyncio.get_running_loop().time
        self._stopped_at = self._stopped_at if self._waits else wall()
        self._waits += 1
        self._schedule()
        try:
            yield
        finally:
            self._waits -= 1
            if not self._waits:
                self.lost += wall() - self._stopped_at
                self._schedule()

    def _schedule(self) -> None:
        for deadline, due in self._deadlines.items():
            if not deadline.expired():
                deadline.reschedule(None if self._waits else due + self.lost)
