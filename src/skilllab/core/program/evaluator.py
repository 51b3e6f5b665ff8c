"""The one interpreter. It runs a program on a live page and on a recording alike."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Protocol, TypeVar

from skilllab.core.action import READS, Action
from skilllab.core.errors import Code, StepError, ToolError
from skilllab.core.program import expressions as e
from skilllab.core.program import steps as s
from skilllab.core.program.formats import number_of, text_of
from skilllab.core.program.frame import ABSENT, Frame, get
from skilllab.core.program.functions import Refusal, equals, truth
from skilllab.core.program.outcome import NOTHING, prose_of
from skilllab.core.program.recipes.reaching import Reaching
from skilllab.core.program.tree import flatten, names_in, own_parts, reads_page, stored_by
from skilllab.core.program.wording import phrase
from skilllab.core.screen.snapshot import Snapshot
from skilllab.core.values import Json, brief
from skilllab.core.world import Stale, World

T = TypeVar("T")
MAX_DEPTH = 8
MAX_STALE = 500
IDLE_TURNS = 3
"""A loop that changed nothing so many times in a row is getting nowhere."""


class Runnable(Protocol):
    @property
    def program(self) -> s.Program: ...


async def evaluate(
    program: s.Program,
    inputs: Mapping[str, Json],
    world: World,
    skills: Mapping[str, Runnable] | None = None,
) -> Json:
    """The program's output. Raises `StepError`, with the number of the step."""
    return await Evaluator(program, Frame(inputs), world, skills or {}).run()


def setting(page: Snapshot, ref: int, verb: str) -> Json:
    """What a control is set to, for the verbs that set one."""
    if verb == "check":
        return page.node(ref).props.get("checked")
    return page.text(ref) if verb in ("fill", "select") else None


def is_so_already(action: Action, page: Snapshot) -> bool:
    if action.target is None or action.value is None:
        return False
    return bool(setting(page, action.target, action.verb) == action.value)


