"""Callbacks, and waiting for a condition that they announce."""

import asyncio
import logging
from collections.abc import Callable
from contextlib import suppress
from typing import Generic, ParamSpec

P = ParamSpec("P")


class Signal(Generic[P]):
    def __init__(self) -> None:
        self._listeners: dict[Callable[P, object], None] = {}

    def connect(self, listener: Callable[P, object]) -> Callable[[], None]:
        """Adds a listener, and returns what removes it."""
        self._listeners[listener] = None
        return lambda: self._listeners.pop(listener, None)

    def emit(self, *args: P.args, **kwargs: P.kwargs) -> None:
        for listener in tuple(self._listeners):
            try:
                listener(*args, **kwargs)
            except Exception:  # one broken listener must not cut the browser off
                logging.getLogger("skilllab").exception("A listener failed")


async def until(changed: Signal[[]], holds: Callable[[], object], seconds: float | None) -> bool:
    """Waits for a condition, testing it at each change. False if time runs out."""
    if holds():
        return True
    met = asyncio.Event()
    disconnect = changed.connect(lambda: met.set() if holds() else None)
    try:
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await met.wait()
    finally:
        disconnect()
    return met.is_set()
