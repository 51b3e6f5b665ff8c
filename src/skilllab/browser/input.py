"""Trusted mouse and keyboard input. Events go out together, and only the last is awaited."""

import asyncio
from contextlib import suppress
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

from skilllab.browser.keys import IS_MAC, KEYS, MAC_COMMANDS, MODIFIER_BITS, Key, chord, key_named
from skilllab.browser.prompts import Blocked
from skilllab.browser.protocol import Gone, Message

if TYPE_CHECKING:
    from skilllab.browser.context import Context

Button: TypeAlias = Literal["left", "right", "middle"]
Sent: TypeAlias = asyncio.Future[Message]
BUTTON_BITS = {"left": 1, "right": 2, "middle": 4}
DRAG_STARTS_SECONDS = 1


async def landed(sent: Sent) -> None:
    """Input that opened a dialog or closed its tab has arrived too."""
    with suppress(Blocked, Gone):
        await sent


class Device:
    def __init__(self, context: "Context") -> None:
        self._context = context

    def _send(self, method: str, **params: Any) -> Sent:
        self._context.prompts.check_clear()
        if params.get("type") not in ("mouseMoved", "mouseWheel"):
            self._context.note_use()
        return self._context.tab.channel.send(f"Input.{method}", **params)


class Keyboard(Device):
    def __init__(self, context: "Context") -> None:
        super().__init__(context)
        self.held: set[str] = set()

    @property
    def modifiers(self) -> int:
        return sum(MODIFIER_BITS[name] for name in self.held)

    def down(self, key: Key) -> Sent:
        self.held |= {key.key} & MODIFIER_BITS.keys()
        text = "" if self.held - {"Shift"} else key.text
        command = MAC_COMMANDS.get(key.key) if IS_MAC and self.held == {"Meta"} else None
        kind = "keyDown" if text else "rawKeyDown"
        return self._key(kind, key, text=text, commands=[command] if command else [])

    def up(self, key: Key) -> Sent:
        self.held.discard(key.key)
        return self._key("keyUp", key)

    def named(self, name: str) -> Key:
        return key_named(name, shift="Shift" in self.held)

    def insert(self, text: str) -> Sent:
        return self._send("insertText", text=text)

    def compose(self, text: str) -> Sent:
        end = len(text.encode("utf-16-le")) // 2
        return self._send("imeSetComposition", text=text, selectionStart=end, selectionEnd=end)

    async def press(self, shortcut: str, pause: float = 0) -> None:
        names = chord(shortcut)
        keys = [key_named(name, shift="Shift" in {*names, *self.held}) for name in names]
        for key in keys:
            self.down(key)
        if pause:
            await asyncio.sleep(pause)
        await landed([self.up(key) for key in reversed(keys)][-1])

    async def type(self, text: str, pause: float = 0) -> None:
        """Key by key, so that the page can move the focus or the caret in between."""
        for character in text:
            if character in KEYS:
                await self.press(character, pause)
            else:
                await landed(self.insert(character))

    def _key(self, kind: str, key: Key, **extra: Any) -> Sent:
        return self._send(
            "dispatchKeyEvent",
            type=kind,
            key=key.key,
            code=key.code,
            windowsVirtualKeyCode=key.number,
            modifiers=self.modifiers,
            **extra,
        )


class Mouse(Device):
    def __init__(self, context: "Context") -> None:
        super().__init__(context)
        self.x = self.y = 0.0
        self.held: list[Button] = []
        self._dragged: Message | None = None

    def jump(self, x: float, y: float) -> Sent:
        """Moves with no thought of dragging. The page takes a frame to answer a move alone."""
        self.x, self.y = x, y
        return self._mouse("mouseMoved", self.held[-1] if self.held else "none")

    async def move(self, x: float, y: float, steps: int = 1) -> None:
        from_x, from_y = self.x, self.y
        for step in range(1, steps + 1):
            to = from_x + (x - from_x) * step / steps, from_y + (y - from_y) * step / steps
            if self._dragged:
                self.x, self.y = to
                await self._drag("dragOver")
            elif "left" in self.held:
                await self._pull(*to)
            else:
                await landed(self.jump(*to))

    def down(self, button: Button = "left", count: int = 1) -> Sent:
        self.held = [*(each for each in self.held if each != button), button]
        return self._mouse("mousePressed", button, clickCount=count)

    def up(self, button: Button = "left", count: int = 1) -> Sent:
        self.held = [each for each in self.held if each != button]
        if self._dragged and button == "left":
            dropped, self._dragged = self._drag("drop"), None
            return dropped
        return self._mouse("mouseReleased", button, clickCount=count)

    async def click(
        self, x: float, y: float, button: Button = "left", count: int = 1, pause: float = 0
    ) -> None:
        sent = self.jump(x, y)
        for number in range(1, count + 1):
            self.down(button, number)
            if pause:
                await asyncio.sleep(pause)
            sent = self.up(button, number)
        await landed(sent)

    def wheel(self, dx: float, dy: float) -> Sent:
        return self._mouse("mouseWheel", "none", deltaX=dx, deltaY=dy)

    async def _pull(self, x: float, y: float) -> None:
        """Moves with the button down. If that starts a native drag, we must play the system."""
        tab = self._context.tab
        intercepted: Sent = asyncio.Future()
        disconnect = tab.channel.on("Input.dragIntercepted", intercepted.set_result)
        self._send("setInterceptDrags", enabled=True)
        try:
            await landed(self.jump(x, y))
            asked = (frame.run("isDragStarting") for frame in tuple(tab.frames.values()))
            if True in await asyncio.gather(*asked, return_exceptions=True):
                self._dragged = (await asyncio.wait_for(intercepted, DRAG_STARTS_SECONDS))["data"]
                await self._drag("dragEnter")
        finally:
            disconnect()
            tab.channel.send("Input.setInterceptDrags", enabled=False)

    def _drag(self, kind: str) -> Sent:
        return self._at("dispatchDragEvent", type=kind, data=self._dragged)

    def _mouse(self, kind: str, button: str, **extra: Any) -> Sent:
        buttons = sum(BUTTON_BITS[each] for each in self.held)
        return self._at("dispatchMouseEvent", type=kind, button=button, buttons=buttons, **extra)

    def _at(self, method: str, **params: Any) -> Sent:
        modifiers = self._context.keyboard.modifiers
        return self._send(method, x=self.x, y=self.y, modifiers=modifiers, **params)