@dataclass
class Evaluator:
    program: s.Program
    frame: Frame
    world: World
    skills: Mapping[str, Runnable]
    depth: int = 0

    async def run(self) -> Json:
        given = self.frame.inputs
        defaults = {
            p.name: p.accepts["default"] for p in self.program.inputs if "default" in p.accepts
        }
        self.frame.inputs = {**defaults, **given}
        await self.block(self.program.steps)
        output = self.program.output
        return await self.resolve(output, lambda: self.frame.value(output)) if output else None

    async def block(self, block: s.Block) -> None:
        for step in block:
            try:
                await self.step(step)
            except StepError as error:
                numbered = enumerate(flatten(self.program.steps), 1)
                error.step = error.step or next(at for at, other in numbered if other is step)
                raise

    async def step(self, step: s.Statement) -> None:
        frame = self.frame
        match step:
            case s.CallTool():
                frame.store(step.into, await self.call(step))
            case s.Act():
                frame.store(step.into, await self.act(step))
            case s.UseSkill():
                frame.store(step.into, await self.use(step))
            case s.Let():
                frame.store(step.into, await self.needed(step.value))
            case s.Look():
                frame.store(step.into, await self.world.look())
            case s.Require():
                if not await self.holds(step.test):
                    message = f"It is not so that {phrase(step.test, frame.inputs)}."
                    raise StepError("postcondition", message)
            case s.If():
                await self.block(step.then if await self.holds(step.test) else step.otherwise)
            case s.ForEach():
                await self.for_each(step)
            case s.Repeat():
                times = number_of(await self.needed(step.times))
                if times is None or times < 0 or times % 1:
                    raise StepError("invalid_input", f"Nothing can be done {times} times.")
                within(times, step.limit)
                for _ in range(int(times)):
                    await self.block(step.body)
            case s.Until():
                await self.until(step)
            case s.Reach():
                slots = {slot: await self.needed(expr) for slot, expr in step.slots.items()}
                frame.store(step.into, await Reaching(step, self.world).run(slots))

    async def resolve(self, parts: object, compute: Callable[[], T]) -> T:
        """Computes something, and waits for it if it is yet to appear on the page."""
        if not reads_page(parts):
            return compute()
        while True:
            self.frame.page = await self.world.look()
            try:
                return compute()
            except StepError:
                if not await self.world.changes():
                    raise

    async def needed(self, expr: e.Expr) -> Json:
        return await self.resolve(expr, lambda: self.frame.needed(expr))

    async def holds(self, test: e.Expr) -> bool:
        return await self.resolve(test, lambda: self.frame.holds(test))

    async def for_each(self, loop: s.ForEach) -> None:
        test = loop.until
        if test and not names_in(test) & stored_by(loop.body) and await self.holds(test):
            return
        items = await self.resolve(loop.items, lambda: self.frame.items(loop.items))
        within(len(items), loop.limit)
        for item in items:
            self.frame.store(loop.into, item)
            await self.block(loop.body)
            if test and await self.holds(test):
                return
        if test:
            raise StepError("no_match", self.never(test))

    def never(self, test: e.Expr) -> str:
        return f"It never came about that {phrase(test, self.frame.inputs)}."

    async def until(self, loop: s.Until) -> None:
        states: list[object] = []
        for turn in range(1, loop.limit + 1):
            self.frame.store(loop.into, turn)
            await self.block(loop.body)
            if await self.holds(loop.test):
                return
            stuck = self.never(loop.test)
            states = [
                *states[-IDLE_TURNS:],
                (self.frame.page, self.frame.latest | {loop.into or "": 0}),
            ]
            if states.count(states[-1]) > IDLE_TURNS and not await self.world.changes():
                raise StepError("no_match", stuck)
            try:
                await self.block(loop.advance)
            except StepError as error:
                if error.code not in ABSENT:
                    raise
                if not await self.holds(loop.test):  # it may have appeared during the wait
                    raise StepError("no_match", f"{stuck} {error.message}") from error
                return
        within(loop.limit + 1, loop.limit)

    async def call(self, step: s.CallTool) -> Json:
        def arguments() -> dict[str, Json]:
            return {
                key: value
                for key, expr in step.arguments.items()
                if (value := self.argument(expr, key in step.optional)) is not None
                or isinstance(expr, e.Const)
            }

        given = await self.resolve(step.arguments, arguments)
        try:
            result = await self.world.call(step.tool, given)
        except ToolError as error:
            if error.code == "tool_error" and step.expect.handles(error.reason, given):
                return Refusal(error=error.reason)
            raise
        if fault := step.expect.fault(result, given):
            if step.expect.handles(text_of(result), given):
                return Refusal(result if isinstance(result, dict) else {"error": result})
            code: Code = "no_match" if NOTHING.search(prose_of(result)) else "postcondition"
            raise StepError(code, f"{step.tool}'s result {fault}: {brief(result, 300)}")
        return result

    def argument(self, expr: e.Expr, optional: bool) -> Json:
        optional = optional or isinstance(expr, e.Const)
        return self.frame.value(expr) if optional else self.frame.needed(expr)

    async def use(self, step: s.UseSkill) -> Json:
        if step.skill not in self.skills:
            raise StepError("tool_missing", f"There is no skill called {step.skill!r}.")
        if self.depth >= MAX_DEPTH:
            raise StepError("limit", f"Skills call skills more than {MAX_DEPTH} deep.")
        program = self.skills[step.skill].program
        known = {parameter.name for parameter in program.inputs}
        needed = {parameter.name for parameter in program.inputs if parameter.required}
        if not needed <= set(step.inputs) <= known:
            message = f"{step.skill} takes {sorted(known)}, but was given {sorted(step.inputs)}."
            raise StepError("invalid_input", message)
        inputs = {name: await self.needed(expr) for name, expr in step.inputs.items()}
        try:
            return await Evaluator(
                program, Frame(inputs), self.world, self.skills, self.depth + 1
            ).run()
        except StepError as error:
            message = f"In {step.skill}, step {error.step}: {error.message}"
            raise StepError(error.code, message, error.candidates) from error

    async def act(self, step: s.Act) -> Json:
        for _ in range(MAX_STALE):
            if not reads_page(own_parts(step)):
                self.frame.page = await self.world.look()
            action, record = await self.resolve(own_parts(step), lambda: self.aim(step))
            before = self.frame.page
            assert before is not None
            try:
                done = await self.world.act(action)
            except Stale:
                continue
            if failed := [each for each in done.failures if each not in self.program.tolerates]:
                raise StepError("postcondition", f"After {action}: {failed[0].rstrip('.')}.")
            if step.downloads and not done.downloads:
                raise StepError("postcondition", f"{action} downloaded no file.")
            if not is_so_already(action, before):
                await self.confirm(step, action, before)
            if step.verb in READS and action.target is not None:
                return before.read(action.target, step.verb)
            return list(done.downloads) if step.downloads else record
        raise StepError("target_unavailable", "The page kept changing under the target.")

    def aim(self, step: s.Act) -> tuple[Action, Json]:
        page = self.frame.page
        assert page is not None
        record, onto = (self.element(expr, page) for expr in (step.target, step.onto))
        ref, value = get(record, "ref"), self.frame.needed(step.value) if step.value else None
        label = "" if ref is None else page.describe(ref)
        if step.verb == "check":
            value = truth(value)
            if value is None:
                raise StepError("invalid_input", f"{label} can only be set to true or false.")
        elif step.verb in ("fill", "select", "accept", "goto", "expect") and value is not None:
            value = list(map(text_of, value)) if isinstance(value, list) else text_of(value)
        if step.verb == "expect" and value is not None and not equals(page.text(ref), value):
            message = f"{label} shows {brief(page.text(ref))}, not {brief(value)}."
            raise StepError("postcondition", message)
        action = Action(verb=step.verb, target=ref, onto=get(onto, "ref"), value=value, label=label)
        return action, record

    def element(self, expr: e.Expr | None, page: Snapshot) -> Json:
        if expr is None:
            return None
        record = self.frame.needed(expr)
        if not isinstance(ref := get(record, "ref"), int) or not page.has(ref):
            raise StepError("target_missing", f"{phrase(expr)} is not on the page.")
        return record

    async def confirm(self, step: s.Act, action: Action, before: Snapshot) -> None:
        values = self.mentionable(action.value)
        while unmet := step.expect and step.expect.unmet(before, await self.world.look(), values):
            if not await self.world.changes():
                raise StepError("postcondition", f"After {action}: {unmet}")

    def mentionable(self, typed: Json) -> dict[str, Json]:
        """The values that an action's effect may show."""
        values = {**self.frame.latest, **self.frame.inputs, "value": typed}
        return {name: v for name, v in values.items() if isinstance(v, str | int | float)}


def within(turns: float, limit: int) -> None:
    if turns > limit:
        raise StepError("limit", f"The loop needs more than its limit of {limit} turns.")
