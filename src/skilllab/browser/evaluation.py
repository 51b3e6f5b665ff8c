"""Runs a user's JavaScript in the page's own world."""

import json

from skilllab.browser.context import Context
from skilllab.browser.protocol import Message, ProtocolError
from skilllab.core.values import Json

UNSERIALIZABLE = {
    "NaN": float("nan"),
    "Infinity": float("inf"),
    "-Infinity": float("-inf"),
    "-0": 0,
}


async def evaluate(context: Context, source: str, argument: Json = None) -> Json:
    """The value of an expression or of statements. A function is called with the argument."""
    context.prompts.check_clear()
    context.note_use()
    tab = context.tab
    await tab.arrive(tab.main, unless=lambda: context.prompts.dialog)
    context.prompts.check_clear()
    realm = context.tab.main.page
    if source.lstrip().startswith(("function", "async function")):
        source = f"({source})"
    result = await realm.evaluate(source, userGesture=True)
    if handle := result.get("objectId"):
        call = f"return typeof this === 'function' ? this(JSON.parse({_quoted(argument)})) : this"
        try:
            result = await realm.call_on(handle, f"function () {{ {call} }}")
        except ProtocolError:  # it has cycles, as a window has
            return None
        finally:
            realm.channel.send("Runtime.releaseObject", objectId=handle)
    return _plain(result)


def _quoted(data: Json) -> str:
    return json.dumps(json.dumps(data))


def _plain(result: Message) -> Json:
    if special := result.get("unserializableValue"):
        return UNSERIALIZABLE[special] if special in UNSERIALIZABLE else int(special[:-1])
    return result.get("value")
