"""The composer's slots and saved goals, as files that every process on the workspace shares."""

import time
from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout

from skilllab.core.composing import ModelSettings, SavedGoal, Slot
from skilllab.core.errors import StoreError, UsageError
from skilllab.core.values import Json, digest
from skilllab.store import files
from skilllab.store.shelf import Shelf

PATIENCE_SECONDS = 1
"""A slot that is held for longer is being planned or run."""
WATCH_SECONDS = 3
"""For so long after a view has asked for a picture, new ones are taken."""
ORPHANED = "The process that had this slot has ended."
MAY_HAVE_WRITTEN = "Its run may have written. Check the site, then clear the slot."


class BusyError(UsageError):
    """A slot is being planned or run."""


class SlotFiles:
    """One slot. Whoever changes it holds its lock, which the system frees if that process dies."""

    def __init__(self, folder: Path, number: int) -> None:
        self.number = number
        self._path = folder / f"{number}.json"
        self._picture, self._watched, self._cancelled = (
            self._path.with_suffix(suffix) for suffix in (".jpg", ".watched", ".cancelled")
        )
        self._lock = FileLock(self._path.with_suffix(".lock"), thread_local=False)

    def read(self) -> Slot:
        """As it is now, for someone who does not hold it."""
        if (slot := self._stored()).busy:
            with suppress(BusyError):
                slot = self.take(patience=0)
                self.release()
        return slot

    def take(self, patience: float = PATIENCE_SECONDS) -> Slot:
        """Holds the slot until `release`, and gives what is in it."""
        try:
            with files.accessing(self._path.parent):
                is_held = self._acquire(patience)
            if not is_held:
                raise BusyError(f"Slot {self.number} is busy. Wait for it, or cancel it.")
            if (slot := self._stored()).busy:
                self.write(slot := _orphaned(slot))
            self._cancelled.unlink(missing_ok=True)
        except BaseException:
            self.release()
            raise
        return slot

    def keep(self) -> None:
        """Holds it for one more `release`."""
        self._lock.acquire()

    def release(self) -> None:
        self._lock.release()

    def write(self, slot: Slot) -> Slot:
        files.write(self._path, files.encode(slot.model_dump(mode="json")))
        return slot

    def ask_to_cancel(self) -> None:
        files.write(self._cancelled, b"")

    @property
    def is_cancelled(self) -> bool:
        return self._cancelled.exists()

    def watch(self) -> bytes | None:
        """The latest picture of its page."""
        with suppress(OSError):
            self._watched.touch()
            return self._picture.read_bytes() or None
        return None

    @property
    def is_watched(self) -> bool:
        with suppress(OSError):
            return time.time() - self._watched.stat().st_mtime < WATCH_SECONDS
        return False

    def show(self, jpeg: bytes | None) -> None:
        files.write(self._picture, jpeg or b"", mode=0o600)

    def _acquire(self, patience: float) -> bool:
        try:
            self._lock.acquire(patience, poll_interval=0.01)
        except Timeout:
            return False
        return True

    def _stored(self) -> Slot:
        """A damaged file costs its slot's goal, and not the composer."""
        try:
            if self._path.exists():
                return files.validate(Slot, files.read_fields(self._path), self._path)
        except StoreError as error:
            return Slot(number=self.number, message=str(error))
        return Slot(number=self.number)


def _orphaned(slot: Slot) -> Slot:
    lost = {"state": "failed", "message": ORPHANED, "run": None}
    if slot.plan and not (slot.plan.sandbox or slot.plan.read_only):
        lost |= {"state": "unknown", "message": f"{ORPHANED} {MAY_HAVE_WRITTEN}"}
    return slot.model_copy(update=lost)


def read_model(folder: Path) -> ModelSettings | None:
    path = folder / "model.json"
    return files.validate(ModelSettings, files.read_fields(path), path) if path.exists() else None


def write_model(folder: Path, model: ModelSettings) -> None:
    files.write(folder / "model.json", files.encode(model.model_dump(mode="json")))


class GoalShelf(Shelf[SavedGoal]):
    kind = SavedGoal
    noun = "saved goal"
    file = "goal.json"

    def run_ids(self, name: str) -> list[str]:
        path = self._folder(name) / "runs.txt"
        return files.read(path).decode(errors="replace").split() if path.exists() else []

    def note_run(self, name: str, id: str) -> None:
        """Does nothing if the goal has been deleted meanwhile."""
        path = self._folder(name) / "runs.txt"
        with files.accessing(path), suppress(FileNotFoundError), path.open("a") as file:
            file.write(f"{id}\n")

    def _identity(self, value: SavedGoal) -> str:
        return digest(value.model_dump(mode="json"))

    def _parse(self, fields: dict[str, Json], path: Path) -> SavedGoal:
        return files.validate(SavedGoal, fields, path)

    def _lay_out(self, value: SavedGoal, folder: Path) -> dict[str, Json]:
        fields: dict[str, Json] = value.model_dump(mode="json", exclude_defaults=True)
        return fields
