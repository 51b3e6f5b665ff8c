"""A look at a run that is under way, which leaves it undisturbed."""

import asyncio
from contextlib import suppress

from skilllab.browser.protocol import Gone, ProtocolError
from skilllab.core.errors import StepError
from skilllab.runtime.session import Session

PATIENCE_SECONDS = 2


def latest_step(session: Session | None) -> str:
    attempt = session and session.attempt
    if not (session and attempt):
        return ""
    if attempt.is_waiting:
        return "Waiting for approval" if attempt.may_ask else "Waiting for its turn"
    said = session.activity and session.activity.latest
    return str(attempt.mask(said or next(reversed(attempt.steps), "")))


async def picture(session: Session | None) -> bytes | None:
    """None where a secret might show: reading the page to find out would get in the run's way."""
    if session and not (session.closed or session.secrets):
        with suppress(StepError, Gone, ProtocolError, TimeoutError):
            async with asyncio.timeout(PATIENCE_SECONDS):
                jpeg = await session.screencast.screenshot()
            return None if session.secrets else jpeg
    return None
