"""What the faces share: JSON that any client can read, threads, and watching for changes."""

import asyncio
import json
import threading
import time
from collections.abc import AsyncIterator, Callable
from concurrent.futures import Future
from contextlib import suppress
from typing import TypeVar

from pydantic_core import to_jsonable_python

from skilllab.core.errors import StoreError
from skilllab.core.values import Json

T = TypeVar("T")
POLL_SECONDS = 0.5
"""How soon a change by another process is noticed."""
REST = 100
"""A look that is repeated may take one part in so many of a processor."""


def sendable(data: Json) -> Json:
    """As strict JSON: no NaN, and no half of an emoji that a page has cut."""
    text = json.dumps(data, ensure_ascii=False, default=to_jsonable_python)
    return json.loads(text.encode(errors="replace"), parse_constant=lambda _: None)


async def on_own_thread(work: Callable[[], T]) -> T:
    """Not the loop's pool, which calls that wait for a person would use up."""
    done: Future[T] = Future()
    done.set_running_or_notify_cancel()

    def run() -> None:
        try:
            done.set_result(work())
        except Exception as error:
            done.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return await asyncio.wrap_future(done)


async def changes(read: Callable[[], T], seen: T | None = None) -> AsyncIterator[T]:
    """What `read` gives, each time that it differs from the last."""
    while True:
        with suppress(StoreError):  # whoever asks next is told
            if (now := await asyncio.to_thread(read)) != seen:
                seen = now
                yield now
        await asyncio.sleep(POLL_SECONDS)


def sparing(look: Callable[[], T]) -> Callable[[], T]:
    """Gives the last answer again, for as long as a new look would be too costly."""
    last: list[tuple[float, T]] = []

    def spared() -> T:
        if not last or time.monotonic() >= last[0][0]:
            began = time.thread_time()
            seen = look()
            last[:] = [(time.monotonic() + REST * (time.thread_time() - began), seen)]
        return last[0][1]

    return spared
