"""Texts and lists that every demonstration's page had, from which a value may have been taken."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from skilllab.core.screen import Listing, Snapshot, Target
from skilllab.core.screen.records import plain_classes, repeats
from skilllab.core.screen.traits import kind_of_trait, traits_of, values_of
from skilllab.core.screen.tree import FIELDS, Node, Tree
from skilllab.core.values import Json
from skilllab.synthesis.screen.lists import Guess, learn_listing, path_of
from skilllab.synthesis.screen.patterns import Sighting, learn_target

MOST_READINGS = 60
MOST_LISTINGS = 12
LONG_LIST = 6
MOST_COMPARED = 200
TELLING = {"label": 8, "id": 8, "testid": 8, "field": 4, "class": 3, "row": 2, "after": 2}
"""How much more than others a shared trait says that two elements play one part."""


@dataclass(frozen=True)
class Reading:
    target: Target
    texts: list[str]

    @property
    def cost(self) -> float:
        """Text that is found by its place, or by the text beside it in a list, may be chance."""
        kinds = {kind_of_trait(trait) for group in self.target.needs for trait in group}
        return 1.0 if kinds & {"place", "order"} else 0.5 if "row" in kinds else 0


def readings(
    snapshots: Sequence[Snapshot], fits: Callable[[int, str], bool] = lambda *_: True
) -> list[Reading]:
    """The elements that are on every page with a text that `fits` that page's number."""
    pools = []
    for at, page in enumerate(snapshots):
        pool = defaultdict(list)
        for node in _readable(page.tree):
            if fits(at, node.reading):
                pool[node.tag].append(node)
        if not pool:
            return []
        pools.append(pool)
    firsts = sorted((n for each in pools[0].values() for n in each), key=lambda node: node.at)
    found: dict[Target, Reading] = {}
    for first in firsts[:MOST_COMPARED]:
        nodes = [first, *(_most_like(first, pool[first.tag]) for pool in pools[1:])]
        sightings = [Sighting(page, n) for page, n in zip(snapshots, nodes, strict=True) if n]
        if len(sightings) == len(snapshots) and (target := learn_target(sightings, reading=True)):
            found[target] = Reading(target, [seen.node.reading for seen in sightings])
        if len(found) == MOST_READINGS:
            break
    return sorted(found.values(), key=lambda reading: reading.cost)


def _readable(tree: Tree) -> list[Node]:
    """Without the items of long lists, which are read as records."""
    if _readable not in tree.memo:
        nodes = list(_with_text(tree))
        builds = [(path_of(node), plain_classes(node)[:1]) for node in nodes]
        counts = Counter(builds)
        tree.memo[_readable] = [
            node
            for node, build in zip(nodes, builds, strict=True)
            if counts[build] <= LONG_LIST or values_of(node, "label") or "id" in node.props
        ]
    readable: list[Node] = tree.memo[_readable]
    return readable


def _with_text(tree: Tree) -> Iterator[Node]:
    """Fields, the smallest elements with text, and those whose letters are split among children."""
    for node in tree:
        if not node.tag or len(node.span) > 40:
            continue
        children = list(node.children)
        is_split = len(children) > 1 and all(len(child.span) == 1 for child in children)
        is_whole = node.own_text or is_split or any(not child.tag for child in children)
        if node.role in FIELDS or (is_whole and node.text):
            yield node


def _most_like(model: Node, nodes: Sequence[Node]) -> Node | None:
    if len(nodes) < 2:
        return next(iter(nodes), None)
    weights = {trait: TELLING.get(kind_of_trait(trait), 1) for trait in traits_of(model)}

    def likeness(node: Node) -> int:
        return sum(map(weights.__getitem__, traits_of(node) & traits_of(model)))

    return max(nodes[:MOST_COMPARED], key=likeness)


def listings(snapshots: Sequence[Snapshot]) -> list[tuple[Listing, list[list[dict[str, Json]]]]]:
    """The lists that are on every page, each with its records on each."""
    groups = [{rows[0]: rows for rows in islice(repeats(p.tree), MOST_COMPARED)} for p in snapshots]
    found: dict[Listing, list[list[dict[str, Json]]]] = {}
    for model in sorted(groups[0], key=lambda row: -len(groups[0][row]))[:MOST_LISTINGS]:
        alike = ([row for row in each if path_of(row) == path_of(model)] for each in groups)
        firsts = [row for rows in alike if (row := _most_like(model, rows))]
        if len(firsts) < len(snapshots):
            continue
        sightings = [Sighting(page, row) for page, row in zip(snapshots, firsts, strict=True)]
        guess = Guess([each[row] for each, row in zip(groups, firsts, strict=True)])
        if listing := learn_listing(sightings, guess):
            found[listing] = [listing.records(page) for page in snapshots]
    return list(found.items())
