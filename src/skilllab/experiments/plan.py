"""What a call of `lab.experiment` asks for: checked, versioned and put in order."""

import operator
import os
import platform
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import asdict
from datetime import UTC, datetime
from importlib import metadata
from itertools import islice, product
from urllib.parse import parse_qs, urlsplit

from skilllab.core.demo import Demo
from skilllab.core.errors import UsageError
from skilllab.core.experiment import ArmRecord, Experiment, Provenance, Trial
from skilllab.core.site import Site, Start
from skilllab.core.skill import Skill
from skilllab.core.turn import Tokens
from skilllab.core.values import digest
from skilllab.experiments.arms import AgentRunner, FunctionRunner, Runner, Subject, runner_of
from skilllab.experiments.bench import Bench, with_used
from skilllab.experiments.fingerprints import Uses, Watched, portless
from skilllab.experiments.limits import Limits, check_count, server_of
from skilllab.experiments.miniwob import MiniWoBTask
from skilllab.experiments.task import Task
from skilllab.experiments.trial import Slot
from skilllab.runtime.background import wait

MAX_RUNS = 1_000_000
PACKAGES = ("skilllab", "google-genai", "openai", "miniwob")


class Plan:
    def __init__(
        self,
        bench: Bench,
        watched: dict[int, Watched],
        name: str | None,
        tasks: Task | Iterable[Task],
        arms: Mapping[str, Subject],
        seeds: Iterable[int],
        repeats: int,
        limits: Limits,
    ) -> None:
        self._bench = bench
        self.limits = limits
        self.tasks = _named(tasks)
        if not (isinstance(arms, Mapping) and arms and all(map(_is_name, arms))):
            raise UsageError('Give the arms as a dict by name, such as arms={"skill": skill}.')
        if not (name is None or _is_name(name)):
            raise UsageError(f"{name!r} cannot name an experiment. Give some text.")
        check_count("repeats", repeats, MAX_RUNS)
        self.name = name or _default_name(list(self.tasks))
        self.arms = {key: runner_of(key, arm, bench.workspace.skills) for key, arm in arms.items()}
        self.seeds, self.repeats = _seeds(seeds), repeats
        if len(self.seeds) * repeats * len(self.tasks) * len(self.arms) > MAX_RUNS:
            raise UsageError(f"That is over {MAX_RUNS:,} runs. Make it several experiments.")
        self.pools = {key: self._pool(task) for key, task in self.tasks.items()}
        functions = [each for task in self.tasks.values() for each in task.functions]
        functions += [
            arm.callback.function for arm in self.arms.values() if isinstance(arm, FunctionRunner)
        ]
        self.uses = Uses(watched, functions, bench.workspace.skills)
        versions = {key: self._version(task) for key, task in self.tasks.items()}
        records = {key: self._record(arm) for key, arm in self.arms.items()}
        self.experiment = Experiment(name=self.name, tasks=versions, arms=records)
        self.slots = list(self._slots())
        """By seed, repeat, task and arm."""
        if not self.slots:
            raise UsageError("An arm was taught on each of these seeds. Give seeds that are new.")

    @property
    def order(self) -> Iterator[int]:
        """Of the slots. The arms of a seed run together, and take turns at going first."""
        arms = len(self.arms)
        for turn, first in enumerate(range(0, len(self.slots), arms)):
            yield from (first + (turn + arm) % arms for arm in range(arms))

    @property
    def skills(self) -> list[Skill]:
        return [skill for arm in self.arms.values() for skill in self._skills_of(arm)]

    def is_shared(self, task: str) -> bool:
        """Whether the runs of a task would meet each other's data on a server."""
        return not (self.tasks[task].isolated or self.is_bundled(task))

    def is_bundled(self, task: str) -> bool:
        return self._bench.serves(self.pools[task][0])

    def is_users(self, task: str) -> bool:
        """Whether its site has one address for every machine, unlike those that a lab serves."""
        return not (self.is_bundled(task) or isinstance(self.tasks[task], MiniWoBTask))

    def gated(self) -> str | None:
        """Words on the agents that would wait for approvals, if any would."""
        agents = [name for name, arm in self.arms.items() if arm.kind == "agent"]
        real = dict.fromkeys(pool[0].name for pool in self.pools.values() if not pool[0].sandbox)
        if not (agents and real):
            return None
        return (
            f"the agents ({', '.join(agents)}) will wait for your approval of each write, because "
            f"{', '.join(real)} is not a sandbox. If it is a disposable test server, give the "
            "task sl.Site(url, sandbox=True)."
        )

    def provenance(self) -> Provenance:
        versions = {"python": platform.python_version()}
        for package in PACKAGES:
            with suppress(metadata.PackageNotFoundError):
                versions[package] = metadata.version(package)
        return Provenance(
            started=datetime.now(UTC),
            versions=versions,
            machine=f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores",
            tasks=self.experiment.tasks,
            arms={name: arm.version for name, arm in self.experiment.arms.items()},
            seeds=self.seeds,
            repeats=self.repeats,
            limits=asdict(self.limits),
        )

    def _pool(self, task: Task) -> tuple[Site, ...]:
        """Every server goes by the name of the first, which is the one that skills know."""
        sites = [
            each if isinstance(each, Site) else wait(self._bench.stage.site(each))
            for each in task.pool
        ]
        if len(set(map(server_of, sites))) < len(sites):
            raise UsageError(
                f"The pool of {task.name} names a server twice. If runs can share it without "
                "seeing each other's data, give it once, with isolated=True."
            )
        if len({site.sandbox for site in sites}) > 1:
            raise UsageError(f"Only part of the pool of {task.name} is declared a sandbox.")
        if task.login:
            self._bench.workspace.logins.load(task.login)
        sites = [site.disposable() or site for site in sites]
        return tuple(site.model_copy(update={"name": sites[0].name}) for site in sites)

    def _version(self, task: Task) -> str:
        code = self.uses.fingerprint(*task.functions).version
        site = self.pools[task.name][0]
        where = [portless(site.name), None if site.contained else portless(site.url)]
        applet = self._bench.applet_of(site)
        return digest([code, where, applet and applet.version, site.init_script, task.login])

    def _record(self, arm: Runner) -> ArmRecord:
        code = None
        if isinstance(arm, FunctionRunner):
            code, arm.sources = self.uses.fingerprint(arm.callback.function)
        skills = self._skills_of(arm)
        self.uses.stored({name for skill in skills for name in skill.uses})
        model = arm.agent.model if isinstance(arm, AgentRunner) else None
        versions = {skill.name: skill.version for skill in skills}
        demos = [demo for demo in arm.sources if isinstance(demo, Demo)]
        starts = [skill.start for skill in skills] + [demo.start for demo in demos]
        starts += self._bench.workspace.demos.starts({id for one in skills for id in one.demos})
        taught_on = {task: self._seeds_on(task, starts) for task in self.tasks}
        return ArmRecord(
            version=digest([arm.identity, arm.given, code, versions, self.limits.timeout]),
            kind=arm.kind,
            given=arm.given,
            model=model and model.name,
            settings=getattr(model, "settings", {}),
            skills=versions,
            making=Tokens.sum(skill.tokens for skill in skills),
            taught_on={task: seeds for task, seeds in taught_on.items() if seeds},
        )

    def _skills_of(self, arm: Runner) -> list[Skill]:
        """With those that they use."""
        skills = [source for source in arm.sources if isinstance(source, Skill)]
        return with_used(skills, self._bench.workspace.skills)

    def _seeds_on(self, task: str, starts: Iterable[Start]) -> tuple[int, ...]:
        pool, seeds = self.pools[task], set[int]()
        origins = {site.origin for site in pool}
        for start in starts:
            if portless(start.site) == portless(pool[0].name) or start.origin in origins:
                written = parse_qs(urlsplit(start.path).query).get("seed", [])
                found = {int(seed) for seed in written if seed.isdecimal()}
                found |= set() if start.seed is None else {start.seed}
                seeds |= found or ({0} if self.is_bundled(task) else set())
        return tuple(sorted(seeds))

    def _slots(self) -> Iterator[Slot]:
        experiment = self.experiment
        left_out = {task: experiment.left_out(task) for task in self.tasks}
        grid = product(range(self.repeats), experiment.tasks.items(), experiment.arms.items())
        trials = [
            Trial(
                experiment=self.name,
                task=task,
                task_version=version,
                arm=name,
                arm_version=arm.version,
                repeat=repeat,
                given=arm.given,
            )
            for repeat, (task, version), (name, arm) in grid
        ]
        for seed in self.seeds:
            yield from (Slot(trial, seed) for trial in trials if seed not in left_out[trial.task])


def _is_name(name: object) -> bool:
    return isinstance(name, str) and bool(name.strip()) and name.isprintable()


def _default_name(tasks: list[str]) -> str:
    names = sorted(tasks)
    return " + ".join(names) if len(names) <= 3 else f"{len(names)} tasks {digest(names)[:6]}"


def _named(tasks: Task | Iterable[Task]) -> dict[str, Task]:
    listed = list(tasks) if isinstance(tasks, Iterable) and not isinstance(tasks, str) else [tasks]
    named = {task.name: task for task in listed if isinstance(task, Task)}
    if not listed or not all(isinstance(task, Task) for task in listed):
        raise UsageError(f'{tasks!r} is no task. Give sl.tasks.get("market"), or an sl.Task.')
    if len(named) < len(listed):
        raise UsageError("Two of the tasks have the same name. Give each its own.")
    return named


def _seeds(seeds: Iterable[int]) -> tuple[int, ...]:
    try:
        found = tuple(dict.fromkeys(map(operator.index, islice(seeds, MAX_RUNS + 1))))
    except TypeError:
        found = ()
    if not found or not all(0 <= seed < 2**32 for seed in found):
        raise UsageError("Give the seeds as whole numbers from 0 to 2**32 - 1, as in range(50).")
    return found
