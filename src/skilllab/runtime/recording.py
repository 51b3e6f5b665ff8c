"""A demonstration in the making."""

import re
import uuid
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import count
from typing import Literal

from skilllab.browser.optin import NO_STATE
from skilllab.browser.recording.recorder import Recorder
from skilllab.browser.recording.states import arrived
from skilllab.browser.recording.timeline import Entry
from skilllab.core.demo import Demo, Scene, Step, secret_mark
from skilllab.core.errors import RecordingError, UsageError
from skilllab.core.publication import PREFIX
from skilllab.core.site import Start, origin_of, path_of
from skilllab.core.values import Json
from skilllab.runtime.secrets import Mask, by_value, secret_arguments


@dataclass
class Recording:
    recorder: Recorder
    start: Start
    name: str | None
    made_by: Literal["person", "script", "agent"]
    declared_goal: str
    inputs: dict[str, Json]
    known: Mapping[str, str]
    """The names of secret values that the lab knows of, by value."""

    @property
    def goal(self) -> str:
        return Mask(self.secrets())(self.declared_goal)

    @property
    def steps(self) -> list[Step]:
        return Mask(self.secrets())([self._portable(entry.step) for entry in self._entries()])

    def delete(self, index: int) -> None:
        entries = self._entries()
        if index not in range(-len(entries), len(entries)):
            raise UsageError(f"There is no step {index}: the recording has {len(entries)}, from 0.")
        self.recorder.timeline.entries.remove(entries[index])
        self.recorder.context.changed.emit()

    def secrets(self) -> dict[str, str]:
        """The name of each secret value: that of the input which it is, or else of its kind."""
        declared = by_value(self.inputs)
        seen: dict[str, str] = {}
        for kind, value in self._secrets_seen():
            numbered = (kind if number == 1 else f"{kind}_{number}" for number in count(1))
            free = (name for name in numbered if name not in (*seen.values(), *self.inputs))
            seen[value] = seen.get(value) or self.known.get(value) or next(free)
        names = {**self.known, **seen}
        return names | {value: declared[value] for value in names.keys() & declared.keys()}

    def demo(self, end: Scene) -> Demo:
        self.recorder.check_whole()
        entries = self._entries()
        if not entries:
            raise RecordingError(
                "Nothing was recorded. Act on the page inside the `with page.record():` block, or "
                "show the page, press its Record button, use the page, and press Stop."
            )
        names = self.secrets()
        mask = Mask(names)
        steps = tuple(mask(self._portable(entry.step)) for entry in entries)
        used = " ".join(str(s.arguments if s.kind == "call" else s.value) for s in steps)
        secrets = tuple(dict.fromkeys(n for n in names.values() if secret_mark(n) in used))
        identity = uuid.uuid4().hex[:8]
        words = re.findall(r"[^\W_]+", self.goal.lower())[:5] or ["demo"]
        state = self.recorder.aftermath.state
        scenes = [e.scene.model_copy(update={"state": arrived(e.state)}) for e in entries]
        return Demo(
            id=identity,
            name=self.name or "-".join((*words, identity)),
            goal=self.goal,
            inputs=mask({n: value for n, value in self.inputs.items() if n not in secrets}),
            secrets=secrets,
            start=mask(self.start).model_copy(update={"origin": self.start.origin}),
            steps=steps,
            scenes=mask.scenes([*scenes, end]),
            tools=tuple(self.recorder.aftermath.tools.values()),
            origins=tuple(sorted(self.recorder.aftermath.origins - {self.start.origin})),
            end_state=None if state is NO_STATE else mask(state),
            readers=tuple(self.recorder.states.readers) if state is NO_STATE else (),
            made_by=self.made_by,
        )

    def _entries(self) -> list[Entry]:
        kept = self.recorder.timeline.kept(opted_in=self.recorder.aftermath.state is not NO_STATE)
        return [entry for entry in kept if not _is_the_labs(entry.step)]

    def _secrets_seen(self) -> Iterator[tuple[str, str]]:
        yield from secret_arguments(None, self.inputs).items()
        yield from (each for each in self.recorder.gestures.secrets.values() if each[1])
        for entry in self.recorder.timeline.entries:
            if entry.step.kind == "call":
                tool = self.recorder.aftermath.tools.get(entry.step.tool)
                yield from secret_arguments(tool, entry.step.arguments).items()

    def _portable(self, step: Step) -> Step:
        """Addresses on the site itself are kept as paths, since its port may change."""
        if step.kind == "call" or step.verb != "goto" or origin_of(step.value) != self.start.origin:
            return step
        return step.model_copy(update={"value": path_of(step.value)})


def _is_the_labs(step: Step) -> bool:
    """Reading a protocol is no part of the task, and a published skill has steps of its own."""
    return step.kind == "call" and (
        step.tool.startswith(PREFIX) or (step.read_only and step.loads_protocol)
    )
