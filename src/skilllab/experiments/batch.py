"""The runs that one job calls for, and which of them may be made."""

import asyncio
import uuid
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager

from skilllab.core.errors import SetupError, StoreError, UsageError
from skilllab.core.experiment import Experiment
from skilllab.core.run import Failure, Run
from skilllab.experiments.bench import Live
from skilllab.store import Workspace
from skilllab.store.runs import Outcome

POLL_SECONDS = 0.1
NAMED = 10
CUT_OFF = Failure(
    code="outcome_unknown", message="The run was cut off, and may have written. Check the site."
)


class Batch(ABC):
    """Each run has a place in it, from 0."""

    unit = "row"
    experiment: Experiment | None = None

    def __init__(self, workspace: Workspace, name: str, size: int) -> None:
        self.id = uuid.uuid4().hex[:16]
        self.runs = workspace.runs
        self.name = name
        self.size = size
        self.earlier: dict[int, Outcome] = {}
        """The places that another job's run stands for."""
        self.live: dict[int, Live] = {}
        self.unsettled: set[int] = set()
        """The places whose run has begun on a real site, and is not stored."""
        self.stopped: str | None = None
        """Why no more runs are begun."""
        self._closing = ExitStack()
        len(self.runs)  # a file that went earlier is no concern of this batch's
        self._replaced = self.runs.replaced

    @property
    def order(self) -> Iterable[int]:
        return range(self.size)

    @abstractmethod
    async def run(self, place: int) -> Run | None:
        """The stored run of one place, or None if the batch stopped before that began."""

    def notes(self, ended: bool) -> Iterable[str]:
        """What the user should know about runs that are not made, or do not count."""
        return ()

    def check_stored(self) -> None:
        if self.runs.replaced != self._replaced:
            raise StoreError(
                f"{self.runs.path} was deleted or moved while {self.name} ran, and with it the "
                "record of what was done. Put it back, or check the site before you run it again."
            )

    def stop(self, reason: str) -> None:
        self.stopped = self.stopped or reason

    def close(self) -> None:
        self._closing.close()

    def counted(self, count: int) -> str:
        return f"{count} {self.unit}{'s' * (count != 1)}"

    @staticmethod
    def listed(items: Sequence[object]) -> str:
        return ", ".join(map(str, items[:NAMED])) + " …" * (len(items) > NAMED)

    def _is_real(self, place: int) -> bool:
        """Whether a run may change something that lasts."""
        return False

    @contextmanager
    def _under_way(self, place: int, label: str) -> Iterator[Live]:
        self.live[place] = live = Live(label, self._is_real(place))
        try:
            yield live
        finally:
            del self.live[place]


class ClaimedBatch(Batch):
    """Each place has a key, under which no two jobs run at once, and a run may stand for good."""

    def __init__(self, workspace: Workspace, name: str, batch: str, keys: list[str]) -> None:
        from skilllab.store.claims import Claims

        super().__init__(workspace, name, len(keys))
        self._batch = batch
        self._keys = keys
        self._claims = Claims(self.runs, workspace.locks, batch)
        self._closing.callback(self._claims.close)

    @abstractmethod
    def _stands(self, place: int, last: Outcome) -> bool:
        """Whether this earlier run is the last word."""

    @abstractmethod
    def _cut_off(self, place: int) -> Run:
        """What is stored for a run on a real site whose end nobody saw."""

    async def _claimed(self, place: int, make: Callable[[], Awaitable[Run]]) -> Run | None:
        key = self._keys[place]
        while True:
            self._recover(place)
            last = self.runs.outcome(self._batch, key)
            if last and self._stands(place, last):
                self.earlier[place] = last
                return self.runs.get(last.run)
            if self.stopped:
                return None
            if self._claims.take(key, last, durable=self._is_real(place)):
                break
            await asyncio.sleep(POLL_SECONDS)  # another job, perhaps in another process, has it
        if self._is_real(place):
            self.unsettled.add(place)
        try:
            run = await make()
        except (SetupError, UsageError):
            self.unsettled.discard(place)
            self._claims.give_up(key)
            raise
        self.runs.add(run, self._batch, key, self.id)
        self.unsettled.discard(place)
        return run

    def _outcomes(self) -> list[tuple[int, Outcome]]:
        """How each place that has been run last ended."""
        claimed = self._claims.rows()
        for place, key in enumerate(self._keys):
            if key in claimed:
                self._recover(place)
        found = self.runs.outcomes(self._batch)
        return [(place, found[key]) for place, key in enumerate(self._keys) if key in found]

    def _recover(self, place: int) -> None:
        """Settles the claim of a job that is gone."""
        if self._claims.adopt(key := self._keys[place]):
            if self._is_real(place):
                self.runs.add(self._cut_off(place), self._batch, key, self.id)
            else:
                self._claims.give_up(key)
