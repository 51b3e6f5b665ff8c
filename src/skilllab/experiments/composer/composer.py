"""Four slots, each with a goal. Every process on the workspace sees the same ones."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, Unpack

from skilllab.agents import Model
from skilllab.core.composing import Brief, Plan, SavedGoal, Slot
from skilllab.core.errors import SkillLabError, UsageError
from skilllab.core.run import Run
from skilllab.core.values import brief as in_brief
from skilllab.experiments.composer.agents import Agents
from skilllab.experiments.composer.planner import Planner, Settings
from skilllab.experiments.composer.saved import SavedGoals
from skilllab.experiments.composer.work import TICK_SECONDS, Work
from skilllab.runtime.attempt import Attempt
from skilllab.runtime.stage import Stage
from skilllab.store import Workspace
from skilllab.store.composer import BusyError, SlotFiles

SLOTS = range(1, 5)


class Composer:
    """Its methods block. With an `asker` who is not the user, a person sees each write first."""

    def __init__(
        self, workspace: Workspace, stage: Stage, secrets: dict[str, str], widget: Callable[[], Any]
    ) -> None:
        self.workspace = workspace
        self._stage = stage
        self._widget = widget
        self._folder = workspace.path / "composer"
        self._agents = Agents(workspace, self._folder)
        self._planner = Planner(workspace, stage, secrets, self._agents)
        self._working: dict[int, Work] = {}
        self._is_closed = False
        self.goals = SavedGoals(workspace, self._planner, stage)

    @property
    def slots(self) -> tuple[Slot, ...]:
        return tuple(self[number] for number in SLOTS)

    @property
    def model(self) -> str | None:
        """The name of the model for goals that no skill fits."""
        return default.name if (default := self._agents.default) else None

    def model_client(self) -> Model:
        """That model itself, or Gemini if none is chosen and its key is set."""
        return self._agents.model()

    def use(self, model: Model) -> None:
        """Chooses that model, for every process on the workspace. Its key is not stored."""
        self._agents.use(model)

    def set(self, number: int, goal: str = "", **settings: Unpack[Settings]) -> Slot:
        """Gives a slot its goal. The same again keeps its plan, or joins its run."""
        return self.put(number, self._planner.brief(goal, **settings))

    def put(self, number: int | None, brief: Brief) -> Slot:
        """As `set`, for a brief that is made already. None is any free slot."""
        now = None if number is None else self[number]
        if now and now.brief == brief and (now.busy or now.state in ("planned", "unknown")):
            return now
        with self._holding(number) as (held, _):
            held.show(None)
            return held.write(Slot(number=held.number, state="ready", brief=brief))

    def load(self, name: str, number: int | None = None) -> Slot:
        """Puts a saved goal into a slot."""
        return self.put(number, self.goals.brief(name))

    def save(self, number: int, name: str) -> SavedGoal:
        """Keeps a slot's goal and settings under a name."""
        brief = self._brief(self[number])
        saved = self.goals.keep(name, brief)
        with suppress(BusyError), self._holding(number) as (held, slot):
            if slot.brief == brief:  # its next runs are the saved goal's
                named = {"brief": self.goals.brief(saved.name)}
                plan = slot.plan and slot.plan.model_copy(update=named)
                held.write(slot.model_copy(update={**named, "plan": plan}))
        return saved

    def clear(self, number: int) -> Slot:
        with self._holding(number, clearing=True) as (held, _):
            held.show(None)
            return held.write(Slot(number=number))

    def prepare(self, goal: str = "", **settings: Unpack[Settings]) -> Plan:
        """A plan to `start`, which takes no slot, opens no page and asks no model."""
        return self._planner.prepare(self._planner.brief(goal, **settings)).plan

    def plan(self, number: int, *, propose: bool = True) -> Plan:
        """The skill that fits, or else the steps that a model is asked to `propose`."""
        with self._holding(number) as (held, slot), _noting(held, slot):
            plan = self._planner.prepare(self._brief(slot)).plan
            planned = Slot(number=number, state="planned", brief=slot.brief, plan=plan)
            held.show(None)
            if plan.kind == "skill" or not propose:
                held.write(planned)
                return plan
            planning = Slot(number=number, state="planning", brief=slot.brief)
            attempt = self._planner.proposal(plan.brief)
            work = self._begin(held, planning, attempt, lambda run: _proposed(planned, plan, run))
        work.join(threading.TIMEOUT_MAX)  # so that it hears Ctrl+C
        if (slot := self[number]).plan is None:
            raise UsageError(slot.message or f"Slot {number} has changed meanwhile.")
        return slot.plan

    def dispatch(self, number: int, *, asker: str | None = None) -> Slot:
        """Starts the slot's run, as it was previewed if it was, and returns at once."""
        if (now := self[number]).state == "running":
            return now
        with self._holding(number) as (held, slot), _noting(held, slot):
            previewed = slot.plan if slot.state == "planned" else None
            return self._run(held, self._brief(slot), previewed, asker)

    def dispatch_all(self, *, asker: str | None = None) -> tuple[Slot, ...]:
        """Starts each goal that has not run yet. One that cannot start says why in its slot."""
        for slot in self.slots:
            if slot.waiting:
                with suppress(SkillLabError):
                    self.dispatch(slot.number, asker=asker)
        return self.slots

    def start(self, plan: Plan, number: int | None = None, *, asker: str | None = None) -> Slot:
        """Dispatches exactly this plan, in a slot or in any free one."""
        with self._holding(number) as (held, _):
            return self._run(held, plan.brief, plan, asker)

    def cancel(self, number: int) -> None:
        """Stops its planning or its run, in whichever process that is."""
        if self[number].busy:
            self._files(number).ask_to_cancel()

    def wait(self, which: int | Slot, timeout: float | None = None) -> Run | None:
        """A slot's run once it has ended, or None if time runs out first."""
        slot = which if isinstance(which, Slot) else self[which]
        if slot.run is None:
            raise UsageError(f"Slot {slot.number} has no run. {slot.message or 'Dispatch it.'}")
        began = time.monotonic()
        while (now := self[slot.number]).busy and now.run == slot.run:
            if timeout is not None and time.monotonic() - began >= timeout:
                return None
            time.sleep(TICK_SECONDS / 2)
        if not self.workspace.runs.table([slot.run], ["id"]):
            raise UsageError(f"The run in slot {slot.number} was not completed. {now.message}")
        return self.workspace.runs.get(slot.run)

    def picture(self, number: int) -> bytes | None:
        """The slot's page as a JPEG. Pictures are taken only while someone keeps asking."""
        return self._files(number).watch()

    def close(self) -> None:
        """Stops what this process runs, and stores those runs."""
        self._is_closed = True
        for number, work in [*self._working.items()]:
            if work.is_alive():
                self.cancel(number)
        for work in [*self._working.values()]:
            work.join()

    def __getitem__(self, number: int) -> Slot:
        return self._files(number).read()

    def __iter__(self) -> Iterator[Slot]:
        return iter(self.slots)

    def __repr__(self) -> str:
        return f"<Composer of {self.workspace.path.name}>"

    def _repr_mimebundle_(self, **options: Any) -> Any:
        return self._widget()._repr_mimebundle_(**options)

    def _run(
        self, held: SlotFiles, brief: Brief, previewed: Plan | None, asker: str | None
    ) -> Slot:
        plan, attempt = self._planner.prepare(brief, asker, previewed)
        slot = Slot(number=held.number, state="running", brief=brief, plan=plan, run=attempt.id)

        def conclude(run: Run) -> Slot:
            self.goals.store(run, brief)
            message = str(run.error or ("" if run.output is None else in_brief(run.output, 300)))
            state = "ok" if run.ok else "cancelled" if _was_stopped(run) else "failed"
            return slot.model_copy(update={"state": state, "message": message})

        held.show(None)
        self._begin(held, slot, attempt, conclude)
        return slot

    def _begin(
        self, held: SlotFiles, slot: Slot, attempt: Attempt, conclude: Callable[[Run], Slot]
    ) -> Work:
        held.write(slot)
        held.keep()
        work = self._working[slot.number] = Work(self._stage, held, slot, attempt, conclude)
        work.start()
        return work

    def _files(self, number: int) -> SlotFiles:
        if type(number) is not int or number not in SLOTS:
            raise UsageError(f"There is no slot {number!r}. They are {SLOTS[0]} to {SLOTS[-1]}.")
        return SlotFiles(self._folder, number)

    def _brief(self, slot: Slot) -> Brief:
        if slot.brief is None:
            raise UsageError(f"Slot {slot.number} is empty. Give it a goal first.")
        return slot.brief

    @contextmanager
    def _holding(
        self, number: int | None, *, clearing: bool = False
    ) -> Iterator[tuple[SlotFiles, Slot]]:
        if self._is_closed:
            raise UsageError("This lab is closed. Open it again with sl.Lab(...).")
        held, slot = self._free() if number is None else ((one := self._files(number)), one.take())
        try:
            if slot.state == "unknown" and not clearing:
                raise BusyError(slot.message)
            yield held, slot
        finally:
            held.release()

    def _free(self) -> tuple[SlotFiles, Slot]:
        """An empty slot, or else one whose run has ended. No waiting goal is overwritten."""
        for seen in sorted(self.slots, key=lambda slot: slot.state != "empty"):
            if not (seen.busy or seen.waiting or seen.state == "unknown"):
                with suppress(BusyError):
                    if not (slot := (held := self._files(seen.number)).take()).waiting:
                        return held, slot
                    held.release()
        raise BusyError("Every slot is busy or holds a goal that has not run. Wait, or clear one.")


@contextmanager
def _noting(held: SlotFiles, slot: Slot) -> Iterator[None]:
    """Leaves in the slot why its goal could not be planned or started."""
    try:
        yield
    except SkillLabError as error:
        if slot.brief:
            held.write(
                Slot(number=slot.number, state="ready", brief=slot.brief, message=str(error))
            )
        raise


def _proposed(planned: Slot, plan: Plan, run: Run) -> Slot:
    if run.error:
        message = "Planning was cancelled." if _was_stopped(run) else run.error.message
        return planned.model_copy(update={"state": "ready", "plan": None, "message": message})
    proposal = {"steps": tuple(run.output), "tokens": run.tokens}
    return planned.model_copy(update={"plan": plan.model_copy(update=proposal)})


def _was_stopped(run: Run) -> bool:
    return bool(run.error and run.error.code == "stopped")
