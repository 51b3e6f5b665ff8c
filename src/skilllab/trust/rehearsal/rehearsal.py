"""Tries an operation in a hidden, sealed copy of the page."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from skilllab.browser import state
from skilllab.browser.prompts import Blocked
from skilllab.core.action import Action
from skilllab.core.changes import changes
from skilllab.core.decision import Change, Outgoing
from skilllab.core.demo import Step
from skilllab.core.errors import SkillLabError, StepError
from skilllab.core.run import writes
from skilllab.core.screen import Snapshot
from skilllab.core.values import Json
from skilllab.runtime.attempt import Attempt
from skilllab.runtime.secrets import secret_arguments
from skilllab.runtime.session import Session
from skilllab.runtime.stage import Stage
from skilllab.runtime.world import LiveWorld
from skilllab.trust.rehearsal.likeness import Likeness, Unlike

SECONDS = 30
PATIENCE_SECONDS = 2
"""For a step that has been seen to fit the real page."""


@dataclass(frozen=True)
class Move:
    """A step, and the page that its targets are in."""

    step: Step
    page: Snapshot | None

    @property
    def secrets(self) -> dict[str, Json]:
        """The passwords that it gives, by name."""
        step, page = self.step, self.page
        if step.kind == "call":
            return {**secret_arguments(None, step.arguments)}
        if step.verb != "fill" or page is None or step.target is None:
            return {}
        is_password = page.node(step.target).props.get("type") == "password"
        return {"password": step.value} if is_password else {}

    async def repeat(self, world: LiveWorld) -> None:
        if self.step.kind == "call":
            await world.call(self.step.tool, self.step.arguments)
        else:
            await world.do(partial(self.aimed_at, self.step))

    def fits(self, page: Snapshot) -> bool:
        """Whether its targets still mean what they did."""
        step, then = self.step, self.page
        refs = (step.target, step.onto) if step.kind == "action" else ()
        return then is None or all(
            ref is None or (page.has(ref) and page.describe(ref) == then.describe(ref))
            for ref in refs
        )

    def aimed_at(self, action: Action, page: Snapshot) -> Action:
        """The action on another showing of the page."""
        refs = {"target": action.target, "onto": action.onto}
        found = {name: self._twin(ref, page) for name, ref in refs.items() if ref is not None}
        return action.model_copy(update=found)

    def _twin(self, ref: int, page: Snapshot) -> int:
        assert self.page
        node, words = self.page.node(ref), self.page.describe(ref)

        def alike(within: Snapshot) -> list[int]:
            kin = (n for n in within.tree if (n.tag, n.name) == (node.tag, node.name))
            return [n.ref for n in kin if within.describe(n.ref) == words]

        here, there = alike(self.page), alike(page)
        if len(here) != len(there):
            raise StepError("target_missing", f"The copy does not show {words} as the page does.")
        return there[here.index(ref)]


@dataclass(frozen=True)
class Rehearsal:
    changes: tuple[Change, ...] | None = None
    """None if the copy did not show what the operation would do."""
    steps: tuple[Step, ...] = ()
    """Its writing steps."""
    forked: tuple[Outgoing, ...] = ()
    """What it sent to the fork, with addresses that start after the fork's own."""
    stopped: tuple[Outgoing, ...] = ()
    """What it tried to send anywhere else."""
    problem: str = ""


async def rehearse(
    stage: Stage,
    attempt: Attempt,
    likeness: Likeness,
    leading: Sequence[Move],
    perform: Callable[[LiveWorld], Awaitable[object]],
) -> Rehearsal:
    """`leading` are steps that left the state alone, but may have opened a menu or the like."""
    assert attempt.session
    site = attempt.session.site.model_copy(update={"sandbox": True})
    async with stage.fresh(site, attempt.order.seed, None, dry=True) as copy:
        copy.dry = False  # a request that is stopped need not end it
        copy.keep_secret({name: value for value, name in attempt.session.secrets.items()})
        try:
            async with asyncio.timeout(SECONDS):
                await likeness.give_to(copy)
                before = await _lead_up(copy, likeness, leading)
                bounds = attempt.bounds_in(attempt.session)
                world = copy.world("skill", PATIENCE_SECONDS, bounds, submit=True)
                return await _try(copy, likeness, before, world, perform)
        except (SkillLabError, TimeoutError) as error:
            return Rehearsal(problem=f"It could not be rehearsed. {error}".strip())
        finally:
            copy.context.downloads.discard()


async def _lead_up(copy: Session, likeness: Likeness, leading: Sequence[Move]) -> state.State:
    before = await state.read(copy.context)
    await likeness.fill(copy)
    for move in leading:
        with suppress(StepError):
            await move.repeat(copy.world("user", PATIENCE_SECONDS, submit=True))
    if leading:
        await likeness.fill(copy)
    with suppress(Blocked):
        before = await state.read(copy.context)
    if before.opted_in and before.data != likeness.state.data:
        raise Unlike("A copy of the page would not take its state.")
    return before


async def _try(
    copy: Session,
    likeness: Likeness,
    before: state.State,
    world: LiveWorld,
    perform: Callable[[LiveWorld], Awaitable[object]],
) -> Rehearsal:
    seal = copy.context.seal
    assert seal
    seal.refused.clear()
    seal.written.clear()
    try:
        await perform(world)
        await world.settle()
        found = changes(before.data, (await state.read(copy.context)).data)
    except StepError as error:
        problem = "" if seal.refused else f"In a hidden copy it stopped: {error.message}"
        if isinstance(error, Blocked):
            problem = "It opens a dialog."
        return Rehearsal(stopped=tuple(seal.refused), problem=problem)
    tells_all = before.opted_in and not seal.refused
    if not (found or tells_all):  # what it does lies in the page's memory, or on a server
        return Rehearsal(stopped=tuple(seal.refused))
    tails = (
        each.model_copy(update={"url": each.url.removeprefix(likeness.fork or "")})
        for each in seal.written
    )
    return Rehearsal(found, tuple(filter(writes, world.steps)), tuple(tails), tuple(seal.refused))
