"""What the decision cards show and do: all of a workspace's, a page's, or a cell's."""

import asyncio
from collections.abc import Callable
from typing import Literal

from skilllab.core.decision import OPEN, WRITE, Decision, Event, Lease
from skilllab.core.errors import SkillLabError, UsageError
from skilllab.core.values import Json, brief
from skilllab.trust import passkeys
from skilllab.trust.authority import Authority, approval, leasing
from skilllab.views.wiring import Outlet, Wiring
from skilllab.widgets.decisions import asker, evidence
from skilllab.widgets.wording import plain

CARD_LIMIT = 10
"""Pending requests that are shown at a time."""
LOG_LINES = 30


class Cards(Wiring):
    """The pending requests that `concerns` picks, and what became of the last `kept` of them.

    An agent may control the browser that shows the console. So with a `console_origin` only a
    passkey approves, and only from that origin.
    """

    def __init__(
        self,
        authority: Authority,
        concerns: Callable[[Decision], bool],
        kept: int,
        console_origin: str | None = None,
    ) -> None:
        super().__init__(
            self.evidence, self.challenge, self.approve, self.lease, self.reject, self.revoke_lease
        )
        self.authority = authority
        self._shown: list[str] = []
        """The ids of the requests that have a card, oldest first."""
        self._concerns = concerns
        self._kept = kept
        self._console_origin = console_origin
        self._is_retired = False
        self._in_turn = asyncio.Lock()
        self._runs: set[str | None] = set()
        self._expiry: asyncio.TimerHandle | None = None
        self._stop: Callable[[], None] | None = None

    async def attach(self, panel: Outlet) -> None:
        self._stop = self._stop or self.authority.desk.watch(self.touch)
        await super().attach(panel)

    def detach(self, panel: Outlet) -> None:
        super().detach(panel)
        if not self.panels:
            self._stop_watching()

    def retire(self) -> None:
        """No more requests will come, so it stops watching once its own have ended."""
        self._is_retired = True
        self.touch()

    async def topics(self) -> dict[str, Json]:
        try:
            async with self._in_turn:
                inbox, leases = await self.authority.desk.read(self._survey)
        except SkillLabError:  # the workspace is gone or damaged, as any action will say
            return {}
        if self._expiry:
            self._expiry.cancel()
        if leases:
            soonest = min(lease.seconds_left for lease in leases)
            self._expiry = asyncio.get_running_loop().call_later(soonest, self.touch)
        is_busy = leases or any(entry["status"] in OPEN for entry in inbox["requests"])
        if self._is_retired and not is_busy:
            self._stop_watching()
        return {"inbox": inbox}

    async def evidence(self, id: str) -> str:
        return await asyncio.to_thread(evidence, (await self.authority.desk.get(id)).request)

    async def challenge(self, action: str, terms: dict[str, Json], origin: str) -> Json:
        """What a passkey must sign for the action, or None if it takes no passkey."""
        keys = self.authority.passkeys
        operation = await self._operation(action, terms)
        enrolled = await asyncio.to_thread(keys.enrolled)
        if not (enrolled or self._console_origin):
            return None
        return await asyncio.to_thread(keys.challenge, operation, self._console_origin or origin)

    async def approve(self, id: str, assertion: Json = None) -> None:
        await self.authority.approve(id, self._means(assertion), assertion)

    async def lease(self, id: str, writes: int, minutes: float, assertion: Json = None) -> None:
        await self.authority.lease(id, writes, minutes, self._means(assertion), assertion)

    async def reject(self, id: str, reason: str) -> None:
        await self.authority.reject(id, reason, self._button)

    async def revoke_lease(self, id: str) -> None:
        await self.authority.revoke_lease(id, self._button)

    @property
    def _button(self) -> Literal["console", "button"]:
        return "console" if self._console_origin else "button"

    def _stop_watching(self) -> None:
        if self._stop:
            self._stop()
            self._stop = None

    def _means(self, assertion: Json) -> str:
        if self._console_origin and assertion is None:
            raise UsageError(
                "Approving in the console takes a passkey. Enrol one, or approve, in a notebook."
            )
        return self._button

    async def _operation(self, action: str, terms: dict[str, Json]) -> Json:
        if action not in ("approve", "lease"):
            raise UsageError("Passkeys are enrolled and removed in a notebook, in lab.decisions.")
        request = (await self.authority.desk.get(terms["id"])).request
        if action == "approve":
            return approval(request)
        return leasing(request, terms["writes"], terms["minutes"])

    def _leases(self) -> list[Lease]:
        return [lease for lease in self.authority.desk.leases.live() if lease.run in self._runs]

    def _survey(self) -> tuple[dict[str, Json], list[Lease]]:
        requests = self.authority.desk.requests
        pending = [each.request.id for each in requests.pending() if self._concerns(each)]
        known = [*map(requests.get, dict.fromkeys([*self._shown, *pending[:CARD_LIMIT]]))]
        ended = [each for each in known if not each.is_open]
        dropped = {each.request.id for each in ended[: max(0, len(ended) - self._kept)]}
        decisions = [each for each in known if each.request.id not in dropped]
        self._shown = [each.request.id for each in decisions]
        self._runs |= {each.request.run for each in decisions}
        leases = self._leases()
        keys = self.authority.passkeys.enrolled()
        return {
            "requests": [*map(_entry, decisions)],
            "pending": len(pending),
            "more": len(set(pending) - set(self._shown)),
            "leases": [*map(_lease_entry, leases)],
            "passkeys": [{"id": key.id, "name": key.name, "host": key.host} for key in keys],
            "console": bool(self._console_origin),
        }, leases


