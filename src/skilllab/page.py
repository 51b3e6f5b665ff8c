"""A live page, as the user holds it."""

import os
from collections.abc import Callable, Coroutine, Iterable, Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self, TypeVar

from skilllab import views
from skilllab.browser.evaluation import evaluate
from skilllab.browser.optin import NO_STATE, read_state, write_state
from skilllab.controls import Keyboard, Mouse
from skilllab.core.action import Action, Verb
from skilllab.core.demo import Demo
from skilllab.core.errors import require
from skilllab.core.protocol import Protocol
from skilllab.core.screen import Snapshot, by_name
from skilllab.core.site import Site
from skilllab.core.skill import Skill
from skilllab.core.tool import Call
from skilllab.core.values import Json
from skilllab.recording import Recording
from skilllab.runtime.background import wait
from skilllab.runtime.hosting import delivering, protocols_of
from skilllab.runtime.session import TIMEOUT_SECONDS, Session
from skilllab.widgets.cards import ToolList

if TYPE_CHECKING:
    from ipywidgets import Widget

T = TypeVar("T")
PROTOCOLS = "protocols"
"""Their group among the tools that the lab hosts on a page."""


class Page:
    """Shows in a notebook as the live page beside its tools.

    Methods that take a `name` find their target by the name that a person sees, and wait for it.
    Among equals, `within` gives a text of the target's row or card, and `nth` a place from 0.
    """

    def __init__(self, session: Session) -> None:
        self.session = session
        self.mouse = Mouse(session)
        self.keyboard = Keyboard(session)

    @property
    def site(self) -> Site:
        return self.session.site

    @property
    def url(self) -> str:
        return self._settled(lambda: self.session.context.tab.main.url)

    @property
    def tabs(self) -> list[str]:
        """The address of each open tab. One that the page opens comes to the front."""
        return self._settled(lambda: [tab.main.url for tab in self.session.context.tabs])

    @property
    def downloads(self) -> list[Path]:
        return self._settled(lambda: list(self.session.context.downloads.finished))

    @property
    def tools(self) -> ToolList:
        tools = self._settled(lambda: self.session.tools)
        if not tools:
            self._do(self.session.world("user", TIMEOUT_SECONDS).lacks_webmcp())
        return ToolList(tools)

    @property
    def calls(self) -> list[Call]:
        """The latest calls to the page's tools, by any caller."""
        return self._settled(lambda: list(self.session.calls))

    def call(
        self,
        tool: str,
        arguments: Mapping[str, Json] | None = None,
        *,
        timeout: float = TIMEOUT_SECONDS,
        submit: bool = False,
    ) -> Json:
        """A tool's result, or `ToolError`. `submit` submits a form that waits for a person."""
        require("A tool's arguments", arguments, Mapping | None, "a dict")
        return wait(self.session.call(tool, dict(arguments or {}), timeout, submit=submit))

    def click(
        self,
        name: str,
        *,
        button: Literal["left", "right"] = "left",
        double: bool = False,
        **which: Any,
    ) -> None:
        verb: Verb = "right_click" if button == "right" else "double_click" if double else "click"
        self._act_on(verb, name, None, **which)

    def fill(self, name: str, text: str | float, **which: Any) -> None:
        require("What is filled in", text, str | int | float, "text or a number")
        self._act_on("fill", name, str(text), **which)

    def select(self, name: str, option: str | list[str], **which: Any) -> None:
        self._act_on("select", name, option, **which)

    def check(self, name: str, checked: bool = True, **which: Any) -> None:
        self._act_on("check", name, checked, **which)

    def hover(self, name: str, **which: Any) -> None:
        self._act_on("hover", name, None, **which)

    def drag(self, name: str, onto: str) -> None:
        def plan(page: Snapshot) -> Action:
            source, end = (by_name(page, each, "drag") for each in (name, onto))
            return Action(verb="drag", target=source, onto=end)

        wait(self.session.act(plan))

    def press(self, key: str, name: str | None = None, **which: Any) -> None:
        """Presses a key or shortcut in the named field, or else wherever the focus is."""
        if name is None:
            wait(self.session.act(lambda page: Action(verb="press", target=page.focus, value=key)))
        else:
            self._act_on("press", name, key, **which)

    def goto(self, url: str) -> None:
        """Goes to an address, or to a path of the site."""
        self._act("goto", url)

    def back(self) -> None:
        self._act("back")

    def forward(self) -> None:
        self._act("forward")

    def reload(self) -> None:
        self._act("reload")

    def switch_tab(self, index: int) -> None:
        self._act("switch_tab", index)

    def close_tab(self) -> None:
        self._act("close_tab")

    def answer_dialog(self, accept: bool = True, text: str | None = None) -> None:
        """Answers the open dialog, or else the next one."""
        self._now(lambda: self.session.context.prompts.answer(accept, text))

    def choose_files(self, paths: Iterable[str | os.PathLike[str]]) -> None:
        """Gives files to the open file chooser, or else the next one."""
        files = [paths] if isinstance(paths, str | os.PathLike) else paths
        self._now(lambda: self.session.context.prompts.choose([os.fspath(f) for f in files]))

    def evaluate(self, source: str, argument: Json = None) -> Json:
        """Runs JavaScript in the page's own world and awaits it. This is never recorded."""
        return self._do(evaluate(self.session.context, source, argument))

    def snapshot(self) -> Snapshot:
        return self._do(self.session.world("user", TIMEOUT_SECONDS).look())

    def screenshot(self) -> bytes:
        """The page as a JPEG."""
        return wait(self.session.screenshot())

    @property
    def state(self) -> Json:
        """The site's own state, or None if it does not opt in."""
        self._settled(lambda: None)
        state = self._do(read_state(self.session.context))
        return None if state is NO_STATE else state

    def restore(self, state: Json) -> None:
        self._do(write_state(self.session.context, state))

    def save_login(self, name: str) -> None:
        """Keeps this page's cookies and storage, for `lab.open(site, login=name)` and for runs."""
        wait(self.session.save_login(name))

    def record(
        self,
        goal: str = "",
        inputs: Mapping[str, Json] | None = None,
        name: str | None = None,
        *,
        secrets: Iterable[str] = (),
    ) -> Recording:
        """Records a `with` block. `secrets` names inputs whose values must never be stored."""
        require("goal", goal, str, "text")
        require("inputs", inputs, Mapping | None, "a dict")
        session = self.session
        return Recording(
            session, lambda: session.start_recording(goal, inputs, name, "script", tuple(secrets))
        )

    @property
    def unsaved(self) -> Demo | None:
        """The last recording as far as it got, if an error ended it or it could not be stored."""
        return self.session.unsaved

    def add_protocols(self, *protocols: Protocol | Skill | Iterable[Protocol | Skill]) -> None:
        """Offers protocols, or those of skills, as the page's `skill_*` tools."""
        self._do(self.session.host.add(PROTOCOLS, map(delivering, protocols_of(protocols))))

    def remove_protocols(self, *protocols: Protocol | Skill | Iterable[Protocol | Skill]) -> None:
        """Takes these back, or else all."""
        host = self.session.host
        names = [protocol.tool_name for protocol in protocols_of(protocols)]
        self._do(host.remove(PROTOCOLS, names if protocols else host.group(PROTOCOLS)))

    def stop_run(self) -> None:
        """Stops the skill or agent that is running on this page, as the live view's button does."""
        wait(self.session.stop_run())

    def close(self) -> None:
        wait(self.session.close())

    @cached_property
    def view(self) -> "Widget":
        """The live page alone."""
        return views.live_view(self)

    @cached_property
    def inspector(self) -> "Widget":
        """The tool inspector alone."""
        return views.inspector(self)

    @cached_property
    def _both(self) -> "Widget":
        return views.page_view(self)

    def _repr_mimebundle_(self, **options: Any) -> Any:
        return self._both._repr_mimebundle_(**options)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Page on {self.site.name}{' (closed)' if self.session.closed else ''}>"

    def _act(self, verb: Verb, value: Json = None) -> None:
        wait(self.session.act(Action(verb=verb, value=value)))

    def _act_on(
        self,
        verb: Verb,
        name: str,
        value: Json,
        *,
        within: str | None = None,
        nth: int | None = None,
        timeout: float = TIMEOUT_SECONDS,
    ) -> None:
        require("A target's name", name, str, "text")

        def plan(page: Snapshot) -> Action:
            target = by_name(page, name, verb, within=within, nth=nth)
            return Action(verb=verb, target=target, value=value)

        wait(self.session.act(plan, timeout))

    def _do(self, work: Coroutine[Any, Any, T]) -> T:
        return wait(self.session.within(TIMEOUT_SECONDS, "Waiting for the page", work))

    def _now(self, read: Callable[[], T]) -> T:
        async def now() -> T:
            self.session.context.check_open()
            return read()

        return wait(now())

    def _settled(self, read: Callable[[], T]) -> T:
        self._do(self.session.screen.settle())
        return self._now(read)
