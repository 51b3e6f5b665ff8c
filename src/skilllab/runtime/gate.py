"""The one way by which a call or an action reaches a page. It knows who is asking."""

import asyncio
from contextlib import nullcontext, suppress
from dataclasses import dataclass

from skilllab.browser.actions import perform
from skilllab.browser.frame import Frame
from skilllab.browser.protocol import Gone
from skilllab.browser.recording.recorder import Recorder
from skilllab.browser.screen import Screen
from skilllab.browser.signal import until
from skilllab.browser.webmcp import Offer
from skilllab.core.action import Action
from skilllab.core.errors import StepError, ToolError
from skilllab.core.screen import Snapshot
from skilllab.core.site import full_url
from skilllab.core.tool import Call, Caller
from skilllab.core.values import Json
from skilllab.core.world import Stale
from skilllab.runtime.bounds import Bounds
from skilllab.runtime.schemas import fault

SUBMIT_POLL_SECONDS = 0.01


@dataclass(frozen=True)
class Gate:
    screen: Screen
    caller: Caller
    origin: str
    """The site's own, on which bare paths lie."""
    recorder: Recorder | None = None
    bounds: Bounds | None = None
    """None for the user, who may go anywhere."""
    dry: bool = False

    def check_dry(self) -> None:
        """Stops a dry run that has tried to reach a server since its first write."""
        if self.dry and (seal := self.screen.context.seal) and not seal.is_reading:
            for sent in seal.refused[:1]:
                message = (
                    f"It would send {sent.method} {sent.url}, which may write. Nothing was sent."
                )
                raise StepError("would_write", message)

    def admit_call(self, offer: Offer, arguments: dict[str, Json]) -> None:
        self._admit_frame(offer.frame)
        if problem := fault(offer.tool.input_schema, arguments):
            raise ToolError(offer.tool.name, problem, "invalid_input")

    async def call(self, offer: Offer, arguments: dict[str, Json], *, submit: bool) -> Call:
        """Makes an admitted call. `submit` presses the button of a form that waits for a person."""
        tool, context = offer.tool, self.screen.context
        if self.recorder:
            await self.recorder.scene()
        if tool.form:
            await offer.frame.run("clearLeftovers", tool.name, list(arguments))
        calling = context.webmcp.invoke(offer, arguments, self.caller)
        if self.caller == "user" and not submit:
            return await calling
        answer = asyncio.ensure_future(calling)
        answer.add_done_callback(lambda _: context.changed.emit())
        try:
            if submit and tool.form and not tool.annotations.get("autosubmit"):
                await self._submit(offer, answer)
            await until(context.changed, lambda: answer.done() or context.prompts.dialog, None)
            if not answer.done():
                context.prompts.check_clear()
            return await answer
        finally:
            answer.cancel()

    def admit(self, action: Action) -> Action:
        """The action as it is to be done, if it may be."""
        if action.verb == "goto":
            address = str(action.value)
            url = self.origin + address if address.startswith("/") else full_url(address)
            if self.bounds:
                self.bounds.check_address(url := self.bounds.remapped(url))
            return action.model_copy(update={"value": url})
        if self.bounds and action.verb == "upload":
            self.bounds.check_files(action.value)
        tab = self.screen.context.tab
        if action.target is not None or action.verb == "press":
            for ref in {action.target, action.onto} - {None} or {None}:
                self._admit_frame((ref and tab.frame_of(ref)) or tab.main)
        return action

    async def act(self, action: Action, page: Snapshot | None) -> None:
        """Does an admitted action, whose targets are in `page`."""
        async with self.recorder.performing(action, page) if self.recorder else nullcontext():
            await perform(self.screen, action)

    def _admit_frame(self, frame: Frame) -> None:
        while frame.parent and frame.url.startswith(("about:", "blob:")):
            frame = frame.parent  # such a frame belongs to whoever made it
        if self.bounds:
            self.bounds.check_address(frame.url.removeprefix("blob:"))

    async def _submit(self, offer: Offer, answer: asyncio.Future[Call]) -> None:
        while not answer.done():
            with suppress(Gone, Stale):
                if button := await offer.frame.run("awaitedSubmit", offer.tool.name):
                    await self.screen.look()
                    click = Action(verb="click", target=button, label="The form's submit button")
                    return await perform(self.screen, click)
            await asyncio.wait([answer], timeout=SUBMIT_POLL_SECONDS)
        return None
