"""The library, for its view."""

import asyncio
from typing import TYPE_CHECKING

from skilllab.core.skill import Skill
from skilllab.core.values import Json, card
from skilllab.runtime.background import wait
from skilllab.sharing.library import Library
from skilllab.sharing.reach import Reach
from skilllab.views.wiring import Wiring
from skilllab.widgets import datasets  # noqa: F401  (it registers cards)

if TYPE_CHECKING:
    from skilllab.widgets.panel import Panel

TOPICS = ("library",)


class LibraryView(Wiring):
    def __init__(self, library: Library) -> None:
        super().__init__(self.preview, self.install, self.refresh)
        self._library = library

    async def topics(self) -> dict[str, Json]:
        library = self._library
        offers = await asyncio.to_thread(library.entries)
        listing = {"offers": [offer.model_dump() for offer in offers], "faults": library.faults}
        return {"library": listing | {"shared": library.shared is not None}}

    async def preview(self, source: str, name: str, is_skill: bool) -> Json:
        def read() -> Json:
            value = self._library.get(source, name, is_skill=is_skill)
            if not isinstance(value, Skill):
                return {"html": card(value), "origins": [], "needs": []}
            reach = Reach(self._library.workspace)
            needs = list(reach.needs(value))
            return {"html": card(value), "origins": reach.origins(value), "needs": needs}

        return await asyncio.to_thread(read)

    async def install(self, source: str, name: str) -> str:
        loaded = await asyncio.to_thread(self._library.install, source, name)
        self.touch()
        said = f"Installed {name}." if loaded.added else f"You have {name} already."
        advice = ["It is unpublished and unverified."] if loaded.added and loaded.skills else []
        return " ".join((said, *advice, *loaded.notes))

    async def refresh(self) -> None:
        self.touch()


def library_view(library: Library) -> "Panel":
    from skilllab.widgets.panel import Panel

    shared = f" and {library.shared.name}" if library.shared else ""
    text = f"<Library of {library.workspace.path.name}{shared}>"
    panel = Panel("library", lambda: text, TOPICS, ["library"])
    wait(LibraryView(library).attach(panel))
    return panel
