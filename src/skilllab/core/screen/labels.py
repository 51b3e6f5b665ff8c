"""The words around an element that tell a person what it is and where it belongs."""

from skilllab.core.screen.records import LARGEST_RECORD
from skilllab.core.screen.tree import CONTROLS, FIELDS, TOGGLES, Node, remembered

LONGEST_LABEL = 80
NEARBY = 12
"""How many nodes away a label may be."""
TITLE_TAGS = frozenset({"legend", "caption", "summary"})


@remembered
def label_of(node: Node) -> str:
    """The text that stands before an element, or after a box to tick, with no control between."""
    tree = node.tree
    after = range(node.end, min(len(tree), node.end + NEARBY))
    before = range(node.at - 1, max(-1, node.at - NEARBY), -1)
    for places in (after, before) if node.role in TOGGLES else (before,):
        for near in map(tree.__getitem__, places):
            if node in near:
                continue
            if near.role in CONTROLS or (places is after and near.depth < node.depth - 1):
                break
            if any(letter.isalnum() for letter in near.own_text):
                whole = _whole_phrase(near, node)
                if whole.role in CONTROLS or len(whole.text) > LONGEST_LABEL:
                    break
                return whole.text.rstrip(" :*")
    return ""


def _whole_phrase(piece: Node, apart_from: Node) -> Node:
    for outer in piece.ancestors:
        if apart_from in outer:
            break
        if outer.role in CONTROLS or outer.tag in ("label", "dt", "th"):
            return outer
    return piece


def called(node: Node) -> str:
    """Its name, or for a field that has none, the text beside it."""
    return node.name or (label_of(node) if node.role in FIELDS | TOGGLES else "")


@remembered
def title_of(part: Node) -> str:
    """What a part of the page is called: its given name, or a heading at its start."""
    props = part.props
    if name := props.get("name") or (part.tag == "iframe" and props.get("title")):
        return str(name)
    tree = part.tree
    for at in range(part.at + 1, min(part.end, part.at + NEARBY)):
        if tree.roles[at] == "heading" or tree.tags[at] in TITLE_TAGS:
            return tree.text_at(at)[:LONGEST_LABEL]
        if tree.texts[at]:
            break
    return ""


@remembered
def heading_over(node: Node) -> str:
    """The last heading before an element, leaving out those inside other parts of the page."""
    tree = node.tree
    inner = node
    for outer in node.ancestors:
        span = range(max(outer.at, inner.at - LARGEST_RECORD), inner.at)
        for at in reversed(list(tree.places(tree.roles, {"heading"}, span))):
            holder = tree[at].parent
            if holder and (holder is outer or holder.end - holder.at < 6):
                return tree.text_at(at)[:LONGEST_LABEL]
        inner = outer
    return ""
