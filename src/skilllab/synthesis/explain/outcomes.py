"""What a tool's good results have in common."""

import re
from collections.abc import Sequence

from skilllab.core.program import outcome as o
from skilllab.core.program.outcome import Outcome
from skilllab.core.values import Json
from skilllab.synthesis.explain.terms import is_table
from skilllab.synthesis.trace import Event
from skilllab.synthesis.words import key_words, words_in

DONE = {"affected", "changed", "modified", "matched", "updated", "created", "inserted", "deleted"}
DONE |= {"removed", "added", "saved", "moved", "booked", "reserved", "archived"}
VERDICT_KEYS = {"status", "state", "outcome", "result", "actionstatus"}


def learn_outcome(events: Sequence[Event]) -> Outcome:
    good = [event for event in events if event.failure is None]
    failures = {
        tuple(o.words_of(event.failure, event.call.arguments))
        for event in events
        if event.failure is not None
    }
    recovers = tuple(sorted(failures))
    if not good:
        return Outcome(recovers=recovers)
    results = [event.call.result for event in good]
    types = {o.type_of(result) for result in results}
    keys, values = shared_keys(good), verdicts(good)
    return Outcome(
        types=() if "null" in types else tuple(sorted(types)),
        keys=keys,
        values=values,
        counts=counts(good),
        words=shared_words(good),
        harmless=tuple(
            sorted(set().union(*(o.troubles(e.call.result, e.call.arguments) for e in good)))
        ),
        is_data=good[0].reads
        and len(keys) > 2
        and not values
        and o.ERROR_KEYS.isdisjoint(keys)
        and "@type" not in keys,
        recovers=recovers,
    )


def shared_keys(events: Sequence[Event]) -> tuple[str, ...]:
    """Without keys that are data themselves, such as an argument or a date."""
    result = events[0].call.result
    if len(events) == 1 and isinstance(result, dict) and is_table(result) and events[0].reads:
        return ()
    fields = [o.headline(event.call.result) for event in events]
    return tuple(
        key
        for key in fields[0]
        if key and not re.search(r"[.\d]", key) and all(key in other for other in fields)
        if not any(key.casefold() == said.casefold() for event in events for said in event.said)
    )


def verdicts(events: Sequence[Event]) -> dict[str, Json]:
    """The fields that said, each time in the same way, that the call had worked."""
    first, *others = (o.headline(event.call.result) for event in events)
    return {
        path: value
        for path, value in first.items()
        if all(other.get(path) == value for other in others)
        if all(is_verdict(event, path, value) for event in events)
    }


def is_verdict(event: Event, path: str, value: Json) -> bool:
    key = o.key_of(path)
    if any(part in event.said for part in path.split(".")):
        return False
    if value is True:
        arguments = event.call.arguments.values()
        is_done = key in ("", "sent", "done") or not key_words(path).isdisjoint(
            key_words(event.verb)
        )
        is_echo = any(isinstance(argument, bool) for argument in arguments)
        is_done = is_done or (key.endswith("ed") and len(o.headline(event.call.result)) <= 2)
        return (key in o.SUCCESS_KEYS and key != "valid") or (
            is_done and not event.reads and not is_echo
        )
    if not isinstance(value, str) or key not in VERDICT_KEYS or value in event.said:
        return False
    if event.reads:
        return value.lower() in ("ok", "success")
    return bool(re.fullmatch(r"[A-Za-z][A-Za-z_ -]{1,24}", value)) and (
        key != "result" or o.is_good(value)
    )


def counts(events: Sequence[Event]) -> tuple[str, ...]:
    fields = [o.headline(event.call.result) for event in events]
    return tuple(
        path
        for path in fields[0]
        if not events[0].reads and not DONE.isdisjoint(words_in(path, stem=False))
        if all(type(some.get(path)) is int and some[path] > 0 for some in fields)
    )


def shared_words(events: Sequence[Event]) -> tuple[str, ...]:
    """The wording of a confirmation. A reply that may be anything at all gives none."""
    texts = [o.prose_of(event.call.result) for event in events]
    first, *others = (
        o.words_of(text, e.call.arguments) for text, e in zip(texts, events, strict=True)
    )
    words = tuple(word for word in first if all(word in other for other in others))
    event = events[0]
    confirms = (
        (len({repr(event.call.arguments) for event in events}) > 1 and 2 * len(words) >= len(first))
        or o.own_text(texts[0], event.call.arguments) != o.own_text(texts[0], {})
        or not key_words(texts[0]).isdisjoint(key_words(f"{event.verb} success successfully"))
    )
    return words if confirms and not event.reads else ()
