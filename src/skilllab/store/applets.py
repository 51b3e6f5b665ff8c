"""Applets with their versions, and the state that is kept for each."""

from pathlib import Path

from skilllab.core.applet import Applet
from skilllab.core.values import Json
from skilllab.store import files
from skilllab.store.shelf import Lock, Shelf


class Applets(Shelf[Applet]):
    kind = Applet
    noun = "applet"
    file = "applet.json"

    def __init__(self, root: Path, writing: Lock) -> None:
        super().__init__(root, writing)
        self._states: dict[str, tuple[tuple[int, ...], Json]] = {}

    def kept(self, name: str) -> Json:
        """An applet's state as the disk has it now, or None before its first write."""
        path = self._folder(name) / "state.json"
        if not path.exists():
            return None
        stamp = files.stamp(path)
        if name not in self._states or self._states[name][0] != stamp:
            state = files.read_fields(path).get("state")
            if not isinstance(state, dict):
                raise files.refusal(path, "At state: a JSON object is required")
            self._states[name] = stamp, state
        return self._states[name][1]

    def keep(self, name: str, state: Json, *, replacing: Json) -> bool:
        """Stores a state, unless another has taken the place of the one that it came from."""
        with self._writing():
            if is_current := bool(self.kept(name) == replacing):
                files.write(self._folder(name) / "state.json", files.encode({"state": state}, None))
        return is_current

    def _identity(self, value: Applet) -> str:
        return value.version

    def _parse(self, fields: dict[str, Json], path: Path) -> Applet:
        return files.validate(Applet, fields, path)

    def _lay_out(self, value: Applet, folder: Path) -> dict[str, Json]:
        return value.model_dump(mode="json")
