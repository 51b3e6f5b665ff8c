"""An attempt's requests at the desk."""

import asyncio

from skilllab.core.decision import Request
from skilllab.core.errors import StepError
from skilllab.core.values import Json
from skilllab.runtime.attempt import Attempt
from skilllab.trust.desk import Desk
from skilllab.trust.rehearsal.case import Case


class Asking:
    def __init__(self, desk: Desk, attempt: Attempt) -> None:
        assert attempt.session
        self.first: str | None = None
        self._desk = desk
        self._attempt = attempt
        self._session = attempt.session
        self._held: dict[str, asyncio.Task[Json]] = {}

    async def ask(self, case: Case | None, card: Request) -> None:
        """Waits for leave. The request then ends as its operation does, with that one's result."""
        allowed: asyncio.Future[None] = asyncio.Future()

        async def go_on() -> Json:
            self.first = self.first or card.id
            allowed.set_result(None)
            if case is None or case.task.done():
                return None
            await asyncio.wait([case.task])
            if case.task.cancelled():
                raise StepError("stopped", "The run ended before this was done.")
            if isinstance(error := case.task.exception(), StepError):
                raise StepError(error.code, self._attempt.mask(error.message))
            return self._attempt.mask(case.task.result())

        async def watch() -> None:
            """Tells that the card is up, and ends with the page."""
            await self._desk.until(
                self._desk.pending, lambda waiting: card.id in [r.id for r in waiting]
            )
            self.first = self.first or card.id
            if case and not case.asked.done():
                case.asked.set_result(card.id)
            self._session.changed.emit()
            await self._session.closing()

        held = self._held[card.id] = self._desk.start(self._desk.permit(card, go_on))
        closed = self._desk.start(watch())
        try:
            with self._attempt.clock.stopped():
                await asyncio.wait([held, allowed, closed], return_when=asyncio.FIRST_COMPLETED)
            if not allowed.done():
                self._session.context.check_open()
                if held.cancelled():
                    raise StepError("stopped", "The lab was closed.")
                held.result()
        finally:
            closed.cancel()
            if not allowed.done():
                held.cancel()
            self._session.changed.emit()

    async def outcome(self, request_id: str) -> Json:
        if request_id not in self._held:
            raise StepError("invalid_input", f"This run made no request {request_id!r}.")
        return (await self._desk.wait(request_id)).answer

    async def close(self) -> None:
        if self._desk.is_closed or not self._held:
            return
        for id in [id for id, held in self._held.items() if not held.done()]:
            await self._desk.withdraw(id, "The run has ended.")
        await asyncio.wait(self._held.values())
        if self._attempt.order.lessee is None:
            await self._desk.end_leases(self._attempt.id)
