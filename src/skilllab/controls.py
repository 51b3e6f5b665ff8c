"""A page's mouse and keyboard, with Playwright's methods and arguments. Delays are in ms."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

from skilllab.browser.input import Button, Sent, landed
from skilllab.browser.prompts import Blocked
from skilllab.browser.protocol import Gone
from skilllab.browser.scripts import SETTLE
from skilllab.runtime.background import wait
from skilllab.runtime.session import TIMEOUT_SECONDS, Session


class Control:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._mouse = session.context.mouse
        self._keyboard = session.context.keyboard

    def _do(self, work: Callable[[], Awaitable[Any]], seconds: float = 0) -> None:
        async def do() -> None:
            await self._session.within(TIMEOUT_SECONDS + seconds, "The input", work())

        wait(do())

    def _send(self, send: Callable[[], Sent]) -> None:
        self._do(lambda: landed(send()))

    def __repr__(self) -> str:
        return f"<{type(self).__name__}>"


class Mouse(Control):
    def move(self, x: float, y: float, *, steps: int = 1) -> None:
        self._do(lambda: self._mouse.move(x, y, steps))

    def down(self, *, button: Button = "left", click_count: int = 1) -> None:
        self._send(lambda: self._mouse.down(button, click_count))

    def up(self, *, button: Button = "left", click_count: int = 1) -> None:
        self._send(lambda: self._mouse.up(button, click_count))

    def click(
        self, x: float, y: float, *, delay: float = 0, button: Button = "left", click_count: int = 1
    ) -> None:
        pause = delay / 1000
        self._do(lambda: self._mouse.click(x, y, button, click_count, pause), pause * click_count)

    def dblclick(self, x: float, y: float, *, delay: float = 0, button: Button = "left") -> None:
        self.click(x, y, delay=delay, button=button, click_count=2)

    def wheel(self, delta_x: float, delta_y: float) -> None:
        self._send(lambda: self._mouse.wheel(delta_x, delta_y))


class Keyboard(Control):
    def _do(self, work: Callable[[], Awaitable[Any]], seconds: float = 0) -> None:
        async def once_focused() -> None:
            with suppress(Blocked, Gone):
                await self._session.context.tab.main.page.value(f"{SETTLE}?.autofocused()")
            await work()

        super()._do(once_focused, seconds)

    def down(self, key: str) -> None:
        self._send(lambda: self._keyboard.down(self._keyboard.named(key)))

    def up(self, key: str) -> None:
        self._send(lambda: self._keyboard.up(self._keyboard.named(key)))

    def press(self, key: str, *, delay: float = 0) -> None:
        self._do(lambda: self._keyboard.press(key, delay / 1000), delay / 1000)

    def type(self, text: str, *, delay: float = 0) -> None:
        self._do(lambda: self._keyboard.type(text, delay / 1000), len(text) * (delay + 50) / 1000)

    def insert_text(self, text: str) -> None:
        self._send(lambda: self._keyboard.insert(text))
