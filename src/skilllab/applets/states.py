"""Where an open applet's state lives: in a copy that goes with its page, or in the workspace."""

import asyncio
from collections.abc import Callable

from skilllab.core.applet import Applet
from skilllab.core.errors import UsageError
from skilllab.core.values import Json, digest
from skilllab.store.applets import Applets


class Copy:
    def __init__(self, applet: Applet, stored: Json) -> None:
        self.applet = applet
        self.stored = stored
        """As last read or written. None before the first write."""

    def read(self) -> Json:
        """A key that a new version begins with is added to what an older one stored."""
        return self.applet.state | (self.stored or {})

    async def write(self, state: Json) -> bool:
        """Stores a state, unless another page has written since the last `read`."""
        self.stored = state
        return True

    async def restore(self, state: Json) -> None:
        await self.write(state)


class Kept(Copy):
    """A published applet's real state, which other pages and processes share."""

    def __init__(self, applet: Applet, store: Applets, is_published: Callable[[], bool]) -> None:
        super().__init__(applet, store.kept(applet.name))
        self._store = store
        self._is_published = is_published
        self._since_theirs: set[str] | None = None
        """Once another page has written: the states that this one has left since."""

    def read(self) -> Json:
        if (stored := self._store.kept(self.applet.name)) != self.stored:
            self.stored, self._since_theirs = stored, set()
        return super().read()

    async def write(self, state: Json) -> bool:
        name, before = self.applet.name, super().read()
        if not self._is_published():
            raise UsageError(f"This version of {name} is no longer published. Reload the page.")
        if not await asyncio.to_thread(self._store.keep, name, state, replacing=self.stored):
            return False
        if self._since_theirs is not None:
            self._since_theirs.add(digest(before))
        return await super().write(state)

    async def restore(self, state: Json) -> None:
        if self.read() == state:
            return
        undoes_only_ours = self._since_theirs is None or digest(state) in self._since_theirs
        if not (undoes_only_ours and await self.write(state)):
            raise UsageError(
                f"Another page has written to {self.applet.name}, and restoring would undo that. "
                "To restore all the same, reload this page first."
            )
