"""The one thread on which the async core lives, and the way onto it."""

import asyncio
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from typing import Any, TypeVar

from skilllab.core.errors import UsageError

T = TypeVar("T")
THREAD_NAME = "skilllab"
_starting = threading.Lock()


class _Threads(ThreadPoolExecutor):
    """Python stops its pools before it closes the lab at exit. What is left is done in place."""

    def submit(self, work: Callable[..., T], /, *args: Any, **kwargs: Any) -> Future[T]:
        try:
            return super().submit(work, *args, **kwargs)
        except RuntimeError:
            done: Future[T] = Future()
            done.set_result(work(*args, **kwargs))
            return done


@cache
def _loop() -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    loop.set_default_executor(_Threads())
    threading.Thread(target=loop.run_forever, name=THREAD_NAME, daemon=True).start()
    return loop


def submit(work: Coroutine[Any, Any, T]) -> Future[T]:
    """Starts work on the core's thread."""
    with _starting:
        loop = _loop()
    return asyncio.run_coroutine_threadsafe(work, loop)


def result(future: Future[T], timeout: float | None = None) -> T:
    # With no timeout it would not hear Ctrl+C, once polars has put its handler in.
    return future.result(threading.TIMEOUT_MAX if timeout is None else timeout)


def wait(work: Coroutine[Any, Any, T]) -> T:
    """Blocks until the work is done. An interrupt cancels it."""
    if threading.current_thread().name == THREAD_NAME:
        work.close()
        raise UsageError("A blocking call was made from one of skilllab's own callbacks.")
    future = submit(work)
    try:
        return result(future)
    finally:
        future.cancel()
