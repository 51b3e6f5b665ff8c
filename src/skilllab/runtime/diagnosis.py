"""Finds the real cause of a failure: a site that is down, or a login that has lapsed."""

import re
from contextlib import suppress
from typing import TYPE_CHECKING

from skilllab.browser.protocol import Gone
from skilllab.core.errors import StepError
from skilllab.runtime.order import Order
from skilllab.runtime.session import Session

if TYPE_CHECKING:
    from skilllab.runtime.attempt import Attempt

SIGN_IN_ADDRESS = re.compile(r"log[_-]?(in|on)|sign[_-]?(in|on)|\bsso\b|\bo?auth|saml|openid", re.I)
UNAUTHORIZED = re.compile(
    r"\b401\b|unauthori[sz]ed|unauthenticated|not (logged|signed) in|session (has )?expired"
    r"|(log|sign) ?in (is )?required|please (log|sign) ?in",
    re.I,
)
MAY_MEAN_SIGNED_OUT = ("target_missing", "tool_missing", "tool_error", "postcondition", "no_match")


async def page_says(session: Session, question: str) -> bool:
    session.context.prompts.check_clear()
    with suppress(Gone):
        return bool(await session.context.tab.main.run(question))
    return False


async def diagnosed(attempt: "Attempt", session: Session, error: StepError) -> StepError:
    order, refused = attempt.order, attempt.bounds.refused if attempt.bounds else None
    if not attempt.steps and await page_says(session, "isServerError"):
        return StepError("navigation_failed", f"{order.url} answers with a server error.")
    if not attempt.secrets and await _is_signed_out(session, error, order, refused):
        return login_required(order.login, error.step)
    return error


async def _is_signed_out(
    session: Session, error: StepError, order: Order, refused: str | None
) -> bool:
    """`refused` is the address that the run was kept from, if any."""
    if error.code == "origin_refused":
        return bool(order.login and SIGN_IN_ADDRESS.search(refused or ""))
    if error.code not in MAY_MEAN_SIGNED_OUT:
        return False
    if not order.login:
        return await page_says(session, "asksToSignIn")
    url = session.context.tab.main.url
    was_sent = url != order.url and SIGN_IN_ADDRESS.search(url)
    said = error.code == "tool_error" and UNAUTHORIZED.search(error.message)
    return bool(was_sent or said or await page_says(session, "seemsSignedOut"))


def login_required(name: str | None, step: int | None = None) -> StepError:
    state = f"The login {name!r} has expired" if name else "The site asks for a login"
    error = StepError(
        "login_required",
        f"{state}. Open the site, sign in, call page.save_login({name or 'work'!r}), and "
        f"run again{'' if name else ' with login=' + repr('work')}.",
    )
    error.step = step
    return error
