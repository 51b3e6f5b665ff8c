"""`lab.decisions`: the inbox as a widget, and its contents for Python."""

from functools import cached_property
from typing import TYPE_CHECKING, Any

from skilllab.core.decision import Decision, Event, Lease, Request
from skilllab.core.errors import UsageError, require
from skilllab.runtime.background import wait
from skilllab.trust.authority import Authority
from skilllab.trust.desk import WAIT_SECONDS
from skilllab.views.cells import Cells
from skilllab.views.inbox import Inbox
from skilllab.widgets.decisions import request_card

if TYPE_CHECKING:
    import polars as pl

    from skilllab.widgets.panel import Panel


class Decisions:
    """What waits for a person in this workspace, whichever process asked."""

    def __init__(self, authority: Authority, cells: Cells) -> None:
        self._cells = cells
        self._authority = authority
        self._desk = authority.desk

    @property
    def pending(self) -> list[Request]:
        """Oldest first."""
        return wait(self._desk.pending())

    @property
    def leases(self) -> list[Lease]:
        """Those with writes and time left."""
        return self._desk.leases.live()

    @property
    def passkeys(self) -> list[str]:
        """The names of the enrolled passkeys."""
        return [key.name for key in self._authority.passkeys.enrolled()]

    @property
    def log(self) -> "pl.DataFrame":
        """The audit log, oldest first."""
        import polars as pl

        schema = dict.fromkeys(Event.model_fields, pl.String()) | {"at": pl.Datetime("us", "UTC")}
        return pl.DataFrame([dict(event) for event in self._desk.ledger.events()], schema=schema)

    def next(self, timeout: float = WAIT_SECONDS) -> Request:
        """The oldest pending request, as soon as there is one. A notebook shows its card."""
        require("timeout", timeout, int | float, "a number of seconds")
        if pending := wait(self._desk.until(self._desk.pending, bool, timeout)):
            self._cells.show(pending[0].id)
            return pending[0]
        raise UsageError(f"Nothing asked for a decision within {timeout:g} s.")

    def wait(self, request: Request | str, timeout: float = WAIT_SECONDS) -> Decision:
        """Where a request stands once it has ended, or after `timeout`: 45 s at most."""
        require("timeout", timeout, int | float, "a number of seconds")
        return wait(self._desk.wait(self[request].request.id, timeout))

    def revoke(self, lease: Lease | str) -> None:
        """Ends a lease now."""
        require("lease", lease, Lease | str, "one of lab.decisions.leases, or its id")
        id = lease if isinstance(lease, str) else lease.id
        wait(self._authority.revoke_lease(id, "python"))

    def __getitem__(self, request: Request | str) -> Decision:
        """Where a request stands now."""
        require("request", request, Request | str, "one of lab.decisions.pending, or its id")
        decision = wait(self._desk.get(request if isinstance(request, str) else request.id))
        if isinstance(request, Request) and request.digest != decision.request.digest:
            raise UsageError("This is not the request that was filed under its id.")
        return decision

    def __repr__(self) -> str:
        return f"<Decisions: {len(self.pending)} pending>"

    def _repr_mimebundle_(self, **options: Any) -> Any:
        return self._panel._repr_mimebundle_(**options)

    @cached_property
    def _panel(self) -> "Panel":
        from skilllab.widgets.panel import Panel

        def still() -> dict[str, str]:
            cards = "".join(map(request_card, self.pending))
            return {"text/html": cards} if cards else {}

        panel = Panel("inbox", self.__repr__, ["inbox"], ["decisions"])
        panel.still = still
        wait(Inbox(self._authority).attach(panel))
        return panel
