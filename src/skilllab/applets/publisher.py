"""What verifying and publishing need to know of applets."""

from collections.abc import Iterator

from skilllab.applets.hosting import Hosting
from skilllab.browser.optin import write_state
from skilllab.core.applet import Applet
from skilllab.core.errors import StepError
from skilllab.core.publication import Edition
from skilllab.core.report import Report
from skilllab.core.suite import Case
from skilllab.core.values import Json
from skilllab.runtime.stage import Stage
from skilllab.store import Workspace
from skilllab.trust.desk import Desk
from skilllab.trust.proof.bench import Bench
from skilllab.trust.publisher import Publisher


class AppletBench(Bench):
    """A page on a copy of the state. An error in a script fails the case, wherever it is."""

    def __init__(self, stage: Stage, hosting: Hosting, applet: Applet, case: Case) -> None:
        self._stage = stage
        self._hosting = hosting
        self._applet = applet
        self._case = case

    async def open(self) -> None:
        site = await self._hosting.site(self._applet)
        seed, state = self._case.seed, self._case.state
        self.session = await self._stage.open(site, seed, None, sandbox=True, headed=False)
        await self.check()
        if state is not None:
            await write_state(self.session.context, state)

    async def restart(self) -> None:
        """The frame and the worker go with the document, and neither has storage of its own."""
        assert self.session
        await self.session.context.tab.reload()
        await self.session.screen.settle()

    async def check(self) -> None:
        assert self.session
        await self.session.screen.settle()
        if faults := self._hosting.mishaps[self.session].faults:
            raise StepError("tool_error", " ".join(faults))

    def hint(self) -> str:
        refusal = self._hosting.mishaps[self.session].refusal if self.session else ""
        return refusal and f"Before that, a call of the view was refused: {refusal}"


class AppletPublisher(Publisher):
    noun = "applet"

    def __init__(self, workspace: Workspace, desk: Desk, stage: Stage) -> None:
        super().__init__(workspace, desk)
        self.hosting = Hosting(workspace, stage, self.publications.live)
        self._stage = stage

    async def verify(self, edition: Edition, *, writes: bool = False) -> Report:
        report = await super().verify(edition, writes=writes)
        await self.announce()  # a studio shows the report
        return report

    def bench(self, edition: Edition, case: Case, writes: bool) -> Bench:
        return AppletBench(self._stage, self.hosting, Applet(**edition.content), case)

    def sources(self, edition: Edition) -> Json:
        newest = self.hosting.newest(edition.name)
        return newest and newest.version

    def objections(self, edition: Edition) -> Iterator[str]:
        if self._stage.is_bundled(edition.name):
            yield "It is a bundled site. Revise it under a name of your own."
        if not any(case.required and case.checks("restart") for case in edition.suite.cases):
            yield (
                "No required case shows that its state outlives a restart. Add one that writes, "
                'has a {"do": "restart"} step, and then asserts.'
            )

    def notes(self, edition: Edition) -> Iterator[str]:
        actions = Applet(**edition.content).actions
        for kind, read_only in (("Writes", False), ("Reads", True)):
            if names := [action.name for action in actions if action.read_only == read_only]:
                yield f"{kind}: {', '.join(names)}."
