"""What a run has changed and sent, and what of that stands if it fails."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from skilllab.browser.state import State
from skilllab.core.decision import Outgoing
from skilllab.core.demo import Step
from skilllab.core.errors import SkillLabError
from skilllab.core.run import Rollback, writes
from skilllab.core.sending import MESSAGE, is_doubtful
from skilllab.runtime.rollback import checkpoint, not_restored, restore
from skilllab.runtime.session import Session

SHARED = "The page was used during the run, and restoring would undo that too."


class Journal:
    def __init__(self, session: Session, *, sandbox: bool) -> None:
        self.sent: list[Outgoing] = []
        """What its writing steps sent to a server as a write, or down a socket."""
        self._doubtful: dict[str, None] = {}
        """The addresses of their other GETs, which may be writes all the same."""
        self.is_kept = session.is_own or not (sandbox or session.dry)
        """A sandbox that nobody has open is thrown away as it is."""
        self._is_labs_turn = False
        """The lab is reading, copying or restoring the state, and that may take requests."""
        self._session = session
        self._context = session.context
        self._earlier: State | None = None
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
        is_others = self._reading or self._is_labs_turn or self._uses != self._context.uses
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
                async with self.labs_turn():
                    self._earlier, self._was_shared = await checkpoint(self._session), False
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
        was, self._is_labs_turn = self._is_labs_turn, True
        try:
            yield
        finally:
            self._is_labs_turn = was

    def note_write(self, request: Outgoing) -> None:
        if request.method != MESSAGE:  # the page tells of each socket that it has used
            self.sent.append(request)

    def note_fetch(self, request: Outgoing, *, is_page: bool) -> None:
        if is_doubtful(request, is_page=is_page):
            self._doubtful[request.url] = None

    def keep(self) -> None:
        """What was done so far is not to be undone, since the person approved it as it is."""
        self._standing += self._made
        self._made, self._sent_before, self._last = [], len(self.sent), None
        self._doubtful.clear()

    async def roll_back(self) -> Rollback | None:
        """Undoes what was done since `keep`, as far as can be. None if nothing was."""
        if not self._made:
            return None
        made, self._made = self._made, []
        self._note_messages()
        sent = tuple(self.sent[self._sent_before :])
        self._was_shared |= self._uses != self._context.uses
        async with self.labs_turn():
            rollback = await self._undo(sent)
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
            self.sent += [Outgoing(method=MESSAGE, url=url) for url in sockets]
        sockets.clear()

    async def _undo(self, sent: tuple[Outgoing, ...]) -> Rollback:
        if self._earlier is None:
            return not_restored("The site offers no state to restore.", sent)
        if self._was_shared:
            return not_restored(SHARED, sent)
        try:
            return await restore(self._session, self._earlier, sent, list(self._doubtful))
        except (SkillLabError, TimeoutError) as error:
            return not_restored(str(error) or "The page did not answer.", sent)
