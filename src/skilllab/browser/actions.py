"""Carries out an Action. Scripts, skills and agents all come this way."""

import asyncio
from contextlib import suppress
from typing import Any

from skilllab.browser.frame import Frame
from skilllab.browser.input import Button, landed
from skilllab.browser.keys import IS_MAC, KEYS, chord
from skilllab.browser.prompts import Blocked
from skilllab.browser.protocol import Gone
from skilllab.browser.screen import Screen
from skilllab.browser.signal import until
from skilllab.core.action import Action
from skilllab.core.errors import StepError
from skilllab.core.values import Json, brief
from skilllab.core.world import Stale

CHOOSER_SECONDS = 2
MOST_SCROLLS = 200
DRAG_STEPS = 4


class Hands:
    """Raises `Stale`, having done nothing, if the page has moved on since the last look."""

    def __init__(self, screen: Screen, action: Action) -> None:
        self.screen = screen
        self.action = action
        self.context = screen.context
        self.mouse = screen.context.mouse
        self.keyboard = screen.context.keyboard

    async def perform(self) -> None:
        context, value = self.context, self.action.value
        match self.action.verb:
            case "click":
                await self._click_holding(chord(value) if value else [])
            case "double_click":
                await self._click(count=2)
            case "right_click":
                await self._click(button="right")
            case "hover":
                await landed(self.mouse.jump(*await self._aim()))
            case "fill":
                await self._fill(_as_text(value))
            case "select":
                await self._select([_as_text(each) for each in _as_list(value)])
            case "check":
                await self._check(bool(value))
            case "press":
                await self._press(value)
            case "drag":
                await self._drag()
            case "scroll" if value:
                await self._scroll_to(value)
            case "upload":
                await self._await_chooser()
                context.prompts.choose([str(path) for path in _as_list(value)])
            case "accept" | "dismiss":
                text = None if value is None else _as_text(value)
                context.prompts.answer(self.action.verb == "accept", text)
            case "goto":
                await context.tab.goto(value)
            case "back" | "forward":
                await context.tab.go(-1 if self.action.verb == "back" else 1)
            case "reload":
                await context.tab.reload()
            case "switch_tab":
                if value not in range(len(context.tabs)):
                    raise StepError("target_missing", f"There is no tab {value}, counting from 0.")
                context.bring_forward(context.tabs[value])
            case "close_tab":
                await context.close_tab()

    async def scroll_on(self, edge: str | None = None) -> bool:
        """Scrolls the target further down, and says whether there was further to go."""
        target = self.action.target
        frame = self.context.tab.main if target is None else self.context.tab.frame_of(target)
        with suppress(Gone, Blocked):
            if frame and await frame.run("scrollOn", target, edge):
                await self.screen.settle()
                return True
        return False

    async def _scroll_to(self, edge: str) -> None:
        for _ in range(MOST_SCROLLS):
            if not await self.scroll_on(edge):
                return
        raise StepError("limit", f"The page still grew after {MOST_SCROLLS} scrolls to its {edge}.")

    def _frame(self, ref: int | None) -> Frame:
        if ref is None or (frame := self.context.tab.frame_of(ref)) is None:
            raise Stale
        return frame

    async def _ask(self, function: str, *arguments: Any) -> Any:
        """Asks the target's frame about the target, before anything has been done to it."""
        self.context.prompts.check_clear()
        try:
            return await self._frame(self.action.target).run(
                function, self.action.target, *arguments
            )
        except Gone:
            raise Stale from None

    async def _afterwards(self, function: str, *arguments: Any, gone: Any) -> Any:
        """The same, once the page may have reacted by leaving or by opening a dialog."""
        try:
            return await self._ask(function, *arguments)
        except (Stale, Blocked):
            return gone

    async def _aim(self, *, pressing: bool = False) -> tuple[float, float]:
        frame = self._frame(self.action.target)
        if frame.parent and frame is not self.screen.working_frame:
            self.screen.working_frame = frame
            if (await self.screen.settle_frame(frame)).waited:
                raise Stale
        return await self._on_screen(frame, await self._ask("aim", pressing))

    async def _on_screen(self, frame: Frame, point: Json) -> tuple[float, float]:
        """A frame's point as one of the tab, if nothing is in its way at any level."""
        inner, tab = frame, self.context.tab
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
        why = f"covered by {brief(point['by'])}" if "by" in point else "out of sight"
        raise StepError("target_unavailable", f"{self._name} is {why}.")

    @property
    def _name(self) -> str:
        return self.action.label or "The target"

    async def _confirm_press(self) -> None:
        if await self._afterwards("wasStopped", gone=False):
            raise Stale

    async def _click(self, button: Button = "left", count: int = 1) -> None:
        await self.mouse.click(*await self._aim(pressing=True), button, count)
        await self._confirm_press()

    async def _click_holding(self, modifiers: list[str]) -> None:
        held = self.keyboard.held
        self.keyboard.held = {self.keyboard.named(name).key for name in modifiers}
        try:
            await self._click()
        finally:
            self.keyboard.held = held

    async def _fill(self, text: str) -> None:
        if (field := await self._ask("aboutField")) is None:
            raise Stale
        if field["kind"] == "select":
            return await self._select([text])
        if field["kind"] is None:
            raise StepError("target_unavailable", f"{self._name} does not take text.")
        if field["kind"] == "line" and ("\n" in text or "\r" in text):
            raise StepError("invalid_input", f"{self._name} takes one line, not several.")
        if field["kind"] == "picked":
            await self._aim()
            if not await self._ask("setPicked", text):
                raise StepError("invalid_input", f"{self._name} cannot be set to {brief(text)}.")
            return None
        if not field["focused"]:
            await self._click()
        return await self._type_over(text.replace("\r\n", "\n"))

    async def _type_over(self, text: str) -> None:
        """Inserts all but the last character at once, unless the field listens only to keys."""
        await self._select_content()
        head, rest = text[:-1], text[-1:]
        if head:
            await landed(self.keyboard.insert(head))
        if not head or not await self._afterwards("shows", head, True, gone=True):
            await self._clear()
            rest = text
        for character in rest:
            if character in KEYS and character != "\n":
                await self.keyboard.press(character)
            else:
                await landed(self.keyboard.insert(character))
        if not await self._afterwards("shows", text, False, gone=True):
            await self.screen.settle()
            if not await self._afterwards("shows", text, False, gone=True):
                raise StepError("postcondition", f"{self._name} did not take {brief(text)}.")

    async def _select_content(self) -> int:
        length: int | None = await self._ask("selectContent")
        if length is None:
            raise StepError("target_unavailable", f"{self._name} does not take the focus.")
        return length

    async def _clear(self) -> None:
        """A mask may give up one character at a time, and keep a prefix for good."""
        before, length = None, await self._select_content()
        while length != before:
            if not await self._ask("shows", "", True):
                await self.keyboard.press("Backspace")
            before, length = length, length and await self._select_content()

    async def _select(self, labels: list[str]) -> None:
        if (await self._ask("aboutField") or {}).get("kind") != "select":
            raise StepError("target_unavailable", f"{self._name} is not a select list.")
        await self._aim()
        choice: dict[str, Any] = {}
        with suppress(Blocked):  # on macOS an arrow key would open the list
            choice = await self._ask("chooseOptions", labels, not IS_MAC)
        if "offered" in choice:
            message = f"{self._name} has no one option {brief(', '.join(labels))}."
            raise StepError("target_missing", message, choice["offered"][:10])
        if "key" in choice:
            await self.keyboard.press(choice["key"])
            if await self._afterwards("tookKey", gone=True) is False:
                await self._afterwards("chooseOptions", labels, False, gone=None)

    async def _check(self, wanted: bool) -> None:
        if await self._ask("isChecked") == wanted:
            return
        await self._click()
        if await self._afterwards("isChecked", gone=None) is (not wanted):
            await self.screen.settle()
            if await self._afterwards("isChecked", gone=None) is (not wanted):
                state = "checked" if wanted else "unchecked"
                raise StepError("postcondition", f"{self._name} did not become {state}.")

    async def _press(self, shortcut: str) -> None:
        if self.action.target is not None:
            if await self._ask("aboutField") is None:
                raise Stale
            if not await self._ask("takeFocus"):
                raise StepError("target_unavailable", f"{self._name} does not take the focus.")
        await self.keyboard.press(shortcut)

    async def _drag(self) -> None:
        x, y = await self._aim(pressing=True)
        self.mouse.jump(x, y)
        await landed(self.mouse.down())
        try:
            await self._confirm_press()
            if (onto := self.action.onto) is None:
                dx, dy = self.action.value
                await self.mouse.move(x + dx, y + dy, DRAG_STEPS)
            else:
                await self.mouse.move(x + 6, y + 6)  # far enough for the drag to begin
                frame = self._frame(onto)
                end = await self._on_screen(frame, await frame.run("middleOf", onto))
                await self.mouse.move(*end, DRAG_STEPS)
        except BaseException:
            self.mouse.x, self.mouse.y = x, y  # put it back where it was
            raise
        finally:
            await landed(self.mouse.up())

    async def _await_chooser(self) -> None:
        prompts = self.context.prompts
        if not await until(self.context.changed, lambda: prompts.chooser, CHOOSER_SECONDS):
            raise StepError("target_missing", "The page did not ask for a file.")


def _as_list(value: Json) -> list[Json]:
    return value if isinstance(value, list) else [value]


def _as_text(value: Json) -> str:
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)
