"""What a skill is held to: its demonstrations, a case with no match, and its suite."""

import asyncio
from collections.abc import Iterator

from skilllab.browser.frame import REFS_PER_DOCUMENT
from skilllab.core.demo import Demo
from skilllab.core.errors import UsageError
from skilllab.core.program.steps import Act
from skilllab.core.program.tree import flatten
from skilllab.core.publication import Edition, tool_name
from skilllab.core.report import Finding, Verdict
from skilllab.core.skill import Skill
from skilllab.core.suite import Case, ExpectUnchanged, Run, Suite
from skilllab.core.values import Json, digest
from skilllab.runtime.stage import Stage
from skilllab.store import Workspace
from skilllab.store.publications import Suites
from skilllab.trust.desk import Desk
from skilllab.trust.proof.cases import try_case
from skilllab.trust.publisher import Publisher
from skilllab.trust.skills.bench import CaseBench, SkillBench
from skilllab.trust.skills.demonstrations import inputs_of, repeat
from skilllab.trust.skills.frozen import Frozen
from skilllab.trust.skills.no_match import unmatched, was_matched

NO_MATCH = "no match"


class SkillPublisher(Publisher):
    noun = "skill"

    def __init__(self, workspace: Workspace, desk: Desk, stage: Stage) -> None:
        super().__init__(workspace, desk)
        self.suites = Suites(workspace)
        self._workspace = workspace
        self._stage = stage
        self._thawed: dict[str, Frozen] = {}

    def edition(self, skill: Skill, suite: Json = None) -> Edition:
        """The skill with all that it rests on now. A suite that is given becomes its own."""
        if suite is not None:
            self.suites[skill.name] = _free_of_secrets(Suite.of(suite), skill)
        demos, shelf = list(self._demos(skill).values()), self._workspace.demos
        newest = [shelf[demo.name] for demo in demos if demo.name in shelf]
        frozen = Frozen.of(skill, self._workspace.skills, navigates=_may_navigate(skill, demos))
        return Edition(
            name=skill.name,
            version=skill.version,
            site=skill.start.site,
            content=frozen.model_dump(mode="json"),
            text=frozen.text,
            suite=self.suites[skill.name],
            basis=(
                *(digest(demo.model_dump(mode="json")) for demo in demos),
                *(d.id for d in newest),
            ),
        )

    def live(self) -> list[Frozen]:
        """The skills that are published now."""
        return [self._frozen(edition) for edition in self.publications.editions()]

    def bench(self, edition: Edition, case: Case, writes: bool) -> SkillBench:
        frozen = self._frozen(edition)
        start = frozen.skill.start.model_copy(update={"state": case.state})
        return CaseBench(self._stage, frozen, start, case.seed, writes=writes)

    def sources(self, edition: Edition) -> Json:
        stored = self._workspace.skills.get(edition.name)
        return [stored and stored.version, self.edition(self._frozen(edition).skill).hash]

    def objections(self, edition: Edition) -> Iterator[str]:
        frozen = self._frozen(edition)
        skill, tool = frozen.skill, frozen.tool.name
        for each in frozen.all:
            for question in each.questions:
                yield f"A question is open in {each.name}. Settle it with lab.answer: {question}"
        cases = edition.suite.cases
        if not (skill.demos or any(case.required and case.checks("run") for case in cases)):
            yield "No demonstration bears it out. Give it a suite that runs it and asserts."
        for other in self.publications.editions():
            if other.name != skill.name and tool_name(other.name) == tool:
                yield f"{other.name} is published as {tool} already. Give this one another name."

    def notes(self, edition: Edition) -> Iterator[str]:
        frozen = self._frozen(edition)
        yield f"Any script on {edition.site} will be able to ask for {frozen.tool.name}."
        yield from frozen.powers

    async def own_cases(self, edition: Edition, writes: bool) -> list[Verdict]:
        frozen = self._frozen(edition)
        skill, found = frozen.skill, await asyncio.to_thread(self._demos, frozen.skill)
        demos = list(found.values())

        def bench(demo: Demo) -> SkillBench:
            return SkillBench(self._stage, frozen, demo.start, None, writes=writes)

        verdicts = [
            await repeat(skill, found[id], demos, bench(found[id])) if id in found else _absent(id)
            for id in skill.demos
        ]
        for demo in () if any(map(_is_no_match, edition.suite.cases)) else demos:
            inputs = inputs_of(skill, demo)
            if change := unmatched(skill, demo, inputs):
                run = Run(do="run", inputs=inputs | change, fails=True)
                case = Case(name=NO_MATCH, steps=(run, ExpectUnchanged(do="expect_unchanged")))
                verdict = await try_case(case, bench(demo), "no match")
                is_fair = not was_matched(verdict, demo, inputs)
                return [*verdicts, verdict.model_copy(update={"required": is_fair})]
        return verdicts

    def _frozen(self, edition: Edition) -> Frozen:
        if edition.hash not in self._thawed:
            self._thawed[edition.hash] = Frozen.model_validate(edition.content)
        return self._thawed[edition.hash]

    def _demos(self, skill: Skill) -> dict[str, Demo]:
        found = {demo.id: demo for demo in self._workspace.demos.with_ids(skill.demos)}
        return {id: found[id] for id in skill.demos if id in found}


def _absent(id: str) -> Verdict:
    seen = "It is not in this workspace. Load it, or record the task and synthesize again."
    finding = Finding(step="find the demonstration", status="unproved", seen=seen)
    return Verdict(name=id, kind="demonstration", findings=(finding,))


def _is_no_match(case: Case) -> bool:
    """Whether it takes the place of the one that would be made up."""
    must_fail = any(isinstance(step, Run) and step.fails for step in case.steps)
    return case.name == NO_MATCH and case.required and must_fail


def _may_navigate(skill: Skill, demos: list[Demo]) -> bool:
    """With no pages to tell by, any action on the page may."""
    if any(scene.snapshot for demo in demos for scene in demo.scenes):
        return any(map(_navigates, demos))
    acts = any(isinstance(step, Act) for step in flatten(skill.program.steps))
    return acts or any(map(_navigates, demos))


def _navigates(demo: Demo) -> bool:
    pages = (scene.snapshot.tree.refs for scene in demo.scenes if scene.snapshot)
    documents = {refs[0] // REFS_PER_DOCUMENT for refs in pages if refs and refs[0]}
    return len(documents) > 1 or any(s.kind == "call" and s.navigated_to for s in demo.steps)


def _free_of_secrets(suite: Suite, skill: Skill) -> Suite:
    for case in suite.cases:
        for step in case.steps:
            if isinstance(step, Run) and (given := step.inputs.keys() & skill.secrets):
                raise UsageError(
                    f"The case {case.name!r} gives the secret {min(given)}, and a suite is stored. "
                    "Leave it out, and put it in lab.secrets."
                )
    return suite
