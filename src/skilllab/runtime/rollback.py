"""Reading a page's state before a run's first write, and putting it back."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress

from skilllab.browser import state
from skilllab.browser.frame import ScriptError
from skilllab.browser.optin import can_fork, read_state
from skilllab.core.changes import changes
from skilllab.core.decision import Outgoing
from skilllab.core.errors import SkillLabError
from skilllab.core.run import LISTED, Rollback
from skilllab.core.site import origin_of, path_of
from skilllab.runtime.secrets import concealed
from skilllab.runtime.session import Session

SETTLE_SECONDS = 1
READ_SECONDS = 10
RESTORE_SECONDS = 10


async def checkpoint(session: Session) -> state.State | None:
    """Storage matters only on a page that outlives the run."""
    context = session.context
    with suppress(SkillLabError):
        if session.is_own:
            return await state.read(context)
        own = state.State(context.tab.main.url, await read_state(context))
        return own if own.opted_in else None
    return None


def not_restored(why: str, sent: tuple[Outgoing, ...]) -> Rollback:
    return Rollback(outcome="not restored", detail=why, sent=sent)


async def restore(
    session: Session, earlier: state.State, sent: tuple[Outgoing, ...], doubtful: Sequence[str]
) -> Rollback:
    """`sent` are the writes since the checkpoint, and `doubtful` the addresses that may be."""
    context = session.context
    async with asyncio.timeout(READ_SECONDS):
        with suppress(TimeoutError):  # a request may hang on a page that answers
            await asyncio.wait_for(session.screen.settle(), SETTLE_SECONDS)
        now = await state.read(context)
    is_same = now.data == earlier.data and origin_of(now.url) == origin_of(earlier.url)
    if is_same and not earlier.opted_in:
        why = "Its storage is as it was, but the site offers no other state to check."
        return not_restored(why, sent)
    if earlier.stored and not (earlier.stored.stores and earlier.stored.is_whole):
        return not_restored("Its storage holds more than could be copied.", sent)
    async with asyncio.timeout(RESTORE_SECONDS):
        if not is_same:
            try:
                await state.restore(context, earlier)
            except ScriptError as error:
                return not_restored(f"The site refused to restore its state: {error}", sent)
        if remain := changes(earlier.data, (await state.read(context)).data):
            rollback = not_restored("The state was put back, but is not as it was.", sent)
            return rollback.model_copy(update={"remain": tuple(map(concealed, remain))})
        if await can_fork(context):  # so its state is that of its server
            sent = tuple(each for each in sent if origin_of(each.url) != origin_of(earlier.url))
    what = "The site's state" if earlier.opted_in else "The page's storage"
    detail = f"{what} {'is' if is_same else 'was put back, and read again'} as it was."
    if doubtful and not earlier.opted_in:
        gets = ", ".join(map(path_of, doubtful[:LISTED]))
        return not_restored(f"{detail} What GET {gets} did on the server cannot be seen.", sent)
    return Rollback(outcome="unchanged" if is_same else "restored", detail=detail, sent=sent)
