"""Puts each request's card where the person is looking: in the output of the running cell."""

import asyncio
import contextvars
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from skilllab.core.decision import Request
from skilllab.runtime.background import submit, wait
from skilllab.runtime.session import Session
from skilllab.trust.authority import Authority
from skilllab.views.inbox import Cards
from skilllab.widgets.decisions import request_card

if TYPE_CHECKING:
    from skilllab.widgets.panel import Bundle, Panel

HEARING_SECONDS = 5
"""A front end that has not answered a new card by then cannot, while a cell runs."""
KEPT = 20
"""Decided requests that stay in a cell's output."""


@dataclass
class Cell:
    context: contextvars.Context
    """In which output goes to this cell."""
    is_interactive: bool
    is_running: bool
    requests: set[str] = field(default_factory=set)
    cards: Cards | None = None
    panel: "Panel | None" = None
    shown_at: float = 0


class Cells:
    """One lab's place in a kernel."""

    def __init__(self, authority: Authority, workspace: Path) -> None:
        self._authority = authority
        self._workspace = workspace
        self._pages: dict[str, Cards] = {}
        self._hears_while_busy = False
        self._in_turn = asyncio.Lock()
        self._cell = Cell(contextvars.Context(), is_interactive=False, is_running=False)
        ipython: Any = sys.modules.get("IPython")
        self._shell: Any = ipython and ipython.get_ipython()
        self._hooks: dict[str, Callable[..., None]] = {}
        _open[workspace] = self
        if hasattr(self._shell, "kernel"):
            self._hooks = {"pre_run_cell": self._began, "post_run_cell": self._ended}
            for event, hook in self._hooks.items():
                self._shell.events.register(event, hook)
            self._shell.display_formatter.ipython_display_formatter.for_type(Request, _display)
            authority.desk.announce = self._announce
            authority.desk.is_attended = self._is_attended
            self._began()

    def close(self) -> None:
        for event, hook in self._hooks.items():
            self._shell.events.unregister(event, hook)
        del _open[self._workspace]

    def show(self, id: str) -> bool:
        """Shows a request in the running cell, if it is pending in this lab."""
        pending = wait(self._authority.desk.pending()) if self._hooks else []
        request = next((each for each in pending if each.id == id), None)
        if request:
            wait(self._show(request))
        return request is not None

    def cards_of(self, session: Session) -> Cards:
        """For a page's widgets, which stand in for a cell while none is running."""
        if session.id not in self._pages:
            cards = Cards(self._authority, lambda each: each.request.page == session.id, kept=1)
            session.changed.connect(lambda: cards.retire() if session.closed else None)
            self._pages[session.id] = cards
        return self._pages[session.id]

    def _began(self, *_: object) -> None:
        # Tools that run a notebook unattended say that nobody is there to type.
        asked = self._shell.kernel.get_parent().get("content", {})
        last = self._cell
        self._cell = Cell(
            contextvars.copy_context(), asked.get("allow_stdin", False), not asked.get("silent")
        )
        if last.requests:
            submit(self._retire(last))

    def _ended(self, _: object) -> None:
        self._cell.is_running = False

    def _is_attended(self) -> bool:
        cell = self._cell
        if not (cell.is_running and cell.is_interactive):
            return not cell.is_running
        self._hears_while_busy |= bool(cell.panel and cell.panel.is_heard)
        is_silent = cell.panel is not None and time.monotonic() > cell.shown_at + HEARING_SECONDS
        return self._hears_while_busy or not is_silent

    async def _announce(self, request: Request) -> None:
        if self._cell.is_running or request.page not in self._pages:
            await self._show(request)

    async def _show(self, request: Request) -> None:
        async with self._in_turn:
            cell = self._cell
            cell.requests.add(request.id)
            if cell.cards:
                cell.cards.touch()
                return
            cards = Cards(self._authority, lambda each: each.request.id in cell.requests, KEPT)
            panel = await asyncio.to_thread(cell.context.run, _panel, request)
            await cards.attach(panel)
            await asyncio.to_thread(cell.context.run, lambda: _publish(*panel._repr_mimebundle_()))
            cell.cards, cell.panel, cell.shown_at = cards, panel, time.monotonic()

    async def _retire(self, cell: Cell) -> None:
        async with self._in_turn:
            if cell.cards:
                cell.cards.retire()


_open: dict[Path, Cells] = {}


def page_cards(session: Session) -> Cards | None:
    """None once the page's lab is closed."""
    cells = _open.get(session.workspace.path)
    return cells.cards_of(session) if cells else None


def _panel(request: Request) -> "Panel":
    from skilllab.widgets.panel import Panel

    panel = Panel("requests", lambda: repr(request), ["inbox"], ["decisions"])
    panel.still = lambda: {"text/html": request_card(request)}
    return panel


def _display(request: Request) -> None:
    """A request as a cell's value is its live card, which that cell may be showing already."""
    if not any(cells.show(request.id) for cells in [*_open.values()]):
        _publish({"text/html": request_card(request), "text/plain": repr(request)})


def _publish(data: "Bundle", metadata: "Bundle | None" = None) -> None:
    sys.modules["IPython"].get_ipython().display_pub.publish(data, metadata)
