"""Files that pages download. Each lands in a folder of its own, under the name it came with."""

from pathlib import Path

from skilllab.browser.protocol import Message
from skilllab.browser.signal import Signal


class Downloads:
    def __init__(self, folder: Path, changed: Signal[[]]) -> None:
        self.folder = folder
        self.finished: list[Path] = []
        self.under_way: dict[str, str] = {}
        self._changed = changed

    def began(self, event: Message) -> None:
        self.under_way[event["guid"]] = Path(event["suggestedFilename"]).name or "download"

    def progressed(self, event: Message) -> None:
        guid = event["guid"]
        if event["state"] == "inProgress" or guid not in self.under_way:
            return
        name = self.under_way.pop(guid)
        if event["state"] == "completed":
            home = self.folder / guid[:13]
            home.mkdir()
            self.finished.append((self.folder / guid).rename(home / name))
        self._changed.emit()
