"""A run for which the user's own thread waits."""

import warnings
from collections.abc import Callable

from skilllab.core.errors import StoreError
from skilllab.core.run import Run
from skilllab.runtime.attempt import Attempt
from skilllab.runtime.background import result, submit, wait
from skilllab.runtime.session import Session
from skilllab.runtime.stage import Stage


def see_through(
    stage: Stage, attempt: Attempt, on: Session | None, store: Callable[[Run], object]
) -> Run:
    """An interrupt stops it as the Stop button does, so that what it had done is on record."""

    def stored(run: Run) -> Run:
        try:
            store(run)
        except StoreError as error:  # raising would hide what was done, and invite a repeat
            warnings.warn(f"The run was made, but is not stored. {error}", stacklevel=4)
        return run

    making = submit(stage.run(attempt, on))
    try:
        run = result(making)
    except KeyboardInterrupt as interrupt:
        if wait(_stop(attempt)):
            interrupt.add_note(repr(stored(result(making))))
        raise
    finally:
        making.cancel()
    return stored(run)


async def _stop(attempt: Attempt) -> bool:
    """Whether it had begun."""
    if attempt.session and attempt.session.attempt is attempt:
        await attempt.session.stop_run()
        return True
    return bool(attempt.steps)
