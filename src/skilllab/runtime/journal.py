"""What a run has changed and sent, and undoing it if the run fails."""

import asyncio
import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from skilllab.browser import state
from skilllab.browser.frame import ScriptError
from skilllab.browser.optin import can_fork, read_state
from skilllab.core.changes import changes
from skilllab.core.decision import Outgoing
from skilllab.core.demo import Step
from skilllab.core.errors import SkillLabError
from skilllab.core.run import LISTED, Rollback, writes
from skilllab.core.site import origin_of, path_of
from skilllab.runtime.secrets import concealed
from skilllab.runtime.session import Session

READ_SECONDS = 2
RESTORE_SECONDS = 10
ORDERS = re.compile(
    r"(?<![a-zA-Z])(?i:add|approve|archive|book|buy|cancel|clear|create|delete|edit|insert|like"
    r"|mark|move|pay|remove|rename|reserve|reset|save|send|set|submit|toggle|update|vote|write)"
    r"(?![a-z])"
)
"""Words by which the address of a GET shows that it is a write."""
VERB_FIELDS = ("action", "op", "do", "cmd")


class Journal:
    def __init__(self, session: Session) -> None:
        self.sent: list[Outgoing] = []
        """What its writing steps sent to a server as a write, or down a socket."""
        self._fetched: dict[str, None] = {}
        """The addresses of their other GETs, which may be writes all the same."""
        self.is_kept = session.is_own or not (session.site.sandbox or session.dry)
        """A sandbox that nobody has open is thrown away as it is."""
        self.is_labs_turn = False
        """The lab is reading, copying or restoring the state, and that may take requests."""
        self._session = session
        self._context = session.context
        self._earlier: state.State | None = None
        self._made: list[Step] = []
        """The writing steps that a rollback would undo."""
        self._standing: list[Step] = []
        """Those that it would not."""
        self._sent_before = 0
        self._last: Rollback | None = None
        self._reading = self._acting = 0
        self._uses: int | None = None
        """How often the page had been used when the run last touched it."""
        self._was_shared = False
        self._has_acted = False

    @property
    def is_acting(self) -> bool:
        return self._acting > 0

    @property
    def is_undone(self) -> bool:
        """The last thing that it saw was a rollback that worked."""
        return not self._made and self._last is not None and self._last.outcome == "restored"

    @property
    def answers_for_requests(self) -> bool:
        """Whether what the page sends now is the doing of a step that may write."""
        if self.is_acting:
            return True
        is_others = self._reading or self.is_labs_turn or self._uses != self._context.uses
        return self._has_acted and not is_others

    @asynccontextmanager
    async def step(self, step: Step) -> AsyncIterator[None]:
        reads = (
            step.read_only if step.kind == "call" else not (writes(step) or step.verb == "scroll")
        )
        self._note_messages()
        is_between = bool(self._made) and not (self._reading or self._acting)
        self._was_shared |= is_between and self._uses != self._context.uses
        if writes(step) and self.is_kept:
            if not self._made:
                self._earlier, self._was_shared = await self._checkpoint(), False
            self._made.append(step)
        self._has_acted |= not reads
        self._reading += reads
        self._acting += not reads
        try:
            yield
        finally:
            self._reading -= reads
            self._acting -= not reads
            self._uses = self._context.uses
            self._note_messages()

    @asynccontextmanager
    async def labs_turn(self) -> AsyncIterator[None]:
        was, self.is_labs_turn = self.is_labs_turn, True
        try:
            yield
        finally:
            self.is_labs_turn = was

    def note_fetch(self, request: Outgoing) -> None:
        if not self.answers_for_requests:
            return
        verb = next((request.fields[key] for key in VERB_FIELDS if key in request.fields), "")
        if ORDERS.search(f"{path_of(request.url)} {verb}"):
            self.sent.append(concealed(request))
        else:
            self._fetched[request.url] = None

    def keep(self) -> None:
        """What was done so far is not to be undone, since the person approved it as it is."""
        self._standing += self._made
        self._made, self._sent_before, self._last = [], len(self.sent), None
        self._fetched.clear()

    async def roll_back(self) -> Rollback | None:
        """Undoes what was done since `keep`, as far as can be. None if nothing was."""
        if not self._made:
            return None
        made, self._made = self._made, []
        self._note_messages()
        sent = tuple(self.sent[self._sent_before :])
        self._was_shared |= self._uses != self._context.uses
        async with self.labs_turn():
            try:
                rollback = await self._undo(sent)
            except (SkillLabError, TimeoutError) as error:
                why = str(error) or "The page did not answer."
                rollback = Rollback(outcome="not restored", detail=why, sent=sent)
        self._uses = self._context.uses
        if rollback.sent:
            stands = {"outcome": "partly done", "steps": tuple(map(str, made))}
            rollback = rollback.model_copy(update=stands)
            self._standing += made
        else:
            del self.sent[self._sent_before :]
        self._sent_before, self._last = len(self.sent), rollback
        return rollback

    async def account(self) -> Rollback | None:
        """Rolls back a run that has failed, and tells all that is left of it."""
        await self.roll_back()
        if not self._standing:
            return self._last
        last = self._last or Rollback(outcome="partly done", detail="What was approved stays done.")
        stands = {"sent": tuple(self.sent), "steps": tuple(map(str, self._standing))}
        return last.model_copy(update={"outcome": "partly done", **stands})

    def _note_messages(self) -> None:
        sockets = self._session.screen.sockets
        if self._has_acted:
            self.sent += [Outgoing(method="SEND", url=url) for url in sockets]
        sockets.clear()

    async def _checkpoint(self) -> state.State | None:
        """Storage matters only on a page that outlives the run."""
        with suppress(SkillLabError):
            async with self.labs_turn():
                if self._session.is_own:
                    return await state.read(self._context)
                own = state.State(self._context.tab.main.url, await read_state(self._context))
                return own if own.opted_in else None
        return None

    async def _undo(self, sent: tuple[Outgoing, ...]) -> Rollback:
        context, earlier = self._context, self._earlier

        def left(why: str) -> Rollback:
            return Rollback(outcome="not restored", detail=why, sent=sent)

        if earlier is None:
            return left("The site offers no state to restore.")
        if self._was_shared:
            return left("The page was used during the run, and restoring would undo that too.")
        async with asyncio.timeout(READ_SECONDS):
            with suppress(TimeoutError):  # a request may hang on a page that answers
                await asyncio.wait_for(self._session.screen.settle(), READ_SECONDS / 2)
            now = await state.read(context)
        is_same = now.data == earlier.data and origin_of(now.url) == origin_of(earlier.url)
        if is_same and not earlier.opted_in:
            return left("Its storage is as it was, but the site offers no other state to check.")
        if earlier.stored and not (earlier.stored.stores and earlier.stored.is_whole):
            return left("Its storage holds more than could be copied.")
        async with asyncio.timeout(RESTORE_SECONDS):
            if not is_same:
                try:
                    await state.restore(context, earlier)
                except ScriptError as error:
                    return left(f"The site refused to restore its state: {error}")
            if remain := changes(earlier.data, (await state.read(context)).data):
                rollback = left("The state was put back, but is not as it was.")
                return rollback.model_copy(update={"remain": tuple(map(concealed, remain))})
            if await can_fork(context):  # so its state is that of its server
                sent = tuple(each for each in sent if origin_of(each.url) != origin_of(earlier.url))
        what = "The site's state" if earlier.opted_in else "The page's storage"
        gets = "" if earlier.opted_in else ", ".join(map(path_of, list(self._fetched)[:LISTED]))
        return Rollback(
            outcome="unchanged" if is_same else "restored",
            detail=f"{what} {'is' if is_same else 'was put back, and read again'} as it was."
            + f" It had sent GET {gets}, which is taken to have only read." * bool(gets),
            sent=sent,
        )
