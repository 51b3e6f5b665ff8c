"""A live page as a program's world: it waits for what is late, and keeps the trace."""

import asyncio
import difflib
import re
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, nullcontext, suppress
from typing import TYPE_CHECKING

from skilllab.browser.actions import scroll_on
from skilllab.browser.frame import ScriptError
from skilllab.browser.optin import NO_STATE, read_state
from skilllab.browser.protocol import Gone
from skilllab.browser.signal import until
from skilllab.browser.webmcp import Offer
from skilllab.core.action import MARKS, Action
from skilllab.core.demo import Step
from skilllab.core.errors import SetupError, StepError, ToolError
from skilllab.core.run import writes
from skilllab.core.screen import Snapshot
from skilllab.core.screen.selection import Selection
from skilllab.core.tool import Call
from skilllab.core.values import Json
from skilllab.core.world import Stale
from skilllab.runtime.clock import Clock
from skilllab.runtime.gate import Gate

if TYPE_CHECKING:
    from skilllab.runtime.oversight import Oversight

IDLE_PATIENCE_SECONDS = 2
"""How long to wait for something on a page that has no timer, request or socket to bring it."""
POLL_SECONDS = 0.05
MAY_COME = ("target_missing", "target_unavailable")
NOT_READY = re.compile(r"not (yet )?(been )?(loaded|ready|initiali[sz]ed)|still loading", re.I)
NO_WEBMCP = (
    "This Chromium has no WebMCP, so pages cannot offer tools. Install version 156 or later with "
    "`skilllab setup`, or name one in SKILLLAB_CHROMIUM."
)


