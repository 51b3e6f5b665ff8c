"""A kind of element, described by what it means. Targets and listings both build on it."""

from collections.abc import Iterable, Sequence
from typing import Annotated, Literal, TypeAlias

from pydantic import AfterValidator

from skilllab.core.screen.outline import quoted
from skilllab.core.screen.traits import READERS, has_trait, kind_of_trait, short_name, values_of
from skilllab.core.screen.tree import BUTTONS, FIELDS, TOGGLES, Node, Tree
from skilllab.core.screen.wording import folded, is_rewording, words
from skilllab.core.values import Value

Family: TypeAlias = Literal["button", "field", "toggle", "other"]
FAMILIES: dict[Family, frozenset[str]] = {"button": BUTTONS, "field": FIELDS, "toggle": TOGGLES}
"""A redesign may turn a link into a button, but not into a field."""


def _known(trait: str) -> str:
    if kind_of_trait(trait) not in READERS:
        raise ValueError(f"a trait is KIND:VALUE, and its kind one of {', '.join(READERS)}")
    return trait


Trait: TypeAlias = Annotated[str, AfterValidator(_known)]


def family_of(role: str) -> Family:
    return next((family for family, roles in FAMILIES.items() if role in roles), "other")


class Pattern(Value):
    role: str = ""
    tag: str = ""
    name: str | None = None
    """None if it varied between demonstrations, or there was none."""
    strict: bool = False
    """The name is data, such as an item of a list, so another word makes it another thing."""
    unlike: tuple[str, ...] = ()
    """Names that would pass for a rewording, but belonged to other elements."""
    needs: tuple[tuple[Trait, ...], ...] = ()
    """What told it from each look-alike. A match has at least half of every group."""

    def __str__(self) -> str:
        said = [quoted(self.role or self.tag or "element", self.name or "")]
        first = dict(group[0].split(":", 1) for group in reversed(self.needs) if group)
        said += [quoted(words, first[kind]) for kind, words in _SAID.items() if kind in first]
        return " ".join(said)

    def kin(self, tree: Tree, span: range) -> list[int]:
        """The places of the elements that are of its family, whatever they are called."""
        family = family_of(self.role)
        if family == "other":
            places = set(tree.places(tree.tags, {self.tag}, span))
            roles = BUTTONS if self.name else frozenset({self.role} - {""})
        else:
            places, roles = set(), FAMILIES[family]
        places.update(tree.places(tree.roles, roles, span))
        if self.name and family in ("button", "other"):
            places.update(node.at for node in tree.clickables if node.at in span)
        return sorted(places)

    def namesakes(self, tree: Tree, kin: Sequence[int]) -> list[Node]:
        if self.name is None:
            return [tree[at] for at in kin]
        name = folded(self.name)
        if family_of(self.role) in ("button", "other"):  # most go by their text, which is quick
            texts, sizes, props = tree.texts, tree.sizes, tree.props
            kin = [
                at
                for at in kin
                if name in (text := texts[at] if sizes[at] == 1 else tree.text_at(at)).casefold()
                or props[at]
                or not text
            ]
        return _one_of_each(tree[at] for at in kin if folded(short_name(tree[at])) == name)

    def matches(self, tree: Tree, span: range) -> list[Node]:
        """The elements that fit. A rewording counts only where nothing fits to the letter."""
        kin = self.kin(tree, span)
        namesakes = self.namesakes(tree, kin)
        for reworded in (False, True):
            if found := [node for node in namesakes if self.admits(node, reworded=reworded)]:
                return found
        if self.name is None:
            return []
        renamed = _one_of_each(tree[at] for at in kin if self.is_renamed(tree[at]))
        return [node for node in renamed if self.admits(node, reworded=True)]

    def admits(self, node: Node, *, reworded: bool) -> bool:
        return all(
            2 * sum(has_trait(node, trait, reworded=reworded) for trait in group) >= len(group)
            for group in self.needs
        )

    def is_renamed(self, node: Node) -> bool:
        name = short_name(node)
        if self.name is None or folded(name) in (folded(self.name), *self.unlike):
            return False
        return is_rewording(self.name, name, strict=self.strict, topic=_Topic(node))


class _Topic:
    """The words of the headings over an element, read only if they are asked about."""

    def __init__(self, node: Node) -> None:
        self.node = node

    def __contains__(self, word: object) -> bool:
        return any(word in words(title) for title in values_of(self.node, "near"))


def _one_of_each(nodes: Iterable[Node]) -> list[Node]:
    """An element and its wrappers share a name. Keeps the control, or else the innermost."""
    kept: list[Node] = []
    for node in nodes:
        if not kept or node not in kept[-1]:
            kept.append(node)
        elif family_of(kept[-1].role) == "other" or family_of(node.role) != "other":
            kept[-1] = node
    return kept


_SAID = {
    "label": "labelled",
    "titled": "titled",
    "id": "with id",
    "class": "of class",
    "column": "in column",
    "row": "in row",
    "near": "under",
    "frame": "in frame",
}
