"""An applet's preview, source and evidence in one widget."""

import asyncio
import json
from functools import cached_property
from typing import TYPE_CHECKING, Any

from skilllab.applets.publisher import AppletPublisher
from skilllab.core.applet import Applet
from skilllab.core.values import Json, card
from skilllab.runtime.background import wait
from skilllab.views.pages import page_view
from skilllab.views.wiring import Outlet, Wiring
from skilllab.widgets.cards import render

if TYPE_CHECKING:
    from skilllab.page import Page
    from skilllab.widgets.panel import Panel


@card.register
def applet_card(applet: Applet) -> str:
    lines = {part: len(text.splitlines()) for part, text in applet.source.items()}
    return render("applet", applet=applet, lines=lines)


class Studio:
    """Shows in a notebook as the widget. `page` is its preview, on a copy of the state."""

    def __init__(self, applet: Applet, page: "Page", publisher: AppletPublisher) -> None:
        self.applet = applet
        self.page = page
        self._publisher = publisher

    @cached_property
    def _panel(self) -> "Panel":
        applet = self.applet
        topics = ("source", "standing", "evidence")
        panel = page_view(self.page, "studio", topics, ("studio",), lambda: repr(self))
        source = applet.source | {
            "actions": _pretty([action.model_dump() for action in applet.actions]),
            "state": _pretty(applet.state),
            "suite": applet.suite.text,
        }
        panel.show(source=source)
        wait(Standing(applet, self.page, self._publisher).attach(panel))
        return panel

    def _repr_mimebundle_(self, **options: Any) -> Any:
        return self._panel._repr_mimebundle_(**options)

    def __repr__(self) -> str:
        return f"<Studio of {self.applet.name} {self.applet.version}>"


class Standing(Wiring):
    """How far one version has got towards being published."""

    def __init__(self, applet: Applet, page: "Page", publisher: AppletPublisher) -> None:
        super().__init__(self.run_suite, self.request_publication)
        self._edition = applet.edition
        self._session = page.session
        self._publisher = publisher

    async def attach(self, panel: Outlet) -> None:
        stop = self._publisher.watch(self.touch)
        self._session.changed.connect(lambda: stop() if self._session.closed else None)
        await super().attach(panel)

    async def topics(self) -> dict[str, Json]:
        edition = self._edition
        report = await asyncio.to_thread(self._publisher.reports.get, edition)
        live = self._publisher.publications.live(edition.name)
        standing = {
            "name": edition.name,
            "version": edition.version,
            "published": bool(live and live.version == edition.version),
            "status": report.status if report else "unverified",
        }
        return {"standing": standing, "evidence": report and card(report)}

    async def run_suite(self) -> None:
        await self._publisher.verify(self._edition)

    async def request_publication(self) -> None:
        await self._publisher.request(self._edition, "user")


def _pretty(data: Json) -> str:
    return json.dumps(data, ensure_ascii=False, indent=2)
