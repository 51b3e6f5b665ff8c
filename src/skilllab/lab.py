"""The lab: one workspace, one browser, and every operation on them."""

import atexit
import os
import threading
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import ClassVar, Self

from skilllab import views
from skilllab.agents import Agent, Model
from skilllab.agents.runs import AgentRuns
from skilllab.core.demo import Demo
from skilllab.core.errors import UsageError, require
from skilllab.core.program.questions import Question
from skilllab.core.run import Run
from skilllab.core.site import Site
from skilllab.core.skill import Skill
from skilllab.core.values import Json
from skilllab.experiments import Job, Results
from skilllab.experiments.dispatch import Dispatcher
from skilllab.experiments.rows import Rows
from skilllab.page import Page
from skilllab.runtime.background import submit, wait
from skilllab.runtime.runner import SkillAttempt
from skilllab.runtime.session import TIMEOUT_SECONDS
from skilllab.runtime.stage import Stage
from skilllab.store import Workspace
from skilllab.store.demos import Demos
from skilllab.store.skills import Skills


class Lab:
    """A workspace folder, open. A folder that is open already gives the same live lab."""

    _open: ClassVar[dict[Path, "Lab"]] = {}
    _opening: ClassVar[threading.RLock] = threading.RLock()

    workspace: Workspace
    secrets: dict[str, str]
    """Values for skills' secret inputs, by name. They stay in memory."""
    _stage: Stage
    _dispatcher: Dispatcher

    def __new__(cls, path: str | os.PathLike[str] = "my-lab") -> "Lab":
        with cls._opening:
            workspace = Workspace(path)
            if lab := cls._open.get(workspace.path):
                if not workspace.is_new:
                    return lab
                lab.close()  # its folder was deleted
            cls._open[workspace.path] = lab = super().__new__(cls)
            lab.workspace, lab.secrets = workspace, {}
            lab._stage = Stage(workspace, lab.secrets)
            lab._dispatcher = Dispatcher(workspace)
        atexit.register(lab.close)
        views.offer_answers(lab)
        return lab

    @property
    def path(self) -> Path:
        return self.workspace.path

    @property
    def demos(self) -> Demos:
        """The newest version of each demonstration, by name or by place."""
        return self.workspace.demos

    @property
    def skills(self) -> Skills:
        """The newest version of each skill, by name or by place."""
        return self.workspace.skills

    @property
    def runs(self) -> Results:
        """Every stored run, as a frame, a summary or a plot."""
        return Results(self.workspace.runs, dict(enumerate(self.workspace.runs.ids())))

    def open(
        self,
        site: str | Site,
        *,
        seed: int | None = None,
        login: str | None = None,
        sandbox: bool = False,
        headed: bool = False,
    ) -> Page:
        """Opens a bundled site, an address or a Site in a fresh context.

        `login` names a saved login, and `headed` opens a real window in place of the live view.
        """
        self._check_open()
        require("site", site, str | Site, "a name, an address or an sl.Site")
        require("seed", seed, int | None, "a whole number")
        return Page(wait(self._stage.open(site, seed, login, sandbox=sandbox, headed=headed)))

    def synthesize(
        self,
        demos: Demo | Iterable[Demo | str],
        name: str | None = None,
        *,
        model: Model | None = None,
        save: bool = True,
    ) -> Skill:
        """Learns a skill. The same demonstrations give the same version again, with its answers.

        A `model` names and documents it, and writes its program if induction finds none.
        """
        from skilllab.agents.authoring.author import Author
        from skilllab.synthesis import synthesize

        given = [demos] if isinstance(demos, Demo | str) else list(demos)
        found = [self.demos[demo] if isinstance(demo, str) else demo for demo in given]
        if strangers := [each for each in found if not isinstance(each, Demo)]:
            raise UsageError(f"{strangers[0]!r} is no demonstration. Give rec.demo, or a name.")
        if model is None:
            skill = synthesize(found, name)
            skill = self.skills.learned_from(found, skill.name, None) or skill
        else:
            author = Author(model, self.secrets)
            skill = self.skills.learned_from(found, name, model.name) or author.write(found, name)
        submit(self._stage.expect_run())
        return self.skills.save(skill) if save else skill

    def draft(
        self, task: str, page: Page, name: str | None = None, *, model: Model, save: bool = True
    ) -> Skill:
        """An unverified skill for a page, from a description whose inputs stand in braces."""
        from skilllab.agents.authoring.author import Author

        if not (isinstance(task, str) and task.strip() and isinstance(page, Page)):
            raise UsageError('Give words and a page, as in lab.draft("Buy a {query}", page, ...).')
        mask = page.session.mask
        tools, shown = mask(list(page.tools)), mask(page.snapshot())
        start = page.session.start
        start = start.model_copy(update={"path": mask(start.path)})
        skill = Author(model, self.secrets).draft(mask(task), name, start, tools, shown)
        return self.skills.save(skill) if save else skill

    def answer(self, skill: Skill | str, question: Question | int, choice: int) -> Skill:
        """Settles a question with one of its options, counted from 0, as a new version."""
        from skilllab.synthesis import answer

        return self.skills.save(answer(self._skill(skill), question, choice))

    def run(
        self,
        skill: Skill | Agent | str,
        inputs: Mapping[str, Json] | str | None = None,
        *,
        page: Page | None = None,
        timeout: float | None = None,
        seed: int | None = None,
        login: str | None = None,
        origins: Mapping[str, str] | None = None,
        site: str | Site | None = None,
        record: bool = False,
        fallback: Agent | None = None,
    ) -> Run:
        """Runs a skill, given as itself, by name or as a goal sentence; or an agent on a goal.

        It runs in a fresh context from its start address, or on `page` as that stands. `seed` and
        `login` replace the demonstrations', and `origins` maps their origins to others. An agent
        may be given a `site`, and can `record` a demonstration. A `fallback` agent takes over
        from a skill's failed step.
        """
        self._check_open()
        require("page", page, Page | None, "a page from lab.open")
        on = page.session if page else None
        agents = AgentRuns(self._stage, timeout, seed, login, origins, on)
        if fallback if isinstance(skill, Agent) else site or record:
            raise UsageError("site= and record= are for an agent, and fallback= is for a skill.")
        if isinstance(skill, Agent):
            run = wait(agents.pursue(skill, inputs, site, record))
        elif fallback:
            run = wait(agents.stand_by(fallback, *self._asked(skill, inputs)))
        else:
            skill, inputs = self._asked(skill, inputs)
            timeout = TIMEOUT_SECONDS if timeout is None else timeout
            order = wait(self._stage.order(skill.start, timeout, seed, login, origins, on))
            run = wait(self._stage.run(SkillAttempt(order, skill, inputs), on))
        self.workspace.runs.add(run)
        return run

    def dispatch(
        self,
        skill: Skill | str,
        rows: Rows,
        *,
        concurrency: int = 4,
        timeout: float = TIMEOUT_SECONDS,
        seed: int | None = None,
        login: str | None = None,
        origins: Mapping[str, str] | None = None,
        key: str | None = None,
        progress: bool = True,
    ) -> Job:
        """Starts a run for each row of dicts, a frame or a table file, each in a fresh context."""
        self._check_open()
        found = self._skill(skill)
        order = wait(self._stage.order(found.start, timeout, seed, login, origins, None))
        return self._dispatcher.dispatch(
            found,
            rows,
            lambda inputs: self._stage.run(SkillAttempt(order, found, inputs)),
            sandbox=order.site.sandbox,
            concurrency=concurrency,
            key=key,
            where=order.where,
            progress=progress,
        )

    def close(self) -> None:
        """Ends the jobs and the browser. The workspace stays on disk."""
        with self._opening:
            if self._open.get(self.path) is not self:
                return
            del self._open[self.path]
        atexit.unregister(self.close)
        self._dispatcher.close()
        try:
            wait(self._stage.close())
        finally:
            self.workspace.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Lab {self.path.name}>"

    def _check_open(self) -> None:
        if self._open.get(self.path) is not self:
            raise UsageError(f"This lab is closed. Open it again with sl.Lab({self.path.name!r}).")

    def _asked(self, skill: Skill | str, inputs: object) -> tuple[Skill, Mapping[str, Json]]:
        """The skill that is meant, and its inputs with any that a goal sentence states."""
        if not isinstance(inputs, Mapping | None):
            raise UsageError(f"Give the inputs as a dict, not {inputs!r}.")
        if isinstance(skill, str) and skill not in self.skills and " " in skill:
            from skilllab.synthesis import match_goal

            skill, stated = match_goal(skill, list(self.skills.values()))
            inputs = {**stated, **(inputs or {})}
        return self._skill(skill), inputs or {}

    def _skill(self, skill: Skill | str) -> Skill:
        if not isinstance(skill, Skill | str):
            raise UsageError(f"{skill!r} is no skill. Give one from lab.synthesize, or its name.")
        return self.skills[skill] if isinstance(skill, str) else skill
