"""The rows of one dispatch, and which of them may be run."""

import asyncio
import json
import uuid
from collections import Counter
from collections.abc import Awaitable, Callable
from datetime import UTC, datetime
from typing import TypeAlias

from skilllab.core.demo import secret_mark
from skilllab.core.errors import SetupError, UsageError
from skilllab.core.run import Failure, Run
from skilllab.core.skill import Skill
from skilllab.core.values import Json, digest
from skilllab.store import Workspace
from skilllab.store.runs import Outcome

Row: TypeAlias = dict[str, Json]
RunOne: TypeAlias = Callable[[Row], Awaitable[Run]]

POLL_SECONDS = 0.1


class Batch:
    """Rows whose runs change nothing that lasts. Every one is run, every time."""

    def __init__(self, workspace: Workspace, rows: list[Row], run_one: RunOne) -> None:
        self.runs = workspace.runs
        self.rows = rows
        self.earlier: dict[int, Outcome] = {}
        """The rows, by place, that an earlier job's run stands for."""
        self._run_one = run_one

    async def run(self, place: int) -> Run:
        """The stored run of one row."""
        return self.runs.add(await self._run_one(dict(self.rows[place])))

    def close(self) -> None:
        """Frees what the batch holds."""


class GuardedBatch(Batch):
    """Rows for a real site. One that may have written is not run again in a batch of that name.

    A row is known by its inputs, not by its place or the skill's version, so sorting the table,
    adding to it or teaching the skill again repeats nothing.
    """

    def __init__(
        self, workspace: Workspace, rows: list[Row], run_one: RunOne, skill: Skill, name: str
    ) -> None:
        from skilllab.store.claims import Claims

        super().__init__(workspace, rows, run_one)
        self._skill = skill
        self._name = name
        self._keys = _row_keys([self._public(row) for row in rows])
        self._claims = Claims(self.runs, workspace.locks, self._name)
        outcomes = {place: last for place in range(len(rows)) if (last := self._last(place))}
        if any(last.wrote for last in outcomes.values()):
            self.earlier = {
                place: last for place, last in outcomes.items() if last.ok or last.wrote
            }

    async def run(self, place: int) -> Run:
        row = self._keys[place]
        while True:
            last = self._last(place)
            if last and last.wrote:
                self.earlier[place] = last
                return self.runs.get(last.run)
            if self._claims.take(row, last):
                break
            await asyncio.sleep(POLL_SECONDS)  # another job, perhaps in another process, has it
        try:
            run = await self._run_one(dict(self.rows[place]))
        except (SetupError, UsageError):
            self._claims.give_up(row)
            raise
        return self.runs.add(run, self._name, row)

    def close(self) -> None:
        self._claims.close()

    def _last(self, place: int) -> Outcome | None:
        """How the row last ended. A run that was cut off is now recorded as such."""
        if self._claims.adopt(self._keys[place]):
            self.runs.add(self._cut_off(self.rows[place]), self._name, self._keys[place])
        return self.runs.outcome(self._name, self._keys[place])

    def _public(self, row: Row) -> Row:
        """Without secrets, and without unknown names, which may be misspelt secrets."""
        known = self._skill.input_schema.get("properties", {})
        return {
            name: row[name] for name in row if name in known and name not in self._skill.secrets
        }

    def _cut_off(self, row: Row) -> Run:
        skill = self._skill
        return Run(
            id=uuid.uuid4().hex,
            skill=skill.name,
            version=skill.version,
            site=skill.start.site,
            inputs=self._public(row) | {name: secret_mark(name) for name in skill.secrets},
            error=Failure(
                code="outcome_unknown",
                message="The run was cut off, and may have written. Check the site.",
            ),
            started=datetime.now(UTC),
            seconds=0,
        )


def _row_keys(rows: list[Row]) -> list[str]:
    """Equal rows are told apart by how many came before. 20 and 20.0 are equal."""
    seen: Counter[str] = Counter()
    keys = []
    for row in rows:
        content = digest(json.loads(json.dumps(row), parse_float=_plain_number))
        seen[content] += 1
        keys.append(f"{content}-{seen[content]}")
    return keys


def _plain_number(text: str) -> float:
    number = float(text)
    return int(number) if number.is_integer() else number
