"""Putting values into form controls, and seeing that they took."""

from contextlib import suppress
from typing import Any

from skilllab.browser.element import Element
from skilllab.browser.input import landed
from skilllab.browser.keys import IS_MAC, KEYS
from skilllab.browser.prompts import Blocked
from skilllab.core.values import brief
from skilllab.core.world import Stale


class Field(Element):
    async def fill(self, text: str) -> None:
        match (field := await self._approach())["kind"]:
            case "select":
                await self.select([text])
            case None:
                raise self.refusal("target_unavailable", "does not take text")
            case "line" if "\n" in text or "\r" in text:
                raise self.refusal("invalid_input", "takes one line, not several")
            case "picked":
                await self.aim()
                if not await self.ask("setPicked", text):
                    raise self.refusal("invalid_input", f"cannot be set to {brief(text)}")
            case _:
                if not field["focused"]:
                    await self.context.mouse.click(*await self.on_screen(field["aim"]))
                await self._type_over(text.replace("\r\n", "\n"), field["room"])

    async def select(self, labels: list[str]) -> None:
        if (await self._approach())["kind"] != "select":
            raise self.refusal("target_unavailable", "is not a select list")
        await self.aim()
        choice: dict[str, Any] = {}
        with suppress(Blocked):  # on macOS an arrow key would open the list
            choice = await self.ask("chooseOptions", labels, not IS_MAC)
        if "offered" in choice:
            why = f"has no one option {brief(', '.join(labels))}"
            raise self.refusal("target_missing", why, tuple(choice["offered"][:10]))
        if "key" in choice:
            await self.context.keyboard.press(choice["key"])
            if not await self.ask_after("tookKey", gone=True):
                await self.ask_after("chooseOptions", labels, False, gone=None)

    async def check(self, wanted: bool) -> None:
        if await self.ask("isChecked") == wanted:
            return
        await self.click()
        if not await self._comes_to("isNot", not wanted):
            state = "checked" if wanted else "unchecked"
            raise self.refusal("postcondition", f"did not become {state}")

    async def focus(self) -> None:
        await self.enter_frame()
        if (took := await self.ask("takeFocus")) is None:
            raise Stale
        if not took:
            raise self.refusal("target_unavailable", "does not take the focus")

    async def _approach(self) -> dict[str, Any]:
        await self.enter_frame()
        field: dict[str, Any] | None = await self.ask("approach")
        if field is None:
            raise Stale
        return field

    async def _type_over(self, text: str, room: int) -> None:
        """Inserts all but the last character at once, unless the field listens only to keys."""
        keyboard = self.context.keyboard
        await self._select_content()
        head, rest = ("", text) if 0 < room < len(text) else (text[:-1], text[-1:])
        if head:
            await landed(keyboard.insert(head))
        if not head or not await self.ask_after("shows", head, True, gone=True):
            await self._clear()
            rest = text
        for character in rest:
            if character in KEYS and character != "\n":
                await keyboard.press(character)
            else:
                await landed(keyboard.insert(character))
        if not await self._comes_to("shows", text, False):
            raise self.refusal("postcondition", f"did not take {brief(text)}")

    async def _comes_to(self, test: str, *arguments: Any) -> bool:
        """Whether a test holds now, or else once the page has settled."""
        if await self.ask_after(test, *arguments, gone=True):
            return True
        await self.screen.settle()
        return bool(await self.ask_after(test, *arguments, gone=True))

    async def _select_content(self) -> int:
        """Selects what the field holds, and says how much that is."""
        length: int | str = await self.ask("selectContent")
        if length == "stale":
            raise Stale
        if isinstance(length, str):
            raise self.refusal("target_unavailable", "does not take the focus")
        return length

    async def _clear(self) -> None:
        """A mask may give up one character at a time, and keep a prefix for good."""
        before, length = None, await self._select_content()
        while length != before:
            if not await self.ask("shows", "", True):
                await self.context.keyboard.press("Backspace")
            before, length = length, length and await self._select_content()
