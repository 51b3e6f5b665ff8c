"""The rows of one dispatch, and which of them may be run."""

import json
import uuid
from collections import Counter
from collections.abc import Awaitable, Callable, Iterator
from datetime import UTC, datetime
from typing import TypeAlias

from skilllab.core.demo import secret_mark
from skilllab.core.run import Run
from skilllab.core.skill import Skill
from skilllab.core.values import Json, digest
from skilllab.experiments.batch import CUT_OFF, Batch, ClaimedBatch
from skilllab.experiments.bench import Live, LostError
from skilllab.store import Workspace
from skilllab.store.runs import Outcome

Row: TypeAlias = dict[str, Json]
RunOne: TypeAlias = Callable[[Row, Live], Awaitable[Run]]
NEW_BATCH = 'a new batch: give key="a new name", or on the command line leave out --resume'


def batch_of_rows(
    workspace: Workspace,
    skill: Skill,
    rows: list[Row],
    run_one: RunOne,
    *,
    real: bool,
    key: str | None = None,
    where: Json = None,
) -> Batch:
    """`real` is whether a run may write to a real site. `where` is the seed, login and origins."""
    if not real and key is None:
        return EveryRow(workspace, skill.name, rows, run_one)
    name = json.dumps([skill.start.site, skill.name, where, key], sort_keys=True)
    return EachRowOnce(workspace, skill, rows, run_one, name, real, key is not None)


class EveryRow(Batch):
    """Rows whose runs change nothing that lasts. Every one is run, every time."""

    def __init__(self, workspace: Workspace, name: str, rows: list[Row], run_one: RunOne) -> None:
        super().__init__(workspace, name, len(rows))
        self._rows = rows
        self._run_one = run_one

    async def run(self, place: int) -> Run:
        with self._under_way(place, f"row {place}") as live:
            return self.runs.add(await self._run_one(dict(self._rows[place]), live), job=self.id)


class EachRowOnce(ClaimedBatch):
    """A row that may have written for real, or that succeeded under a key, is not run again.

    A row is known by its inputs, not by its place or the skill's version, so sorting the table,
    adding to it or teaching the skill again repeats nothing.
    """

    def __init__(
        self,
        workspace: Workspace,
        skill: Skill,
        rows: list[Row],
        run_one: RunOne,
        batch: str,
        real: bool,
        keyed: bool,
    ) -> None:
        self._skill = skill
        self._known = skill.input_schema["properties"].keys() - skill.secrets
        super().__init__(workspace, skill.name, batch, _row_keys(list(map(self._public, rows))))
        self._rows = rows
        self._run_one = run_one
        self._real = real
        outcomes = self._outcomes()
        self._keeps_ok = keyed or any(last.wrote for _, last in outcomes)
        self.earlier = {place: last for place, last in outcomes if self._stands(place, last)}

    async def run(self, place: int) -> Run | None:
        async def make() -> Run:
            try:
                with self._under_way(place, f"row {place}") as live:
                    return await self._run_one(dict(self._rows[place]), live)
            except LostError:
                if self._real:
                    return self._cut_off(place)
                raise

        return await self._claimed(place, make)

    def notes(self, ended: bool) -> Iterator[str]:
        earlier = self.earlier.copy()
        if done := sum(outcome.ok for outcome in earlier.values()):
            yield (
                f"{self.name}: skipping {done} of {self.counted(self.size)}, already done on this "
                f"site. To run them again, start {NEW_BATCH}."
            )
        if doubtful := sorted(place for place, outcome in earlier.items() if not outcome.ok):
            yield (
                f"{self.name}: skipping {self.counted(len(doubtful))} that did not finish but may "
                f"have written (row {self.listed(doubtful)}, counting from 0). Check the site, "
                f"then run what is missing as {NEW_BATCH}."
            )

    def _stands(self, place: int, last: Outcome) -> bool:
        return bool((self._real and last.wrote) or (self._keeps_ok and last.ok))

    def _is_real(self, place: int) -> bool:
        return self._real

    def _public(self, row: Row) -> Row:
        """Without secrets, and without unknown names, which may be misspelt secrets."""
        return {name: row[name] for name in row if name in self._known}

    def _cut_off(self, place: int) -> Run:
        skill = self._skill
        secrets = {name: secret_mark(name) for name in skill.secrets}
        return Run(
            id=uuid.uuid4().hex,
            skill=skill.name,
            version=skill.version,
            site=skill.start.site,
            inputs=self._public(self._rows[place]) | secrets,
            error=CUT_OFF,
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
