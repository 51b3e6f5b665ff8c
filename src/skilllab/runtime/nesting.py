"""Lets a user's own `asyncio.run` work in a notebook cell. skilllab itself never needs that."""

import sys

from skilllab.core.errors import SetupError


def allow_asyncio_run() -> None:
    """Patches asyncio with nest-asyncio, for the rest of this process."""
    if sys.version_info >= (3, 14):
        raise SetupError(
            "On Python 3.14 and later, nest-asyncio breaks asyncio.timeout and asyncio.wait_for, "
            "which skilllab and many libraries use. Write `await main()` in the cell instead."
        )
    import nest_asyncio

    nest_asyncio.apply()