class Inbox(Cards):
    """Every request and lease, the audit log, and in a notebook the enrolment of passkeys."""

    def __init__(self, authority: Authority, console_origin: str | None = None) -> None:
        super().__init__(authority, lambda _: True, 3, console_origin)
        if not console_origin:
            self._actions += (self.begin_enrolment, self.enrol, self.remove_passkey)

    async def begin_enrolment(self, origin: str, assertion: Json = None) -> Json:
        keys = self.authority.passkeys
        return await self.authority.desk.write(lambda: keys.begin_enrolment(origin, assertion))

    async def enrol(self, credential: Json, name: str) -> None:
        await self.authority.desk.write(lambda: self.authority.passkeys.enrol(credential, name))

    async def remove_passkey(self, id: str, assertion: Json = None) -> None:
        await self.authority.desk.write(lambda: self.authority.passkeys.remove(id, assertion))

    async def _operation(self, action: str, terms: dict[str, Json]) -> Json:
        if action in ("begin_enrolment", "remove_passkey") and not self._console_origin:
            return passkeys.ENROL if action == "begin_enrolment" else passkeys.removal(terms["id"])
        return await super()._operation(action, terms)

    def _leases(self) -> list[Lease]:
        return self.authority.desk.leases.live()

    def _survey(self) -> tuple[dict[str, Json], list[Lease]]:
        inbox, leases = super()._survey()
        events = self.authority.desk.ledger.events(LOG_LINES)
        return inbox | {"log": [*map(_line, reversed(events))]}, leases


def _entry(decision: Decision) -> Json:
    request = decision.request
    told = decision.reason or ("" if decision.result is None else brief(decision.result, 300))
    return {
        "id": request.id,
        "kind": request.kind,
        "title": plain(request.title),
        "source": " · ".join(filter(None, (f"asked by {asker(request.caller)}", request.site))),
        "status": decision.status,
        "outcome": plain(told),
        "leasable": request.kind == WRITE and request.run is not None,
    }


def _lease_entry(lease: Lease) -> Json:
    return {
        "id": lease.id,
        "holder": f"{asker(lease.caller).capitalize()} on {lease.site}",
        "left": lease.left,
        "expires": lease.expires.timestamp(),
    }


def _line(event: Event) -> Json:
    text = " · ".join(filter(None, (event.title, event.detail)))
    return {"at": event.at.timestamp(), "event": event.event, "text": plain(text), "by": event.by}
