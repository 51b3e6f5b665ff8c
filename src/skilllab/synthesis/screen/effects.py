"""Learning what a step does from what every demonstration showed after it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from skilllab.core.action import MARKS, Action
from skilllab.core.errors import SynthesisError
from skilllab.core.screen import Effect, Snapshot
from skilllab.core.screen.changes import Changes, Phrase, masked
from skilllab.core.screen.effect import (
    Message,
    complaint_in,
    has_moved,
    held_in_field,
    place_of,
    spoken,
)
from skilllab.core.screen.records import row_around
from skilllab.core.screen.tree import Node
from skilllab.core.screen.wording import CALENDAR, GLUE, words
from skilllab.core.values import Json

MOST_MESSAGES = 6
MOST_TRIED = 80
PASSING = frozenset({"loading", "saving", "sending", "processing", "working", "please", "wait"})
"""Words that show only for a while, and say nothing of how a step ends."""
SETTING = frozenset({"fill", "select", "check"})
"""Verbs whose own effect the live page checks."""


@dataclass(frozen=True)
class Example:
    changes: Changes
    action: Action
    values: Mapping[str, Json]

    @cached_property
    def given(self) -> dict[str, list[str]]:
        return spoken(self.values)

    @cached_property
    def data(self) -> set[str]:
        """The words of the record that was acted on, which another run will not share."""
        page, ref = self.changes.before, self.action.target
        row = row_around(page.node(ref)) if ref is not None and page.has(ref) else None
        return {word for part in row.subtree for word in words(part.own_text)} if row else set()

    @cached_property
    def news(self) -> list[tuple[Phrase, list[set[str]]]]:
        """Each new phrase, with all that each of its parts may stand for."""
        fresh = (p for p in self.changes.appeared if masked(p.text) not in self.changes.recounted)
        return [(phrase, self._parts(phrase)) for phrase in fresh]

    def _parts(self, phrase: Phrase) -> list[set[str]]:
        numbers = [word for word in phrase.words if any(map(str.isdigit, word))]
        varying = {*numbers, *CALENDAR} if numbers else set()
        parts = [set() if word in varying else {word} for word in phrase.words]
        for name, value in self.given.items():
            if (at := place_of(value, phrase.words)) is not None:
                for part in parts[at : at + len(value)]:
                    part.add(f"{{{name}}}")
        return parts


def learn_effect(
    examples: Sequence[tuple[Snapshot, Action, Snapshot, Mapping[str, Json]]],
) -> Effect:
    """The strongest signs that all examples share. Each is (before, action, after, values)."""
    shown = [Example(Changes(old, new), action, values) for old, action, new, values in examples]
    verb = shown[0].action.verb
    if verb in MARKS:
        return Effect()
    if lost := [e.action for e in shown if e.changes.after.url.startswith("chrome-error:")]:
        raise SynthesisError(
            f"In a demonstration, no page could be loaded after {lost[0]}, so it does not show "
            "what success looks like. Record it again."
        )
    says = _messages(shown)
    if verb in SETTING:
        says = tuple(message for message in says if _holes(message.parts))
    is_real = all(example.changes.is_real for example in shown)
    moves = verb not in ("goto", "switch_tab") and all(has_moved(e.changes) for e in shown)
    drops = () if verb in SETTING or (says and moves) else _drops(shown)
    is_vague = not says and not drops and verb not in (*SETTING, "hover", "scroll")
    counts = set.intersection(*(example.changes.recounted for example in shown))
    signs: dict[str, Json] = {
        "says": says,
        "moves": moves,
        "drops": drops,
        "counts": tuple(sorted(counts))[:MOST_MESSAGES] if is_vague and not is_real else (),
        "changes": is_vague and is_real and not _may_be_so_already(shown[0]),
        "calm": verb != "fill" and not any(complaint_in(e.changes, e.given) for e in shown),
        "quiet": all(_is_silent_press(example) for example in shown),
        "holds": _in_all(map(_values_held, shown)) if verb == "press" else (),
        "gains": _in_all(map(_classes_gained, shown)) if is_vague and verb == "click" else (),
    }
    effect = Effect()
    for name, sign in signs.items():
        stricter = effect.model_copy(update={name: sign})
        if not any(stricter.unmet(e.changes.before, e.changes.after, e.values) for e in shown):
            effect = stricter
    return effect


def _in_all(found: Iterable[set[str]]) -> tuple[str, ...]:
    return tuple(sorted(set.intersection(*found)))


def _values_held(example: Example) -> set[str]:
    """Enter takes whichever suggestion is marked, so it matters which that turned out to be."""
    held = words(held_in_field(example.changes)) if example.action.value == "Enter" else []
    return {f"{{{name}}}" for name, value in example.given.items() if held and value == held}


def _classes_gained(example: Example) -> set[str]:
    before, after, ref = example.changes.before, example.changes.after, example.action.target
    if ref is None or not (before.has(ref) and after.has(ref)):
        return set()
    pairs = zip(_lineage(before.node(ref)), _lineage(after.node(ref)), strict=False)
    return {name for old, new in pairs for name in new.classes if name not in old.classes}


def _lineage(node: Node) -> list[Node]:
    """A switch's state is on its knob or on its track."""
    return [node, node.parent] if node.parent else [node]


