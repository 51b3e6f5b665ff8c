"""One context on one site: what a page that the user holds, or a run, works with."""

import asyncio
import uuid
import warnings
from collections.abc import Awaitable, Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, TypeVar

from skilllab.browser.context import Context
from skilllab.browser.frame import Frame
from skilllab.browser.optin import NO_STATE, reported_call
from skilllab.browser.protocol import Gone, Message
from skilllab.browser.recording.recorder import Recorder
from skilllab.browser.screen import Screen
from skilllab.browser.screencast import Screencast
from skilllab.browser.signal import Signal, until
from skilllab.browser.tab import Tab
from skilllab.core.action import Action
from skilllab.core.demo import Demo, Scene
from skilllab.core.errors import RecordingError, StepError, StoreError, ToolError, UsageError
from skilllab.core.run import Run
from skilllab.core.screen import Snapshot
from skilllab.core.site import Site, Start, origin_of, path_of
from skilllab.core.tool import Call, Caller, Tool
from skilllab.core.values import Json
from skilllab.runtime.account import Account
from skilllab.runtime.bounds import Bounds
from skilllab.runtime.calls import RecentCalls
from skilllab.runtime.credentials import Credentials
from skilllab.runtime.gate import Gate
from skilllab.runtime.hosting import Host
from skilllab.runtime.recording import Recording
from skilllab.runtime.schemas import fault
from skilllab.runtime.secrets import Mask, by_value, secret_arguments
from skilllab.runtime.tokens import tokens_in
from skilllab.runtime.world import LiveWorld
from skilllab.store import Workspace

if TYPE_CHECKING:
    from skilllab.runtime.attempt import Attempt

T = TypeVar("T")
TIMEOUT_SECONDS = 30.0
BRIEF_SECONDS = 2
"""For a last look at a page that may have hung."""
KEEP_UNSAVED = "To keep what was recorded, call lab.demos.save(page.unsaved)."


@dataclass
class Activity:
    """A run that is under way, as the person who watches it sees it."""

    title: str
    stop: Callable[[], None]
    latest: str = ""


