"""The guard of one attempt: it puts each operation that writes to the person."""

import asyncio
from collections.abc import Awaitable
from contextlib import suppress
from dataclasses import replace

from skilllab.core.changes import changes, surprises
from skilllab.core.decision import Outgoing
from skilllab.core.demo import Step
from skilllab.core.errors import SkillLabError, StepError
from skilllab.core.run import writes
from skilllab.core.screen import Snapshot
from skilllab.core.site import origin_of
from skilllab.core.values import Json
from skilllab.runtime.attempt import Attempt
from skilllab.runtime.guard import Operation, Pending
from skilllab.runtime.secrets import concealed
from skilllab.runtime.stage import Stage
from skilllab.runtime.world import LiveWorld
from skilllab.trust.desk import Desk
from skilllab.trust.rehearsal.asking import Asking
from skilllab.trust.rehearsal.cards import Cards
from skilllab.trust.rehearsal.case import Case
from skilllab.trust.rehearsal.plan import Plan
from skilllab.trust.rehearsal.preview import Preview
from skilllab.trust.rehearsal.rehearsal import Move, Rehearsal

MOVED = "The page changed while this waited, so it was looked at again."


class Ward:
    def __init__(self, desk: Desk, stage: Stage, attempt: Attempt) -> None:
        assert attempt.session
        self._desk = desk
        self._attempt = attempt
        self._session = attempt.session
        self._asking = Asking(desk, attempt)
        self._cards = Cards(attempt)
        self._preview = Preview(stage, attempt)
        self._cases: dict[LiveWorld, Case] = {}
        """Those that have not ended."""
        self._writer: Case | None = None
        """The last to be allowed, which answers for what the page sends."""
        self._left: tuple[Case, Pending] | None = None

    @property
    def first_request(self) -> str | None:
        return self._asking.first

    @property
    def pending(self) -> Pending | None:
        return self._left[1] if self._left and not self._left[0].task.done() else None

    async def operate(self, operation: Operation, world: LiveWorld, *, patient: bool) -> Json:
        if self.pending and self._session.context.traffic.is_holding:
            raise self._busy()
        case = self._cases[world] = Case(operation, world)
        case.task = task = self._desk.start(self._conduct(case))
        try:
            await asyncio.wait([task, case.asked], return_when=asyncio.FIRST_COMPLETED)
            if not (patient or task.done()):
                decision = await self._desk.wait(case.asked.result())
                if decision.is_open and not task.done():
                    self._left = case, Pending(decision.answer)
                    raise self._left[1]
            return await task
        except asyncio.CancelledError:
            task.cancel()
            await asyncio.wait([task])
            raise

    async def admit(self, world: LiveWorld, step: Step) -> None:
        case = self._cases[world]
        if not case.is_allowed:
            case.move = Move(step, world.page)
            if not (writes(step) or case.operation.always_asks):
                return
            if self._left and self.pending and self._left[0] is not case:
                raise self._busy()
            await self._obtain_leave(case, case.move)
            case.is_allowed, self._writer = True, case
        if case.plan and writes(step):
            case.plan.admit(step, world.steps)

    def lets_write(self, request: Outgoing, reader: LiveWorld | None) -> bool | Awaitable[bool]:
        case, site = self._cases[reader] if reader else self._writer, self._session.site
        if site.sandbox and origin_of(request.url) == site.origin:
            return True
        if case and case.refusal:
            return False
        if case and case.plan and case.plan.covers(request):
            return True
        if case and reader:
            assert case.move
            title = self._cards.bare(case.operation, case.move.step).title
            return self._ask_to_send(
                case, request, f"{title} sends this, where it should only read."
            )
        if case and request in case.shown:
            case.shown.remove(request)
            return True
        if case and case.free_requests:
            case.free_requests -= 1
            return True
        case = case or next(reversed(self._cases.values()), None)
        after = f", after {case.title}" if case and case.title else ""
        return self._ask_to_send(case, request, f"The page is about to send this{after}.")

    def check(self, world: LiveWorld) -> None:
        """A refusal that came after its operation's end is told once, to whoever is next."""
        if (case := self._cases.get(world)) and case.refusal:
            raise case.refusal
        if (last := self._writer) and last.task.done() and (refusal := last.refusal):
            last.refusal = None
            raise refusal

    async def outcome(self, request_id: str) -> Json:
        return await self._asking.outcome(request_id)

    async def drain(self) -> None:
        if self._writer is None or self._session.closed:
            return
        with self._attempt.clock.stopped():
            await self._session.screen.outlast()
        await self._writer.world.settle()

    async def finish(self) -> None:
        if self._left:
            await asyncio.wait([self._left[0].task])
            with suppress(StepError):  # the run has ended, so there is nobody to tell
                await self.drain()

    async def close(self) -> None:
        tasks = [case.task for case in self._cases.values()]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        await self._asking.close()

    async def _conduct(self, case: Case) -> Json:
        journal, is_whole = self._attempt.oversight.journal, False
        try:
            result = await case.operation.perform(case.world)
            if case.is_allowed and not self._session.closed:
                await case.world.settle()
            await self._compare(case)
            is_whole = True
            return result
        except StepError as error:
            if case.is_allowed:
                self._preview.follow(case.move if self._session.context.prompts.dialog else None)
            is_whole = not (case.operation.skill or error.code == "unapproved")
            if case.is_allowed and not is_whole and (rollback := await journal.roll_back()):
                error.message = rollback.added_to(error.message)
            raise
        finally:
            del self._cases[case.world]
            case.refusal = None
            if case.is_allowed and is_whole:
                journal.keep()

    async def _compare(self, case: Case) -> None:
        """Checks what was done against the card, and notes it for the next rehearsal."""
        move = None if case.operation.skill else case.move
        if not case.is_allowed:
            return self._preview.follow(move) if move else None
        before, after = case.before, await self._preview.state()
        made = changes(before.data, after.data) if before and after else ()
        is_quiet = before and not made and (after is None or after.url == before.url)
        self._preview.follow(move if is_quiet else None)
        shown = case.plan.rehearsal if case.plan else Rehearsal()
        is_whole = before and before.opted_in and not shown.stopped
        if is_whole and shown.changes is not None and (unshown := surprises(made, shown.changes)):
            self._preview.is_trusted = False
            raise StepError("unapproved", f"Its card did not show this change: {unshown[0]}.")
        return None

    async def _obtain_leave(self, case: Case, move: Move) -> None:
        operation, step = case.operation, move.step
        self._session.keep_secret(move.secrets)
        bare = self._cards.bare(operation, step)
        case.title = bare.title
        if await self._desk.spend(bare):
            case.free_requests, case.before = 1, await self._preview.state()
            return
        approved: Rehearsal | None = None
        seen: tuple[Snapshot, Json] | None = None
        while True:
            page, now = await case.world.look(), await self._preview.state()
            data = now and now.data
            if approved and (page, data) == seen:
                break
            if page.url != (seen[0] if seen else page).url or not move.fits(page):
                message = "The page changed while this waited. Nothing was done."
                raise StepError("target_missing", message)
            rehearsal, picture = await asyncio.gather(
                self._preview.rehearse(operation, replace(move, page=page), now),
                self._cards.picture(step),
            )
            if approved and seen and _agree(rehearsal, approved, exactly=data != seen[1]):
                break
            card = self._cards.full(operation, step, rehearsal, MOVED * bool(approved))
            is_shown_by_fields = rehearsal.changes and (step.kind == "call" or operation.skill)
            await self._asking.ask(
                case, card if is_shown_by_fields else card.model_copy(update=picture)
            )
            approved, seen = rehearsal, (page, data)
            case.free_requests = int((await self._desk.get(card.id)).by == "lease")
            case.world.gate.screen.unsettle()
        case.before = now
        case.shown = [concealed(each) for each in approved.stopped if each.method == "GET"]
        if approved.changes is not None:
            case.plan = Plan(approved, self._session.site.origin)
            case.free_requests = 0 if approved.forked else case.free_requests

    async def _ask_to_send(self, case: Case | None, request: Outgoing, note: str) -> bool:
        try:
            await self._asking.ask(case, self._cards.sending(request, note))
        except SkillLabError as error:
            if case:
                case.refusal = (
                    error if isinstance(error, StepError) else StepError("stopped", str(error))
                )
            return False
        return True

    def _busy(self) -> StepError:
        assert self.pending
        return StepError("pending", f"{self.pending.message} Await it before you do more.")


def _agree(again: Rehearsal, approved: Rehearsal, *, exactly: bool) -> bool:
    """Whether a second rehearsal shows what the first did. Times differ even if nothing moved."""
    if again.stopped != approved.stopped or again.changes is None or approved.changes is None:
        return (again.stopped, again.changes) == (approved.stopped, approved.changes)
    if exactly:
        return again.changes == approved.changes
    is_as_long = len(again.changes) == len(approved.changes)
    return is_as_long and not surprises(again.changes, approved.changes)
