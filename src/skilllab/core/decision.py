"""What a person is asked to decide, and what became of it."""

import hashlib
import json
import secrets
from datetime import UTC, datetime
from typing import Literal, TypeAlias

from pydantic import Field

from skilllab.core.values import Json, Value, brief

WRITE = "write"
"""The kind of request that a lease can cover."""

Status: TypeAlias = Literal[
    "pending",
    "approved",  # and not yet used
    "running",  # the approval is used up
    "done",
    "failed",
    "rejected",
    "withdrawn",  # whoever asked has gone
]
OPEN: tuple[Status, ...] = ("pending", "approved", "running")


def new_id() -> str:
    """Too long to guess, since whoever knows a request's id can ask for its result."""
    return secrets.token_hex(8)


def fingerprint(data: Json) -> str:
    """Unlike `values.digest`, long enough that nobody can make two things share one."""
    return hashlib.sha256(json.dumps(data, sort_keys=True).encode()).hexdigest()


class Change(Value):
    """A field of a site's state, before and after. None stands for absent."""

    record: str
    field: str
    before: Json = None
    after: Json = None

    def __str__(self) -> str:
        parts = (self.record, self.field, f"{brief(self.before)} → {brief(self.after)}")
        return " · ".join(filter(None, parts))

    def __repr__(self) -> str:
        return f"<Change {self}>"


class Outgoing(Value):
    """Something that a page would send to a server."""

    method: str
    url: str
    fields: dict[str, Json] = {}

    def __repr__(self) -> str:
        return f"<Outgoing {self.method} {self.url}>"


class Request(Value):
    """One exact operation that waits for a person. It is stored, so it must hold no secret."""

    id: str = Field(default_factory=new_id)
    kind: str = WRITE
    title: str
    """What would be done, in a line."""
    caller: str
    """Who asks, as in "agent", "page", "client" or "user"."""
    site: str = ""
    run: str | None = None
    """The run, or the outside client, to which a lease would be granted."""
    page: str | None = None
    """The id of the session whose widget should show the card."""
    operation: Json = None
    """What the kind's handler needs in order to do it. The card does not show this."""
    arguments: dict[str, Json] = {}
    changes: tuple[Change, ...] | None = None
    """What a rehearsal changed. None if there was none."""
    sends: tuple[Outgoing, ...] = ()
    notes: tuple[str, ...] = ()
    diff: str = ""
    """In unified form, against what is published."""
    picture: bytes | None = None
    """The page, as a JPEG. It is kept only until the request is decided."""
    target: tuple[float, float, float, float] | None = None
    """What to outline in the picture: left, top, width and height, as fractions of it."""

    @property
    def content(self) -> Json:
        # Pydantic's own JSON would alter text that a page cut in the middle of an emoji.
        return json.loads(json.dumps(self.model_dump(exclude={"id", "picture"}), default=str))

    @property
    def digest(self) -> str:
        return fingerprint(self.content)

    def __repr__(self) -> str:
        return f"<Request {self.title}>"


class Decision(Value):
    """Where a request stands."""

    request: Request
    asked: datetime
    status: Status = "pending"
    by: str | None = None
    """How it was decided, as in "button", "python", "passkey" or "lease"."""
    reason: str = ""
    """Why it was rejected or withdrawn, or why it failed."""
    result: Json = None

    @property
    def is_open(self) -> bool:
        return self.status in OPEN

    @property
    def answer(self) -> dict[str, Json]:
        """What `await_action_decision` tells an agent."""
        told: dict[str, Json] = {"status": self.status, "request_id": self.request.id}
        if self.is_open:
            waiting = (
                "A person has yet to decide" if self.status == "pending" else "It is under way"
            )
            hint = f"{waiting}. Do not ask again: call await_action_decision with this request_id."
            return told | {"status": "pending", "message": hint}
        return told | (
            {"result": self.result} if self.status == "done" else {"reason": self.reason}
        )

    def __repr__(self) -> str:
        return f"<Decision {self.request.title}: {self.status}>"


class Lease(Value):
    """Leave for one run to make a few writes on one site, unasked."""

    id: str
    run: str
    site: str
    caller: str
    writes: int
    spent: int
    expires: datetime

    @property
    def left(self) -> int:
        return self.writes - self.spent

    @property
    def seconds_left(self) -> float:
        return (self.expires - datetime.now(UTC)).total_seconds()

    def __repr__(self) -> str:
        return f"<Lease on {self.site}: {self.left} of {self.writes} writes left>"


class Event(Value):
    """A line of the audit log."""

    at: datetime
    event: str
    title: str = ""
    site: str = ""
    by: str = ""
    detail: str = ""
    request: str | None = None
    digest: str | None = None

    def __repr__(self) -> str:
        return f"<Event {self.event}{f': {self.title}' if self.title else ''}>"
