"""All that it takes to make a hidden copy of a live page, and making it."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass

from skilllab.browser.optin import enter_fork, make_fork, write_state
from skilllab.browser.prompts import Blocked
from skilllab.browser.received import Received
from skilllab.browser.state import State, Stored, read
from skilllab.browser.storage import portable
from skilllab.core.errors import SkillLabError
from skilllab.core.site import origin_of
from skilllab.core.values import Json
from skilllab.runtime.session import Session

BLANK = "/.skilllab-blank"
"""Where a copy is given its storage. The seal answers for it, so no server is asked."""


class Unlike(SkillLabError):
    """The copy cannot be made to stand for the page."""


@dataclass(frozen=True)
class Likeness:
    state: State
    stored: Stored
    document: str
    """As it was received. Asking for it again might repeat a write."""
    received: Received
    entries: dict[str, Json]
    fork: str | None
    """The address of a copy of the server's data, if the site makes one."""

    @classmethod
    async def of(cls, session: Session, now: State) -> "Likeness":
        context = session.context
        document, entries, fork = await asyncio.gather(
            context.received.document(context.tab),
            context.tab.main.run("readEntries"),
            make_fork(context),
        )
        if document is None:
            raise Unlike("The page cannot be copied.")
        stored = now.stored or await Stored.read(context)
        return cls(now, stored, document, context.received, entries, fork)

    async def give_to(self, copy: Session) -> None:
        """When this returns, only the fork's own address can be reached."""
        context, url, stores = copy.context, self.state.url, self.stored.stores
        assert context.seal
        seal, blank = context.seal, origin_of(url) + BLANK
        seal.original = self.received
        seal.supply(url, self.document)
        await context.set_cookies(list(map(portable, self.stored.cookies)))
        if stores and any(stores.values()):
            seal.supply(blank, "")
            await context.tab.goto(blank)
            await context.tab.arrive(context.tab.main, unless=lambda: context.closed)
            await context.tab.main.run("writeStores", stores)
        await context.tab.goto(url)
        await copy.screen.settle()
        seal.stop_reading()
        if self.fork:
            seal.passes.append(self.fork)
            await enter_fork(context, self.fork)
        elif self.state.opted_in and (await read(context)).data != self.state.data:
            await write_state(context, self.state.own)

    async def fill(self, copy: Session) -> None:
        """Sets the copy's fields as the page's are."""
        with suppress(Blocked):
            copy.context.prompts.check_clear()
            await copy.context.tab.main.run("writeEntries", self.entries)
            await copy.screen.settle()
