"""Many runs: over a table, or as an experiment, and their results."""

from collections.abc import Mapping

from skilllab.core.skill import Skill
from skilllab.experiments import Job, Results
from skilllab.experiments.dispatch import Dispatcher
from skilllab.experiments.rows import Rows
from skilllab.lab.base import Base
from skilllab.runtime.background import wait
from skilllab.runtime.runner import SkillAttempt
from skilllab.runtime.session import TIMEOUT_SECONDS


class Experimenting(Base):
    _dispatcher: Dispatcher

    def _start(self) -> None:
        super()._start()
        self._dispatcher = Dispatcher(self.workspace)
        self._closing.callback(self._dispatcher.close)

    @property
    def runs(self) -> Results:
        """Every stored run, as a frame, a summary or a plot."""
        return Results(self.workspace.runs, dict(enumerate(self.workspace.runs.ids())))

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
