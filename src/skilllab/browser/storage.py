"""A login as data: a context's cookies, and the web storage of its origins."""

import asyncio
import json
from collections.abc import Container
from contextlib import suppress
from typing import TypedDict

from skilllab.browser import scripts
from skilllab.browser.context import Context
from skilllab.browser.frame import Frame, ScriptError
from skilllab.browser.prompts import Blocked
from skilllab.browser.protocol import Channel, Gone, Message
from skilllab.core.site import origin_of

COOKIE_KEYS = {"name", "value", "domain", "path", "secure", "httpOnly", "sameSite", "partitionKey"}
RENEWED = ("local", "session")
"""The areas of storage that runs keep fresh. A database holds the application's data too."""


class Login(TypedDict):
    cookies: dict[str, Message]
    """By domain, path and name."""
    origins: dict[str, Message]
    """By origin, its `local` and `session` items, and its IndexedDB `databases` as JSON text."""
    visited: list[str]
    """Every origin that a tab went to or through."""


async def read_cookies(context: Context) -> list[Message]:
    jar = await context.chromium.channel.send("Storage.getCookies", browserContextId=context.id)
    return list(jar["cookies"])


def portable(cookie: Message) -> Message:
    """A cookie that was read, as one that can be set."""
    kept = {key: value for key, value in cookie.items() if key in COOKIE_KEYS}
    return kept | ({} if cookie["session"] else {"expires": cookie["expires"]})


async def read_login(context: Context) -> Login:
    """What the context holds now. Web storage is that of the open frames."""
    login = Login(cookies={}, origins={}, visited=sorted(set(context.visited)))
    for cookie in await read_cookies(context):
        login["cookies"]["{domain} {path} {name}".format(**cookie)] = portable(cookie)
    for frame in context.frames:
        with suppress(Gone, Blocked):
            context.prompts.check_clear()
            if stored := await frame.run("storedItems"):
                login["origins"][stored.pop("origin")] = stored
    return login


async def with_databases(context: Context, login: Login) -> Login:
    """With the open frames' databases, but for those that cannot be copied whole."""
    for frame in context.frames:
        if (stored := login["origins"].get(origin_of(frame.url))) is None:
            continue
        with suppress(Gone, Blocked, ScriptError):
            context.prompts.check_clear()
            stores = await frame.run("readStores") or {"databases": {}}
            stored["databases"] = {
                name: json.dumps(database)
                for name, database in stores["databases"].items()
                if all(table["rows"] is not None for table in database["tables"].values())
            }
    return login


async def apply_login(context: Context, login: Login) -> None:
    """Signs in a context that has not been anywhere yet."""
    await asyncio.gather(
        context.set_cookies(list(login["cookies"].values())),
        *(_seed(context, origin, items) for origin, items in login["origins"].items()),
    )


async def _seed(context: Context, origin: str, items: Message) -> None:
    """Fills an origin's storage at its first visit only, so that signing out still works."""
    tab = context.tab
    channel: Channel = tab.channel
    source = f"seedStores({json.dumps(origin)}, {json.dumps(items)})"
    script = await channel.send(
        "Page.addScriptToEvaluateOnNewDocument", source=source, worldName=scripts.WORLD
    )

    def visited(frame: Frame) -> None:
        if origin_of(frame.url) == origin:
            disconnect()
            channel.send("Page.removeScriptToEvaluateOnNewDocument", **script)

    disconnect = tab.left_document.connect(visited)


def refreshed(saved: Login, began: Login, now: Login) -> Login:
    """A saved login, with what one context has renewed since it began from it.

    New items in web storage are the application's data, which no later run should see.
    """
    origins = {
        origin: stores
        | {
            area: stores[area] | _changes(before[area], now["origins"][origin][area], stores[area])
            for area in RENEWED
        }
        for origin, stores in saved["origins"].items()
        if (before := began["origins"].get(origin))
    }
    return Login(
        cookies=saved["cookies"] | _changes(began["cookies"], now["cookies"], among=now["cookies"]),
        origins=saved["origins"] | origins,
        visited=saved["visited"],
    )


def _changes(first: Message, last: Message, among: Container[str]) -> Message:
    return {key: value for key, value in last.items() if key in among and first.get(key) != value}
