"""What a step must be seen to do."""

from collections.abc import Mapping
from itertools import chain
from typing import Self
from urllib.parse import urlsplit

from skilllab.core.screen.changes import Changes, Phrase, masked, phrases
from skilllab.core.screen.snapshot import Snapshot
from skilllab.core.screen.wording import ALARMING, FAILING, FILLER, GLUE, words
from skilllab.core.values import Json, Value, brief

FEW_REMARKS = 3
OUTCOMES = frozenset({"sent", "paid", "done", "set", "complete", "ready"})


def stem(word: str) -> str:
    return word.removesuffix("s") if len(word) > 3 else word


def spoken(values: Mapping[str, Json]) -> dict[str, list[str]]:
    """The words of each value that a page could show."""
    plain = {k: v for k, v in values.items() if isinstance(v, str | int | float)}
    return {name: words(str(v)) for name, v in plain.items() if not isinstance(v, bool)}


def place_of(part: list[str], whole: list[str]) -> int | None:
    starts = range(len(whole) - len(part) + 1) if part else ()
    return next((at for at in starts if whole[at : at + len(part)] == part), None)


class Message(Value):
    """A text with these words, among any others. A word in braces stands for that value."""

    parts: tuple[str, ...]
    notice: bool = False
    """It was shown where the page tells how things went, so its last verb carries the meaning."""
    whole: bool = False
    """It had no other words and was not there before, so it counts if it is written again."""

    def __str__(self) -> str:
        return f'"{" ".join(self.parts)}"'

    @property
    def tells(self) -> bool:
        """Whether it tells how a step went, and is not merely a text that came with it."""
        return self.notice or any(part[0] == "{" or _is_outcome(part) for part in self.parts)

    def key_word(self, values: Mapping[str, list[str]]) -> str:
        """The longest word of it."""
        said = (values.get(part[1:-1], []) if part[0] == "{" else [part] for part in self.parts)
        return max(chain.from_iterable(said), key=len, default="")

    def fits(self, phrase: Phrase, values: Mapping[str, list[str]]) -> bool:
        rest = list(phrase.words)
        for name in (part[1:-1] for part in self.parts if part.startswith("{")):
            if value := values.get(name):
                if (at := place_of(value, rest)) is None:
                    return False
                del rest[at : at + len(value)]
        wanted = [part for part in self.parts if not part.startswith("{") and part not in GLUE]
        if (FAILING | {"no", "out"}).intersection(rest).difference(self.parts):
            return False
        outcomes = [word for word in wanted if _is_outcome(word)]
        if self.whole and len(set(rest) - set(wanted) - FILLER) > 3:
            return False
        if self.notice and phrase.is_notice and outcomes:
            wanted = outcomes
        return set(map(stem, wanted)) <= set(map(stem, rest))


