"""Where a skill's case is tried: in a sandbox, or else in a context that cannot write."""

import re
from collections.abc import Mapping
from contextlib import AsyncExitStack
from dataclasses import replace

from skilllab.browser.context import Context
from skilllab.browser.optin import NO_STATE, read_state, write_state
from skilllab.browser.signal import until
from skilllab.core.changes import changes
from skilllab.core.decision import Outgoing
from skilllab.core.errors import StepError, UsageError
from skilllab.core.program.formats import text_of
from skilllab.core.run import Run
from skilllab.core.site import Start, origin_of, path_of
from skilllab.core.values import Json
from skilllab.runtime.order import Order
from skilllab.runtime.runner import SkillAttempt
from skilllab.runtime.secrets import concealed
from skilllab.runtime.session import TIMEOUT_SECONDS
from skilllab.runtime.stage import Stage
from skilllab.trust.proof.bench import Bench, Unproved
from skilllab.trust.skills.frozen import Frozen
from skilllab.trust.skills.no_match import NONSENSE, seems_to_read

RUN_SECONDS = 120
HARMLESS = re.compile(rf"{NONSENSE}|«\w+»|.query.: .(query|\{{)")
"""Marks a request about a thing that is not there, one with a secret, or a GraphQL read."""
NOT_THE_SKILLS_FAULT = ("login_required", "navigation_failed")


class SkillBench(Bench):
    order: Order

    def __init__(
        self, stage: Stage, frozen: Frozen, start: Start, seed: int | None, *, writes: bool
    ) -> None:
        self.has_state = False
        """The site's own state is the one that the start gives."""
        self._stage = stage
        self._frozen = frozen
        self._start = start
        self._seed = seed
        self._writes = writes
        self._closing = AsyncExitStack()
        self._left: list[str] = []

    async def open(self) -> None:
        try:
            order = await self._stage.order(self._start, RUN_SECONDS, self._seed, None, None, None)
        except UsageError as error:
            raise Unproved(f"It begins from a saved login. {error}") from None
        self.order = order = self._placed(order)
        self.session = await self._closing.enter_async_context(
            self._stage.fresh(order.site, order.seed, order.login, dry=order.dry)
        )
        await self._arrive()
        if self._start.state is not None:
            await self.session.within(TIMEOUT_SECONDS, "Restoring the state", self._restore())

    async def restart(self) -> None:
        assert self.session
        await self.session.within(TIMEOUT_SECONDS, "Restarting", _renew_tab(self.session.context))
        await self._arrive()

    async def run(self, inputs: Mapping[str, Json]) -> Run:
        assert self.session
        skill = self._frozen.skill
        attempt = SkillAttempt(self.order, skill, inputs)
        run = await self._stage.run(attempt, self.session)
        if run.steps:
            self._left += _left_behind(run, self.session.mask(attempt.oversight.journal.sent))
        elif run.error:
            lacks_secret = any(name not in attempt.inputs for name in skill.secrets)
            if lacks_secret or run.error.code in NOT_THE_SKILLS_FAULT:
                raise Unproved(run.error.message)
        return run

    async def changed(self, since: Json) -> list[str]:
        """Without the opt-in, every write counts, and a search text that was kept does not."""
        found = map(concealed, changes(since, await self.state()))
        if self.opted_in:
            return list(map(str, found))
        return [str(c) for c in found if c.record or NONSENSE not in text_of(c.after)] + self._left

    async def finish(self) -> None:
        """On a real site, a save that comes late is part of what is to be proved."""
        session = self.session
        assert session
        if not (self.order.site.sandbox or session.closed):
            await session.within(TIMEOUT_SECONDS, "Waiting", session.screen.outlast())
            await session.within(TIMEOUT_SECONDS, "Waiting", session.world("user", 0).settle())

    async def close(self) -> None:
        await self._closing.aclose()

    def _placed(self, order: Order) -> Order:
        """A skill that can leave its sandbox for another origin is not in one."""
        order = replace(order, skills=self._frozen.uses)
        sandbox = order.site.disposable()
        own = {origin_of(each) for each in (order.site.url, *order.site.origins)}
        if sandbox and own.issuperset(order.remap.get(o, o) for o in self._frozen.skill.origins):
            return replace(order, site=sandbox)
        self.wrote = self._writes
        real = order.site.model_copy(update={"sandbox": False})
        return replace(order, site=real, dry=not self._writes)

    async def _arrive(self) -> None:
        session, url = self.session, self.order.url
        assert session
        if not url.startswith("http") or origin_of(url) != self.order.site.origin:
            raise StepError("origin_refused", f"{url} is not on the skill's site.")

        async def arrive() -> None:
            await session.context.tab.goto(url)
            await session.screen.settle()

        try:
            await session.within(TIMEOUT_SECONDS, f"Opening {url}", arrive())
        except StepError as error:
            seal = session.context.seal
            if session.dry and seal and seal.refused_early:
                reason = f"Its start, {path_of(url)}, may write, so it was not asked for."
                raise StepError("would_write", reason) from None
            raise Unproved(error.message) from None

    async def _restore(self) -> None:
        """Setting a real site's state would be a write, and none that the skill makes."""
        assert self.session
        context, state = self.session.context, self._start.state
        world = self.session.world("user", TIMEOUT_SECONDS)
        is_other = await world.state() != state
        if is_other and self.order.site.sandbox and await read_state(context) is not NO_STATE:
            await write_state(context, state)
            await self.session.screen.settle()
        self.has_state = await read_state(context) == state


class CaseBench(SkillBench):
    """A suite's case means nothing from another state than the one that it gives."""

    async def open(self) -> None:
        await super().open()
        if self._start.state is not None and not self.has_state:
            raise Unproved("The case's state cannot be set. That takes a sandbox that opts in.")


def _left_behind(run: Run, sent: list[Outgoing]) -> list[str]:
    """Its writes, but for the one that was refused, signing in and searching."""
    done = run.steps[:-1] if run.error and run.error.code != "no_match" else run.steps
    calls = [step for step in done if step.kind == "call" and not step.error]
    writes: list[tuple[str, Json]]
    writes = [(str(c), c.arguments) for c in calls if not seems_to_read(c)]
    writes += [(f"{each.method} {path_of(each.url)}", [each.url, each.fields]) for each in sent]
    return [words for words, given in writes if not HARMLESS.search(text_of(given))]


async def _renew_tab(context: Context) -> None:
    """A blank tab in place of all others, whose memory and session storage go with them."""
    old, send = list(context.tabs), context.chromium.channel.send
    await send("Target.createTarget", url="about:blank", browserContextId=context.id)
    await until(context.changed, lambda: len(context.tabs) > len(old), None)
    for tab in old:
        await send("Target.closeTarget", targetId=tab.id)
    await until(context.changed, lambda: all(tab.closed for tab in old), None)
    await context.tab.channel.send("Runtime.evaluate", expression="0")
