"""The user's own functions: their parameters are filled by name, and they run on a thread."""

import asyncio
import inspect
import sys
import sysconfig
import threading
import traceback
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future
from typing import Any

from skilllab.core.errors import UsageError

INSTALLED = tuple(map(sysconfig.get_path, ("stdlib", "purelib", "platlib")))


class Callback:
    """A function that asks for what it needs. A first parameter of another name is the page."""

    def __init__(self, role: str, function: Callable[..., Any], offered: Sequence[str]) -> None:
        if not callable(function) or inspect.iscoroutinefunction(function):
            raise UsageError(f"{role} is {function!r}. Give a plain function, without async.")
        self.function = function
        self._positional: list[str] = []
        self._named: list[str] = []
        for place, parameter in enumerate(inspect.signature(function).parameters.values()):
            name, kind = parameter.name, parameter.kind
            if kind is parameter.VAR_KEYWORD:
                self._named += [each for each in offered if not self.wants(each)]
            elif name in offered and kind is not parameter.POSITIONAL_ONLY:
                self._named.append(name)
            elif parameter.default is not parameter.empty or kind is parameter.VAR_POSITIONAL:
                continue
            elif name in offered or (place == 0 and kind is not parameter.KEYWORD_ONLY):
                self._positional.append(name if name in offered else "page")
            else:
                raise UsageError(
                    f"{role} asks for {name!r}. Parameters are filled by name, from: "
                    f"{', '.join(offered)}."
                )

    def wants(self, name: str) -> bool:
        return name in self._positional or name in self._named

    def __call__(self, facts: Mapping[str, Any]) -> Any:
        named = {name: facts.get(name) for name in self._named}
        return self.function(*map(facts.get, self._positional), **named)

    async def run(self, facts: Mapping[str, Any]) -> Any:
        """On a thread of its own: a pool would cap concurrency, and wait at exit for a hung one."""
        result: Future[Any] = Future()
        result.set_running_or_notify_cancel()

        def work() -> None:
            try:
                result.set_result(self(facts))
            except BaseException as error:
                # A future cannot carry these, and SystemExit would end the core's loop.
                is_plain = isinstance(error, Exception) and not isinstance(error, StopIteration)
                carried = error if is_plain else RuntimeError(repr(error))
                result.set_exception(carried.with_traceback(error.__traceback__))

        threading.Thread(target=work, name="skilllab-callback", daemon=True).start()
        return await asyncio.wrap_future(result)


def is_users(module: str | None) -> bool:
    """Whether a module is a notebook or the user's own file, rather than an installed one."""
    package = (module or "").partition(".")[0]
    if package == "skilllab" or package in sys.stdlib_module_names:
        return False
    file = getattr(sys.modules.get(module or ""), "__file__", None) or ""
    return module == "__main__" or not (file.startswith(INSTALLED) or "-packages" in file)


def explained(error: BaseException) -> str:
    """An exception in one line, with the user's line that led to it."""
    for frame, line in traceback.walk_tb(error.__traceback__):
        if is_users(frame.f_globals.get("__name__")):
            return f"{type(error).__name__}: {error} (in {frame.f_code.co_name}, line {line})"
    return f"{type(error).__name__}: {error}"
