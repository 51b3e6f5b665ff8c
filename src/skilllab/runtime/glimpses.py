"""A look at a run that is under way, which leaves it undisturbed."""

import asyncio
from contextlib import suppress

from skilllab.browser.protocol import Gone, ProtocolError
from skilllab.core.errors import StepError
from skilllab.runtime.session import Session

PATIENCE_SECONDS = 2
MAX_FRAMES = 30


def latest_step(session: Session | None) -> str:
    attempt = session and session.attempt
    if not (session and attempt):
        return ""
    if attempt.clock.is_stopped:
        return "Waiting for approval" if attempt.oversight.guard else "Waiting for its turn"
    said = session.activity and session.activity.latest
    return str(attempt.mask(said or next(reversed(attempt.steps), "")))


async def picture(session: Session | None) -> bytes | None:
    """None where a secret might show: reading the page to find out would get in the run's way.

    The run keeps it, if its page has changed.
    """
    if session and not (session.closed or session.secrets):
        attempt = session.attempt
        with suppress(StepError, Gone, ProtocolError, TimeoutError):
            async with asyncio.timeout(PATIENCE_SECONDS):
                jpeg = await session.screencast.screenshot()
            if session.secrets:
                return None
            if attempt and attempt is session.attempt:
                _keep(attempt.frames, len(attempt.steps), jpeg)
            return jpeg
    return None


def _keep(frames: dict[int, bytes], steps: int, jpeg: bytes) -> None:
    if len(frames) < MAX_FRAMES and jpeg != next(reversed(frames.values()), None):
        frames[steps] = jpeg
