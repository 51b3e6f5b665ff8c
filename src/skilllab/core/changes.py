"""What differs between two states of a site, as the fields of its records."""

import re
from collections.abc import Iterable, Iterator

from skilllab.core.decision import Change
from skilllab.core.values import Json

NAMES = ("name", "title", "label", "subject", "text")
IDENTITY = re.compile(r"(?i:^(id|pk|uuid|key|sku|code)$|_id$)|[a-z]Id$")
VOLATILE = re.compile(r"\d|^\S{12,}$")
"""Text that may be a time or a new id, and so differ each time that a write is made."""


def changes(before: Json, after: Json) -> tuple[Change, ...]:
    """A field belongs to the outermost record around it: a member of a list or of a table."""
    return tuple(_walk(before, after, "", ()))


def surprises(made: Iterable[Change], shown: Iterable[Change]) -> list[Change]:
    """The changes that were made and not shown, allowing for times and new ids."""
    expected = list(map(_gist, shown))
    unexpected = []
    for change in made:
        if (gist := _gist(change)) in expected:
            expected.remove(gist)
        else:
            unexpected.append(change)
    return unexpected


def _walk(before: Json, after: Json, record: str, field: tuple[str, ...]) -> Iterator[Change]:
    if before == after:
        return
    if (members := _members(before, after)) is None:
        yield Change(record=record, field=".".join(field), before=before, after=after)
        return
    old, new = members
    is_list = isinstance(before or after, list)
    is_table = is_list or (bool(field) and all(map(_is_record, (*old.values(), *new.values()))))
    for key in old | new:
        was, now = old.get(key), new.get(key)
        name = _name(was or now)
        if record or not (is_table or name):
            yield from _walk(was, now, record, (*field, key))
        elif was is None or now is None:  # it comes or goes, so say where
            place = field[-1:] or ((key,) if name and not is_list else ())
            whole: Json = was or now
            parts = {k: v for k, v in whole.items() if v != name} or whole
            yield from _walk(was and parts, now and parts, name or key, place)
        else:
            yield from _walk(was, now, name or key, ())
    if is_list and [k for k in old if k in new] != [k for k in new if k in old]:
        order = {"before": list(old), "after": list(new)}
        yield Change(record=record, field=".".join((*field, "order")), **order)


def _members(before: Json, after: Json) -> tuple[dict[str, Json], dict[str, Json]] | None:
    """Both by key, if they have parts to compare."""
    present = [each for each in (before, after) if each is not None]
    if not any(present):
        return None
    if all(isinstance(each, dict) for each in present):
        return before or {}, after or {}
    if not all(isinstance(each, list) and all(map(_is_record, each)) for each in present):
        return None
    old, new = before or [], after or []
    keys = [*filter(IDENTITY.search, (old or new)[0]), *NAMES]
    for key in keys:
        keyed = [{str(row[key]): row for row in rows if key in row} for rows in (old, new)]
        if list(map(len, keyed)) == [len(old), len(new)]:
            return keyed[0], keyed[1]
    return _by_place(old, new)


def _by_place(old: list[Json], new: list[Json]) -> tuple[dict[str, Json], dict[str, Json]]:
    """Rows that both end with are left out, so that one removal does not shift the rest."""
    while old and new and old[-1] == new[-1]:
        old, new = old[:-1], new[:-1]
    return (
        {f"#{at}": row for at, row in enumerate(old, 1)},
        {f"#{at}": row for at, row in enumerate(new, 1)},
    )


def _is_record(value: Json) -> bool:
    return isinstance(value, dict) and bool(value)


def _name(value: Json) -> str:
    names = (value.get(key) for key in NAMES) if isinstance(value, dict) else ()
    return next((name for name in names if name and isinstance(name, str)), "")


def _gist(change: Change) -> tuple[Json, ...]:
    if change.before is None:
        field = [_steady(part) for part in change.field.split(".")]
        return _steady(change.record), field, _steady(change.after)
    return change.record, change.field, _steady(change.after)


def _steady(value: Json) -> Json:
    if isinstance(value, dict | list):
        return [_steady(part) for part in (value.values() if isinstance(value, dict) else value)]
    if isinstance(value, str):
        return ... if VOLATILE.search(value) else value
    return ... if isinstance(value, float) or (value or 0) > 1e6 else value
