"""The words around an element that tell a person what it is and where it belongs."""

from bisect import bisect_left
from itertools import takewhile

from skilllab.core.screen.tree import CONTROLS, FIELDS, TOGGLES, Node, remembered

LONGEST_LABEL = 80
NEARBY = 12
"""How many nodes away a label may be."""
LABEL_TAGS = frozenset({"label", "dt", "th"})
TITLE_TAGS = frozenset({"legend", "caption", "summary"})


@remembered
def label_of(node: Node) -> Node | None:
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
                if not _could_label(whole):
                    break
                return whole
    return None


def is_label(node: Node) -> bool:
    """Whether a text is written as a label, rather than merely standing before something."""
    return node.tag in LABEL_TAGS or node.text.endswith(":")


def _could_label(node: Node) -> bool:
    text = node.text
    if any(part.role in CONTROLS or part.role == "status" for part in node.subtree):
        return False  # it labels what it holds
    if is_label(node):
        return len(text) <= LONGEST_LABEL
    return len(text) <= LONGEST_LABEL // 2 and not (text.endswith(".") and " " in text)


def _whole_phrase(piece: Node, apart_from: Node) -> Node:
    """The label, the control or the sentence that a piece of text is part of."""
    whole = piece
    for outer in piece.ancestors:
        if apart_from in outer:
            break
        if outer.role in CONTROLS or outer.tag in LABEL_TAGS:
            return outer
        if outer is piece.parent and "" in outer.tree.tags[outer.at : outer.end]:
            whole = outer
    return whole


def called(node: Node) -> str:
    """Its name, or for a field that has none, the text beside it or else on it."""
    if (name := node.name) or not (node.role in FIELDS or node.role in TOGGLES):
        return name
    label = label_of(node)
    if node.role == "combobox" and node.text:  # a drawn select, whose label is in its own block
        block = next((outer for outer in node.ancestors if outer.text != node.text), node)
        if not (label and (is_label(label) or label in block)):
            return node.text[:LONGEST_LABEL]
    return label.text.rstrip(" :*") if label else ""


@remembered
def title_of(part: Node) -> str:
    """What a part of the page is called: its given name, or a heading at its start."""
    props = part.props
    if name := props.get("name") or (part.tag == "iframe" and props.get("title")):
        return str(name)
    tree = part.tree
    for at in range(part.at + 1, min(part.end, part.at + NEARBY)):
        if tree.roles[at] == "heading" or tree.tags[at] in TITLE_TAGS:
            return tree.text_at(at)[:LONGEST_LABEL] if _heads(tree[at], part) else ""
        if tree.texts[at]:
            break
    return ""


def _heads(heading: Node, part: Node) -> bool:
    """Whether a heading speaks for all of a part, and not just for one section of it."""
    for wrapper in takewhile(lambda outer: outer is not part, heading.ancestors):
        is_all = wrapper.end == part.end and wrapper.at - part.at == wrapper.depth - part.depth
        others = (node for node in wrapper.subtree if node not in heading)
        is_header = wrapper.role == "banner" or (
            len(wrapper.span) < 6 and not any(node.role in CONTROLS for node in others)
        )
        if not (is_all or is_header or part.role in ("dialog", "alertdialog", "iframe")):
            return False
    return True


@remembered
def heading_over(node: Node) -> str:
    """The last heading before an element, leaving out those inside other parts of the page."""
    tree, outer = node.tree, node.parent
    if not outer:
        return ""
    before = bisect_left(tree.headings, node.at)
    for at in reversed(tree.headings[max(0, before - NEARBY) : before]):
        if at < outer.at:
            break
        if _heads(tree[at], outer):
            return tree.text_at(at)[:LONGEST_LABEL]
    return heading_over(outer)
