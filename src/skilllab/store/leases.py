"""Leases, spent one write at a time."""

import time
from datetime import UTC, datetime

from skilllab.core.decision import WRITE, Lease, Request, new_id
from skilllab.store.ledger import Ledger

LIVE = "spent < writes AND expires > ?"


class Leases:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger

    def live(self) -> list[Lease]:
        rows = self._ledger.query(
            f"SELECT id, run, site, caller, writes, spent, expires FROM leases WHERE {LIVE}",
            time.time(),
        )
        return [
            Lease(
                id=id,
                run=run,
                site=site,
                caller=caller,
                writes=writes,
                spent=spent,
                expires=datetime.fromtimestamp(expires, UTC),
            )
            for id, run, site, caller, writes, spent, expires in rows
        ]

    def grant(self, request: Request, writes: int, minutes: float, by: str) -> None:
        """Leave for the run that made this request, on the same site."""
        with self._ledger.transaction():
            self._ledger.change(
                "INSERT INTO leases VALUES (?, ?, ?, ?, ?, 0, ?)",
                *(new_id(), request.run, request.site, request.caller),
                *(writes, time.time() + 60 * minutes),
            )
            self._ledger.log("leased", request, by, f"{writes} writes for {minutes:g} min")

    def spend(self, request: Request) -> bool:
        """Takes one write from a lease that covers the request, if there is one."""
        return request.kind == WRITE and bool(
            self._ledger.change(
                "UPDATE leases SET spent = spent + 1 WHERE id = (SELECT id FROM leases "
                f"WHERE run = ? AND site = ? AND {LIVE} ORDER BY expires LIMIT 1)",
                *(request.run, request.site, time.time()),
            )
        )

    def end(self, name: str, by: str) -> None:
        """Ends the lease with this id, or those of the run with this id."""
        for lease in self.live():
            if name in (lease.id, lease.run):
                with self._ledger.transaction():
                    self._ledger.change("UPDATE leases SET expires = 0 WHERE id = ?", lease.id)
                    self._ledger.log("lease ended", by=by, detail=f"{lease.caller} on {lease.site}")
