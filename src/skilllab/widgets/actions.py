"""Does what a view asks for, whichever transport brought the message."""

import logging
from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import TypeAlias

from skilllab.core.errors import SkillLabError
from skilllab.core.values import Json

Action: TypeAlias = Callable[..., Awaitable[Json]]


async def perform(
    actions: Mapping[str, Action], message: Json, buffers: Sequence[memoryview] = ()
) -> dict[str, Json]:
    """The reply, with a "value" or an "error"."""
    try:
        return {"value": await actions[message["action"]](*buffers, **message["args"])}
    except SkillLabError as error:
        return {"error": str(error)}
    except Exception as error:  # the view must not wait for ever
        logging.getLogger("skilllab").exception("A widget's %s failed", message.get("action"))
        return {"error": f"{type(error).__name__}: {error}"}
