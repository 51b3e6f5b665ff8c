"""Does a Recorder file's steps on a page that is being recorded."""

import operator
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from functools import partial

from skilllab.browser.protocol import Gone
from skilllab.core.action import Action, Verb
from skilllab.core.demo import Demo
from skilllab.core.errors import RecordingError, StepError, UsageError
from skilllab.core.site import origin_of, path_of
from skilllab.core.skill_md import slug
from skilllab.core.values import Json
from skilllab.core.world import Stale
from skilllab.runtime.bounds import Bounds
from skilllab.runtime.session import TIMEOUT_SECONDS, Session
from skilllab.sharing.recorder.finding import Control, Search
from skilllab.sharing.recorder.flow import Flow, FlowStep

COMPARISONS = {">=": operator.ge, "==": operator.eq, "<=": operator.le}


def check_address(url: str) -> str:
    """A file from elsewhere may lead to any web address but Jupyter's, which controls the lab."""
    if not Bounds([url], {}, None).allows(url):
        raise RecordingError(f"The recording leads to {origin_of(url)}, which it may not use.")
    return url


def first_address(flow: Flow) -> str:
    if not (flow.steps and flow.steps[0].url):
        raise UsageError(f"{flow.name!r} begins at no address. Give lab.replay a site or a page.")
    return check_address(flow.steps[0].url)


class Replay:
    """The session's site stands in for the origin on which the recording began."""

    def __init__(self, flow: Flow, session: Session) -> None:
        self._flow = flow
        self._session = session
        self._world = session.world("user", TIMEOUT_SECONDS)
        self._target = "main"
        self._toggled: Control | None = None
        """The box or radio button that the last step clicked."""

    async def demo(
        self, goal: str | None, inputs: Mapping[str, Json], name: str | None, *, arrived: bool
    ) -> Demo:
        """With `arrived`, the page was opened at the first address, which may work only once."""
        flow, session = self._flow, self._session
        steps = list(flow.steps)
        if steps and steps[0].type == "navigate":
            opening = steps.pop(0)
            if not arrived:
                await self._attempt(opening, None)
        # A declared input names a secret that was typed, or gives it another value.
        secrets = {n: value for n, value in flow.passwords.items() if value not in inputs.values()}
        given = secrets | dict(inputs)
        replaced = {value: str(given[secret]) for secret, value in secrets.items()}
        secret_names = [n for n in given if n in secrets or given[n] in flow.passwords.values()]
        name = name or slug(flow.name) or None
        await session.start_recording(goal or flow.name, given, name, "script", secret_names)
        self._world = session.world("user", TIMEOUT_SECONDS)  # this one tells the recorder
        try:
            for step, following in zip(steps, [*steps[1:], None], strict=False):
                typed = replaced.get(step.value or "", step.value)
                await self._attempt(step.model_copy(update={"value": typed}), following)
            if session.recording and not session.recording.steps:
                raise RecordingError(f"{flow.name!r} only opens a page, so it shows nothing.")
        except BaseException:
            await session.discard_recording()
            raise
        return await session.stop_recording()

    async def _attempt(self, step: FlowStep, following: FlowStep | None) -> None:
        try:
            await self._session.within(TIMEOUT_SECONDS, "It", self._do(step, following))
            await self._clear_dialog()
        except (StepError, UsageError) as error:
            raise RecordingError(
                self._session.mask(
                    f"Step {step.number} of {self._flow.name!r}, {step}, cannot be replayed. "
                    f"{error} The steps before it were done, and nothing was saved."
                )
            ) from None

    async def _do(self, step: FlowStep, following: FlowStep | None) -> None:
        await self._turn_to(step.target)
        match step.type:
            case "navigate":
                await self._go(step.url or "")
            case "keyDown":
                page, keys = await self._world.look(), "+".join((*step.held, step.key or ""))
                await self._world.act(Action(verb="press", target=page.focus, value=keys))
            case "scroll" if not step.selectors:
                await self._world.look()
                await self._world.act(Action(verb="scroll"))
            case "close" if len(self._session.context.tabs) > 1:
                await self._world.act(Action(verb="close_tab"))
            case "waitForElement":
                await self._patiently(step, self._is_there)
            case _ if step.selectors:
                await self._patiently(step, partial(self._gesture, following))

    async def _go(self, url: str) -> None:
        if origin_of(url) == self._flow.origins[0]:
            url = self._session.site.origin + path_of(url)
        if url != (await self._world.look()).url:
            await self._world.act(Action(verb="goto", value=check_address(url)))

    async def _turn_to(self, target: str) -> None:
        """A tab that opens comes to the front by itself. Any other is known by its address."""
        await self._world.settle()
        context, left, self._target = self._session.context, self._target, target
        paths = [path_of(tab.main.url) for tab in context.tabs]
        if target == "main":
            place = 0
        elif target != left and path_of(target) in paths[1:]:
            place = paths.index(path_of(target), 1)
        else:
            return
        if context.tabs[place] is not context.tab:
            await self._world.look()
            await self._world.act(Action(verb="switch_tab", value=place))

    async def _patiently(self, step: FlowStep, use: Callable[[Search], Awaitable[None]]) -> None:
        while True:
            page = await self._world.look()
            try:
                with suppress(Stale, Gone):
                    return await use(Search(self._session.context.tab, page, step))
            except StepError as error:
                if error.code != "target_missing" or not await self._world.changes():
                    raise

    async def _is_there(self, search: Search) -> None:
        step, count = search.step, await search.count()
        if COMPARISONS[step.operator](count, step.count) != step.visible:
            raise StepError("target_missing", f"{count} such elements show.")

    async def _gesture(self, following: FlowStep | None, search: Search) -> None:
        control = await search.control()
        if planned := self._planned(search.step, following, control):
            verb, value = planned
            await self._world.act(Action(verb=verb, target=control.ref, value=value))
        self._toggled = control if search.step.type == "click" else None

    def _planned(
        self, step: FlowStep, following: FlowStep | None, control: Control
    ) -> tuple[Verb, Json] | None:
        """None for a step that only prepares the next, or only echoes the last."""
        last = self._toggled if self._toggled and self._toggled.ref == control.ref else None
        changes = following and following.type == "change" and following.selectors == step.selectors
        match step.type:
            case "change" if control.checked is not None:  # its value is "on" either way
                return None if last else ("check", True)
            case "change" if control.field == "select":
                return "select", control.option or step.value
            case "change":
                return "fill", step.value
            case "click" if step.button == "secondary":
                return "right_click", None
            case "click" if control.field == "select" or (control.field and changes):
                return None
            case "click" if control.checked is not None and not step.held:
                is_echo = last and last.by_label and not control.by_label
                return None if is_echo else ("check", control.radio or not control.checked)
            case "click":
                return "click", "+".join(step.held) or None
            case "doubleClick":
                return "double_click", None
            case "hover":
                return "hover", None
        return "scroll", None

    async def _clear_dialog(self) -> None:
        """The Recorder does not note dialogs. Only an alert has just one answer."""
        if dialog := self._session.context.prompts.dialog:
            if dialog.kind != "alert":
                raise UsageError(
                    f"The page asks {dialog.message!r}, and the file holds no answer. Open the "
                    "site, call page.answer_dialog(), and then lab.replay(recording, page)."
                )
            await self._world.look()
            await self._world.act(Action(verb="accept"))
