"""Requests, and the steps by which their status may move."""

import json
import time
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING

from skilllab.core.decision import OPEN, Decision, Request, Status, new_id
from skilllab.core.values import Json
from skilllab.store import files
from skilllab.store.ledger import Ledger
from skilllab.store.shelf import MissingError

if TYPE_CHECKING:
    from filelock import BaseFileLock

IS_OPEN = f"status IN {OPEN}"


class Requests:
    """A request whose work lives in a process's memory is *held* by that process.

    A holder keeps a file lock, which the system frees when it dies.
    """

    def __init__(self, ledger: Ledger, locks: Path) -> None:
        self._ledger = ledger
        self._locks = locks
        self._name = new_id()
        self._alive: BaseFileLock | None = None

    def add(self, request: Request, *, held: bool) -> None:
        with self._ledger.transaction():
            self._ledger.change(
                "INSERT INTO requests VALUES "
                "(NULL, ?, ?, ?, ?, ?, ?, ?, ?, 'pending', NULL, '', 'null', ?, ?)",
                *(request.id, request.digest, request.kind, request.run, request.site),
                *(request.caller, self._holder() if held else None, time.time()),
                *(json.dumps(request.content), request.picture),
            )
            self._ledger.log("asked", request, request.caller)

    def get(self, id: str) -> Decision:
        if found := self._select("id = ?", id):
            return found[0]
        raise MissingError(f"No request has the id {id[:40]!r} in this workspace.")

    def pending(self) -> list[Decision]:
        return self._select("status = 'pending'")

    def waiting_like(self, request: Request) -> int:
        """How many pending requests the same caller has on the same site."""
        where = "status = 'pending' AND site = ? AND caller = ?"
        sql = f"SELECT id FROM requests WHERE {where}"
        return len(self._ledger.query(sql, request.site, request.caller))

    def twin(self, request: Request) -> Request | None:
        """A pending request for the very same thing, which no process holds."""
        found = self._select("status = 'pending' AND holder IS NULL AND digest = ?", request.digest)
        return found[0].request if found else None

    def is_held(self, id: str) -> bool:
        return bool(self._ledger.query("SELECT 1 FROM requests WHERE id = ? AND holder > ''", id))

    def has_sequel(self, id: str) -> bool:
        """Whether the request's work is under way, and waits on another that it has made since."""
        return bool(
            self._ledger.query(
                "SELECT 1 FROM requests AS first JOIN requests AS later USING (holder) "
                "WHERE first.id = ? AND later.status = 'pending' AND later.run IS first.run "
                "AND later.asked >= "
                "(SELECT at FROM log WHERE request = first.id AND event = 'running')",
                id,
            )
        )

    def move(
        self,
        id: str,
        was: tuple[Status, ...],
        status: Status,
        by: str = "",
        reason: str = "",
        result: Json = None,
    ) -> bool:
        """Changes a request's status and logs that, unless it is no longer as it `was`."""
        with self._ledger.transaction():
            decision = self.get(id)
            if decision.status not in was:
                return False
            self._ledger.change(
                "UPDATE requests SET status = ?, by = ?, reason = ?, result = ?, picture = NULL, "
                "holder = coalesce(holder, ?) WHERE id = ?",
                *(status, by or decision.by, reason, json.dumps(result, default=str)),
                *(self._holder() if status == "approved" and not self.is_held(id) else None, id),
            )
            self._ledger.log(status, decision.request, by, reason)
            return True

    def abandon(self, id: str, why: str) -> None:
        """Ends an open request whose work will not go on."""
        if not self.move(id, ("pending", "approved"), "withdrawn", reason=why):
            self.move(id, ("running",), "failed", reason=f"{why} It may be partly done.")

    def sweep(self) -> None:
        """Abandons what was held by processes that have ended."""
        from filelock import Timeout

        sql = f"SELECT holder, group_concat(id) FROM requests WHERE {IS_OPEN} AND holder != ?"
        for holder, ids in self._ledger.query(f"{sql} GROUP BY holder", self._name):
            lock = self._lock(holder)
            with files.accessing(self._locks), suppress(Timeout), lock.acquire(blocking=False):
                for id in ids.split(","):
                    self.abandon(id, "The process that held it has ended.")
                Path(lock.lock_file).unlink(missing_ok=True)

    def close(self) -> None:
        if self._alive:
            self._alive.release()
            Path(self._alive.lock_file).unlink(missing_ok=True)

    def _holder(self) -> str:
        if self._alive is None:
            lock = self._lock(self._name)
            with files.accessing(self._locks):
                lock.acquire()
            self._alive = lock
        return self._name

    def _lock(self, holder: str) -> "BaseFileLock":
        from filelock import FileLock

        return FileLock(self._locks / f"desk-{files.file_name(holder)}.lock", thread_local=False)

    def _select(self, where: str, *parameters: object) -> list[Decision]:
        rows = self._ledger.query(
            "SELECT id, content, picture, asked, status, by, reason, result FROM requests "
            f"WHERE {where} ORDER BY number",
            *parameters,
        )
        return [
            Decision(
                request=files.validate(
                    Request, json.loads(content) | {"id": id, "picture": picture}, self._ledger.path
                ),
                asked=datetime.fromtimestamp(asked, UTC),
                status=status,
                by=by,
                reason=reason,
                result=json.loads(result),
            )
            for id, content, picture, asked, status, by, reason, result in rows
        ]
