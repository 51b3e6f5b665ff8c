"""A recording as a world, so that the evaluator itself tests what the search proposes."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from skilllab.core.action import MARKS, Action
from skilllab.core.errors import StepError, ToolError
from skilllab.core.program.evaluator import Evaluator, is_so_already
from skilllab.core.program.formats import text_of
from skilllab.core.program.frame import Frame, get
from skilllab.core.program.functions import Refusal
from skilllab.core.program.outcome import leaves
from skilllab.core.program.steps import Act, Block, Program, Statement
from skilllab.core.screen import Snapshot
from skilllab.core.tool import Call
from skilllab.core.values import Json
from skilllab.synthesis.situation import Case
from skilllab.synthesis.trace import Event

HARMLESS = ("scroll", "hover", *MARKS)
"""Actions that a program may do where a demonstration did not."""


def result_of(event: Event) -> Json:
    """What a program stores for a call."""
    result = event.call.result
    if event.failure is None:
        return result
    return Refusal(result if isinstance(result, dict) else {"error": event.call.error or result})


def departure(what: object) -> StepError:
    return StepError("ambiguous", f"The demonstration did not do {what}.")


@dataclass
class Recording:
    """A `World` that accepts only the recorded events, in order."""

    events: Sequence[Event]
    last_page: Snapshot
    at: int = 0

    @property
    def upcoming(self) -> Event | None:
        return self.events[self.at] if self.at < len(self.events) else None

    async def call(self, tool: str, arguments: dict[str, Json]) -> Json:
        event = self.upcoming
        if not event or not isinstance(event.step, Call) or event.step.tool != tool:
            raise departure(tool)
        recorded = event.step.arguments
        keys = (
            recorded.keys() & arguments.keys()
            if event.reads
            else recorded.keys() | arguments.keys()
        )
        if any(recorded.get(key) != arguments.get(key) for key in keys):
            raise departure(f"{tool} with {arguments}")
        self.at += 1
        if event.step.error is not None:
            raise ToolError(tool, event.step.error)
        return event.step.result

    async def look(self) -> Snapshot:
        return self.upcoming.before if self.upcoming else self.last_page

    async def act(self, action: Action) -> Action:
        event = self.upcoming
        if event and isinstance(event.step, Action) and is_same(action, event.step):
            self.at += 1
            return event.step.model_copy(update={"failures": ()})  # the skill will tolerate these
        if action.verb in HARMLESS or is_so_already(action, await self.look()):
            return action
        raise departure(action)

    async def state(self) -> Json:
        return None

    async def changes(self) -> bool:
        return False

    def break_tie(self, records: Sequence[Json]) -> Json:
        """A rule allows any of the records that tie, so this takes the one that was taken."""
        event = self.upcoming
        if event and isinstance(event.step, Action) and event.step.target is not None:
            node = event.before.node(event.step.target)
            refs = {around.ref for around in (node, *node.ancestors)}
            return max(records, key=lambda record: get(record, "ref") in refs)
        said = event.said if event else set()
        return max(records, key=lambda record: len(said.intersection(map(text_of, leaves(record)))))


def is_same(action: Action, recorded: Action) -> bool:
    is_loose = action.verb in (*HARMLESS, "upload", "drag")
    values = is_loose or text_of(action.value) == text_of(recorded.value)
    return values and (action.verb, action.target, action.onto) == (
        recorded.verb,
        recorded.target,
        recorded.onto,
    )


@dataclass(frozen=True)
class Visit:
    """One time that a statement ran."""

    step: Statement
    events: Sequence[Event]
    stored: Json
    values: dict[str, Json]
    """What an effect could mention."""


@dataclass
class Rehearsal(Evaluator):
    """The evaluator, noting what each statement did."""

    world: Recording
    visits: list[Visit] = field(default_factory=list)

    async def step(self, step: Statement) -> None:
        start, values = self.world.at, self.mentionable(None) if isinstance(step, Act) else {}
        await super().step(step)
        stored = self.frame.stored.get(getattr(step, "into", ""), (None,))[-1]
        self.visits.append(Visit(step, self.world.events[start : self.world.at], stored, values))


def rehearse(steps: Block, case: Case, events: Sequence[Event], last_page: Snapshot) -> Rehearsal:
    """Runs steps on recorded events. Raises `StepError` unless they do just those."""
    world = Recording(events, last_page)
    frame = Frame(case.trace.inputs, dict(case.stored), break_tie=world.break_tie)
    rehearsal = Rehearsal(Program(steps=steps), frame, world, {})
    with suppress(StopIteration):
        rehearsal.block(rehearsal.program.steps).send(None)  # a recording never makes it wait
    if world.upcoming:
        raise StepError("ambiguous", f"The program leaves out {world.upcoming.step}.")
    return rehearsal
