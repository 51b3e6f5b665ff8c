"""Describing elements by what they all share and their look-alikes lack."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from skilllab.core.screen import Snapshot, Target
from skilllab.core.screen.labels import label_of
from skilllab.core.screen.pattern import Pattern, family_of
from skilllab.core.screen.records import ROWS, fields_of, is_repeated, make_of
from skilllab.core.screen.tables import HOLDERS
from skilllab.core.screen.traits import kind_of_trait, short_name, traits_of, values_of
from skilllab.core.screen.tree import Node
from skilllab.core.screen.wording import folded, is_rewording

TIERS = (
    ("label", "titled"),
    ("frame",),
    ("column", "near", "dialog", "field", "testid", "placeholder", "title"),
    ("row",),
    ("role", "within"),
    ("id", "class", "icon", "tag", "type", "href"),
    ("word",),
    ("source", "under_id", "under_class"),
    ("after",),
    ("parent", "depth"),
    ("place",),
    ("order",),
)
"""Kinds of trait, from those that say most about what an element means to those that say least."""
IDENTITY = (
    ("label", "titled", "testid", "title"),
    ("id", "class", "icon", "field"),
    ("word",),
)
"""What an element without a name is known by, even when nothing else is like it."""
POSITIONAL = frozenset({"row", "place", "order"})
PROMPT = re.compile(r"(choose|select|pick)( one| an option)? ?(…|\.\.\.)", re.IGNORECASE)
"""What a drawn select shows until it has a value. Such a control goes by its label."""
SAMPLE = 40
"""Of very many like elements, so many from each end stand for all."""


@dataclass(frozen=True)
class Sighting:
    """An element, on its page, and the record that it is looked for within."""

    page: Snapshot
    node: Node
    within: Node | None = None

    @property
    def span(self) -> range:
        return self.within.span if self.within else range(len(self.page.tree))


def sample(nodes: Sequence[Node]) -> Sequence[Node]:
    return nodes if len(nodes) <= 2 * SAMPLE else [*nodes[:SAMPLE], *nodes[-SAMPLE:]]


def shared_traits(nodes: Iterable[Node]) -> frozenset[str]:
    return frozenset.intersection(*map(traits_of, nodes))


def shared_name(nodes: Sequence[Node]) -> str | None:
    names = {folded(short_name(node)) for node in nodes}
    return short_name(nodes[0]) if len(names) == 1 and "" not in names else None


def of_kinds(traits: Iterable[str], kinds: Iterable[str]) -> tuple[str, ...]:
    prefixes = tuple(f"{kind}:" for kind in kinds)
    chosen = sorted(trait for trait in traits if trait.startswith(prefixes))
    return tuple(trait for prefix in prefixes for trait in chosen if trait.startswith(prefix))


def first_tier(traits: frozenset[str], tiers: Iterable[Sequence[str]]) -> tuple[str, ...]:
    return next(filter(None, (of_kinds(traits, tier) for tier in tiers)), ())


def needs_against(traits: frozenset[str], rivals: Iterable[Node]) -> tuple[tuple[str, ...], ...]:
    """For each rival that can be told apart, the most meaningful traits that it lacks."""
    needs: list[tuple[str, ...]] = []
    for rival in rivals:
        has = traits_of(rival)
        if all(2 * len(has.intersection(group)) >= len(group) for group in needs):
            group = first_tier(traits - has, TIERS)
            if group and kind_of_trait(group[0]) in POSITIONAL:
                group = group[:1]
            needs += [group] if group else []
    return tuple(needs)


def outline_of(nodes: Sequence[Node], name: str | None) -> Pattern | None:
    """What the elements are, before anything tells them from others. None if they differ."""
    families = {family_of(node.role) for node in nodes}
    if len(families) > 1 and not name:
        return None
    if families == {"other"} and len({node.tag for node in nodes}) > 1 and not name:
        return None
    return Pattern(role=nodes[0].role, tag=nodes[0].tag, name=name)


def unlike(pattern: Pattern, sightings: Sequence[Sighting]) -> tuple[str, ...]:
    """The names of other elements that could be taken for a rewording of the pattern's."""
    name = pattern.name
    if name is None:
        return ()
    trees = {seen.page.tree for seen in sightings}
    others = {short_name(tree[at]) for tree in trees for at in pattern.kin(tree, range(len(tree)))}
    alike = (other for other in others if is_rewording(name, other, topic=folded(other).split()))
    return tuple(sorted(set(map(folded, alike)) - {folded(name)}))


