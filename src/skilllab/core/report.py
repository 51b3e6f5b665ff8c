"""What verifying found, case by case and step by step."""

from datetime import datetime
from typing import Literal, TypeAlias

from skilllab.core.demo import Step
from skilllab.core.errors import Code
from skilllab.core.values import Value

Status: TypeAlias = Literal["passed", "failed", "unproved"]
Kind: TypeAlias = Literal["demonstration", "no match", "suite"]


class Finding(Value):
    """One step or assertion of a case, with its evidence."""

    step: str
    status: Status = "passed"
    seen: str = ""
    code: Code | None = None
    """That of the error which stopped it."""
    trace: tuple[Step, ...] = ()
    """The calls and actions of a run."""
    changes: tuple[str, ...] = ()
    """The stored fields that it changed."""


class Verdict(Value):
    """How one case went. It ends at the first step that does not pass."""

    name: str
    kind: Kind
    required: bool = True
    findings: tuple[Finding, ...]
    picture: bytes | None = None
    """The page at the end, as a JPEG."""
    wrote: bool = False
    """It was allowed to write to a real server, and may have."""
    afterwards: tuple[int, Code | None] | None = None
    """Its `stop` when it was then tried without writing, on the data that the writes had left."""
    published: Status | None = None
    """How the same case went on the published version."""

    @property
    def status(self) -> Status:
        return self.findings[-1].status

    @property
    def reason(self) -> str:
        """Why it did not pass."""
        last = self.findings[-1]
        return "" if self.status == "passed" else f"{last.step}: {last.seen}"

    @property
    def stop(self) -> tuple[int, Code | None]:
        """How many steps it took, and the error at the last."""
        return len(self.findings), self.findings[-1].code

    def bears_out(self, earlier: "Verdict | None") -> bool:
        """Whether it went as well as can be seen without repeating an earlier try's writes."""
        if self.status == "passed":
            return True
        if not (earlier and earlier.wrote):
            return False
        return self.stop == earlier.afterwards or self.findings[-1].code == "would_write"

    @property
    def regressed(self) -> bool:
        return (self.published, self.status) == ("passed", "failed")

    def __str__(self) -> str:
        outcome = {"passed": "passed", "failed": "failed", "unproved": "is unproved"}[self.status]
        outcome = "is a regression" if self.regressed else outcome
        return f"{self.name!r} {outcome}{self.reason and f', at {self.reason}'}"

    def __repr__(self) -> str:
        return f"<Verdict {self}>"


class Report(Value):
    name: str
    version: str
    hash: str
    """Of all that was verified. Any edit gives another, for which this report is void."""
    cases: tuple[Verdict, ...]
    notes: tuple[str, ...] = ()
    against: str | None = None
    """The version that was published at the time."""
    made: datetime

    @property
    def status(self) -> Status:
        found = {case.status for case in self.cases if case.required}
        return "failed" if "failed" in found else "passed" if found == {"passed"} else "unproved"

    def twin(self, case: Verdict) -> Verdict | None:
        """Its own verdict on the case of another report."""
        return next((c for c in self.cases if (c.kind, c.name) == (case.kind, case.name)), None)

    @property
    def ok(self) -> bool:
        return self.status == "passed"

    @property
    def regressions(self) -> tuple[str, ...]:
        """The cases that the published version passes and this one fails."""
        return tuple(case.name for case in self.cases if case.regressed)

    @property
    def reason(self) -> str:
        """Why it did not pass."""
        if self.ok:
            return ""
        reasons = [str(c) for c in self.cases if c.required and c.status == self.status]
        return "\n".join(reasons) or "There is no required case to prove it by."

    def __repr__(self) -> str:
        passed = sum(case.status == "passed" for case in self.cases)
        regressions = f"; regressions: {', '.join(self.regressions)}" * bool(self.regressions)
        return (
            f"<Report {self.name} {self.status}: {passed} of {len(self.cases)} cases{regressions}>"
        )
