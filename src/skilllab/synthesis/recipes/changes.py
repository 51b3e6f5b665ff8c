"""What each demonstrated call did to the state, without the parts that only keep a record."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from skilllab.core.program.formats import is_number, text_of, tidy
from skilllab.core.program.outcome import leaves, troubles
from skilllab.core.program.recipes.book import Use, mark
from skilllab.core.program.recipes.facts import Facts, count, facts_of, parts_of, path, same_name
from skilllab.core.program.recipes.reaching import state_of
from skilllab.core.tool import Call
from skilllab.core.values import Json
from skilllab.synthesis.trace import Trace
from skilllab.synthesis.words import is_identifier, words_in

JOURNALS = {"history", "events", "activity", "journal", "messages", "log"}
REMARKS = {"last", "message", "updated", "timestamp", "hint", "now"}
CLOCKS = {"tick", "ticks", "time", "clock", "turn", "turns", "moves", "steps", "version"}
SENTENCE_WORDS = 4


@dataclass(frozen=True, eq=False)
class Change:
    """One call that worked."""

    use: Use
    before: Facts
    after: Facts
    slots: dict[str, Json] = field(default_factory=dict)
    """The inputs that stand in it for their values."""
    times: int = 1
    """How many turns of its recipe the call made."""
    batch: str | None = None
    """The argument that said so."""
    lead: tuple[Use, ...] = ()
    trail: tuple[Use, ...] = ()
    """The calls before it, and after it, that mean nothing by themselves."""

    @cached_property
    def changed(self) -> list[str]:
        facts = {**self.before, **self.after}
        return [fact for fact in facts if self.before.get(fact) != self.after.get(fact)]

    @cached_property
    def deltas(self) -> dict[str, float]:
        shifts = {f: tidy(count(self.after, f) - count(self.before, f)) for f in self.changed}
        return {fact: shift for fact, shift in shifts.items() if shift}

    @cached_property
    def takes(self) -> dict[str, float]:
        return {fact: tidy(-n / self.times) for fact, n in self.deltas.items() if n < 0}

    @cached_property
    def gives(self) -> dict[str, float]:
        whole = {f: n for f, n in self.deltas.items() if self.times == 1 or n % self.times == 0}
        return {fact: tidy(n / self.times) for fact, n in whole.items() if n > 0}

    @cached_property
    def sets(self) -> Facts:
        return {f: self.after.get(f, False) for f in self.changed if f not in self.deltas}

    @cached_property
    def general(self) -> "Change":
        """The change with marks in place of the values of its slots."""
        if not self.slots:
            return self
        arguments = {key: marked(value, self.slots) for key, value in self.use.arguments.items()}
        return replace(
            self,
            use=Use(tool=self.use.tool, arguments=arguments),
            before=with_marks(self.before, self.slots),
            after=with_marks(self.after, self.slots),
            slots={},
        )

    def without(self, facts: set[str]) -> "Change":
        before, after = ({f: s[f] for f in s if f not in facts} for s in (self.before, self.after))
        return replace(self, before=before, after=after)


@dataclass(eq=False)
class Episode:
    trace: Trace
    start: Facts
    end: Facts
    changes: list[Change]


def marked(value: Json, slots: Facts) -> Json:
    def stands_for(given: Json) -> bool:
        return any(map(stands_for, given)) if isinstance(given, list) else same_name(given, value)

    is_name = isinstance(value, str | int) and not isinstance(value, bool)
    return next((mark(slot) for slot in slots if is_name and stands_for(slots[slot])), value)


def with_marks(facts: Facts, slots: Facts) -> Facts:
    return {
        path(*(marked(part, slots) for part in parts_of(fact))): (
            value if is_number(value) else marked(value, slots)
        )
        for fact, value in facts.items()
    }


def changes_in(episodes: Iterable[Episode]) -> list[Change]:
    return [change for episode in episodes for change in episode.changes]


@dataclass(frozen=True)
class Observed:
    episodes: list[Episode]
    readers: tuple[str, ...]
    names: tuple[str, ...]


def observe(traces: Sequence[Trace]) -> Observed | None:
    """None unless every step is a call, and the state is known on both sides of each."""
    demos = [trace.demo for trace in traces]
    for demo in demos:
        is_known = all(scene.state is not None for scene in demo.scenes)
        is_whole = len(demo.scenes) == len(demo.steps) + 1
        if not (is_known and is_whole and all(isinstance(step, Call) for step in demo.steps)):
            return None
    states = [[scene.state for scene in demo.scenes] for demo in demos]
    readers = tuple(sorted(r for r in demos[0].readers if is_telling(r, states)))
    if any(demo.readers for demo in demos):
        if not (readers and all(demo.readers for demo in demos)):
            return None
        states = [[state_of({r: state[r] for r in readers}) for state in some] for some in states]
    names = naming_fields(traces, states)
    episodes = [
        episode_of(trace, [facts_of(state, names) for state in some])
        for trace, some in zip(traces, states, strict=True)
    ]
    forget(episodes, noise(episodes))
    return Observed(episodes, readers, names)


def is_telling(reader: str, states: Sequence[Sequence[Json]]) -> bool:
    """Whether a tool answered each time, and its answer changed."""
    answered = all(isinstance(s, dict) and reader in s for some in states for s in some)
    return answered and any(s[reader] != some[0][reader] for some in states for s in some)


def naming_fields(traces: Sequence[Trace], states: Json) -> tuple[str, ...]:
    """The fields of listed records that hold the values by which calls and inputs name things."""
    given = (table for t in traces for table in (t.inputs, *(event.slots for event in t.events)))
    said = {
        text_of(leaf)
        for table in given
        for key, value in table.items()
        for leaf in leaves(value)
        if isinstance(leaf, str) or is_identifier(key)
    }

    def fields(value: Json) -> Iterator[tuple[str, str]]:
        for part in value.values() if isinstance(value, dict) else value:
            if isinstance(part, dict) and isinstance(value, list):
                named = ((k, v) for k, v in part.items() if isinstance(v, str) or k == "id")
                yield from ((key, text_of(v)) for key, v in named if key not in ("status", "state"))
            if isinstance(part, dict | list):
                yield from fields(part)

    hits = Counter(key for key, value in sorted(set(fields(states))) if value in said)
    return tuple(key for key, _ in hits.most_common(2))


def episode_of(trace: Trace, facts: Sequence[Facts]) -> Episode:
    changes = []
    for event in sorted(trace.events, key=lambda event: event.place):
        call, before, after = event.call, facts[event.place], facts[event.place + 1]
        is_idle = before == after and (event.reads or troubles(call.result, call.arguments))
        if not (event.failure or call.read_only or is_idle):
            arguments = dict(sorted(call.arguments.items()))
            changes.append(Change(Use(tool=call.tool, arguments=arguments), before, after))
    return Episode(trace, facts[0], facts[-1], changes)


def forget(episodes: Sequence[Episode], facts: set[str]) -> None:
    for episode in episodes:
        episode.changes = [change.without(facts) for change in episode.changes]


def noise(episodes: Sequence[Episode]) -> set[str]:
    """Logs, remarks and clocks."""
    changes = changes_in(episodes)
    history: dict[str, list[Change]] = defaultdict(list)
    for change in changes:
        for fact in change.changed:
            history[fact].append(change)

    def is_noise(fact: str, some: list[Change]) -> bool:
        parts, values = parts_of(fact), [change.after.get(fact) for change in some]
        words = {word for part in parts for word in words_in(part, stem=False)}
        if not JOURNALS.isdisjoint(map(str.lower, parts[:-1])) or "last" in words:
            return True
        if any(len(part.split()) >= SENTENCE_WORDS and re.search(r"\d", part) for part in parts):
            return True
        if texts := [value for value in values if isinstance(value, str)]:
            said = {text_of(leaf) for change in some for leaf in leaves(change.use.arguments)}
            never_recurs = len(set(texts)) == len(texts) > max(3, len(episodes))
            is_prose = any(len(text.split()) >= SENTENCE_WORDS for text in texts)
            return bool(words & REMARKS) or (said.isdisjoint(texts) and (never_recurs or is_prose))
        always_rises = len(some) == len(changes) and all(fact in c.gives for c in some)
        return always_rises and (bool(words & CLOCKS) or len({c.use.tool for c in some}) > 2)

    return {fact for fact, some in history.items() if is_noise(fact, some)}