class Session:
    def __init__(
        self,
        context: Context,
        site: Site,
        workspace: Workspace,
        lab_secrets: Mapping[str, str],
        seed: int | None = None,
    ) -> None:
        self.id = uuid.uuid4().hex[:16]
        self.context = context
        self.site = site
        self.seed = seed
        self.account = Account(context, workspace.logins)
        self.screen = Screen(context)
        self.screencast = Screencast(context)
        self.host = Host(context, site.origin)
        self.changed = context.changed
        self.called: Signal[[Call]] = Signal()
        self.ran: Signal[[Run]] = Signal()
        self.calls = RecentCalls()
        self.recording: Recording | None = None
        self.unsaved: Demo | None = None
        """The last recording, if it was cut short or could not be stored."""
        self.running = asyncio.Lock()
        """Held by a run, so that two never act on one page at once."""
        self.activity: Activity | None = None
        self.is_own = False
        """The person opened it, so it outlives any run."""
        self.dry = False
        """Its context is sealed, and a step that tries to reach a server stops as `would_write`."""
        self.attempt: Attempt | None = None
        self.workspace = workspace
        self._credentials = Credentials(lab_secrets, self.account)
        context.webmcp.ended.connect(lambda invoked, call: self._log(call, invoked.offer.tool))
        context.heard.connect(self._heard)
        if site.init_script:
            context.add_script(site.init_script)

    @property
    def closed(self) -> bool:
        return self.context.closed

    @property
    def webmcp(self) -> bool:
        return self.context.webmcp.enabled

    @property
    def tools(self) -> list[Tool]:
        context = self.context
        return [] if self.closed else [offer.tool for offer in context.webmcp.offers(context.tab)]

    @property
    def start(self) -> Start:
        """Where the page is now, as the start of a demonstration or a skill."""
        url = self.context.tab.main.url
        is_home = origin_of(url) == self.site.origin
        return Start(
            site=self.site.name if is_home else origin_of(url),
            origin=origin_of(url),
            path=path_of(url),
            seed=self.seed if is_home else None,
            login=self.login,
        )

    @property
    def login(self) -> str | None:
        return self.account.name

    @property
    def signed_in(self) -> bool:
        """Whether it began from a saved login, or has been given a password or the like."""
        return bool(self.login or self._credentials.passwords or self._credentials.used)

    def keep_secret(self, values: Mapping[str, Json]) -> None:
        self._credentials.used |= by_value(values)

    @property
    def secrets(self) -> dict[str, str]:
        """The name of each secret value that this page must not give away."""
        return self._credentials.given

    @property
    def mask(self) -> Mask:
        recorded = self.recording.secrets() if self.recording else {}
        return Mask(tokens_in(self.site.url) | self._credentials.at_hand | self.secrets | recorded)

    def world(
        self, caller: Caller, timeout: float, bounds: Bounds | None = None, *, submit: bool = False
    ) -> LiveWorld:
        recorder = self.recording.recorder if self.recording else None
        gate = Gate(self.screen, caller, self.site.origin, recorder, bounds, self.dry)
        return LiveWorld(gate, timeout, submit=submit)

    async def within(self, timeout: float, what: str, work: Awaitable[T]) -> T:
        """Bounds one of the user's own operations."""
        try:
            async with asyncio.timeout(timeout):
                return await work
        except TimeoutError:
            late = f"{what} took more than {timeout:g} s. If the page has hung, open it again."
            raise StepError("timeout", late) from None
        except Gone:
            self.context.check_open()
            raise

    async def call(
        self,
        name: str,
        arguments: dict[str, Json],
        timeout: float = TIMEOUT_SECONDS,
        *,
        submit: bool = False,
    ) -> Json:
        world = self.world("user", timeout, submit=submit)
        try:
            async with asyncio.timeout(timeout):
                return await world.call(name, arguments)
        except TimeoutError:
            reason = f"no answer within {timeout:g} s, so the call was cancelled."
            if any(
                t.name == name and t.form and not t.annotations.get("autosubmit")
                for t in self.tools
            ):
                reason += " Its form waits for a person: submit it, or pass submit=True."
            raise ToolError(name, reason, "timeout") from None

    async def act(
        self, plan: Action | Callable[[Snapshot], Action], timeout: float = TIMEOUT_SECONDS
    ) -> Action:
        """Does an action, or the one that a function makes of the page."""
        world = self.world("user", timeout)
        if not isinstance(plan, Action):
            return await self.within(timeout, "The action", world.do(plan))
        if self.recording:
            world.page = await self.screen.look()
        return await self.within(timeout, str(plan), world.act(plan))

    async def closing(self) -> None:
        await until(self.changed, lambda: self.closed, None)

    async def stop_run(self) -> None:
        if self.activity:
            self.activity.stop()

    async def screenshot(self) -> bytes:
        return await self.within(TIMEOUT_SECONDS, "The screenshot", self.screencast.screenshot())

    async def start_recording(
        self,
        goal: str = "",
        inputs: Mapping[str, Json] | None = None,
        name: str | None = None,
        made_by: Literal["person", "script", "agent"] = "script",
        secrets: Iterable[str] = (),
    ) -> Recording:
        inputs = dict(inputs or {})
        if self.recording:
            raise RecordingError("This page is being recorded already. Stop that recording first.")
        if problem := fault({}, inputs):
            raise UsageError(f"The inputs cannot be stored: {problem}.")
        if unknown := set(secrets) - inputs.keys():
            raise UsageError(f"secrets names {sorted(unknown)}, which are not among the inputs.")
        self.keep_secret({name: inputs[name] for name in secrets})
        recorder = Recorder(self.screen, self.screencast)
        recorder.gestures.know_files([value for value in inputs.values() if isinstance(value, str)])
        try:
            await self.within(TIMEOUT_SECONDS, "Starting to record", recorder.start())
        except BaseException:
            await recorder.close()
            raise
        state = None if recorder.aftermath.state is NO_STATE else recorder.aftermath.state
        start = self.start.model_copy(update={"state": state})
        self.unsaved = None
        # The skill will need its start address as it is.
        at_hand = self._credentials.at_hand.items()
        known = {value: name for value, name in at_hand if value not in start.path} | self.secrets
        self.recording = Recording(recorder, start, name, made_by, goal, inputs, known)
        self.changed.emit()
        return self.recording

    async def stop_recording(self, patience: float = TIMEOUT_SECONDS) -> Demo:
        """Saves the demonstration. What was recorded is kept even if the page has gone."""
        demo = await self.end_recording(patience)
        try:
            await asyncio.to_thread(self.workspace.demos.save, demo)
        except StoreError as error:
            raise StoreError(f"{error} {KEEP_UNSAVED}") from error
        self.unsaved = None
        return demo

    async def end_recording(self, patience: float) -> Demo:
        """The demonstration as far as it got, which is then `unsaved`."""
        recording, end = self.recording, Scene()
        if recording:
            with suppress(StepError, Gone):
                end = await self.within(patience, "Settling", recording.recorder.scene())
        if recording is None or recording is not self.recording:  # Stop may be pressed twice
            raise RecordingError("This page is not being recorded.")
        await self.discard_recording()
        demo = recording.demo(end)
        signed_in = self.signed_in or await self.account.holds_server_cookie()
        self.unsaved = demo.model_copy(update={"signed_in": signed_in})
        return self.unsaved

    async def discard_recording(self) -> None:
        recording, self.recording = self.recording, None
        if recording:
            await recording.recorder.close()
            known = self._credentials
            known.used |= dict(recording.secrets().items() - known.at_hand.items())
            self.changed.emit()

    async def save_login(self, name: str) -> None:
        await self.within(TIMEOUT_SECONDS, "Settling", self.screen.settle())
        await self.account.save(name)
        self.changed.emit()

    async def refresh_login(self) -> None:
        try:
            with suppress(StepError, Gone):  # the page has hung or gone
                await self.within(BRIEF_SECONDS, "Reading the login", self.account.refresh())
        except (StoreError, UsageError) as error:  # which must not cost a run its outcome
            warnings.warn(f"The login {self.login!r} was not renewed. {error}", stacklevel=1)

    async def close(self) -> None:
        try:
            if self.recording and self.recording.made_by == "person" and self.recording.steps:
                await self.stop_recording(BRIEF_SECONDS)
            await self.discard_recording()
            await self.refresh_login()
        finally:
            await self.context.close()

    def _heard(self, tab: Tab, _: Frame, message: Message) -> None:
        if message["type"] == "password":
            self._credentials.passwords[message["target"]] = message["value"]
        elif message["type"] == "acted":
            offers = self.context.webmcp.offers(tab, message["tool"])
            tool = offers[0].tool if offers else None
            self._log(reported_call(message, tool), tool)

    def _log(self, call: Call, tool: Tool | None) -> None:
        for name, value in secret_arguments(tool, call.arguments).items():
            self._credentials.used.setdefault(value, name)
        self.calls.append(call := self.mask(call))
        self.called.emit(call)
