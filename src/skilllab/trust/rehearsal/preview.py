"""Keeps up with an attempt's page, so that its next write can be rehearsed."""

from contextlib import AbstractAsyncContextManager, nullcontext, suppress

from skilllab.browser.state import State, read
from skilllab.core.errors import SkillLabError
from skilllab.runtime.attempt import Attempt
from skilllab.runtime.guard import Operation
from skilllab.runtime.stage import Stage
from skilllab.trust.rehearsal.likeness import Likeness
from skilllab.trust.rehearsal.rehearsal import Move, Rehearsal, rehearse

MOST_LEADING = 20


class Preview:
    def __init__(self, stage: Stage, attempt: Attempt) -> None:
        assert attempt.session
        self.is_trusted = True
        """False once the page has done what its copy did not."""
        self._stage = stage
        self._attempt = attempt
        self._session = attempt.session
        self._likeness: Likeness | None = None
        self._leading: list[Move] = []
        self._opted_in = True
        """As the page was when it was last read."""

    async def state(self) -> State | None:
        """None if it cannot be read, as while a dialog is open."""
        with suppress(SkillLabError):
            async with self._labs_turn():
                state = await read(self._session.context)
            self._opted_in = state.opted_in
            return state
        return None

    async def rehearse(self, operation: Operation, move: Move, now: State | None) -> Rehearsal:
        if not self.is_trusted:
            return Rehearsal(problem="A hidden copy does not behave as this page does.")
        if now or not self._session.context.prompts.dialog:  # else the last one leads up to it
            self._likeness = None
        try:
            async with self._labs_turn():
                self._likeness = await Likeness.of(self._session, now) if now else self._likeness
        except SkillLabError as error:
            return Rehearsal(problem=f"It could not be rehearsed. {error}")
        if self._likeness is None:
            return Rehearsal()
        perform = operation.perform if operation.skill else move.repeat
        return await rehearse(self._stage, self._attempt, self._likeness, self._leading, perform)

    def follow(self, move: Move | None) -> None:
        """Notes a step that changed neither state nor address. None is any other."""
        self._leading = [*self._leading, move][-MOST_LEADING:] if move else []

    def _labs_turn(self) -> AbstractAsyncContextManager[None]:
        """Only a site's opt-in sends for the lab. Any other request is a step's, come late."""
        return self._attempt.oversight.journal.labs_turn() if self._opted_in else nullcontext()
