"""Elements and pages in words."""

from collections.abc import Iterator

from skilllab.core.screen.labels import called, title_of
from skilllab.core.screen.records import STATES, row_around
from skilllab.core.screen.tree import CONTROLS, Node, Tree
from skilllab.core.values import brief

NAMED_BY_TEXT = CONTROLS | {"heading"}
LARGEST_NAMED = 30
"""In nodes. A larger element is not called by all its text."""


def quoted(kind: str, name: str) -> str:
    return f"{kind} {brief(name, 62)}" if name else kind


def describe(node: Node) -> str:
    if not node.depth and node.role != "alertdialog":
        return "the page"
    hint = node.props.get("id") or next(iter(node.classes), "")
    is_part = len(node.span) > LARGEST_NAMED and node.role not in CONTROLS
    words = quoted(node.role or node.tag, (title_of(node) if is_part else called(node)) or hint)
    row = row_around(node)
    key = row and next((n.own_text for n in row.subtree if n.own_text and n not in node), "")
    if key and key != called(node):
        return f"{words} in {quoted('row', key)}"
    if frame := node.frame:
        return f"{words} in {quoted('frame', title_of(frame))}"
    return words


def lines(tree: Tree, target: int | None) -> Iterator[str]:
    """A line for each node that has a role, text or a use. Mere wrappers are left out."""
    listed: list[Node] = []
    for node in tree:
        while listed and node not in listed[-1]:
            listed.pop()
        is_target = node.ref == target
        if not is_target:
            is_told = listed and listed[-1].role in NAMED_BY_TEXT and node.role not in CONTROLS
            if is_told or not (node.role or node.own_text or node.props.get("clickable")):
                continue
        yield f"{'  ' * len(listed)}- {_line(node)}{' <- target' if is_target else ''}"
        listed.append(node)


def _line(node: Node) -> str:
    props = node.props
    name = called(node) if node.role in NAMED_BY_TEXT else props.get("name") or node.own_text
    words = [node.role or ("clickable" if props.get("clickable") else "text")]
    words += [brief(name, 400)] if name else []
    words += [f"[{state}]" for state in (*STATES, "invalid", "filled") if props.get(state)]
    words += [f"[{key}={brief(props[key], 400)}]" for key in ("value", "options") if props.get(key)]
    return " ".join(words + ([f"[ref={node.ref}]"] if node.tag else []))
