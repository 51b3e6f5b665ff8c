"""Finding the list that an element belongs to."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from skilllab.core.screen import Listing
from skilllab.core.screen.listing import looks_of
from skilllab.core.screen.pattern import Pattern, family_of
from skilllab.core.screen.records import (
    fields_of,
    is_header,
    is_repeated,
    plain_classes,
    row_around,
    rows_by_tag,
)
from skilllab.core.screen.traits import short_name, traits_of
from skilllab.core.screen.tree import Node, remembered
from skilllab.synthesis.screen.patterns import (
    Sighting,
    first_tier,
    needs_against,
    of_kinds,
    outline_of,
    sample,
    shared_name,
    shared_traits,
    unlike,
)

HIGHEST_RISE = 7
LARGEST_CARD = 80
LISTED = re.compile(r"card|item|result|list|tile|entry|row", re.IGNORECASE)


@dataclass(frozen=True)
class Guess:
    """That a list is made of these items on each page, with their rows so far above them."""

    items: Sequence[Sequence[Node]]
    rise: int = 0
    complete: bool = False


@remembered
def path_of(node: Node) -> str:
    return f"{path_of(parent)}/{node.tag}" if (parent := node.parent) else node.tag


def raised(node: Node, rise: int) -> Node | None:
    line = [node, *node.ancestors]
    return line[rise] if rise < len(line) - 1 else None


def is_lone_card(node: Node) -> bool:
    """Whether it looks like all that a search has left of a list."""
    parent = node.parent
    if not parent or node.role or len(node.span) > LARGEST_CARD:
        return False
    marks = " ".join((*node.classes, *parent.classes, parent.props.get("id", "")))
    is_alone = len(parent.span) == len(node.span) + 1
    return is_alone and bool(LISTED.search(marks)) and len(fields_of(node)) > 1


def row_texts(node: Node) -> tuple[str, ...]:
    """What the record around an element says, even if it is the only one."""
    row = row_around(node) or next(filter(is_lone_card, node.ancestors), None)
    return tuple(part.text for part in fields_of(row).values()) if row else ()


def guesses(sightings: Sequence[Sighting]) -> Iterator[Guess]:
    """From the narrowest: the rows at each height, all elements in like places, all of the role."""
    nodes = [seen.node for seen in sightings]
    name = shared_name(nodes)
    for rise in range(HIGHEST_RISE):
        rows = [row for node in nodes if (row := raised(node, rise))]
        if len(rows) < len(nodes) or len({row.tag for row in rows}) > 1:
            break
        if any(map(is_repeated, rows)) or all(map(is_lone_card, rows)):
            found = [_counterparts(*pair, name) for pair in zip(nodes, rows, strict=True)]
            items = [[item for item in each if item] for each in found]
            yield Guess(items, rise, complete=all(map(all, found)))
            cousins = [_cousins(node, name) for node in nodes]
            if rise and sum(map(len, cousins)) > sum(map(len, items)):
                yield Guess(cousins, rise)
    yield Guess([_cousins(node, None) for node in nodes])
    classes = set.intersection(*(set(plain_classes(node)) for node in nodes))
    if family_of(nodes[0].role) != "other":
        yield Guess([[n for n in node.tree if n.role == node.role] for node in nodes])
    elif classes or nodes[0].tag not in ("div", "span"):
        alike = (node.tree.tagged(node.tag) for node in nodes)
        yield Guess([[n for n in each if classes.issubset(n.classes)] for each in alike])


def _cousins(node: Node, name: str | None) -> list[Node]:
    alike = (n for n in node.tree.tagged(node.tag) if n.depth == node.depth)
    return [n for n in alike if path_of(n) == path_of(node) and name in (None, short_name(n))]


def _counterparts(node: Node, row: Node, name: str | None) -> list[Node | None]:
    """In each row like this one, the element that plays this one's part."""
    assert row.parent
    rows = [other for other in rows_by_tag(row.parent)[row.tag] if not is_header(other)]
    rows = [other for other in rows if other is row or is_repeated(other) == is_repeated(row)]
    if row is node:
        return list(rows)
    tree, depth = node.tree, node.depth
    alike = [
        [tree[at] for at in tree.places(tree.tags, {node.tag}, r.span) if tree.depths[at] == depth]
        for r in rows
    ]
    namesakes = [[other for other in each if short_name(other) == name] for each in alike]
    if sum(map(bool, namesakes)) > 1:
        alike = namesakes

    def likeness(other: Node) -> int:
        return len(traits_of(other) & traits_of(node))

    return [max(each, key=likeness) if len(each) > 1 else next(iter(each), None) for each in alike]


def learn_listing(sightings: Sequence[Sighting], guess: Guess) -> Listing | None:
    items = [item for each in guess.items for item in sample(each)]
    row = raised(sightings[0].node, guess.rise)
    if not row or not all(guess.items):
        return None
    has_twins = any(len(each) > 1 for each in guess.items) or len(sightings) > 1
    is_control = family_of(row.role) == "other" and sightings[0].node.role == "button"
    name = shared_name(items) if guess.rise and (has_twins or is_control) else None
    outline = outline_of(items, name)
    if outline is None:
        return None
    traits = shared_traits(items)
    unsteady = ["row", "place", "after"] + ([] if has_twins else ["word", "href", "id", "titled"])
    traits -= set(of_kinds(traits, unsteady))
    traits -= {t for t in of_kinds(traits, ["order"]) if t.startswith(f"order:{guess.rise} ")}
    rivals: list[Node] = []
    for seen, members in zip(sightings, map(set, guess.items), strict=True):
        namesakes = outline.namesakes(seen.page.tree, outline.kin(seen.page.tree, seen.span))
        rivals += sample([node for node in namesakes if node not in members])
    needs = needs_against(traits, rivals)
    if name is None and not needs and outline.role in ("", "link", "button"):
        own = first_tier(traits, [("class",)]) if not outline.role else ()
        needs = (own,) if own else ()
    item = Pattern(**dict(outline) | {"needs": needs, "unlike": unlike(outline, sightings)})
    listing = Listing(
        item=item, rise=guess.rise, row_tag=row.tag, row_role=row.role, complete=guess.complete
    )
    looks = looks_of(listing.records(sightings[0].page))
    return listing.model_copy(update={"fields": tuple(looks.items())})
