"""Finding an element by the name that a person sees."""

from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher

from skilllab.core.action import MARKS, Action, Mark, Verb
from skilllab.core.errors import StepError
from skilllab.core.screen.labels import called
from skilllab.core.screen.outline import describe
from skilllab.core.screen.records import ROWS
from skilllab.core.screen.snapshot import Snapshot
from skilllab.core.screen.tables import holder_of
from skilllab.core.screen.tree import CONTROLS, FIELDS, TOGGLES, Node
from skilllab.core.screen.wording import folded
from skilllab.core.values import brief

SHOWN_CANDIDATES = 5
ROLES_FOR_VERB: dict[Verb, frozenset[str]] = {
    "fill": FIELDS - {"select"},
    "select": frozenset({"select", "combobox", "listbox"}),
    "check": TOGGLES,
}


def closest(nodes: Iterable[Node], name: str) -> list[str]:
    """The few elements whose names are most like this one, in words."""
    matcher = SequenceMatcher(b=folded(name))

    def likeness(node: Node) -> float:
        matcher.set_seq1(folded(called(node)[:100]))
        return matcher.quick_ratio()

    return [describe(node) for node in sorted(nodes, key=likeness, reverse=True)[:SHOWN_CANDIDATES]]


def only(nodes: Sequence[Node], wanted: str, remedy: str = "") -> Node:
    if len(nodes) > 1:
        candidates = [describe(node) for node in nodes[:SHOWN_CANDIDATES]]
        message = f"{len(nodes)} elements fit {wanted}: {'; '.join(candidates)}.{remedy}"
        raise StepError("ambiguous", message, candidates)
    return nodes[0]


def missing(wanted: str, candidates: Sequence[str]) -> StepError:
    nearest = f" The closest: {'; '.join(candidates)}." if candidates else ""
    return StepError("target_missing", f"The page has no {wanted}.{nearest}", candidates)


def usable(node: Node) -> Node:
    if node.disabled or node.blocked:
        why = "disabled" if node.disabled else "behind a dialog"
        raise StepError("target_unavailable", f"The {describe(node)} is {why}.", [describe(node)])
    return node


def innermost(nodes: Sequence[Node]) -> list[Node]:
    """Of nodes in page order, those that hold none of the others."""
    following = [*nodes[1:], None]
    return [n for n, after in zip(nodes, following, strict=False) if not after or after not in n]


def by_name(
    snapshot: Snapshot, name: str, verb: Verb, *, within: str | None = None, nth: int | None = None
) -> int:
    """The one element with this name that the verb suits. To read, a label names its value.

    Of several, `within` keeps those nearest to that text, and `nth` takes one, counting from 0.
    """
    tree, wanted = snapshot.tree, folded(name)
    roles = ROLES_FOR_VERB.get(verb, CONTROLS)
    controls = [tree[at] for at in tree.places(tree.roles, roles, range(len(tree)))]
    found = [node for node in controls if wanted in map(folded, _aliases(node))]
    if not found and verb not in ROLES_FOR_VERB:
        small = (node for node in tree if node.tag and node.end - node.at < 30)
        found = innermost([node for node in small if folded(node.name) == wanted])
    if verb == "read":
        found = _values_labelled(snapshot, wanted) or found
    if not found and verb in MARKS:
        pieces = (node for node in tree if wanted in node.own_text.casefold())
        found = [node if node.tag or not node.parent else node.parent for node in pieces]
    if not found or not wanted:
        raise missing(f"{brief(name)} to {verb.replace('_', ' ')}", closest(controls, name))
    found = [node for node in found if not node.blocked] or found
    described = brief(name) + (f" within {brief(within)}" if within else "")
    rivals = found
    if within is not None:
        found = _beside(found, snapshot, folded(within))
    found = [node for node in found if called(node) == name] or found
    if nth is not None:
        found, described = found[nth:][:1], f"{described} number {nth}, counting from 0"
    if not found:
        raise missing(described, closest(rivals, name))
    node = only(found, described, " Choose one with within= or nth=.")
    return (node if verb in MARKS else usable(node)).ref


def _beside(nodes: Sequence[Node], snapshot: Snapshot, text: str) -> list[Node]:
    """Those in the smallest part of the page that has this text, short of leaving its record."""
    found: dict[Node, None] = {}
    for mention in snapshot.tree.mentions(text):
        line = [mention, *mention.ancestors]
        if not any(folded(part.text) == text for part in line[:3] if len(part.span) < 30):
            continue
        for part in line[:-1]:
            inside = [node for node in nodes if node in part]
            if inside or part.role in ROWS:
                found |= dict.fromkeys(inside)
                break
    return list(found)


def _aliases(node: Node) -> tuple[str, ...]:
    if node.role in FIELDS:
        return called(node), node.props.get("placeholder", "")
    return called(node), node.text


def _values_labelled(snapshot: Snapshot, label: str) -> list[Node]:
    """Fields and outputs with this name, or else the texts that follow it."""
    tree = snapshot.tree
    if named := [node for node in tree.having("name") if folded(node.name) == label]:
        return named
    values = []
    for at, text in enumerate(tree.texts):
        if text and folded(text) == label:
            after = (tree[near] for near in range(at + 1, min(len(tree), at + 8)))
            value = next((n for n in after if n.tag and n.reading and at not in n.span), None)
            if value and value.role not in CONTROLS - FIELDS:
                values.append(value)
    return values


def marking(page: Snapshot, verb: Mark, ref: int, name: str | None) -> Action:
    """A mark on an element: an output under a name, or the text that it must show."""
    if verb == "read_rows":
        ref = holder_of(page.node(ref)).ref
    return Action(verb=verb, target=ref, value=page.text(ref) if verb == "expect" else name)
