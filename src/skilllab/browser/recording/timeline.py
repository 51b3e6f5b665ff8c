"""The steps of a recording so far. Each new one may fold into those before it."""

from asyncio import Future
from dataclasses import dataclass, field
from itertools import takewhile

from skilllab.core.action import MARKS, Action, Verb
from skilllab.core.demo import Scene, Step
from skilllab.core.screen import Snapshot
from skilllab.core.tool import Call
from skilllab.core.values import Json, scalars

EDITS: tuple[Verb, ...] = ("fill", "select", "check")
TABS = ("Tab", "Shift+Tab")
NAVIGATION: tuple[Verb, ...] = ("goto", "back", "forward", "reload", "switch_tab", "close_tab")


@dataclass(eq=False)
class Entry:
    step: Step
    scene: Scene
    matters: bool = False
    """It changed the state, the address or the tools of a site that opts in."""
    state: Future[Json] | None = None
    """For a call, the state before it."""

    @property
    def action(self) -> Action | None:
        return self.step if isinstance(self.step, Action) else None

    def did(self, *verbs: Verb, target: int | None = None) -> bool:
        action = self.action
        return action is not None and action.verb in verbs and target in (None, action.target)

    def change(self, **fields: Json) -> None:
        self.step = self.step.model_copy(update=fields)

    @property
    def only_opens_list(self) -> bool:
        action, page = self.action, self.scene.snapshot
        if not (action and page and action.verb == "click" and action.target):
            return False
        return page.node(action.target).tag == "select"

    @property
    def is_means(self) -> bool:
        """Whether this is a step only if the next one could not be done without it."""
        action = self.action
        if action is None or action.verb not in ("scroll", "press"):
            return False
        return action.verb == "scroll" or action.value in TABS


@dataclass
class Timeline:
    entries: list[Entry] = field(default_factory=list)

    @property
    def last(self) -> Entry | None:
        return self.entries[-1] if self.entries else None

    def add_action(self, action: Action, scene: Scene) -> None:
        """Adds what a person did by hand."""
        entry = Entry(action, scene)
        if action.verb == "scroll" and self.last and self.last.did("scroll", target=action.target):
            return
        if action.target is not None and not entry.is_means:
            self._drop_needless_means(entry, action.target)
        if action.verb not in EDITS or not self._fold_edit(entry, action):
            self.entries.append(entry)

    def add_whole(self, entry: Entry, action: Action) -> None:
        """Adds an action that was asked for as such, and so is never folded away."""
        if action.verb in EDITS:
            self._absorb_clicks(entry, action)
        self.entries.append(entry)

    def double(self, target: int) -> None:
        """Two clicks were a double click, unless the first had already worked a button."""
        if len(self.entries) < 2:
            return
        first, second = self.entries[-2:]
        if not (first.did("click", target=target) and second.did("click", target=target)):
            return
        page = second.scene.snapshot
        is_button = page is not None and page.node(target).role in ("button", "link")
        if not (is_button and page != first.scene.snapshot):
            self.entries.pop()
            first.change(verb="double_click", value=None)

    def add_call(self, entry: Entry, *, refines: bool = False) -> None:
        """Adds a call that a person's use of the page made, in place of that use."""
        assert isinstance(entry.step, Call)
        given = {str(value).casefold() for value in scalars(entry.step.arguments)}
        if self.last and self.last.action and not self.last.did(*MARKS, *NAVIGATION):
            entry.scene = self.entries.pop().scene
        while (last := self.last) and last.action and last.did(*EDITS):
            if last.action.verb != "check" and str(last.action.value).casefold() not in given:
                break
            entry.scene = self.entries.pop().scene
        calls = [each for each in self.entries if not each.action or each.matters]
        if refines and calls and getattr(calls[-1].step, "tool", None) == entry.step.tool:
            entry.scene = calls[-1].scene
            self.entries.remove(calls[-1])
        self.entries.append(entry)

    def add_answer(self, action: Action, dialog: Scene, during: Entry | None) -> None:
        """Adds the answer to a dialog. If a call opened that, it must be ready before the call."""
        if during in self.entries:
            self.entries.insert(self.entries.index(during), Entry(action, during.scene, True))
        elif dialog.snapshot:
            shown = action.model_copy(update={"target": 0, "label": dialog.snapshot.describe(0)})
            self.entries.append(Entry(shown, dialog))

    def keep_since_last_call(self) -> None:
        for entry in takewhile(lambda each: each.action, reversed(self.entries)):
            entry.matters = True

    def kept(self, *, opted_in: bool) -> list[Entry]:
        """The entries that are steps. Where the site reports its actions, most UI use is not."""
        entries = [entry for entry in self.entries if not entry.only_opens_list]
        if not opted_in or all(entry.action for entry in entries):
            return entries
        return [e for e in entries if e.matters or not e.action or e.did(*MARKS, *NAVIGATION)]

    def _drop_needless_means(self, entry: Entry, target: int) -> None:
        while (last := self.last) and last.is_means:
            page = entry.scene.snapshot
            if not _is_ready(last.scene.snapshot, page, target) or _is_end(last, page, target):
                return
            self.entries.pop()

    def _absorb_clicks(self, entry: Entry, edit: Action) -> None:
        while self.last and self.last.did("click", "double_click", target=edit.target):
            entry.scene = self.entries.pop().scene

    def _fold_edit(self, entry: Entry, edit: Action) -> bool:
        """True if the edit only corrects an earlier one, which now has its value."""
        self._absorb_clicks(entry, edit)
        for earlier in reversed(self.entries):
            if earlier.did(edit.verb, target=edit.target):
                earlier.change(value=edit.value)
                return True
            if not (edit.verb == "fill" and earlier.did("fill")):
                break
        return False


def _is_ready(earlier: Snapshot | None, now: Snapshot | None, target: int) -> bool:
    """Whether a target could already be used in an earlier snapshot, with the same meaning."""
    if earlier is None or now is None or not earlier.has(target) or not now.has(target):
        return False
    return not earlier.node(target).disabled and earlier.describe(target) == now.describe(target)


def _is_end(entry: Entry, page: Snapshot | None, next_target: int) -> bool:
    """Whether a box was scrolled to its edge for its own sake, as terms are before agreeing."""
    scroll = entry.action
    if not (page and scroll and scroll.verb == "scroll" and scroll.value and scroll.target):
        return False
    return page.has(scroll.target) and page.node(next_target) not in page.node(scroll.target)
