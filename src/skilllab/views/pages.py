"""The three ways to show a page."""

from base64 import b64encode
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING

from skilllab.core.errors import StepError
from skilllab.core.tool import Tool
from skilllab.runtime.background import wait
from skilllab.runtime.session import Session
from skilllab.views.cells import page_cards
from skilllab.views.inspector import Inspector
from skilllab.views.live import Live
from skilllab.views.wiring import Wiring
from skilllab.widgets.cards import ToolList

if TYPE_CHECKING:
    from skilllab.page import Page
    from skilllab.widgets.panel import Bundle, Panel


def page_view(
    page: "Page",
    view: str = "page",
    topics: Iterable[str] = (),
    styles: Iterable[str] = (),
    text: Callable[[], str] | None = None,
) -> "Panel":
    """A `view` that wraps the page's own brings its further topics and styles."""
    panel = _wired(page, view, text or page.__repr__, (Live, Inspector), topics, styles)
    panel.still = lambda: _picture(page, panel)
    return panel


def live_view(page: "Page") -> "Panel":
    panel = _wired(page, "live", page.__repr__, [Live])
    panel.still = lambda: _picture(page, panel)
    return panel


def inspector(page: "Page") -> "Panel":
    async def tools() -> list[Tool]:
        return page.session.mask(page.session.tools)

    panel = _wired(page, "inspector", lambda: f"<Tools of {page.site.name}>", [Inspector])
    panel.still = lambda: {"text/html": ToolList(wait(tools()))._repr_html_()}
    return panel


def _wired(
    page: "Page",
    view: str,
    text: Callable[[], str],
    kinds: Collection[type[Live | Inspector]],
    topics: Iterable[str] = (),
    styles: Iterable[str] = (),
) -> "Panel":
    from skilllab.widgets.panel import Panel

    session = page.session
    panel = Panel(
        view,
        text,
        topics=("page", "poster", "recording", "activity", "tools", "calls", "inbox", *topics),
        styles=("live", "inspector", "decisions", *styles),
    )

    async def wire() -> None:
        for kind in kinds:
            await _wiring(kind, session).attach(panel)
        if Live in kinds and (cards := page_cards(session)):
            await cards.attach(panel)

    wait(wire())
    return panel


@cache
def _wiring(kind: type[Live | Inspector], session: Session) -> Wiring:
    """All of a page's widgets share one of each kind."""
    return kind(session)


def _picture(page: "Page", panel: "Panel") -> "Bundle":
    with suppress(StepError):  # closed, or waiting on a dialog
        panel.show(poster=page.screenshot())
    poster = panel.get_state("poster")["poster"]
    return {"image/jpeg": b64encode(poster).decode()} if poster else {}
