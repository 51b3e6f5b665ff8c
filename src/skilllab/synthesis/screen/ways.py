"""Every way to say which element the demonstrations acted on."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from skilllab.core.screen import Listing, Snapshot, Target
from skilllab.core.screen.pattern import family_of
from skilllab.core.screen.records import class_word, is_repeated, row_around
from skilllab.core.screen.traits import WORDED, kind_of_trait, short_name
from skilllab.core.screen.tree import Node
from skilllab.core.values import Json
from skilllab.synthesis.screen.lists import guesses, learn_listing
from skilllab.synthesis.screen.patterns import (
    POSITIONAL,
    Sighting,
    learn_target,
    of_kinds,
    shared_traits,
)

MOST_LISTS = 5
PLACED = 3.5
"""The cost of a list that only its position tells from others, such as one row's buttons."""


@dataclass(frozen=True)
class Way:
    """One fixed element, or an element within a record that is yet to be explained."""

    target: Target
    cost: float
    """0 for a control with a name of its own. From 1, it leans on a row's text or a position."""
    listing: Listing | None = None
    records: list[list[dict[str, Json]]] = field(default_factory=list)
    chosen: list[int] = field(default_factory=list)

    @property
    def words(self) -> tuple[str, ...]:
        """The page's text that the target relies on."""
        needed = (trait.partition(":") for group in self.target.needs for trait in group)
        texts = [text for kind, _, text in needed if kind in WORDED or kind == "row"]
        return (self.target.name, *texts) if self.target.name else tuple(texts)


def kind_of(snapshot: Snapshot, ref: int) -> tuple[str, str]:
    """What an element has in common with its peers in any demonstration, and its name."""
    node = snapshot.node(ref)
    shape = f"{node.tag}.{class_word(node)}" if family_of(node.role) == "other" else node.role
    return shape, short_name(node) or _markup(node)


def _markup(node: Node) -> str:
    """What stands for the name of an icon: its id, or its class and the mark of what holds it."""
    marks = [part.props.get("id") or class_word(part) for part in [node, *node.ancestors][:2]]
    return str(node.props.get("id") or " ".join(filter(None, marks)))


def ways(
    examples: Sequence[tuple[Snapshot, int]], *, reading: bool = False, lists: bool = True
) -> list[Way]:
    """The ways that fit every example, best first. With `reading`, the element's text is data.

    Ways through `lists` are far slower to find.
    """
    sightings = [Sighting(page, page.node(ref)) for page, ref in examples]
    if _are_different_icons([seen.node for seen in sightings]):
        return []
    found = []
    if target := learn_target(sightings, reading=reading):
        found.append(Way(target, _cost(target, sightings)))
    tried = set()
    for guess in guesses(sightings) if lists else ():
        listing = learn_listing(sightings, guess)
        way = listing and _way_through(listing, sightings, len(found), reading=reading)
        if way and (key := tuple(r["ref"] for each in way.records for r in each)) not in tried:
            tried.add(key)
            found.append(way)
        if len(tried) == MOST_LISTS:
            break
    return sorted(found, key=lambda way: way.cost)


def _are_different_icons(nodes: Sequence[Node]) -> bool:
    """Bare elements with nothing of their own in common are not one step, wherever they are."""
    if any(node.role or short_name(node) or not _markup(node) for node in nodes):
        return False
    is_numbered = _has_number(_markup(nodes[0]))
    return not is_numbered and not of_kinds(shared_traits(nodes), ("id", "class", "icon", "title"))


def _has_number(text: str) -> bool:
    return any(map(str.isdigit, text))


def _cost(target: Target, sightings: Sequence[Sighting]) -> float:
    kinds = {kind_of_trait(trait) for group in target.needs for trait in group}
    nodes = [seen.node for seen in sightings]
    if kinds & {"place", "order"}:
        return 2
    if "row" in kinds:
        return 1
    if len(nodes) == 1 and _has_number(target.name or "") and row_around(nodes[0]):
        return 1.5  # such as "Buy for $65", which one sight cannot show to be fixed
    is_listed = any(is_repeated(node) or row_around(node) for node in nodes)
    name_varies = len(set(map(short_name, nodes))) > 1
    return 1.5 if name_varies and is_listed and "label" not in kinds else 0


def _way_through(
    listing: Listing, sightings: Sequence[Sighting], rank: int, *, reading: bool
) -> Way | None:
    records = [listing.records(seen.page) for seen in sightings]
    chosen, inside = [], []
    for seen, each in zip(sightings, records, strict=True):
        places = {record["ref"]: at for at, record in enumerate(each)}
        row = next((n for n in (seen.node, *seen.node.ancestors) if n.ref in places), None)
        if row is None:
            return None
        chosen.append(places[row.ref])
        inside.append(Sighting(seen.page, seen.node, row))
    first = sightings[0].node
    is_data = listing.item.name is None and (first.role != "button" or _has_number(first.name))
    target = learn_target(inside, reading=reading or (is_data and listing.rise > 0))
    is_placed = any(kind_of_trait(t) in POSITIONAL for group in listing.item.needs for t in group)
    cost = 0.5 + rank / 20 + PLACED * is_placed
    return Way(target, cost, listing, records, chosen) if target else None
