"""The one widget class: a view from web/, the topics it shows and the actions it may ask for."""

import logging
from collections.abc import Awaitable, Callable, Iterable
from typing import Any, TypeAlias

from anywidget import AnyWidget
from traitlets import Any as Topic

from skilllab.core.errors import SkillLabError
from skilllab.core.values import Json
from skilllab.runtime import background
from skilllab.widgets import assets, subshell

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
        self._actions: dict[str, Callable[..., Awaitable[Json]]] = {}
        self.still: Callable[[], Bundle] = dict
        """What stands for the widget where there is no kernel, as in an export."""
        super().__init__()
        self.add_traits(**{topic: Topic().tag(sync=True) for topic in topics})
        subshell.hear_at_once(self.comm)
        self.on_msg(self._receive)

    def offer(self, *actions: Callable[..., Awaitable[Json]]) -> None:
        """Lets the view ask for these by name. They start on the core's thread, in order."""
        self._actions |= {action.__name__: action for action in actions}

    def show(self, **topics: Json) -> None:
        for topic, value in topics.items():
            setattr(self, topic, value)

    def send_frame(self, number: int, jpeg: bytes) -> None:
        self.send({"frame": number}, [jpeg])

    def _receive(self, _: object, message: Json, buffers: list[memoryview]) -> None:
        background.submit(self._perform(message, buffers))
        subshell.acknowledge()

    async def _perform(self, message: Json, buffers: list[memoryview]) -> None:
        reply: dict[str, Json] = {}
        try:
            reply["value"] = await self._actions[message["action"]](*buffers, **message["args"])
        except SkillLabError as error:
            reply["error"] = str(error)
        except Exception as error:  # the view must not wait for ever
            logging.getLogger("skilllab").exception("A widget's %s failed", message["action"])
            reply["error"] = f"{type(error).__name__}: {error}"
        if "request" in message:
            binary = [reply.pop("value")] if isinstance(reply.get("value"), bytes) else []
            self.send({"reply": message["request"], **reply}, binary)

    def _repr_mimebundle_(self, **options: Any) -> tuple[Bundle, Bundle]:
        data, metadata = super()._repr_mimebundle_(**options) or ({}, {})
        return {**data, **self.still(), "text/plain": repr(self)}, metadata

    def __repr__(self) -> str:
        return self._text()
