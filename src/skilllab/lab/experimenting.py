"""Many runs: over a table, or as an experiment, and their results."""

from collections.abc import Awaitable, Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING, Any

from skilllab.core.errors import UsageError
from skilllab.core.experiment import Experiment
from skilllab.core.run import Run
from skilllab.core.site import Site
from skilllab.core.skill import Skill
from skilllab.experiments import Job, Results, Task
from skilllab.experiments.arms import Subject
from skilllab.experiments.batch import Batch
from skilllab.experiments.bench import Bench, Live, RowWork, Work, with_used
from skilllab.experiments.dispatch import batch_of_rows
from skilllab.experiments.fingerprints import Watched
from skilllab.experiments.history import stored_results
from skilllab.experiments.jobs import Jobs
from skilllab.experiments.limits import MAX_CONCURRENCY, Limits, Pace
from skilllab.experiments.plan import Plan
from skilllab.experiments.rows import Rows, read_rows
from skilllab.experiments.study import Study
from skilllab.experiments.trial import TrialWork
from skilllab.lab.base import Base
from skilllab.page import Page
from skilllab.runtime.background import wait
from skilllab.runtime.session import TIMEOUT_SECONDS

if TYPE_CHECKING:
    from distributed import Client

    from skilllab.experiments.cluster import Cluster

CONCURRENCY = 4


class Experimenting(Base):
    _bench: Bench
    _jobs: Jobs
    _watched: dict[int, Watched]
    _clusters: dict["Client", "Cluster"]

    def _start(self) -> None:
        super()._start()
        self._bench = Bench(self._stage, self.workspace, self.secrets, Page)
        self._jobs, self._watched = Jobs(), {}
        self._clusters = {}
        self._closing.callback(self._end_jobs)

    @property
    def runs(self) -> Results:
        """Every stored run, as a frame, a summary or a plot."""
        return Results(self.workspace.runs, dict(enumerate(self.workspace.runs.ids())))

    @property
    def experiments(self) -> dict[str, Experiment]:
        """The definition and provenance of each stored experiment, by name."""
        return self.workspace.runs.experiments()

    def results(self, name: str) -> Results:
        """The stored runs of an experiment, with its tasks and arms as they were last given."""
        return stored_results(self.workspace.runs, name)

    def experiment(
        self,
        tasks: Task | Iterable[Task],
        arms: Mapping[str, Subject],
        seeds: Iterable[int],
        *,
        repeats: int = 1,
        name: str | None = None,
        concurrency: int | None = None,
        requests_per_minute: float | None = None,
        max_tokens: int | None = None,
        timeout: float | None = None,
        client: "Client | None" = None,
        progress: bool = True,
    ) -> Job:
        """Starts a run of each arm on each seed of each task, less those that are stored already.

        An arm is an agent, a skill, a demonstration to replay literally, or a function of a page.
        `requests_per_minute` and `max_tokens` hold for all arms together, and `timeout` for a run.
        """
        self._check_open()
        limits = Limits(_concurrency(concurrency, client), requests_per_minute, max_tokens, timeout)
        plan = Plan(self._bench, self._watched, name, tasks, arms, seeds, repeats, limits)
        if client and (gated := plan.gated()):
            raise UsageError(f"Approvals do not reach a cluster, and {gated}")

        def prepare() -> Batch:
            sharers = limits.concurrency if client else 1
            pace = Pace(60 * sharers / requests_per_minute) if requests_per_minute else None
            work = TrialWork(plan.tasks, plan.arms, timeout, pace, alone=client is not None)
            logins = [task.login for task in plan.tasks.values()]
            served = [pool[0] for task, pool in plan.pools.items() if plan.is_bundled(task)]
            run = self._runner(work, client, plan.skills, served, logins)
            return Study(self.workspace, plan, run, is_local=client is None)

        request = (plan.experiment, plan.seeds, repeats, max_tokens)
        return self._jobs.start(request, prepare, limits.concurrency, progress)

    def dispatch(
        self,
        skill: Skill | str,
        rows: Rows,
        *,
        concurrency: int | None = None,
        timeout: float = TIMEOUT_SECONDS,
        seed: int | None = None,
        login: str | None = None,
        origins: Mapping[str, str] | None = None,
        key: str | None = None,
        client: "Client | None" = None,
        progress: bool = True,
    ) -> Job:
        """Starts a run for each row of dicts, a frame or a table file, each in a fresh context."""
        self._check_open()
        if not isinstance(key, str | None):
            raise UsageError(f'key is {key!r}. Give text, such as key="week-12".')
        limits, found = Limits(_concurrency(concurrency, client)), self._skill(skill)
        order = wait(self._stage.order(found.start, timeout, seed, login, origins, None))
        if client and order.seed is None and self._bench.applet_of(order.site):
            raise UsageError(
                "An applet's kept state is in this workspace, which workers cannot reach. "
                "Give a seed, or leave out client."
            )
        inputs = read_rows(rows, found.input_schema)
        real = not (order.site.sandbox or found.read_only)

        def prepare() -> Batch:
            work, skills = RowWork(found, timeout, seed, login, origins), [found]
            sites = [wait(self._stage.site_of(found.start))]
            run = self._runner(work, client, with_used(skills, self.skills), sites, [order.login])
            return batch_of_rows(
                self.workspace, found, inputs, run, real=real, key=key, where=order.where
            )

        request = (found.name, found.version, real, order.where, key, inputs)
        return self._jobs.start(request, prepare, limits.concurrency, progress)

    def _runner(
        self,
        work: Work,
        client: "Client | None",
        skills: list[Skill],
        sites: list[Site],
        logins: Iterable[str | None],
    ) -> Callable[[Any, Live], Awaitable[Run]]:
        """What makes each of the work's runs: here, or on workers that are sent what it needs."""
        if client is None:
            return partial(work.run, self._bench)
        from skilllab.experiments.cluster import Cluster, Luggage

        if client not in self._clusters:
            self._clusters[client] = Cluster(client, partial(_bench_in, type(self)))
        saved = {name: self.workspace.logins.load(name) for name in logins if name}
        own = [site for site in sites if not self._bench.serves(site)]
        applets = list(filter(None, map(self._bench.applet_of, sites)))
        luggage = Luggage(work, skills, own, applets, saved, dict(self.secrets))
        return self._clusters[client].runner(luggage)

    def _end_jobs(self) -> None:
        self._jobs.close()
        for cluster in self._clusters.values():
            cluster.close()


@contextmanager
def _bench_in(kind: type[Experimenting], folder: str) -> Iterator[Bench]:
    with kind(folder) as lab:
        yield lab._bench


def _concurrency(given: int | None, client: "Client | None") -> int:
    """On a cluster, the default is a run for each of its threads."""
    usual = CONCURRENCY
    if client is not None:
        from skilllab.experiments.cluster import threads_of

        usual = min(threads_of(client), MAX_CONCURRENCY)
    return usual if given is None else given
