"""A person's decisions: approvals, rejections, leases and passkeys."""

from skilllab.core.decision import Decision, Request
from skilllab.core.errors import require
from skilllab.lab.base import Base
from skilllab.runtime.background import wait
from skilllab.trust.authority import Authority
from skilllab.trust.desk import Desk
from skilllab.views.cells import Cells
from skilllab.views.decisions import Decisions


class Deciding(Base):
    decisions: Decisions
    """The inbox. In a notebook it shows as one, where passkeys are enrolled too."""
    _desk: Desk
    _authority: Authority
    _cells: Cells

    def _start(self) -> None:
        super()._start()
        self._desk = Desk(self.workspace)
        self._authority = Authority(self._desk)
        self._cells = Cells(self._authority, self.path)
        self.decisions = Decisions(self._authority, self._cells)
        self._closing.callback(lambda: wait(self._desk.close()))
        self._closing.callback(self._cells.close)

    def approve(self, request: Request | str) -> Decision:
        """Approves a request, and waits for it to be done. With a passkey enrolled, it refuses."""
        return wait(self._authority.approve(self._to_grant(request), "python"))

    def lease(self, request: Request | str, writes: int = 3, minutes: float = 5) -> Decision:
        """Lets the run that asked make this write and a few more, `writes` in all, unasked."""
        return wait(self._authority.lease(self._to_grant(request), writes, minutes, "python"))

    def reject(self, request: Request | str, reason: str = "") -> Decision:
        """Rejects a request. Whoever asked gets the reason."""
        self._check_open()
        require("reason", reason, str, "text")
        return wait(self._authority.reject(self.decisions[request].request.id, reason, "python"))

    def _to_grant(self, request: Request | str) -> str:
        """The request's id. If it will take a passkey, its card is put at hand."""
        self._check_open()
        id = self.decisions[request].request.id
        if self.decisions.passkeys:
            self._cells.show(id)
        return id
