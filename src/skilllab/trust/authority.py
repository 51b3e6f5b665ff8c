"""The person's side of the desk. Only the notebook's API and the cards are given one."""

import asyncio

from skilllab.core.decision import WRITE, Decision, Request, Status
from skilllab.core.errors import UsageError
from skilllab.core.values import Json
from skilllab.trust.desk import WAIT_SECONDS, Desk
from skilllab.trust.passkeys import Passkeys

LEASE_WRITES = 100
LEASE_MINUTES = 60
"""The most that one lease can give."""
REASON_LIMIT = 2000


def approval(request: Request) -> Json:
    """The operation that a passkey signs in order to approve."""
    return {"do": "approve", "request": request.id, "digest": request.digest}


def leasing(request: Request, writes: int, minutes: float) -> Json:
    """The operation that a passkey signs in order to grant a lease, if it can be granted."""
    if request.kind != WRITE or request.run is None:
        raise UsageError("Only a run's writes can be leased. Approve or reject this request.")
    if type(writes) is not int or not 1 <= writes <= LEASE_WRITES:
        raise UsageError(f"A lease is for 1 to {LEASE_WRITES} writes, not {writes!r}.")
    if type(minutes) not in (int, float) or not 0 < minutes <= LEASE_MINUTES:
        raise UsageError(f"A lease lasts up to {LEASE_MINUTES} minutes, not {minutes!r}.")
    return approval(request) | {"do": "lease", "writes": writes, "minutes": float(minutes)}


class Authority:
    """`by` names the means for the audit log, unless a passkey's assertion does."""

    def __init__(self, desk: Desk) -> None:
        self.desk = desk
        self.passkeys = Passkeys(desk.ledger, desk.ledger.path.parent.name)

    async def approve(self, id: str, by: str, assertion: Json = None) -> Decision:
        """Approves, and waits for what follows. A handler's error is raised here."""
        desk = self.desk
        request = await self._undecided(id)
        is_held = await desk.read(lambda: desk.requests.is_held(id))
        if not is_held and request.kind not in desk.handlers:
            raise UsageError(f"This skilllab cannot carry out a {request.kind!r}. Upgrade it.")

        async def approve() -> None:
            means = await self._authorize(approval(request), assertion, by)
            await desk.write(lambda: self._decide(id, "approved", means))
            if not is_held:
                await desk.carry_out(id, lambda: desk.handlers[request.kind](request))

        await asyncio.shield(desk.start(approve()))
        return await self._sequel(request)

    async def lease(
        self, id: str, writes: int, minutes: float, by: str, assertion: Json = None
    ) -> Decision:
        """Grants the request's run a lease, whose first write is this request."""
        desk = self.desk
        request = await self._undecided(id)
        means = await self._authorize(leasing(request, writes, minutes), assertion, by)

        def grant() -> None:
            with desk.ledger.transaction():
                desk.leases.grant(request, writes, minutes, means)
                desk.leases.spend(request)
                self._decide(id, "approved", "lease")
                for other in desk.requests.pending():
                    if desk.leases.spend(other.request):
                        self._decide(other.request.id, "approved", "lease")

        await desk.write(grant)
        return await self._sequel(request)

    async def reject(self, id: str, reason: str, by: str) -> Decision:
        """Saying no takes no passkey."""
        if len(reason) > REASON_LIMIT:
            raise UsageError(f"A reason can have at most {REASON_LIMIT} characters. Shorten it.")
        reason = reason.strip() or "None was given."
        await self.desk.write(lambda: self._decide(id, "rejected", by, reason))
        return await self.desk.get(id)

    async def revoke_lease(self, id: str, by: str) -> None:
        await self.desk.write(lambda: self.desk.leases.end(id, by))

    async def _authorize(self, operation: Json, assertion: Json, by: str) -> str:
        return await self.desk.write(lambda: self.passkeys.authorize(operation, assertion, by))

    async def _undecided(self, id: str) -> Request:
        if self.desk.is_closed:
            raise UsageError("This lab is closed. Open it again, and look in lab.decisions.")
        decision = await self.desk.get(id)
        if decision.status != "pending":
            raise _too_late(decision)
        return decision.request

    def _decide(self, id: str, status: Status, by: str, reason: str = "") -> None:
        if not self.desk.requests.move(id, ("pending",), status, by, reason):
            raise _too_late(self.desk.requests.get(id))

    async def _sequel(self, request: Request) -> Decision:
        """Waits until approved work has ended, or has come back with another request."""
        desk, id = self.desk, request.id

        def is_over() -> bool:
            return not desk.requests.get(id).is_open or desk.requests.has_sequel(id)

        await desk.until(lambda: desk.read(is_over), bool, WAIT_SECONDS)
        return await desk.get(id)


def _too_late(decision: Decision) -> UsageError:
    why = f" {decision.reason}" if decision.status == "withdrawn" else ""
    return UsageError(f"This request is already {decision.status}.{why} Make a new one.")
