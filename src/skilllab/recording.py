"""What `page.record` gives: a `with` block that ends in a demonstration."""

from collections.abc import Callable, Coroutine
from contextlib import suppress
from typing import Any, Self, TypeVar

from skilllab.core.action import Action, Mark
from skilllab.core.demo import Demo, Step
from skilllab.core.errors import RecordingError
from skilllab.core.screen import Snapshot, by_name, marking
from skilllab.core.values import Json
from skilllab.runtime.background import wait
from skilllab.runtime.recording import Recording as LiveRecording
from skilllab.runtime.session import BRIEF_SECONDS, KEEP_UNSAVED, Session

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

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        self._live = None
        if error is not None:
            return self._cut_short(error)
        try:
            self._demo = wait(self._session.stop_recording())
        except KeyboardInterrupt as interrupt:
            self._cut_short(interrupt)
            raise
        return None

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
        page, ref = self._mark("read", label, name, which)
        return page.text(ref)

    def read_rows(self, text: str, name: str | None = None, **which: Any) -> Json:
        """Marks the table or list that has this text as an output, and returns its rows."""
        page, ref = self._mark("read_rows", text, name, which)
        return page.read(ref, "read_rows")

    def expect(self, text: str, **which: Any) -> None:
        """Marks a text that must show at this point of every run."""
        self._mark("expect", text, None, which)

    def delete(self, index: int) -> None:
        """Deletes a stray step. For a finished demonstration, use `demo.without(index)`."""
        self._with_live(lambda live: live.delete(index))

    def __repr__(self) -> str:
        return f"<Recording: {self._demo or ('under way' if self._live else 'not begun')!r}>"

    def _cut_short(self, error: BaseException) -> None:
        """Half a demonstration would mislead the learner, so saving it is left to the user."""
        with suppress(RecordingError):  # there is nothing to keep
            wait(self._session.end_recording(BRIEF_SECONDS))
            error.add_note(KEEP_UNSAVED)

    def _with_live(self, use: Callable[[LiveRecording], T]) -> T:
        if (live := self._live) is None:
            raise RecordingError("This works only inside the `with page.record():` block.")

        async def caught_up() -> T:
            await live.recorder.scene()
            return use(live)

        return wait(caught_up())

    def _mark(
        self, verb: Mark, label: str, name: str | None, which: dict[str, Any]
    ) -> tuple[Snapshot, int]:
        """Gives the page and the element that was marked."""
        marked: list[tuple[Snapshot, int]] = []

        def plan(page: Snapshot) -> Action:
            mark = marking(page, verb, by_name(page, label, verb, **which), name)
            assert mark.target is not None
            marked.append((page, mark.target))
            return mark

        self._with_live(lambda _: None)
        wait(self._session.act(plan))
        return marked[-1]
