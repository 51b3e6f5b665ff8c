"""What a site can offer the lab: its state, and word of the actions that its UI runs."""

import json
from typing import Final
from urllib.parse import urljoin, urlsplit

from skilllab.browser.context import Context
from skilllab.browser.protocol import Message
from skilllab.core.errors import UsageError
from skilllab.core.tool import Call, Tool
from skilllab.core.values import Json

NO_STATE: Final = ...


async def read_state(context: Context) -> Json:
    """The site's own state, or NO_STATE if it does not opt in."""
    context.prompts.check_clear()
    read = "(window.skilllab?.getState ? Promise.all([window.skilllab.getState()]) : [])"
    return next(iter(await context.tab.main.page.value(read)), NO_STATE)


async def write_state(context: Context, state: Json) -> None:
    if await read_state(context) is NO_STATE:
        raise UsageError("This site has no window.skilllab.getState, so it cannot be restored.")
    context.note_use()
    if context.seal:
        context.seal.stop_reading()
    parsed = f"JSON.parse({json.dumps(json.dumps(state))})"
    await context.tab.main.page.evaluate(f"window.skilllab.setState({parsed})")


async def can_fork(context: Context) -> bool:
    return bool(await context.tab.main.page.value("!!window.skilllab?.fork"))


async def make_fork(context: Context) -> str | None:
    """The address under which the site's server now keeps a disposable copy of its data."""
    main = context.tab.main
    if not isinstance(given := await main.page.value("window.skilllab?.fork?.()"), str):
        return None
    address = urljoin(main.url, given).removesuffix("/") + "/"
    if main.url.startswith(address) or urlsplit(address).path == "/":
        raise UsageError(f"The site's fork() gave {given!r}, which is no address of a fork's own.")
    return address


async def enter_fork(context: Context, address: str) -> None:
    await context.tab.main.page.evaluate(f"window.skilllab.enterFork({json.dumps(address)})")


def reported_call(message: Message, tool: Tool | None) -> Call:
    """A `skilllab:action` event as the call that it stands for."""
    arguments, error = message.get("input"), message.get("error")
    return Call(
        tool=message["tool"],
        arguments=arguments if isinstance(arguments, dict) else {},
        result=message.get("result"),
        error=None if error is None else str(error),
        caller="page",
        read_only=tool is not None and tool.read_only,
    )
