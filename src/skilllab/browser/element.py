"""One element of a live page: asking about it, and reaching it with the pointer."""

import asyncio
from typing import Any

from skilllab.browser.frame import Frame
from skilllab.browser.input import Button
from skilllab.browser.prompts import Blocked
from skilllab.browser.protocol import Gone
from skilllab.browser.screen import Screen
from skilllab.core.errors import Code, StepError
from skilllab.core.values import Json, brief
from skilllab.core.world import Stale


class Element:
    """Raises `Stale`, having done nothing, if the page has moved on since the last look."""

    def __init__(self, screen: Screen, ref: int | None, label: str) -> None:
        self.screen = screen
        self.context = screen.context
        self.ref = ref
        self.label = label or "The target"

    @property
    def frame(self) -> Frame:
        if self.ref is None or (frame := self.context.tab.frame_of(self.ref)) is None:
            raise Stale
        return frame

    def refusal(self, code: Code, why: str, candidates: tuple[str, ...] = ()) -> StepError:
        return StepError(code, f"{self.label} {why}.", candidates)

    async def ask(self, function: str, *arguments: Any) -> Any:
        """Calls a function of inpage/ on the element, before anything has been done to it."""
        self.context.prompts.check_clear()
        try:
            return await self.frame.run(function, self.ref, *arguments)
        except Gone:
            raise Stale from None

    async def ask_after(self, function: str, *arguments: Any, gone: Any) -> Any:
        """The same, once the page may have reacted by leaving or by opening a dialog."""
        try:
            return await self.ask(function, *arguments)
        except (Stale, Blocked):
            return gone

    async def enter_frame(self) -> None:
        """A child frame is waited for only from the first time that it is used."""
        if (frame := self.frame).parent and frame is not self.screen.working_frame:
            self.screen.working_frame = frame
            if (await self.screen.settle_frame(frame)).waited:
                raise Stale

    async def aim(self, *, pressing: bool = False) -> tuple[float, float]:
        await self.enter_frame()
        return await self.on_screen(await self.ask("aim", pressing))

    async def on_screen(self, point: Json) -> tuple[float, float]:
        """A point of the element's frame as one of the tab, if nothing is in its way."""
        tab = self.context.tab
        frame = inner = self.frame
        try:
            while "problem" not in point and (parent := inner.parent):
                point = await parent.run("throughFrame", await parent.host(inner), point)
                inner = parent
            if "problem" not in point and len(tab.channels) > 1:
                await asyncio.gather(*(each.run("painted") for each in {frame, tab.main}))
        except Gone:
            raise Stale from None
        if "problem" not in point:
            return point["x"], point["y"]
        if point["problem"] == "stale":
            raise Stale
        why = f"is covered by {brief(point['by'])}" if "by" in point else "is out of sight"
        raise self.refusal("target_unavailable", why)

    async def click(self, button: Button = "left", count: int = 1) -> None:
        await self.context.mouse.click(*await self.aim(pressing=True), button, count)
        await self.confirm_press()

    async def confirm_press(self) -> None:
        if await self.ask_after("wasStopped", gone=False):
            raise Stale
