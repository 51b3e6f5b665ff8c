"""Demonstrations: JSON, with each distinct frame, snapshot and state in a file of its own."""

import hashlib
import re
from collections.abc import Callable, Collection
from functools import lru_cache
from pathlib import Path, PurePath

from skilllab.core.demo import Demo, Scene
from skilllab.core.screen.snapshot import Snapshot
from skilllab.core.site import Start
from skilllab.core.values import Json, Value
from skilllab.store import files
from skilllab.store.shelf import Packed, Shelf

PART = re.compile(r"(frames|snapshots|states)/[\w-]+\.(jpg|json)")


class SceneFiles(Value):
    """Where a scene's parts are, from the demonstration's folder."""

    snapshot: str | None = None
    frame: str | None = None
    state: str | None = None


class Filmstrip(Value):
    scenes: tuple[SceneFiles, ...] = ()


def pack(demo: Demo) -> Packed:
    parts: dict[str, bytes] = {}

    def named(pattern: str, content: bytes) -> str:
        parts[name := pattern.format(hashlib.sha256(content).hexdigest()[:16])] = content
        return name

    def listed(scene: Scene) -> dict[str, str]:
        names = {}
        if scene.snapshot is not None:
            # The stamp means nothing once the page is gone, and sets equal snapshots apart.
            fields = scene.snapshot.model_dump(exclude={"stamp"})
            names["snapshot"] = named("snapshots/{}.json", files.encode(fields, indent=None))
        if scene.frame is not None:
            names["frame"] = named("frames/{}.jpg", scene.frame)
        if scene.state is not None:
            content = files.encode({"state": scene.state}, indent=None)
            names["state"] = named("states/{}.json", content)
        return names

    fields = demo.model_dump(mode="json", exclude={"scenes"})
    return Packed({**fields, "scenes": list(map(listed, demo.scenes))}, parts)


def scenes_of(
    fields: dict[str, Json], path: PurePath, read: Callable[[str], bytes]
) -> tuple[Scene, ...]:
    """The scenes that the file at `path` lists. `read` gives the files beside it."""

    def content(part: str) -> bytes:
        if not PART.fullmatch(part):
            why = f"At scenes: {part!r} is not in frames/, snapshots/ or states/"
            raise files.refusal(path, why)
        return read(part)

    def load(parts: SceneFiles) -> Scene:
        snapshot, state = parts.snapshot, parts.state
        return Scene(
            snapshot=_snapshot(content(snapshot), path.parent / snapshot) if snapshot else None,
            frame=content(parts.frame) if parts.frame else None,
            state=files.decode(content(state), path.parent / state).get("state") if state else None,
        )

    listed = files.validate(Filmstrip, {"scenes": fields.get("scenes", ())}, path)
    return tuple(map(load, listed.scenes))


class Demos(Shelf[Demo]):
    kind = Demo
    noun = "demonstration"
    file = "demo.json"

    def starts(self, ids: Collection[str]) -> list[Start]:
        """How the demonstrations with these ids began."""
        return [demo.start for demo, _ in self._among(ids)]

    def names_of(self, ids: Collection[str]) -> list[str]:
        return [demo.name for demo, _ in self._among(ids)]

    def with_ids(self, ids: Collection[str]) -> list[Demo]:
        """The stored versions that have these ids."""
        return [self._complete(demo, path) for demo, path in self._among(ids)]

    def _among(self, ids: Collection[str]) -> list[tuple[Demo, Path]]:
        """Older versions are looked through only for an id that no newest one has."""
        newest, wanted = self.outlines() if ids else [], set(ids)
        found = [(demo, self.path(demo.name)) for demo in newest if demo.id in wanted]
        wanted -= {demo.id for demo, _ in found}
        for demo in reversed(newest):
            if not wanted:
                break
            history = self._history(demo.name)
            found += [each for id, each in history.items() if id in wanted]
            wanted -= history.keys()
        return found

    def _identity(self, value: Demo) -> str:
        return value.id

    def _parse(self, fields: dict[str, Json], path: Path) -> Demo:
        demo = files.validate(Demo, {**fields, "scenes": ()}, path)
        steps = tuple(
            step.model_copy(update={"result": None}) if step.kind == "call" else step
            for step in demo.steps
        )
        return demo.model_copy(update={"steps": steps, "tools": (), "end_state": None})

    def _lay_out(self, value: Demo, folder: Path) -> dict[str, Json]:
        fields, parts = pack(value)
        for name, content in parts.items():
            if not (folder / name).exists() or files.read(folder / name) != content:
                files.write(folder / name, content)
        return fields

    def _complete(self, value: Demo, path: Path) -> Demo:
        folder = self._folder(value.name)
        fields = files.read_fields(path)
        fields.pop("created", None)
        fields["scenes"] = scenes_of(fields, path, lambda part: files.read(folder / part))
        return files.validate(Demo, fields, path)


@lru_cache(maxsize=64)
def _snapshot(content: bytes, path: PurePath) -> Snapshot:
    return files.validate(Snapshot, files.decode(content, path), path)
