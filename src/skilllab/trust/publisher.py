"""The way from a candidate to a published version, for skills and applets alike."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Iterable
from datetime import UTC, datetime
from typing import ClassVar

from skilllab.browser.signal import Signal
from skilllab.core.decision import Request
from skilllab.core.errors import UsageError
from skilllab.core.publication import Edition
from skilllab.core.report import Report, Verdict
from skilllab.core.suite import Case
from skilllab.core.values import Json
from skilllab.store import Workspace
from skilllab.store.publications import Publications, Reports
from skilllab.trust.desk import Desk
from skilllab.trust.proof.bench import Bench
from skilllab.trust.proof.cases import try_case


class Publisher(ABC):
    """Verifies and asks. Only an approval at the desk publishes."""

    noun: ClassVar[str]

    def __init__(self, workspace: Workspace, desk: Desk) -> None:
        self.publications = Publications(workspace, self.noun)
        self.reports = Reports(workspace)
        self._desk = desk
        self._changed: Signal[[]] = Signal()
        self.followers: list[Callable[[], Awaitable[object]]] = []
        """Each is awaited when this process publishes or revokes something."""
        desk.register(f"publish {self.noun}", self._publish)

    @abstractmethod
    def bench(self, edition: Edition, case: Case, writes: bool) -> Bench:
        """An isolated place for one case. `writes` says whether it may write to a real server."""

    @abstractmethod
    def sources(self, edition: Edition) -> Json:
        """Names all that could be edited, as the workspace has it now."""

    @abstractmethod
    def objections(self, edition: Edition) -> Iterable[str]:
        """Reasons not to publish it, however its report reads."""

    def notes(self, edition: Edition) -> Iterable[str]:
        """What a person should know of it before approving."""
        return ()

    async def own_cases(self, edition: Edition, writes: bool) -> list[Verdict]:
        """Tries whatever this kind is held to apart from its suite."""
        return []

    async def verify(self, edition: Edition, *, writes: bool = False) -> Report:
        live = self.publications.live(edition.name)
        report = await self._report(edition, live, writes)
        if report.ok and any(case.wrote for case in report.cases):
            unwritten = await self._report(edition, live, writes=False)
            cases = tuple(
                case.model_copy(update={"afterwards": twin.stop})
                for case, twin in zip(report.cases, unwritten.cases, strict=True)
            )
            report = report.model_copy(update={"cases": cases})
        earlier = await asyncio.to_thread(self.reports.get, edition)
        if not (report.status == "unproved" and earlier and earlier.ok):
            await asyncio.to_thread(self.reports.save, report)
        return report

    async def request(self, edition: Edition, caller: str, *, going_back: bool = False) -> Request:
        """Files a request to publish. `going_back` waives the cases of the version it replaces."""
        self._check(edition)
        report = await asyncio.to_thread(self._passing_report, edition)
        passed = sum(case.status == "passed" for case in report.cases)
        verb = "Go back to" if going_back else "Publish"
        request = Request(
            kind=f"publish {self.noun}",
            title=f"{verb} {edition.name}, version {edition.version}",
            caller=caller,
            site=edition.site,
            operation={
                "edition": edition.model_dump(mode="json"),
                "sources": await asyncio.to_thread(self.sources, edition),
                "replaces": self._live_hash(edition.name),
                "going_back": going_back,
            },
            notes=(
                f"It passed {passed} of {len(report.cases)} cases, and is verified again first.",
                *(f"Informational: {case.name!r} {case.status}." for case in _misses(report)),
                *self.notes(edition),
            ),
            diff=edition.diff(self.publications.live(edition.name)),
        )
        return await self._desk.open(request)

    async def revoke(self, name: str, by: str) -> None:
        if await asyncio.to_thread(self.publications.revoke, name):
            await self._desk.record("revoked", f"the {self.noun} {name}", by)
            await self.announce()

    def watch(self, listener: Callable[[], object]) -> Callable[[], None]:
        """Tells the listener when what is published may have changed, in any process."""
        stops = self._changed.connect(listener), self._desk.watch(listener)

        def stop() -> None:
            for each in stops:
                each()

        return stop

    async def announce(self) -> None:
        self._changed.emit()
        for follow in self.followers:
            await follow()

    async def _report(self, edition: Edition, live: Edition | None, writes: bool) -> Report:
        """A published case that the candidate has dropped still counts, and is named."""
        verdicts = await self.own_cases(edition, writes)
        cases = {case.name: case for each in (live, edition) if each for case in each.suite.cases}
        for case in cases.values():
            verdict = before = await try_case(case, self.bench(edition, case, writes))
            if live and live.content != edition.content:
                before = await try_case(case, self.bench(live, case, writes))
            verdicts.append(verdict.model_copy(update={"published": live and before.status}))
        return Report(
            name=edition.name,
            version=edition.version,
            hash=edition.hash,
            cases=tuple(verdicts),
            notes=tuple(self.objections(edition)),
            against=live.version if live else None,
            made=datetime.now(UTC),
        )

    async def _publish(self, request: Request) -> Json:
        asked = request.operation
        edition = Edition.model_validate(asked["edition"])
        await asyncio.to_thread(self._check_unedited, edition, asked)
        passed = await asyncio.to_thread(self._passing_report, edition)
        live = None if asked["going_back"] else self.publications.live(edition.name)
        for case in (await self._report(edition, live, writes=False)).cases:
            if case.required and not case.bears_out(passed.twin(case)):
                raise UsageError(f"{edition.name} was not published. Verified again, {case}")
        await asyncio.to_thread(self._check_unedited, edition, asked)
        await asyncio.to_thread(self.publications.release, edition)
        await self.announce()
        return {"published": edition.name, "version": edition.version}

    def _check(self, edition: Edition) -> None:
        if objections := " ".join(self.objections(edition)):
            raise UsageError(f"{edition.name} cannot be published. {objections}")

    def _check_unedited(self, edition: Edition, asked: Json) -> None:
        if self.sources(edition) != asked["sources"]:
            raise UsageError(
                f"{edition.name} was edited after it was verified, so its report is void. "
                "Verify it again, and make a new request."
            )
        if self._live_hash(edition.name) not in (asked["replaces"], edition.hash):
            raise UsageError(
                f"What is published as {edition.name} has changed since this was asked. "
                "Make a new request."
            )
        self._check(edition)

    def _live_hash(self, name: str) -> str | None:
        live = self.publications.live(name)
        return live.hash if live else None

    def _passing_report(self, edition: Edition) -> Report:
        report = self.reports.get(edition)
        if report is None:
            raise UsageError(
                f"{edition.name} has not been verified as it is now: any edit voids a report. "
                "Verify it first."
            )
        if not report.ok:
            raise UsageError(
                f"The report on {edition.name} is {report.status}, and only a passed one "
                f"publishes. {report.reason}"
            )
        return report


def _misses(report: Report) -> list[Verdict]:
    return [case for case in report.cases if case.status != "passed"]
