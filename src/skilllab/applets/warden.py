"""Holds a view to the two rules that neither its sandbox nor the host page can enforce."""

import asyncio
from collections.abc import Callable
from contextlib import suppress

from skilllab.browser.frame import Frame, ScriptError
from skilllab.browser.protocol import Gone, ProtocolError
from skilllab.browser.signal import until
from skilllab.browser.tab import Tab
from skilllab.core.errors import StepError

PULSE_SECONDS = 1
RETRY_SECONDS = 0.25


async def stop_busy_loops(tab: Tab, seconds: float) -> None:
    """A sandboxed frame may share the host page's thread, and then only the browser can free it."""
    send = tab.channel.send
    while not await until(tab.changed, lambda: tab.closed, PULSE_SECONDS):
        pulse = send("Runtime.evaluate", expression="0")
        await asyncio.wait([pulse], timeout=seconds)
        if not pulse.done():
            stopped = send("Runtime.evaluate", expression="stopView()")
            while not stopped.done():  # a timer may start the loop again first
                send("Runtime.terminateExecution")
                await asyncio.wait([stopped], timeout=RETRY_SECONDS)


async def remove_frames(tab: Tab, report: Callable[[str], None]) -> None:
    """A frame that needs no request passes any content policy."""
    seen: set[str] = set()

    def inner() -> list[tuple[Frame, Frame]]:
        frames = (frame for frame in tab.frames.values() if frame.id not in seen)
        return [(f.parent, f) for f in frames if f.parent and f.parent.parent is tab.main]

    while await until(tab.changed, lambda: tab.closed or inner(), None) and not tab.closed:
        report("html: an applet can have no frames, so one was removed.")
        for view, frame in inner():
            seen.add(frame.id)
            with suppress(Gone, ProtocolError, ScriptError, StepError):  # it has gone already
                await view.lab.evaluate(f"elementOf({await view.host(frame)}).remove()")
