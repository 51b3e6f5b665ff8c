"""A site's state as far as the browser can read it: by its opt-in, or else in storage."""

import asyncio
import json
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from urllib.parse import urldefrag

from skilllab.browser.context import Context
from skilllab.browser.optin import NO_STATE, read_state, write_state
from skilllab.browser.protocol import Message
from skilllab.browser.screen import Screen
from skilllab.browser.storage import portable, read_cookies
from skilllab.core.site import origin_of
from skilllab.core.values import Json


@dataclass(frozen=True)
class Stored:
    """The storage of the page's origin, and the context's cookies."""

    stores: Message | None
    cookies: list[Message]

    @classmethod
    async def read(cls, context: Context) -> "Stored":
        context.prompts.check_clear()
        stores, cookies = await asyncio.gather(
            context.tab.main.run("readStores"), read_cookies(context)
        )
        return cls(stores, cookies)

    @property
    def is_whole(self) -> bool:
        """No table was too large to read, or held files or the like."""
        return all(rows is not None for rows in self._tables().values())

    @property
    def data(self) -> dict[str, Json]:
        """Cookies that scripts cannot read are the server's, and no part of it."""
        stores = self.stores or {"local": {}, "session": {}}
        cookies = {each["name"]: each["value"] for each in self.cookies if not each["httpOnly"]}
        others = {"sessionStorage": _parsed(stores["session"]), "cookies": _parsed(cookies)}
        found = (*self._tables().items(), *others.items())
        return _parsed(stores["local"]) | {name: part for name, part in found if part}

    def _tables(self) -> dict[str, Json]:
        return {
            f"{database}/{name}": table["rows"] and {str(key): row for key, row in table["rows"]}
            for database, about in (self.stores or {}).get("databases", {}).items()
            for name, table in about["tables"].items()
        }


@dataclass(frozen=True)
class State:
    url: str
    own: Json = NO_STATE
    """What the opt-in gave."""
    stored: Stored | None = None

    @property
    def opted_in(self) -> bool:
        return self.own is not NO_STATE

    @cached_property
    def data(self) -> Json:
        return self.stored.data if self.stored else self.own


async def read(context: Context) -> State:
    url, own = context.tab.main.url, await read_state(context)
    return State(url, own, await Stored.read(context) if own is NO_STATE else None)


async def restore(context: Context, state: State) -> None:
    """Puts a state back. For storage, that takes loading its page again."""
    tab, screen = context.tab, Screen(context)
    is_away = origin_of(tab.main.url) != origin_of(state.url)
    if is_away or (state.opted_in and await read_state(context) is NO_STATE):
        await tab.goto(state.url)
        await screen.settle()
    if stored := state.stored:
        own = [each for each in await read_cookies(context) if not each["httpOnly"]]
        earlier = [each for each in stored.cookies if not each["httpOnly"]]
        expired = [portable(each) | {"expires": 1} for each in own]
        for cookies in (expired, list(map(portable, earlier))):
            await context.set_cookies(cookies)
        await tab.main.run("writeStores", stored.stores)
        # Not a reload, which would post a form again. A fragment alone would load nothing.
        for url in dict.fromkeys((urldefrag(state.url).url, state.url)):
            await tab.goto(url)
            await screen.settle()
    else:
        await write_state(context, state.own)
        await screen.settle()


def _parsed(items: dict[str, str]) -> dict[str, Json]:
    parsed: dict[str, Json] = dict(sorted(items.items()))
    for key, text in items.items():
        with suppress(ValueError, RecursionError):
            parsed[key] = json.loads(text, parse_constant=str)
    return parsed
