"""Whether an assertion holds, and what was seen. Each gives the two."""

from skilllab.core import suite as s
from skilllab.core.errors import StepError
from skilllab.core.program.formats import text_of
from skilllab.core.program.functions import equals
from skilllab.core.screen import Snapshot, by_name
from skilllab.core.screen.tree import TOGGLES, Node
from skilllab.core.values import Json, brief
from skilllab.runtime.secrets import without_credentials

AROUND = 60
"""Characters that are quoted on each side of a text."""


def on_page(
    check: s.ExpectText | s.ExpectCount | s.ExpectValue, page: Snapshot
) -> tuple[bool, str]:
    match check:
        case s.ExpectText():
            found, seen = shows(page, check.text)
            return found != check.absent, seen
        case s.ExpectCount():
            sought = _plain(check.containing or "").lower()
            nodes = [node for node in page.tree if _is(node, check.of)]
            count = sum(sought in _plain(node.reading).lower() for node in nodes)
            return count == check.equals, f"The page has {count}."
        case s.ExpectValue():
            verb = "check" if isinstance(check.equals, bool) else "read"
            try:
                ref = by_name(page, check.name, verb, within=check.within, nth=check.nth)  # type: ignore[arg-type]
            except StepError as error:
                return False, error.message
            node = page.node(ref)
            value = bool(node.props.get("checked")) if node.role in TOGGLES else node.reading
            return bool(equals(value, check.equals)), f"It is {brief(value)}."


def shows(page: Snapshot, text: str) -> tuple[bool, str]:
    """Neither letter case nor the amount of white space matters."""
    whole, sought = _plain("".join(page.tree.texts)), _plain(text)
    at = whole.lower().find(sought.lower())
    if at < 0:
        return False, f"The page does not show it. It begins {brief(whole, 4 * AROUND)}"
    quoted = whole[max(at - AROUND, 0) : at + len(sought) + AROUND]
    return True, f"The page shows “…{quoted}…”"


def in_data(check: s.ExpectData, data: Json) -> tuple[bool, str]:
    """A path that leads nowhere fails every test, so that a misspelt one cannot pass."""
    for key in filter(None, check.path.split(".")):
        if isinstance(data, dict) and key in data:
            data = data[key]
        elif isinstance(data, list) and key in map(str, range(-len(data), len(data))):
            data = data[int(key)]
        else:
            return False, f"There is no {key!r} in {_quoted(data)}."
    if check.test == "count":
        is_counted = isinstance(data, list | dict)
        holds = is_counted and _same(len(data), check.value)
        return holds, f"It has {len(data)}." if is_counted else f"It is no list: {_quoted(data)}."
    holds = _same(data, check.value) if check.test == "equals" else _contains(data, check.value)
    return holds, f"It is {_quoted(data)}."


def _quoted(data: Json) -> str:
    return brief(without_credentials(data), 300)


def _same(found: Json, wanted: Json) -> bool:
    return bool(found == wanted and isinstance(found, bool) == isinstance(wanted, bool))


def _contains(whole: Json, part: Json) -> bool:
    """Text within a text, an item in a list, or some fields or a key of an object."""
    if isinstance(whole, list):
        return any(_matches(item, part) for item in whole)
    if isinstance(whole, dict):
        return part in whole if isinstance(part, str) else _matches(whole, part)
    return isinstance(whole, str) and text_of(part) in whole


def _matches(found: Json, wanted: Json) -> bool:
    if isinstance(found, dict) and isinstance(wanted, dict):
        return all(key in found and _matches(found[key], wanted[key]) for key in wanted)
    return _same(found, wanted)


def _is(node: Node, kind: str) -> bool:
    if kind.startswith("."):
        return kind[1:] in node.classes
    return (
        node.props.get("id") == kind[1:] if kind.startswith("#") else kind in (node.role, node.tag)
    )


def _plain(text: str) -> str:
    return " ".join(text.split())
