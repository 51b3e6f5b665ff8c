"""How fast an experiment may ask its models, what it may spend, and who has a server."""

import asyncio
import time
from collections import Counter
from collections.abc import AsyncIterator, Iterable, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from skilllab.agents.models.model import Model, Prompt, Reply
from skilllab.browser.signal import Signal, until
from skilllab.core.errors import UsageError
from skilllab.core.site import Site
from skilllab.core.values import Json, digest
from skilllab.runtime.session import Session
from skilllab.store import files

MAX_CONCURRENCY = 256
POLL_SECONDS = 0.02


def check_count(name: str, value: object, most: int) -> None:
    if type(value) is not int or not 1 <= value <= most:
        raise UsageError(f"{name} is {value!r}. Give a whole number from 1 to {most:,}.")


@dataclass(frozen=True)
class Limits:
    concurrency: int
    requests_per_minute: float | None = None
    max_tokens: int | None = None
    timeout: float | None = None

    def __post_init__(self) -> None:
        check_count("concurrency", self.concurrency, MAX_CONCURRENCY)
        for name, value in vars(self).items():
            if not (value is None or (isinstance(value, int | float) and value > 0)):
                raise UsageError(f"{name} is {value!r}. Give a number above 0.")


@dataclass
class Pace:
    """Spaces requests evenly."""

    seconds: float
    next_at: float = 0

    async def wait(self) -> None:
        now = time.monotonic()
        pause = max(self.next_at - now, 0)
        self.next_at = now + pause + self.seconds
        await asyncio.sleep(pause)


class Paced(Model):
    """The same model. The session's run stands still while it waits for its turn."""

    def __init__(self, model: Model, pace: Pace, session: Session) -> None:
        self.name, self.replayed = model.name, model.replayed
        self._model = model
        self._pace = pace
        self._session = session

    @property
    def identity(self) -> Json:
        return self._model.identity

    async def reply(self, prompt: Prompt) -> Reply:
        assert self._session.attempt
        with self._session.attempt.clock.stopped():
            await self._pace.wait()
        return await self._model.reply(prompt)


class Budget:
    """Holds back a run while those under way may spend all the tokens that are left.

    Each is taken to cost as much as its arm's dearest so far. No run is cut short.
    """

    def __init__(self, most: int | None, spent: int | None, unpriced: Iterable[str]) -> None:
        self._most = most
        self._spent = spent
        self._unpriced = set(unpriced)
        """The arms that use a model and have no run to go by."""
        self._dearest: Counter[str] = Counter()
        self._running: list[str] = []
        self._queue = asyncio.Lock()
        self._ended: Signal[[]] = Signal()

    @property
    def objection(self) -> str | None:
        """Why no further run may begin."""
        if self._most is None:
            return None
        if self._spent is None:
            return "the provider gave no total of tokens to hold to max_tokens"
        is_spent = self._spent >= self._most
        return f"its max_tokens of {self._most:,} is spent. Raise that to go on" * is_spent or None

    @asynccontextmanager
    async def room(self, arm: str) -> AsyncIterator[None]:
        async with self._queue:
            await until(self._ended, self._has_room, None)
            self._running.append(arm)
        try:
            yield
        finally:
            self._running.remove(arm)
            self._ended.emit()

    def charge(self, arm: str, tokens: int | None) -> None:
        self._spent = None if self._spent is None or tokens is None else self._spent + tokens
        if tokens:
            self._dearest[arm] = max(self._dearest[arm], tokens)
            self._unpriced.discard(arm)

    def _has_room(self) -> bool:
        if self._most is None or self._spent is None or not self._running:
            return True
        promised = sum(self._dearest[arm] for arm in self._running)
        return self._unpriced.isdisjoint(self._running) and self._spent + promised < self._most


class Pool:
    """Servers that each take one run at a time, from any job or process on the workspace."""

    def __init__(self, sites: Sequence[Site], locks: Path) -> None:
        self._sites = sites
        self._locks = locks
        self._queue = asyncio.Lock()
        """Keeps the runs in their order."""

    @asynccontextmanager
    async def lease(self) -> AsyncIterator[Site]:
        from filelock import FileLock, Timeout

        held = None
        async with self._queue:
            while held is None:
                for site in self._sites:
                    path = self._locks / f"server-{digest(server_of(site))}.lock"
                    with files.accessing(self._locks), suppress(Timeout):
                        held = FileLock(path, thread_local=False).acquire(blocking=False)
                        break
                else:
                    await asyncio.sleep(POLL_SECONDS)
        with held:
            yield site


def server_of(site: Site) -> str:
    return site.origin.replace("//localhost", "//127.0.0.1")