def learn_target(sightings: Sequence[Sighting], *, reading: bool = False) -> Target | None:
    """A target that finds each of these elements, if there is one. Text to read is no name."""
    nodes = [seen.node for seen in sightings]
    if all(seen.node is seen.within for seen in sightings):
        return Target()
    is_value = reading and family_of(nodes[0].role) in ("other", "button")
    name = None if is_value and "name" not in nodes[0].props else shared_name(nodes)
    if len(nodes) == 1 and not nodes[0].depth:  # a dialog's message may quote data
        name = None
    is_named_by_row = reading and sightings[0].within and family_of(nodes[0].role) == "toggle"
    if is_named_by_row:
        name = None
    if name and PROMPT.fullmatch(name) and all(map(label_of, nodes)):
        name, is_value = None, True
    outline = outline_of(nodes, name)
    if outline is None:
        return None
    traits = _usable_traits(sightings, is_value=is_value)
    traits -= set(of_kinds(traits, ["label"] if is_named_by_row else []))
    rivals = [
        rival
        for seen in sightings
        for rival in _rivals(outline, seen)
        if not _same_control(rival, seen.node, name)
    ]
    needs = needs_against(traits, rivals)
    if name is None and family_of(outline.role) != "field" and nodes[0].depth:
        identity = first_tier(traits, IDENTITY[:2] if sightings[0].within else IDENTITY)
        needs = (identity, *needs) if identity and identity not in needs else needs
    if reading and (cards := _cards_held(nodes)):
        needs = (*needs, cards)
    hints = {trait for trait in traits if kind_of_trait(trait) not in (*POSITIONAL, "holds")}
    if len(sightings) == 1:  # a dialog's title may be data
        hints -= set(of_kinds(hints, ["dialog"]))
    target = Target(
        role=outline.role,
        tag=outline.tag,
        name=name,
        strict=_is_item(nodes[0]) and not sightings[0].within,
        unlike=unlike(outline, sightings),
        needs=needs,
        hints=tuple(sorted(hints))[:40],
    )
    return target if all(_finds(target, seen) for seen in sightings) else None


def _cards_held(holders: Sequence[Node]) -> tuple[str, ...]:
    """Only their make tells a list's cards from the "No results" that may take their place."""
    cards = (card for node in holders if node.role not in HOLDERS for card in node.children)
    makes = {f"holds:{make_of(c)}" for c in cards if is_repeated(c) and len(fields_of(c)) > 1}
    return tuple(sorted(makes & shared_traits(holders)))


def _usable_traits(sightings: Sequence[Sighting], *, is_value: bool) -> frozenset[str]:
    nodes = [seen.node for seen in sightings]
    traits = shared_traits(nodes)
    useless = ["word", "href"] if is_value else ["order"]
    if is_value and nodes[0].role == "heading":
        useless += ["near"]
    if sightings[0].within:  # the record is chosen already, and what it says is data
        useless += ["row", "near", "titled", "after", "under_id", "id", "href", "title"]
        useless += ["word"] if len(sightings) == 1 else []
    rows = [f"row:{text}" for text in values_of(nodes[0], "row") if f"row:{text}" in traits]
    key = _row_key(rows, sightings[0])
    return traits - set(of_kinds(traits, useless)) - (set(rows) - {key})


def _row_key(rows: Sequence[str], seen: Sighting) -> str | None:
    """Of the texts in an element's row, the rarest on the page, and words before numbers."""

    def commonness(trait: str) -> tuple[int, bool]:
        text = trait.partition(":")[2]
        alike = [node for node in seen.page.tree.mentions(text) if folded(node.own_text) == text]
        return len(alike), not any(map(str.isalpha, text))

    return min(rows, key=commonness, default=None)


def _rivals(outline: Pattern, seen: Sighting) -> Sequence[Node]:
    tree = seen.page.tree
    namesakes = outline.namesakes(tree, outline.kin(tree, seen.span))
    nearest = sorted(namesakes, key=lambda node: abs(node.at - seen.node.at))[:SAMPLE]
    return [*sample(namesakes), *nearest]


def _same_control(one: Node, other: Node, name: str | None) -> bool:
    """An element and a wrapper with its name are one thing to a person."""
    return one is other or (name is not None and (one in other or other in one))


def _is_item(node: Node) -> bool:
    parent = node.parent
    is_alone_in_row = parent is not None and parent.role in ROWS and parent.text == node.text
    return node.role in (*ROWS, "radio", "cell") or is_alone_in_row


def _finds(target: Target, seen: Sighting) -> bool:
    return target.best(seen.page, seen.within.ref if seen.within else None) == [seen.node]
