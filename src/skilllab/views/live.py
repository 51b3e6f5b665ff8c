"""What the live page shows and does."""

import asyncio
from typing import TYPE_CHECKING, cast

from skilllab.browser.keys import IS_MAC
from skilllab.core.action import Action, Mark, Verb
from skilllab.core.errors import RecordingError
from skilllab.core.screen import by_name, marking
from skilllab.core.values import Json
from skilllab.runtime.session import Session
from skilllab.runtime.viewer import Viewer
from skilllab.views.wiring import Wiring
from skilllab.widgets import wording
from skilllab.widgets.frames import FrameFeed
from skilllab.widgets.transfers import Transfers

if TYPE_CHECKING:
    from skilllab.widgets.panel import Panel

SHORTCUT = "Meta" if IS_MAC else "Control"
"""The page's shortcut key, which need not be that of the person who views it."""
PATIENCE_SECONDS = 3


class Live(Wiring):
    def __init__(self, session: Session) -> None:
        self._viewer = viewer = Viewer(session, lambda jpeg, *_: frames.put(jpeg))
        self._downloads: list[str] = []
        self._in_turn = asyncio.Lock()
        self._frames = frames = FrameFeed(self._send_frame, viewer.stream)
        files = Transfers(viewer.upload, lambda: self._downloads)
        self.session = session
        session.changed.connect(self.touch)
        super().__init__(
            *(frames.watch, frames.painted, self.feed, self.act, session.save_login),
            *(viewer.pick, viewer.resize, self.selection, session.stop_run),
            *(files.begin_upload, files.upload_piece, files.finish_upload, files.download_piece),
            *(self.start_recording, self.stop_recording, session.discard_recording),
            *(self.mark, self.delete_step),
        )

    async def topics(self) -> dict[str, Json]:
        status = await self._viewer.status()
        self._downloads = status["downloads"]
        if status["closed"]:
            self._viewer.close()
        recording = self.session.recording
        steps = [wording.step_line(step) for step in recording.steps] if recording else []
        activity = self.session.activity
        return {
            "page": status,
            "recording": recording and {"goal": recording.goal, "steps": steps},
            "activity": activity and {"title": activity.title, "latest": activity.latest},
        }

    async def feed(self, event: Json) -> None:
        held = [SHORTCUT if key == "Shortcut" else key for key in event.get("modifiers", ())]
        async with self._in_turn:
            self._viewer.feed(event | {"modifiers": held})
        await self._frames.wake()

    async def selection(self) -> str:
        """Later input waits, or a cut would take the text away before it was read."""
        async with self._in_turn:
            return await self.session.within(PATIENCE_SECONDS, "Copying", self._viewer.selection())

    async def act(self, verb: Verb, value: Json = None) -> None:
        await self.session.act(Action(verb=verb, value=value))

    async def start_recording(self, goal: str, inputs: dict[str, Json], secrets: list[str]) -> None:
        await self.session.start_recording(goal, inputs, made_by="person", secrets=secrets)

    async def stop_recording(self) -> dict[str, Json]:
        demo = await self.session.stop_recording()
        return {"name": demo.name, "length": len(demo.steps)}

    async def mark(
        self,
        verb: Mark,
        name: str | None,
        label: str | None = None,
        **point: float,
    ) -> None:
        """Marks what has this label, or else what lies at the point."""
        if label is None:
            await self._viewer.mark(verb, point["x"], point["y"], name)
        else:
            await self.session.act(
                lambda page: marking(page, verb, by_name(page, label, verb), name), PATIENCE_SECONDS
            )

    async def delete_step(self, index: int, line: dict[str, str]) -> None:
        """Deletes the step that the view showed as `line`, and never another."""
        recording = self.session.recording
        if not recording or [*map(wording.step_line, recording.steps[index:][:1])] != [line]:
            raise RecordingError("The steps have changed. Look at the list and try again.")
        recording.delete(index)

    def _send_frame(self, number: int, jpeg: bytes) -> None:
        for panel in self.panels:
            cast("Panel", panel).send_frame(number, jpeg)
