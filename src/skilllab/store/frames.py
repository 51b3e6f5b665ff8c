"""The pictures of runs' steps, in a folder for each run that has any."""

from collections.abc import Mapping
from pathlib import Path

from skilllab.store import files


class Frames:
    def __init__(self, root: Path) -> None:
        self._root = root

    def save(self, run: str, frames: Mapping[int, bytes]) -> None:
        files.write_all(self._folder(run), {f"{at}.jpg": jpeg for at, jpeg in frames.items()})

    def load(self, run: str) -> dict[int, bytes]:
        paths = (path for path in self._folder(run).glob("*.jpg") if path.stem.isdecimal())
        return dict(sorted((int(path.stem), files.read(path)) for path in paths))

    def _folder(self, run: str) -> Path:
        return self._root / files.file_name(run)
