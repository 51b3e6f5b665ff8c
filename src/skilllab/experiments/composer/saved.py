"""Goals that are kept under a name, with their skill or agent settings."""

from collections.abc import Iterator, Mapping
from typing import Unpack

from skilllab.core.composing import Brief, Plan, SavedGoal
from skilllab.core.errors import UsageError, require
from skilllab.core.run import Run
from skilllab.core.values import Json
from skilllab.experiments.composer.planner import Planner, Settings
from skilllab.experiments.results import Results
from skilllab.runtime.foreground import see_through
from skilllab.runtime.stage import Stage
from skilllab.store import Workspace
from skilllab.store.composer import GoalShelf

NAME_LIMIT = 100


class SavedGoals(Mapping[str, SavedGoal]):
    """By name, oldest first, archived ones included."""

    def __init__(self, workspace: Workspace, planner: Planner, stage: Stage) -> None:
        self._shelf = GoalShelf(workspace.path / "goals", workspace.writing)
        self._runs = workspace.runs
        self._planner = planner
        self._stage = stage

    def save(self, name: str, goal: str = "", **settings: Unpack[Settings]) -> SavedGoal:
        """A name that is taken gets the new goal, and keeps its runs."""
        return self.keep(name, self._planner.brief(goal, **settings))

    def keep(self, name: str, brief: Brief) -> SavedGoal:
        require("name", name, str, "text")
        if not 0 < len(name := name.strip()) <= NAME_LIMIT:
            raise UsageError(f"Give the goal a name of 1 to {NAME_LIMIT} characters.")
        unnamed = brief.model_copy(update={"saved_as": None})
        return self._shelf.save(SavedGoal(name=name, brief=unnamed))

    def brief(self, name: str) -> Brief:
        """What to run for it."""
        if (saved := self[name]).archived:
            raise UsageError(
                f"{name!r} is archived. Restore it first: lab.goals.archive({name!r}, False)."
            )
        return saved.brief.model_copy(update={"saved_as": saved.name})

    def plan(self, name: str) -> Plan:
        """For `composer.start`. It opens no page and asks no model."""
        return self._planner.prepare(self.brief(name)).plan

    def run(self, name: str) -> Run:
        """Runs it again in a fresh context, with the newest version of its skill."""
        brief = self.brief(name)
        attempt = self._planner.prepare(brief).attempt
        return see_through(self._stage, attempt, None, lambda run: self.store(run, brief))

    def store(self, run: Run, brief: Brief) -> None:
        """Stores the run of a brief, among those of the saved goal that it may be."""
        self._runs.add(run)
        if brief.saved_as:
            self._shelf.note_run(brief.saved_as, run.id)

    def results(self, name: str) -> Results:
        """Its runs, oldest first."""
        return Results(self._runs, dict(enumerate(id for id, _ in self._outcomes(self[name].name))))

    def archive(self, name: str, archived: bool = True) -> SavedGoal:
        """Puts it aside, or brings it back. An archived goal keeps its runs and cannot be run."""
        return self._shelf.save(self[name].model_copy(update={"archived": bool(archived)}))

    def delete(self, name: str) -> None:
        """Its runs stay in `lab.runs`."""
        self._shelf.delete(name)

    def overview(self) -> list[dict[str, Json]]:
        """Each goal, with how its runs went."""
        rows = []
        for saved in self.values():
            brief, outcomes = saved.brief, self._outcomes(saved.name)
            rows.append(
                {
                    "name": saved.name,
                    "goal": brief.goal,
                    "skill": brief.skill,
                    "archived": saved.archived,
                    "runs": len(outcomes),
                    "successes": sum(success for _, success in outcomes),
                    "last_run": outcomes[-1][0] if outcomes else None,
                }
            )
        return rows

    def __getitem__(self, name: str) -> SavedGoal:
        return self._shelf[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._shelf)

    def __len__(self) -> int:
        return len(self._shelf)

    def __repr__(self) -> str:
        return repr(self._shelf)

    def _outcomes(self, name: str) -> list[tuple[str, int]]:
        return self._runs.table(self._shelf.run_ids(name), ["id", "success"])
