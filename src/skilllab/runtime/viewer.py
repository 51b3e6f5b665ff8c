"""A person's seat at a page: pictures and status out, raw input in."""

import asyncio
import shutil
import uuid
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Literal

from skilllab.browser.frame import Frame
from skilllab.browser.keys import Key
from skilllab.browser.protocol import Gone, Message, ProtocolError
from skilllab.browser.tab import Tab
from skilllab.core.action import Action, Mark
from skilllab.core.errors import RecordingError, StepError, UsageError
from skilllab.core.screen import marking
from skilllab.core.values import Json
from skilllab.runtime.session import Session
from skilllab.store.files import write_all

SIZES = range(200, 4001)
UNAVAILABLE = (StepError, Gone, ProtocolError)


class Viewer:
    def __init__(self, session: Session, on_frame: Callable[[bytes, int, int], object]) -> None:
        self._session = session
        self._context = context = session.context
        self._on_frame = on_frame
        self._stop_stream: Callable[[], None] | None = None
        self._cursor = "default"
        self._picker: Message | None = None
        self._viewed: set[int] = set()
        self._uploads = context.chromium.folder / f"uploads-{uuid.uuid4().hex}"
        self._input: asyncio.Queue[Message] = asyncio.Queue()
        self._worker: asyncio.Task[None] | None = None
        self._undo = [context.heard.connect(self._heard), context.changed.connect(self._announce)]

    async def stream(self, on: bool) -> None:
        if self._stop_stream:
            self._stop_stream()
        self._stop_stream = self._session.screencast.watch(self._on_frame) if on else None
        self._viewed.clear()
        self._announce()

    def close(self) -> None:
        for undo in (*self._undo, self._stop_stream):
            if undo:
                undo()
        self._stop_stream = None
        shutil.rmtree(self._uploads, ignore_errors=True)

    async def status(self) -> dict[str, Json]:
        context, prompts = self._context, self._context.prompts
        front = None if context.closed else context.tab
        histories = {tab: await self._history(tab) for tab in tuple(context.tabs)}
        tabs = [
            {
                "title": history.get(0, {}).get("title", ""),
                "url": tab.main.url,
                "active": tab is front,
            }
            for tab, history in histories.items()
        ]
        history = histories.get(front, {}) if front else {}
        dialog = prompts.dialog
        return self._session.mask(
            {
                "url": front.main.url if front else "",
                "title": history.get(0, {}).get("title", ""),
                "loading": bool(front and front.main.navigating),
                "back": -1 in history,
                "forward": 1 in history,
                "tabs": tabs,
                "dialog": dialog
                and {"kind": dialog.kind, "message": dialog.message, "default": dialog.default},
                "chooser": prompts.chooser and {"multiple": prompts.chooser.multiple},
                "picker": self._picker,
                "cursor": self._cursor,
                "downloads": [str(path) for path in context.downloads.finished],
                "closed": context.closed,
            }
        )

    def feed(self, event: Message) -> None:
        """Passes on one event of the mouse or keyboard. They reach the page in order."""
        self._input.put_nowait(event)
        if self._worker is None or self._worker.done():
            self._worker = asyncio.create_task(self._drain())

    async def pick(self, value: str | None) -> None:
        """Answers the open picker. None closes it."""
        picker, self._picker = self._picker, None
        self._context.changed.emit()
        if picker and value is not None:
            verb: Literal["select", "fill"] = "select" if picker["type"] == "select" else "fill"
            await self._session.act(lambda _: Action(verb=verb, target=picker["ref"], value=value))

    async def resize(self, width: int, height: int) -> None:
        if width not in SIZES or height not in SIZES:
            raise UsageError(f"A page is {SIZES[0]} to {SIZES[-1]} pixels wide and high.")
        self._context.resize(width, height)

    async def selection(self) -> str:
        self._context.prompts.check_clear()
        asked = (frame.run("selectedText") for frame in tuple(self._context.tab.frames.values()))
        texts = await asyncio.gather(*asked, return_exceptions=True)
        return next((text for text in texts if isinstance(text, str) and text), "")

    async def upload(self, files: Mapping[str, bytes]) -> None:
        """Gives files from the viewer's machine to the open chooser. None at all cancels it."""
        self._context.check_open()
        folder = self._uploads / uuid.uuid4().hex
        content = {Path(name).name: each for name, each in files.items()}
        write_all(folder, content)
        paths = [folder / name for name in content]
        self._context.prompts.choose([str(path) for path in paths])

    async def mark(self, verb: Mark, x: float, y: float, name: str | None = None) -> None:
        if self._session.recording is None:
            raise RecordingError("Press Record before you mark a value.")
        await self._session.screen.look()
        ref = await self._ref_at(self._context.tab.main, x, y)
        await self._session.act(lambda page: marking(page, verb, ref, name))

    async def _ref_at(self, frame: Frame, x: float, y: float) -> int:
        ref: int | None = await frame.run("refAt", {"x": x, "y": y})
        if ref is None:
            raise StepError("target_missing", "There is nothing at that point.")
        for child_id, host in frame.hosts.items():
            if host == ref and (child := self._context.tab.frames.get(child_id)):
                corner = await frame.run("cornerOf", host)
                return await self._ref_at(child, x - corner["x"], y - corner["y"])
        return ref

    async def _history(self, tab: Tab) -> dict[int, Message]:
        with suppress(*UNAVAILABLE):
            return await tab.history()
        return {}

    async def _drain(self) -> None:
        while not self._input.empty():
            event = self._input.get_nowait()
            with suppress(*UNAVAILABLE):
                await self._pass_on(event)

    async def _pass_on(self, event: Message) -> None:
        mouse, keyboard = self._context.mouse, self._context.keyboard
        keyboard.held = set(event.get("modifiers", ()))
        kind = event["type"]
        if "x" in event:
            if kind == "move" and "left" in mouse.held:
                await mouse.move(event["x"], event["y"])
            elif (mouse.x, mouse.y) != (event["x"], event["y"]):
                mouse.jump(event["x"], event["y"])
        match kind:
            case "down" | "up":
                (mouse.down if kind == "down" else mouse.up)(event["button"], event["count"])
            case "wheel":
                mouse.wheel(event["dx"], event["dy"])
            case "keydown" | "keyup":
                name = event["key"]
                text = "\r" if name == "Enter" else name if len(name) == 1 else ""
                key = Key(name, event["code"], event["keyCode"], text)
                (keyboard.down if kind == "keydown" else keyboard.up)(key)
            case "text":
                keyboard.insert(event["text"])
            case "compose":
                keyboard.compose(event["text"])
        keyboard.held = set()

    def _announce(self) -> None:
        """Tells each new document whether anyone is looking."""
        source = f"viewing({'true' if self._stop_stream else 'false'})"
        for frame in self._context.frames:
            if (realm := frame.lab_realm) and frame.document not in self._viewed:
                self._viewed.add(frame.document)
                realm.post(source)

    def _heard(self, _: Tab, frame: Frame, message: Message) -> None:
        if message["type"] == "cursor":
            self._cursor = message["cursor"]
            self._context.changed.emit()
        elif message["type"] == "picker":
            self._placing = asyncio.create_task(self._place_picker(frame, message["picker"]))

    async def _place_picker(self, frame: Frame, picker: Message) -> None:
        with suppress(*UNAVAILABLE):
            while parent := frame.parent:
                corner = await parent.run("cornerOf", await parent.host(frame))
                picker["box"][0] += corner["x"]
                picker["box"][1] += corner["y"]
                frame = parent
            self._picker = picker
            self._context.changed.emit()
