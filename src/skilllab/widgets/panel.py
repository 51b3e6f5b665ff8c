"""The one widget class: a view from web/, the topics it shows and the actions it may ask for."""

from collections.abc import Callable, Iterable
from typing import Any, TypeAlias

from anywidget import AnyWidget
from traitlets import Any as Topic

from skilllab.core.values import Json
from skilllab.runtime import background
from skilllab.widgets import assets, subshell
from skilllab.widgets.actions import Action, perform

Bundle: TypeAlias = dict[str, Any]
"""A value in several media types."""


class Panel(AnyWidget):
    """The Python end of web/shared/link.js."""

    def __init__(
        self,
        view: str,
        text: Callable[[], str],
        topics: Iterable[str],
        styles: Iterable[str] = (),
    ) -> None:
        self._esm = assets.script(view)
        self._css = assets.styles("controls", *styles, "cards")
        self._text = text
        self._actions: dict[str, Action] = {}
        self.still: Callable[[], Bundle] = dict
        """What stands for the widget where there is no kernel, as in an export."""
        self.is_heard = False
        """Whether anything has come from a front end."""
        # anywidget keeps one style sheet for each id, which by default is the class's name.
        super().__init__(_anywidget_id=f"skilllab.{view}")
        self.add_traits(**{topic: Topic().tag(sync=True) for topic in topics})
        subshell.hear_at_once(self.comm)
        self.on_msg(self._receive)

    def offer(self, *actions: Action) -> None:
        """Lets the view ask for these by name. They start on the core's thread, in order."""
        self._actions |= {action.__name__: action for action in actions}

    def show(self, **topics: Json) -> None:
        for topic, value in topics.items():
            setattr(self, topic, value)

    def send_frame(self, number: int, jpeg: bytes) -> None:
        self.send({"frame": number}, [jpeg])

    def _receive(self, _: object, message: Json, buffers: list[memoryview]) -> None:
        self.is_heard = True
        if "action" in message:
            background.submit(self._perform(message, buffers))
        subshell.acknowledge()

    async def _perform(self, message: Json, buffers: list[memoryview]) -> None:
        reply = await perform(self._actions, message, buffers)
        if "request" in message:
            binary = [reply.pop("value")] if isinstance(reply.get("value"), bytes) else []
            self.send({"reply": message["request"], **reply}, binary)

    def _repr_mimebundle_(self, **options: Any) -> tuple[Bundle, Bundle]:
        data, metadata = super()._repr_mimebundle_(**options) or ({}, {})
        return {**data, **self.still(), "text/plain": repr(self)}, metadata

    def __repr__(self) -> str:
        return self._text()
