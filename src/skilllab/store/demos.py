"""Demonstrations: JSON, with each distinct frame, snapshot and state in a file of its own."""

import hashlib
import re
from functools import lru_cache
from pathlib import Path

from skilllab.core.demo import Demo, Scene
from skilllab.core.screen.snapshot import Snapshot
from skilllab.core.values import Json, Value
from skilllab.store import files
from skilllab.store.shelf import Shelf

PART = re.compile(r"(frames|snapshots|states)/[\w-]+\.(jpg|json)")


class SceneFiles(Value):
    """Where a scene's parts are, from the demonstration's folder."""

    snapshot: str | None = None
    frame: str | None = None
    state: str | None = None


class Filmstrip(Value):
    scenes: tuple[SceneFiles, ...] = ()


class Demos(Shelf[Demo]):
    kind = Demo
    noun = "demonstration"
    file = "demo.json"

    def _identity(self, value: Demo) -> str:
        return value.id

    def _parse(self, fields: dict[str, Json], path: Path) -> Demo:
        return files.validate(Demo, {**fields, "scenes": ()}, path)

    def _lay_out(self, value: Demo, folder: Path) -> dict[str, Json]:
        scenes = []
        for scene in value.scenes:
            parts = {}
            if scene.snapshot is not None:
                # The stamp means nothing once the page is gone, and sets equal snapshots apart.
                fields = scene.snapshot.model_dump(exclude={"stamp"})
                content = files.encode(fields, indent=None)
                parts["snapshot"] = _store_once(folder, "snapshots/{}.json", content)
            if scene.frame is not None:
                parts["frame"] = _store_once(folder, "frames/{}.jpg", scene.frame)
            if scene.state is not None:
                content = files.encode({"state": scene.state}, indent=None)
                parts["state"] = _store_once(folder, "states/{}.json", content)
            scenes.append(parts)
        return {**value.model_dump(mode="json", exclude={"scenes"}), "scenes": scenes}

    def _complete(self, value: Demo, path: Path) -> Demo:
        def locate(part: str) -> Path:
            if not PART.fullmatch(part):
                why = f"At scenes: {part!r} is not in frames/, snapshots/ or states/"
                raise files.refusal(path, why)
            return self._folder(value.name) / part

        def load(parts: SceneFiles) -> Scene:
            snapshot = locate(parts.snapshot) if parts.snapshot else None
            return Scene(
                snapshot=_read_snapshot(snapshot, files.stamp(snapshot)) if snapshot else None,
                frame=files.read(locate(parts.frame)) if parts.frame else None,
                state=files.read_fields(locate(parts.state)).get("state") if parts.state else None,
            )

        listed = {"scenes": files.read_fields(path).get("scenes", ())}
        scenes = files.validate(Filmstrip, listed, path).scenes
        return value.model_copy(update={"scenes": tuple(map(load, scenes))})


def _store_once(folder: Path, pattern: str, content: bytes) -> str:
    name = pattern.format(hashlib.sha256(content).hexdigest()[:16])
    if not (folder / name).exists() or files.read(folder / name) != content:
        files.write(folder / name, content)
    return name


@lru_cache(maxsize=64)
def _read_snapshot(path: Path, _stamp: tuple[int, ...]) -> Snapshot:
    return files.validate(Snapshot, files.read_fields(path), path)