class LiveWorld:
    def __init__(self, gate: Gate, timeout: float, *, submit: bool = False) -> None:
        self.gate = gate
        self.steps: list[Step] = []
        """Every step that was begun."""
        self.page: Snapshot | None = None
        """As last looked at."""
        self.clock = Clock()
        self.oversight: Oversight | None = None
        """That of the run, if this is a run's world."""
        self._screen = gate.screen
        self._screen.unsettle()  # a person or a script may have used the page since
        self._context = gate.screen.context
        self._submit = submit
        self._busy_patience = timeout / 2
        self._waiting_since: float | None = None
        self._scrolling: Action | None = None
        self._selection = Selection()

    async def settle(self) -> None:
        context = self._context
        if self.oversight and context.traffic.is_holding:
            self.oversight.check_free(self)
        await self._screen.rest()
        while self.oversight and context.traffic.is_holding and not context.closed:
            await until(
                context.changed, lambda: context.closed or not context.traffic.is_holding, None
            )
            await self._screen.rest()
        self._check()
        if (bounds := self.gate.bounds) and bounds.refused:
            bounds.check_address(bounds.refused)

    async def look(self) -> Snapshot:
        await self.settle()
        self.page = await self._screen.look_at_rest()
        return self.page

    async def state(self) -> Json:
        await self.settle()
        try:
            while (state := await read_state(self._context)) is NO_STATE:
                if not await self.changes():
                    return None
        except (Gone, ScriptError) as error:
            raise StepError("postcondition", f"The state cannot be read: {error}") from error
        return state

    async def changes(self) -> bool:
        if self._scrolling and await scroll_on(self._screen, self._scrolling.target):
            return True
        seen = self.page
        while self._has_patience():
            await self._screen.next_change(POLL_SECONDS)
            if await self.look() != seen:
                return True
            if self._context.prompts.dialog:
                return False
        return False

    async def act(self, action: Action) -> Action:
        if self.page and action.target is not None and not action.label:
            action = action.model_copy(update={"label": self.page.describe(action.target)})
        admitted = self.gate.admit(action)
        if self.page and self.gate.caller == "skill":
            self._selection.admit(action, self.page)
        async with self._making(action):
            return await self._act(action, admitted)

    async def _act(self, action: Action, admitted: Action) -> Action:
        began, downloads = self.clock.now(), self._context.downloads.finished
        known, failed = len(downloads), len(self._screen.failures)
        self.steps.append(action)
        try:
            await self._act_when_reachable(admitted)
        except Stale:
            self.steps.pop()
            raise
        except StepError as error:
            self.steps[-1] = action.model_copy(update={"error": error.message})
            raise
        self._scrolling = action if action.verb == "scroll" else None
        if action.verb not in MARKS:
            self._waiting_since = None
        if not self._context.closed:
            await self.settle()
        outcome = {
            "downloads": tuple(str(path) for path in downloads[known:]),
            "failures": tuple(self._screen.failures[failed:]),
            "seconds": self.clock.now() - began,
        }
        self.steps[-1] = done = action.model_copy(update=outcome)
        return done

    async def call(self, tool: str, arguments: dict[str, Json]) -> Json:
        call = await self._call(tool, arguments)
        while call.error and NOT_READY.search(call.error) and await self._comes_to_more():
            self.steps.pop()
            call = await self._call(tool, arguments)
        self._waiting_since = None
        if call.error is not None:
            self._context.check_open()
            raise ToolError(tool, call.error)
        return call.result

    async def do(self, plan: Callable[[Snapshot], Action]) -> Action:
        """Does the action that `plan` gives for the page, once its target is there."""
        while True:
            try:
                action = plan(await self.look())
            except StepError as error:
                if error.code not in MAY_COME or not await self.changes():
                    raise
            else:
                with suppress(Stale):
                    return await self.act(action)

    async def _act_when_reachable(self, action: Action) -> None:
        """What covers a target may move away with no change that a snapshot would show."""
        page = self.page
        while True:
            try:
                return await self.gate.act(action, page)
            except StepError as error:
                can_wait = error.code in MAY_COME and action.target is not None
                if not can_wait or self._context.prompts.dialog or not self._has_patience():
                    raise
            await self._screen.next_change(POLL_SECONDS)
            if await self.look() != page:
                raise Stale

    async def _call(self, tool: str, arguments: dict[str, Json]) -> Call:
        while True:
            offer = await self._offer(tool)
            self.gate.admit_call(offer, arguments)
            step = Call(
                tool=tool,
                arguments=arguments,
                caller=self.gate.caller,
                read_only=offer.tool.read_only,
                error="it did not answer",
            )
            is_hosted = (offer.frame, tool) in self._context.webmcp.handlers  # it has its own steps
            async with nullcontext() if is_hosted else self._making(step):
                self.steps.append(step)
                lost = self.clock.lost
                try:
                    call = await self.gate.call(offer, arguments, submit=self._submit)
                except Gone:  # the tool went before the call reached it
                    self.steps.pop()
                    await asyncio.sleep(POLL_SECONDS)
                    continue
                if waited := self.clock.lost - lost:
                    call = call.model_copy(update={"seconds": max(call.seconds - waited, 0)})
                self.steps[-1] = call
                if self.gate.dry and not self._context.closed:
                    await self.settle()
                return call

    @asynccontextmanager
    async def _making(self, step: Step) -> AsyncIterator[None]:
        """A step that fails because its request was kept back is reported as that."""
        if self._context.seal and writes(step):
            self._context.seal.stop_reading()
        try:
            async with self.oversight.step(self, step) if self.oversight else nullcontext():
                yield
        except StepError:
            self._check()
            raise
        self._check()

    def _check(self) -> None:
        self.gate.check_dry()
        if self.oversight:
            self.oversight.check(self)

    async def _offer(self, name: str) -> Offer:
        context = self._context

        def offers() -> list[Offer]:
            return context.webmcp.offers(context.tab, name)

        await self.settle()
        context.prompts.check_clear()
        while not offers():
            if not context.webmcp.enabled or not self._has_patience():
                raise await self._missing(name)
            await until(context.changed, lambda: context.closed or offers(), POLL_SECONDS * 4)
            await self.settle()
        first, *others = offers()
        if others and first.frame.parent:
            frames = ", ".join(offer.frame.url for offer in (first, *others))
            raise ToolError(
                name, f"several frames offer a tool of this name: {frames}", "ambiguous"
            )
        return first

    async def _missing(self, name: str) -> ToolError:
        context = self._context
        names = [offer.tool.name for offer in context.webmcp.offers(context.tab)]
        closest = difflib.get_close_matches(name, names, n=8, cutoff=0)
        reason = f"the page has no such tool. It has {', '.join(closest) or 'none'}"
        if await self.lacks_webmcp() == "insecure":
            reason += ": Chromium offers WebMCP only over https or on localhost"
        return ToolError(name, f"{reason}.", "tool_missing")

    async def lacks_webmcp(self) -> str | None:
        """Why the page can have no tools, if so. Raises if the browser is the reason."""
        reason: str | None = None
        if not self._context.prompts.dialog:
            with suppress(Gone):
                reason = await self._context.tab.main.run("lacksWebMCP")
        if reason == "browser" or not self._context.webmcp.enabled:
            raise SetupError(NO_WEBMCP)
        return reason

    async def _comes_to_more(self) -> bool:
        """Pauses, if the page has something under way and is worth waiting for."""
        await self._screen.rest()
        if worth := self._screen.calm.busy and self._has_patience():
            await asyncio.sleep(POLL_SECONDS * 4)
        return worth

    def _has_patience(self) -> bool:
        now = self.clock.now()
        self._waiting_since = self._waiting_since or now
        idle = min(IDLE_PATIENCE_SECONDS, self._busy_patience)
        return now - self._waiting_since < (self._busy_patience if self._screen.calm.busy else idle)