def _is_silent_press(example: Example) -> bool:
    changes, ref = example.changes, example.action.target
    is_button = (
        ref is not None and changes.before.has(ref) and changes.before.node(ref).role == "button"
    )
    return is_button and not changes.is_real and not changes.new_texts


def _may_be_so_already(example: Example) -> bool:
    """Choosing the tab or the option that is chosen already changes nothing."""
    page, ref = example.changes.before, example.action.target
    if ref is None or not page.has(ref):
        return False
    return any(
        node.role in ("tab", "radio") for node in [page.node(ref), page.node(ref).parent] if node
    )


def _holes(parts: Sequence[str]) -> list[str]:
    return [part for part in parts if part.startswith("{")]


def _messages(shown: Sequence[Example]) -> tuple[Message, ...]:
    """The best kind there is of: notices, texts that name a value, headings, and other texts."""
    ranked: dict[Message, int] = {}
    news = sorted(shown[0].news, key=lambda new: not new[0].is_notice)
    for phrase, parts in news[:MOST_TRIED]:
        message, is_all = _generalized(phrase, parts, shown)
        holes = _holes(message.parts)
        telling = [part for part in message.parts if part not in GLUE]
        if PASSING.issuperset(telling) or not all(_is_said(message, example) for example in shown):
            continue
        if phrase.is_notice:
            ranked[message] = 0
        elif holes and is_all and phrase.is_listed and len(holes) < len(message.parts):
            ranked[Message(parts=tuple(holes))] = 1  # the other words of a row are data
        elif holes and (is_all or not phrase.is_listed):
            ranked[message] = 1
        elif phrase.is_listed or not is_all:
            continue
        elif len(shown) > 1 or phrase.is_control:
            ranked[message] = 2
    best = min(ranked.values(), default=0)
    if best == 2 and len(shown) == 1:  # one demonstration cannot tell a fixed text from data
        return ()
    return tuple(message for message, rank in ranked.items() if rank == best)[:MOST_MESSAGES]


def _generalized(
    phrase: Phrase, parts: list[set[str]], shown: Sequence[Example]
) -> tuple[Message, bool]:
    """What a phrase shares with the one most like it in each other example, and if that is all."""
    for example in shown[1:]:
        rivals = [
            set().union(*other_parts)
            for other, other_parts in example.news
            if other.is_notice == phrase.is_notice
        ]
        best = max(rivals, key=lambda has: sum(bool(p & has) for p in parts), default=set())
        parts = [part & best for part in parts]
    kept: list[str] = []
    is_all = True
    for part in parts:
        holes = sorted(_holes(list(part)), key=lambda hole: (hole == "{value}", hole))
        word = holes[0] if holes else min(part, default="")
        is_data = not holes and all(word in example.data for example in shown) and len(shown) < 3
        if not word or is_data:
            is_all = False
        elif not holes or word not in kept:
            kept.append(word)
    message = Message(parts=tuple(kept[:30]), notice=phrase.is_notice)
    standing = Effect(says=(message.model_copy(update={"whole": True}),))
    stood = any(not standing.unmet(e.changes.before, e.changes.before, e.values) for e in shown)
    return (standing.says[0] if is_all and not stood else message), is_all


def _is_said(message: Message, example: Example) -> bool:
    return any(message.fits(phrase, example.given) for phrase in example.changes.appeared)


def _drops(shown: Sequence[Example]) -> tuple[str, ...]:
    """A value that went from every page, or else the text of the control that was used."""
    named = [
        {
            f"{{{name}}}"
            for name, value in example.given.items()
            if value and any(phrase.words == value for phrase in example.changes.vanished)
        }
        for example in shown
    ]
    if holes := set.intersection(*named):
        return tuple(sorted(holes))
    used = [_used_and_gone(example) for example in shown]
    return (used[0],) if used[0] and len(set(used)) == 1 and used[0][0] != "{" else ()


def _used_and_gone(example: Example) -> str:
    """The text of the button that was pressed, if it was the only such and went."""
    before, ref = example.changes.before, example.action.target
    if ref is None or not before.has(ref) or before.node(ref).role != "button":
        return ""
    text = before.node(ref).text
    is_gone = any(phrase.text == text for phrase in example.changes.vanished)
    return text if is_gone and words(text) and not example.changes.after.tree.mentions(text) else ""
