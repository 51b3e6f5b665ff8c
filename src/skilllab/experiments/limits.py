"""How fast an experiment may ask its models, and how many runs a server may have at once."""

import asyncio
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from skilllab.agents.models.model import Model, Prompt, Reply
from skilllab.core.errors import UsageError
from skilllab.core.site import Site
from skilllab.core.values import Json, digest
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

    async def wait(self) -> float:
        """Gives the time that it waited."""
        now = time.monotonic()
        pause = max(self.next_at - now, 0)
        self.next_at = now + pause + self.seconds
        await asyncio.sleep(pause)
        return pause


class Paced(Model):
    """The same model. Waiting for its turn is no part of a run's latency."""

    def __init__(self, model: Model, pace: Pace) -> None:
        self.name, self.replayed = model.name, model.replayed
        self._model = model
        self._pace = pace

    @property
    def identity(self) -> Json:
        return self._model.identity

    async def reply(self, prompt: Prompt) -> Reply:
        waited = await self._pace.wait()
        reply = await self._model.reply(prompt)
        return reply.model_copy(update={"waited": reply.waited + waited})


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
