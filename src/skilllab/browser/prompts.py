"""What a page asks of the person: dialogs and file choosers."""

from collections import deque
from dataclasses import dataclass
from pathlib import Path

from skilllab.browser.protocol import Channel, Message
from skilllab.browser.signal import Signal
from skilllab.browser.tab import Tab
from skilllab.core.errors import StepError


@dataclass(frozen=True)
class Dialog:
    channel: Channel
    url: str
    kind: str
    message: str
    default: str


@dataclass(frozen=True)
class Chooser:
    channel: Channel
    node: int
    multiple: bool


class Blocked(StepError):
    """A page answers nothing while it shows a dialog."""

    def __init__(self, dialog: Dialog) -> None:
        super().__init__(
            "target_unavailable",
            f"The page is waiting on the dialog {dialog.message!r}. Answer it in the live view "
            "or with page.answer_dialog().",
        )


class Prompts:
    def __init__(self, changed: Signal[[]]) -> None:
        self.dialog: Dialog | None = None
        self.chooser: Chooser | None = None
        self.answered: Signal[[Dialog, bool, str | None]] = Signal()
        self.chosen: Signal[[list[str]]] = Signal()
        self._changed = changed
        self._next_answers: deque[tuple[bool, str | None]] = deque()
        self._next_files: list[str] | None = None

    def watch(self, tab: Tab, channel: Channel, *, choosers: bool) -> None:
        channel.on("Page.javascriptDialogOpening", lambda event: self._opened(tab, event))
        channel.on("Page.javascriptDialogClosed", self._closed)
        channel.on("Page.fileChooserOpened", lambda event: self._offered(channel, event))
        if choosers:
            channel.send("Page.setInterceptFileChooserDialog", enabled=True)

    def check_clear(self) -> None:
        if self.dialog:
            raise Blocked(self.dialog)

    def answer(self, accept: bool, text: str | None) -> None:
        """Answers the open dialog, or else the next one."""
        dialog, self.dialog = self.dialog, None
        if dialog is None:
            self._next_answers.append((accept, text))
            return
        said = dialog.default if text is None else text
        dialog.channel.send("Page.handleJavaScriptDialog", accept=accept, promptText=said)
        self.answered.emit(dialog, accept, text)
        self._changed.emit()

    def choose(self, paths: list[str]) -> None:
        """Gives files to the open chooser, or else the next one. No files cancels it."""
        if missing := [path for path in paths if not Path(path).is_file()]:
            raise StepError("file_refused", f"There is no file {missing[0]}.")
        if self.chooser is None:
            self._next_files = paths or None
            return
        if len(paths) > 1 and not self.chooser.multiple:
            raise StepError("file_refused", f"The page takes one file, not {len(paths)}.")
        chooser, self.chooser = self.chooser, None
        if paths:
            files = [str(Path(path).absolute()) for path in paths]
            self.chosen.emit(paths)
            chooser.channel.send("DOM.setFileInputFiles", files=files, backendNodeId=chooser.node)
        self._changed.emit()

    def forget_answers(self) -> None:
        self._next_answers.clear()
        self._next_files = None

    def _opened(self, tab: Tab, event: Message) -> None:
        if event["type"] == "beforeunload":
            tab.channel.send("Page.handleJavaScriptDialog", accept=True)
            return
        default = event.get("defaultPrompt", "")
        self.dialog = dialog = Dialog(
            tab.channel, event["url"], event["type"], event["message"], default
        )
        if self._next_answers:
            self.answer(*self._next_answers.popleft())
            return
        for channel in tab.channels:
            channel.interrupt(lambda: Blocked(dialog), ("Runtime.", "Input.", "DOM."))
        self._changed.emit()

    def _closed(self, event: Message) -> None:
        if dialog := self.dialog:  # answered in a headed window, or its page has gone
            self.dialog = None
            self.answered.emit(dialog, event["result"], event["userInput"] or None)
            self._changed.emit()

    def _offered(self, channel: Channel, event: Message) -> None:
        if "backendNodeId" not in event:  # the File System Access API, which has no field
            return
        self.chooser = Chooser(channel, event["backendNodeId"], event["mode"] == "selectMultiple")
        paths, self._next_files = self._next_files, None
        if paths:
            self.choose(paths)
        self._changed.emit()
