"""A person's decisions: approvals, rejections, leases and passkeys."""

from skilllab.core.decision import Decision, Request
from skilllab.core.errors import UsageError, require
from skilllab.lab.base import Base
from skilllab.runtime.background import wait
from skilllab.trust.authority import Authority
from skilllab.trust.desk import Desk


class Deciding(Base):
    _desk: Desk
    _authority: Authority

    def _start(self) -> None:
        super()._start()
        self._desk = Desk(self.workspace)
        self._authority = Authority(self._desk)
        self._closing.callback(lambda: wait(self._desk.close()))

    def approve(self, request: Request | str) -> Decision:
        """Approves a request, and waits for it to be done. With a passkey enrolled, it refuses."""
        return wait(self._authority.approve(self._request_id(request), "python"))

    def reject(self, request: Request | str, reason: str = "") -> Decision:
        """Rejects a request. Whoever asked gets the reason."""
        require("reason", reason, str, "text")
        return wait(self._authority.reject(self._request_id(request), reason, "python"))

    def lease(self, request: Request | str, writes: int = 3, minutes: float = 5) -> Decision:
        """Lets the run that asked make this write and a few more, `writes` in all, unasked."""
        return wait(self._authority.lease(self._request_id(request), writes, minutes, "python"))

    def _request_id(self, request: Request | str) -> str:
        self._check_open()
        require("request", request, Request | str, "one of lab.decisions.pending, or its id")
        if isinstance(request, str):
            return request
        if wait(self._desk.get(request.id)).request.digest != request.digest:
            raise UsageError("This is not the request that was filed under its id.")
        return request.id
