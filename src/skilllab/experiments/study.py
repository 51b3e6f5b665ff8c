"""The runs of one call of `lab.experiment`, and which of them are still to be made."""

from collections import Counter
from collections.abc import Awaitable, Callable, Iterable, Iterator
from contextlib import nullcontext

from skilllab.core.experiment import batch_of, row_of
from skilllab.core.run import Failure, Run
from skilllab.core.site import Site
from skilllab.experiments.batch import CUT_OFF, ClaimedBatch
from skilllab.experiments.bench import Live, LostError
from skilllab.experiments.history import left_out_notes, outdated_notes
from skilllab.experiments.limits import Budget, Pool
from skilllab.experiments.plan import Plan
from skilllab.experiments.trial import Slot
from skilllab.store import Workspace
from skilllab.store.runs import Outcome

TRIES = 3
"""For a run in a sandbox whose browser goes down."""
HOPELESS = 20
"""So many crashes, and no verdict on any run, mean that something is set up wrongly."""


class Study(ClaimedBatch):
    """A run that crashed is made again by the next call, unless it may have written for real."""

    unit = "run"

    def __init__(
        self,
        workspace: Workspace,
        plan: Plan,
        run_one: Callable[[Slot, Live], Awaitable[Run]],
        is_local: bool,
    ) -> None:
        keys = [
            row_of(t.task, t.task_version, t.arm, t.arm_version, seed, t.repeat)
            for t, seed, _ in plan.slots
        ]
        super().__init__(workspace, plan.name, batch_of(plan.name), keys)
        self.plan = plan
        self._run_one = run_one
        self._is_local = is_local
        """Its functions see the user's variables as they change. Workers have copies."""
        self._first_crash = ""
        self._causes: Counter[str | None] = Counter()
        self._pools = {
            task: Pool(sites, workspace.locks)
            for task, sites in plan.pools.items()
            if plan.is_shared(task)
        }
        self.earlier = {at: last for at, last in self._outcomes() if self._stands(at, last)}
        self._resumed = len(self.earlier)
        self._has_verdict = not all(last.crashed for last in self.earlier.values())
        agents = (name for name, arm in plan.experiment.arms.items() if arm.model)
        self._budget = Budget(plan.limits.max_tokens, self.runs.tokens(self._batch, keys), agents)
        self._check_budget()
        calls = (plan.provenance(),) if self._resumed < self.size else ()
        whole = self.runs.define(plan.experiment.model_copy(update={"calls": calls}))
        self.experiment = plan.experiment.model_copy(update={"calls": whole.calls})
        self._opening_notes = list(self._notes_at_start())
        self._closing.enter_context(plan.uses.in_use())

    @property
    def order(self) -> Iterable[int]:
        return self.plan.order

    async def run(self, place: int) -> Run | None:
        """The server is taken before the claim, so that a run that only waited is not unknown."""
        slot, run = self.plan.slots[place], None
        task, pool = slot.trial.task, self._pools.get(slot.trial.task)
        sites = self.plan.pools[task]
        server = pool.lease() if pool else nullcontext(sites[place % len(sites)])
        async with self._budget.room(slot.trial.arm), server as site:
            slot = slot._replace(site=site if self.plan.is_users(task) else None)
            for _ in range(TRIES if site.sandbox else 1):
                run = await self._claimed(place, lambda: self._make(place, slot)) or run
                if not (run and run.trial and run.trial.cause == "browser_crashed"):
                    break
        if run and run.trial and run.trial.crashed:
            self._causes[run.trial.cause] += 1
            self._first_crash = self._first_crash or run.trial.remark
            if self._causes.total() >= HOPELESS and not self._has_verdict:
                self.stop("every run so far has crashed")
        elif run:
            self._has_verdict = True
        return run

    def notes(self, ended: bool) -> Iterator[str]:
        yield from self._opening_notes
        if ended and self._causes:
            causes = ", ".join(f"{count} {cause}" for cause, count in self._causes.most_common())
            yield (
                f"{self.name}: {self.counted(self._causes.total())} crashed ({causes}). They count "
                "as neither success nor failure, and the same call tries again where that is "
                f"safe. The first: {self._first_crash}"
            )

    async def _make(self, place: int, slot: Slot) -> Run:
        trial = slot.trial
        label = [trial.task] * (len(self.plan.tasks) > 1) + [trial.arm, f"seed {slot.seed}"]
        label += [f"repeat {trial.repeat}"] * (self.plan.repeats > 1)
        try:
            with self._under_way(place, " · ".join(label)) as live:
                run = await self._run_one(slot, live)
        except LostError as error:
            lost = Failure(code="crashed", message=str(error))
            is_real = self._is_real(place)
            run = self._cut_off(place) if is_real else self._unseen(place, lost, "worker_lost")
        self._budget.charge(trial.arm, run.tokens.total)
        self._check_budget()
        if self._is_local and (name := self.plan.uses.redefined()):
            self.stop(f"{name} was changed while it ran. Call it again")
            return _crashed(run, slot, "changed", f"{name} was changed during this run.")
        return run

    def _check_budget(self) -> None:
        if objection := self._budget.objection:
            self.stop(objection)

    def _stands(self, place: int, last: Outcome) -> bool:
        if not last.crashed:
            return True
        if self._site(place).sandbox or last.cause == "setup_error":
            return False
        # A function can write by means that leave no step, and an arm that broke kept none.
        is_function = self.plan.arms[self.plan.slots[place].trial.arm].kind == "function"
        return bool(last.wrote or is_function or last.cause == "harness_error")

    def _is_real(self, place: int) -> bool:
        return not self._site(place).sandbox

    def _cut_off(self, place: int) -> Run:
        return self._unseen(place, CUT_OFF, CUT_OFF.code)

    def _unseen(self, place: int, error: Failure, cause: str) -> Run:
        slot = self.plan.slots[place]
        return _crashed(slot.unmade(self._site(place), error), slot, cause, error.message)

    def _site(self, place: int) -> Site:
        return self.plan.pools[self.plan.slots[place].trial.task][0]

    def _notes_at_start(self) -> Iterator[str]:
        plan, name = self.plan, self.name
        yield from left_out_notes(plan.experiment, plan.seeds)
        yield from outdated_notes(self.runs, plan.experiment)
        doubtful = [place for place, last in self.earlier.items() if last.crashed]
        if done := self._resumed - len(doubtful):
            yield f"{name}: {done} of {self.counted(self.size)} are stored already."
        if doubtful:
            slots = (plan.slots[place] for place in doubtful)
            named = self.listed([f"{slot.trial.arm} on seed {slot.seed}" for slot in slots])
            yield (
                f"{name}: {self.counted(len(doubtful))} did not finish but may have written to a "
                f"real site, so the outcome stays unknown ({named}). Check the site. To run "
                'everything again, give name="a new name".'
            )
        if self._resumed < self.size and (gated := plan.gated()):
            yield f"{name}: {gated}"


def _crashed(run: Run, slot: Slot, cause: str, remark: str) -> Run:
    verdict = {"success": False, "crashed": True, "cause": cause, "remark": remark}
    return run.model_copy(update={"trial": (run.trial or slot.trial).model_copy(update=verdict)})
