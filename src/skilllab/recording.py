"""What `page.record` gives: a `with` block that ends in a demonstration."""

from collections.abc import Callable, Coroutine
from types import TracebackType
from typing import Any, Literal, Self, TypeVar

from skilllab.core.action import Action
from skilllab.core.demo import Demo, Step
from skilllab.core.errors import RecordingError
from skilllab.core.screen import Snapshot, by_name
from skilllab.runtime.background import wait
from skilllab.runtime.recording import Recording as LiveRecording
from skilllab.runtime.session import Session
from skilllab.runtime.viewer import marking

T = TypeVar("T")


class Recording:
    """Records while its `with` block runs. Afterwards, `demo` is the demonstration."""

    def __init__(
        self, session: Session, start: Callable[[], Coroutine[Any, Any, LiveRecording]]
    ) -> None:
        self._session = session
        self._start = start
        self._live: LiveRecording | None = None
        self._demo: Demo | None = None

    def __enter__(self) -> Self:
        self._live = wait(self._start())
        return self

    def __exit__(
        self, kind: type[BaseException] | None, _: object, __: TracebackType | None
    ) -> None:
        self._live = None
        if kind is None:
            self._demo = wait(self._session.stop_recording())
        else:
            wait(self._session.discard_recording())

    @property
    def demo(self) -> Demo:
        if self._demo is None:
            raise RecordingError("There is a demonstration once the `with` block has ended well.")
        return self._demo

    @property
    def steps(self) -> list[Step]:
        return list(self._demo.steps) if self._demo else self._with_live(lambda live: live.steps)

    def read(self, label: str, name: str | None = None, **which: Any) -> str:
        """Marks the value with this label as an output of the skill, and returns it."""
        return self._mark("read", label, name, which)

    def expect(self, text: str, **which: Any) -> None:
        """Marks a text that must show at this point of every run."""
        self._mark("expect", text, None, which)

    def delete(self, index: int) -> None:
        """Deletes a stray step. For a finished demonstration, use `demo.without(index)`."""
        self._with_live(lambda live: live.delete(index))

    def __repr__(self) -> str:
        return f"<Recording: {self._demo or ('under way' if self._live else 'not begun')!r}>"

    def _with_live(self, use: Callable[[LiveRecording], T]) -> T:
        if (live := self._live) is None:
            raise RecordingError("This works only inside the `with page.record():` block.")

        async def caught_up() -> T:
            await live.recorder.scene()
            return use(live)

        return wait(caught_up())

    def _mark(
        self, verb: Literal["read", "expect"], label: str, name: str | None, which: dict[str, Any]
    ) -> str:
        texts = []

        def plan(page: Snapshot) -> Action:
            target = by_name(page, label, verb, **which)
            texts.append(page.text(target))
            return marking(page, verb, target, name)

        self._with_live(lambda _: None)
        wait(self._session.act(plan))
        return texts[-1]
