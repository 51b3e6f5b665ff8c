"""Files that pages download. Each lands in a folder of its own, under the name it came with."""

import shutil
import warnings
from pathlib import Path

from skilllab.browser.protocol import Message
from skilllab.browser.signal import Signal, until

BEGIN_SECONDS = 1.5


class Downloads:
    def __init__(self, folder: Path, changed: Signal[[]]) -> None:
        self.folder = folder
        self.finished: list[Path] = []
        self._under_way: dict[str, str] = {}
        self._due = 0
        """How many more have been asked for than have begun. Either can be heard of first."""
        self._changed = changed

    def expect(self, count: int = 1) -> None:
        self._due += count

    async def finish(self) -> None:
        await until(self._changed, lambda: self._due <= 0, BEGIN_SECONDS)
        self._due = 0
        await until(self._changed, lambda: not self._under_way, None)

    def discard(self) -> None:
        while self.finished:
            shutil.rmtree(self.finished.pop().parent)

    def abandon(self) -> None:
        """Chromium has gone, so those under way will never end."""
        while self._under_way:
            self._remove_part(self._under_way.popitem()[0])

    def began(self, event: Message) -> None:
        self._under_way[event["guid"]] = Path(event["suggestedFilename"]).name or "download"
        self._due -= 1
        self._changed.emit()

    def progressed(self, event: Message) -> None:
        guid = event["guid"]
        if event["state"] == "inProgress" or guid not in self._under_way:
            return
        name = self._under_way.pop(guid)
        if event["state"] == "completed":
            home = self.folder / guid[:13]
            home.mkdir()
            self.finished.append((self.folder / guid).rename(home / name))
        else:
            self._remove_part(guid)
            advice = "Check that its server is running and that the disk has room."
            warnings.warn(f"The download of {name} did not finish. {advice}", stacklevel=1)
        self._changed.emit()

    def _remove_part(self, guid: str) -> None:
        for part in self.folder.glob(f"{guid}*"):
            part.unlink(missing_ok=True)
