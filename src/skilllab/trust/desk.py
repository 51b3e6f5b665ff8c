"""Where requests wait for a person. Processes that share a workspace share its desk.

This is the side of those who ask. Deciding is in `authority.py`, which no tool is given.
"""

import asyncio
import json
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import TypeAlias, TypeVar

from skilllab.browser.signal import Signal
from skilllab.core.decision import Decision, Request
from skilllab.core.errors import SkillLabError, StepError, StoreError, UsageError
from skilllab.core.values import Json
from skilllab.store import Workspace
from skilllab.store.leases import Leases
from skilllab.store.ledger import Ledger
from skilllab.store.requests import Requests

T = TypeVar("T")
Work: TypeAlias = Callable[[], Awaitable[Json]]
Handler: TypeAlias = Callable[[Request], Awaitable[Json]]

WAIT_SECONDS = 45.0
"""How long a call waits for a decision. Clients commonly give up on a tool after a minute."""
POLL_SECONDS = 0.2
"""How soon another process's change is noticed."""
PENDING_LIMIT = 100
"""Requests that one kind of caller may have waiting on one site."""
SIZE_LIMIT = 10_000_000
"""Characters of JSON in one request."""


class Desk:
    """Lives on the core's thread, though it may be made, and handlers registered, on any."""

    def __init__(self, workspace: Workspace) -> None:
        self.ledger = Ledger(workspace)
        self.requests = Requests(self.ledger, workspace.locks)
        self.leases = Leases(self.ledger)
        self.handlers: dict[str, Handler] = {}
        self.announce: Handler | None = None
        """Shows the person a request from this process that has begun to wait."""
        self.is_attended: Callable[[], bool] = lambda: True
        """False while nobody could answer, so that waiting would be in vain."""
        self.is_closed = False
        self._changed: Signal[[]] = Signal()
        self._watchers = 0
        self._polling: asyncio.Task[None] | None = None
        self._working: set[asyncio.Task[Json]] = set()

    def register(self, kind: str, handler: Handler) -> None:
        """Says what approving a kind of request does. Its result is stored, and must be JSON."""
        self.handlers[kind] = handler

    async def open(self, request: Request) -> Request:
        """Files a request of a registered kind, or finds the same one pending.

        It outlives this process, and is carried out by whichever process approves it.
        """
        return await self._file(request, held=False)

    async def ask(self, request: Request, work: Work | None = None) -> Json:
        """The result of a request, or after 45 s a note of its id for `await_action_decision`.

        `work` is done here, once, on approval, even after that note. Without it the kind's handler
        is. A rejection raises a StepError with the reason. Cancelling withdraws the work.
        """
        if work is None:
            decision = await self.wait((await self.open(request)).id)
            if decision.is_open or decision.status == "done":
                return decision.answer if decision.is_open else decision.result
            raise _refusal(decision)
        filed = asyncio.Event()
        task = self.start(self._hold(request, work, filed))
        try:
            await filed.wait()
            if not task.done() and (decision := await self.wait(request.id)).is_open:
                return decision.answer
        except asyncio.CancelledError:
            task.cancel()
            raise
        return await task

    async def leave(self, request: Request, work: Work) -> Json:
        """Like `ask`, but gives the note as soon as the request can be found by its id."""
        filed = asyncio.Event()
        task = self.start(self._hold(request, work, filed))
        await filed.wait()
        return task.result() if task.done() else (await self.get(request.id)).answer

    async def permit(self, request: Request, work: Work = lambda: asyncio.sleep(0)) -> Json:
        """Waits without limit for leave to go on, or to do the work. A rejection raises."""
        return await self._hold(request, work, asyncio.Event())

    async def spend(self, request: Request) -> bool:
        """Takes a write from the run's lease and logs it, if one covers the request."""

        def spend() -> bool:
            if not self.leases.live():
                return False
            with self.ledger.transaction():
                if covered := self.leases.spend(request):
                    self.ledger.log("approved", request, "lease")
                return covered

        return await self.write(spend)

    async def wait(self, id: str, seconds: float | None = None) -> Decision:
        """Where a request stands once it has ended, or after a while: 45 s at most."""

        def look() -> tuple[Decision, bool]:
            now = self.requests.get(id)
            return now, now.status == "pending" or self.requests.has_sequel(id)

        def is_over(seen: tuple[Decision, bool]) -> bool:
            now, needs_person = seen
            return not now.is_open or (needs_person and not self.is_attended())

        seconds = WAIT_SECONDS if seconds is None else min(seconds, WAIT_SECONDS)
        return (await self.until(lambda: self.read(look), is_over, seconds))[0]

    async def get(self, id: str) -> Decision:
        return await self.read(lambda: self.requests.get(id))

    async def pending(self) -> list[Request]:
        return [decision.request for decision in await self.read(self.requests.pending)]

    async def withdraw(self, id: str, why: str) -> None:
        """Takes back a request that has not been acted on."""
        move = self.requests.move
        await self.write(lambda: move(id, ("pending", "approved"), "withdrawn", reason=why))

    async def end_leases(self, run: str) -> None:
        await self.write(lambda: self.leases.end(run, "the run's end"))

    async def record(self, event: str, detail: str, by: str) -> None:
        """Puts a line in the audit log for something that took no request, such as revoking."""
        await self.write(lambda: self.ledger.log(event, by=by, detail=detail))

    def watch(self, listener: Callable[[], object]) -> Callable[[], None]:
        """Tells the listener of every change, by any process. Gives what stops that."""
        disconnect = self._changed.connect(listener)
        self._watchers += 1
        if self._polling is None or self._polling.done():
            self._polling = asyncio.create_task(self._poll())

        def stop() -> None:
            disconnect()
            self._watchers -= 1

        return stop

    async def until(
        self,
        look: Callable[[], Awaitable[T]],
        holds: Callable[[T], bool],
        seconds: float | None = None,
    ) -> T:
        """Looks again at each change, until the condition holds or time runs out.

        The condition may also turn on things outside the ledger.
        """
        changed = asyncio.Event()
        stop = self.watch(changed.set)
        try:
            seen = await look()
            with suppress(TimeoutError):
                async with asyncio.timeout(seconds):
                    while not holds(seen):
                        with suppress(TimeoutError):
                            async with asyncio.timeout(POLL_SECONDS):
                                await changed.wait()
                            changed.clear()
                            seen = await look()
            return seen
        finally:
            stop()

    async def carry_out(self, id: str, work: Work) -> Json:
        """Uses up an approval on the work, and stores how that ended."""
        move = self.requests.move
        if not await self.write(lambda: move(id, ("approved",), "running")):
            status = (await self.get(id)).status
            raise UsageError(f"This request is {status}: there is no unused approval for it.")
        try:
            result = await work()
        except asyncio.CancelledError:
            await self._abandon(id)
            raise
        except Exception as error:
            reason = str(error) if isinstance(error, SkillLabError) else repr(error)
            await self.write(lambda: move(id, ("running",), "failed", reason=reason))
            raise
        await self.write(lambda: move(id, ("running",), "done", result=result))
        return result

    def start(self, work: Awaitable[Json]) -> asyncio.Task[Json]:
        """Runs a request's work to its end, whether or not anyone still waits for it."""

        def ended(task: asyncio.Task[Json]) -> None:
            self._working.discard(task)
            if not task.cancelled():
                task.exception()  # it is in the ledger

        task = asyncio.ensure_future(work)
        self._working.add(task)
        task.add_done_callback(ended)
        return task

    async def read(self, reading: Callable[[], T]) -> T:
        def read() -> T:
            self.requests.sweep()
            return reading()

        return await asyncio.to_thread(read)

    async def write(self, writing: Callable[[], T]) -> T:
        """A write that has begun ends before a cancellation is passed on."""
        written = asyncio.ensure_future(asyncio.to_thread(writing))
        try:
            return await asyncio.shield(written)
        finally:
            await asyncio.wait([written])
            self._changed.emit()

    async def close(self) -> None:
        self.is_closed = True
        tasks = [*self._working, *filter(None, [self._polling])]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        self.requests.close()
        self.ledger.close()

    async def _hold(self, request: Request, work: Work, filed: asyncio.Event) -> Json:
        try:
            try:
                await self._file(request, held=True)
            finally:
                filed.set()
            decision = await self.until(
                lambda: self.get(request.id), lambda now: now.status != "pending"
            )
            if decision.status != "approved":
                raise _refusal(decision)
            return await self.carry_out(request.id, work)
        except asyncio.CancelledError:
            await self._abandon(request.id)
            raise

    async def _abandon(self, id: str) -> None:
        with suppress(SkillLabError):  # it was never filed, or the workspace has gone
            await self.write(lambda: self.requests.abandon(id, "It was stopped."))

    async def _file(self, request: Request, *, held: bool) -> Request:
        def file() -> tuple[Request, bool]:
            if len(json.dumps(request.content)) > SIZE_LIMIT:
                raise StepError("limit", f"Over {SIZE_LIMIT // 10**6} MB is too much for a card.")
            self.requests.sweep()
            with self.ledger.transaction():
                if not held and (twin := self.requests.twin(request)):
                    return twin, True
                if self.requests.waiting_like(request) >= PENDING_LIMIT:
                    raise StepError(
                        "limit", f"{PENDING_LIMIT} requests are waiting. Have those decided first."
                    )
                self.requests.add(request, held=held)
                if held and self.leases.spend(request):
                    self.requests.move(request.id, ("pending",), "approved", "lease")
                    return request, False
                return request, True

        filed, is_waiting = await self.write(file)
        if is_waiting and self.announce:
            await self.announce(filed)
        return filed

    async def _poll(self) -> None:
        seen = None
        while self._watchers and not self.is_closed:
            with suppress(StoreError):  # whoever reads next is told
                if (revision := await self.read(self.ledger.revision)) != seen:
                    seen = revision
                    self._changed.emit()
            await asyncio.sleep(POLL_SECONDS)


def _refusal(decision: Decision) -> StepError:
    if decision.status == "rejected":
        return StepError("rejected", f"The person rejected this. Their reason: {decision.reason}")
    return StepError("tool_error" if decision.status == "failed" else "stopped", decision.reason)
