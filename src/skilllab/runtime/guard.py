"""The gate's hook, by which writes are held for a person. trust/ supplies the guard."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from typing import Protocol

from skilllab.core.decision import Outgoing
from skilllab.core.demo import Step
from skilllab.core.errors import StepError
from skilllab.core.skill import Skill
from skilllab.core.values import Json
from skilllab.runtime.world import LiveWorld


@dataclass(frozen=True, eq=False)
class Operation:
    """What one card stands for: a call, an action, or a whole skill."""

    perform: Callable[[LiveWorld], Awaitable[Json]]
    skill: Skill | None = None
    inputs: Mapping[str, Json] = field(default_factory=dict)
    always_asks: bool = False
    """It needs a person's leave even if it only reads, and even in a sandbox."""


class Pending(StepError):
    """An operation still waits for the person. It goes on in the background."""

    def __init__(self, answer: dict[str, Json]) -> None:
        super().__init__("pending", f"Request {answer['request_id']} waits for the person.")
        self.answer = answer


class Guard(Protocol):
    """Serves one attempt."""

    @property
    def first_request(self) -> str | None: ...

    @property
    def pending(self) -> Pending | None:
        """For an operation that its caller has left waiting."""

    async def operate(self, operation: Operation, world: LiveWorld, *, patient: bool) -> Json:
        """Its result. Unless the caller is patient, a long wait raises `Pending`."""

    async def admit(self, world: LiveWorld, step: Step) -> None:
        """Returns once the step may be made, and raises `StepError` if it may not."""

    def lets_write(self, request: Outgoing, reader: LiveWorld | None) -> bool | Awaitable[bool]:
        """Whether a request that may write can go. A `reader` sent it from a read-only tool."""

    def check(self, world: LiveWorld) -> None:
        """Raises the refusal of a request that the world's last step sent."""

    async def outcome(self, request_id: str) -> Json:
        """Waits a while for one of the attempt's requests, and says where it stands."""

    async def drain(self) -> None:
        """Stays for what an approved write has put off, such as a save after a pause in typing."""

    async def finish(self) -> None:
        """Waits for what is pending to end."""

    async def close(self) -> None:
        """Withdraws what is pending, and ends the attempt's leases."""


def nobody_to_ask(_: object) -> Guard:
    """Stands in for the maker of guards where there is no desk, as on a cluster's worker."""
    raise StepError("unapproved", "Nobody can be asked here. Run it in a sandbox.")