class Effect(Value):
    """What every demonstration showed after a step. The default expects nothing."""

    says: tuple[Message, ...] = ()
    """At least one of these appears."""
    moves: bool = False
    """The path of the address changes."""
    drops: tuple[str, ...] = ()
    """A text that was this value, named in braces, or these very words, goes. Any one will do."""
    counts: tuple[str, ...] = ()
    """Texts whose numbers, written as #, all change."""
    changes: bool = False
    """More changes than numbers and styles."""
    calm: bool = False
    """No report of a failure appears."""
    quiet: bool = False
    """The step showed nothing at all, so any new remark but one of success is taken for one."""
    holds: tuple[str, ...] = ()
    """The field in use is left with exactly this value, named in braces, and not a longer one."""
    gains: tuple[str, ...] = ()
    """Classes that the target gained. To lose one is to have switched something off."""

    def __bool__(self) -> bool:
        return any(sign for _, sign in self)

    def __str__(self) -> str:
        expected = [
            self.says and f"the page shows {self.says[0]}",
            self.moves and "the address changes",
            self.drops and f"{brief(self.drops[0])} goes",
            self.holds and f"the field holds {self.holds[0]}",
            self.gains and "it is switched on",
            self.counts and "a number changes",
            self.changes and "the page changes",
        ]
        return " and ".join(part for part in expected if part) or "no error shows" * self.calm

    def renamed(self, names: Mapping[str, str]) -> Self:
        holes = {f"{{{old}}}": f"{{{new}}}" for old, new in names.items()}

        def rename(parts: tuple[str, ...]) -> tuple[str, ...]:
            return tuple(holes.get(part, part) for part in parts)

        says = tuple(said.model_copy(update={"parts": rename(said.parts)}) for said in self.says)
        named = {"drops": rename(self.drops), "holds": rename(self.holds)}
        return self.model_copy(update={"says": says, **named})

    def unmet(self, before: Snapshot, after: Snapshot, values: Mapping[str, Json]) -> str | None:
        """What is amiss, or None if the effect is there to see."""
        changes, given = Changes(before, after), spoken(values)
        said = self._is_said(changes, given)
        if self.calm and (complaint := complaint_in(changes, given, trusting=said)):
            return f"the page says {brief(complaint.text, 200)}."
        for remark in changes.remarks if self.quiet else ():
            if len(remark.words) > 1 and not any(map(_is_outcome, remark.words)):
                return f"the page says {brief(remark.text, 200)}, which no demonstration saw."
        if self.says and not said and (after.untouched or not self._still_says(after, given)):
            notices = [brief(p.text, 200) for p in changes.appeared if p.is_notice]
            instead = f" It says {notices[0]}." if notices else ""
            return f"the page does not show {self.says[0]}.{instead}"
        held = held_in_field(changes) if self.holds else ""
        if held and words(held) not in (
            given.get(hole[1:-1]) or words(held) for hole in self.holds
        ):
            return f"the field holds {brief(held)}, not {self.holds[0]}."
        if any(_count(after, name) < _count(before, name) for name in self.gains):
            return "it was on already, and is now off."
        if self.moves and not has_moved(changes):
            return "the address stayed the same."
        is_told = said and (self.moves or any(message.tells for message in self.says))
        if self.drops and not is_told and not self._has_dropped(changes, given):
            return f"{brief(self.drops[0])} is still there."
        if self.counts and not changes.is_real and not self._has_counted(changes):
            return "the numbers on the page stayed the same."
        if self.changes and not changes.is_real:
            return "nothing changed on the page."
        return None

    def _is_said(self, changes: Changes, given: Mapping[str, list[str]]) -> bool:
        """Phrases are slow to make, so those with a message's key word are tried first."""
        likely = ((m, p) for m in self.says for p in changes.appeared_with(m.key_word(given)))
        others = ((m, p) for m in self.says for p in changes.appeared)
        return any(message.fits(phrase, given) for message, phrase in chain(likely, others))

    def _still_says(self, page: Snapshot, given: Mapping[str, list[str]]) -> bool:
        for message in (message for message in self.says if message.whole):
            mentions = page.tree.mentions(message.key_word(given))
            texts = {page.tree.texts[node.at] for node in mentions}
            if any(message.fits(phrase, given) for phrase in phrases(page.tree, texts)):
                return True
        return False

    def _has_dropped(self, changes: Changes, given: Mapping[str, list[str]]) -> bool:
        """Text that was not there to begin with cannot go, so then any real change will do."""
        wanted = [
            given.get(text[1:-1], []) if text[0] == "{" else words(text) for text in self.drops
        ]
        if any(words(text) in wanted for text in changes.lost_texts):
            return True
        if any(phrase.words in wanted for phrase in changes.vanished):
            return True
        tree = changes.before.tree
        mentions = (node for said in wanted if said for node in tree.mentions(max(said, key=len)))
        return changes.is_real and not any(words(node.own_text) in wanted for node in mentions)

    def _has_counted(self, changes: Changes) -> bool:
        shown = set(map(masked, changes.before.tree.texts))
        due = [text for text in self.counts if text in shown]
        return changes.recounted.issuperset(due) and bool(changes.recounted)


def has_moved(changes: Changes) -> bool:
    return urlsplit(changes.before.url).path != urlsplit(changes.after.url).path


def held_in_field(changes: Changes) -> str:
    """What the text field that had the focus holds afterwards."""
    ref, after = changes.before.focus, changes.after
    is_field = ref is not None and after.has(ref) and after.node(ref).tag == "input"
    return str(after.node(ref).props.get("value", "")) if ref and is_field else ""


def _count(page: Snapshot, name: str) -> int:
    return sum(name in classes.split() for classes in page.tree.classes if name in classes)


def complaint_in(
    changes: Changes, given: Mapping[str, list[str]], *, trusting: bool = False
) -> Phrase | None:
    """A new report of failure. Amid much other news, only a notice can be one.

    When `trusting` a sign of success, other text must be plainly alarming.
    """
    known = {word for value in given.values() for word in value}
    for phrase in changes.suspects():
        if not phrase.is_complaint(known):
            continue
        is_plain = not trusting or not ALARMING.isdisjoint(phrase.words)
        if phrase.is_notice or (is_plain and len(changes.remarks) <= FEW_REMARKS):
            return phrase
    return None


def _is_outcome(word: str) -> bool:
    return word.endswith("ed") or word in OUTCOMES
