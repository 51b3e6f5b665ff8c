"""Finds the trays: places that are loaded for a call which then takes all that they hold."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from skilllab.core.program.formats import is_number
from skilllab.core.program.frame import get
from skilllab.core.program.recipes.book import Mover, Tray, Use
from skilllab.core.program.recipes.facts import QUANTITY, contents, item_of, place_of
from skilllab.core.tool import Tool
from skilllab.synthesis.recipes.changes import Change, Episode, changes_in, forget
from skilllab.synthesis.words import words_in

UNDOING = {"unload", "remove", "take", "withdraw", "retrieve", "eject", "return"}


@dataclass(frozen=True, eq=False)
class Transfer:
    """A change that only moved things from one place to another."""

    change: Change
    source: str
    target: str | None
    """None if they were thrown away."""
    items: dict[str, float]


def by_place(amounts: Mapping[str, float]) -> dict[str, dict[str, float]]:
    places: dict[str, dict[str, float]] = defaultdict(dict)
    for fact, amount in amounts.items():
        places[place_of(fact)][item_of(fact)] = amount
    return dict(places)


def transfer_of(change: Change) -> Transfer | None:
    taken, given = by_place(change.takes), by_place(change.gives)
    for source, items in taken.items():
        for target, others in given.items():
            if items == others:
                return Transfer(change, source, target, items)
    return None


def discard_of(change: Change, gauges: set[str]) -> Transfer | None:
    """The change as the emptying of a place, if it did nothing else."""
    own = change.without(gauges)
    taken = by_place(own.takes)
    if len(taken) == 1 and not (own.gives or own.sets) and not contents(own.after, *taken):
        return Transfer(change, next(iter(taken)), None, *taken.values())
    return None


def gauges_of(transfers: Sequence[Transfer]) -> set[str]:
    """What changed along with the items, such as a weight or a "ready" light."""
    ends = {place for transfer in transfers for place in (transfer.source, transfer.target)}
    return {f for transfer in transfers for f in transfer.change.changed if place_of(f) not in ends}


def learn_trays(episodes: Sequence[Episode], tools: Mapping[str, Tool]) -> tuple[Tray, ...]:
    """The trays. The calls that load and empty them are taken out of the episodes."""
    changes = changes_in(episodes)
    transfers = [transfer for change in changes if (transfer := transfer_of(change))]
    gauges = gauges_of(transfers)
    others = (change for change in changes if not transfer_of(change))
    transfers += [discard for change in others if (discard := discard_of(change, gauges))]
    moved = {transfer.change for transfer in transfers}
    work = [change for change in changes if change not in moved]
    targets = dict.fromkeys(t.target for t in transfers if t.target is not None)
    trays = [tray for place in targets if (tray := input_tray(place, transfers, work))]
    trays = [tray for tray in trays if tray.store not in {other.place for other in trays}]
    stores = {tray.store for tray in trays} | {p for c in work for p in by_place(c.takes)}
    sources = dict.fromkeys(t.source for t in transfers if t.source not in stores)
    stores -= {tray.place for tray in trays}
    trays += [tray for place in sources if (tray := output_tray(place, transfers, work, stores))]

    places = {tray.place for tray in trays}
    handling = [transfer for transfer in transfers if places & {transfer.source, transfer.target}]
    handled = {transfer.change for transfer in handling}
    for episode in episodes:
        episode.changes = [change for change in episode.changes if change not in handled]
    forget(episodes, gauges_of(handling))
    return tuple(tray.model_copy(update={"takes": ways_out(tray, trays, tools)}) for tray in trays)


def input_tray(place: str, transfers: Sequence[Transfer], work: Sequence[Change]) -> Tray | None:
    puts = [transfer for transfer in transfers if transfer.target == place]
    takes = [transfer for transfer in transfers if transfer.source == place]
    users = [change for change in work if place in by_place(change.takes)]
    store = puts[0].source
    left = {item for change in work for item in by_place(change.gives).get(place, ())}
    if (
        not users
        or any(contents(user.before, place) != by_place(user.takes)[place] for user in users)
        or any(put.source != store or len(put.items) > 1 for put in puts)
        or any(take.target not in (store, None) for take in takes)
        or not left <= {item for take in takes for item in take.items}
    ):
        return None
    tray = Tray(place=place, store=store, puts=movers(puts, loading=True), takes=movers(takes))
    used = (item for user in users for item in by_place(user.takes)[place])
    return tray if all(map(tray.put, used)) else None


def output_tray(
    place: str, transfers: Sequence[Transfer], work: Sequence[Change], stores: set[str]
) -> Tray | None:
    """A place where products wait to be collected."""
    takes = [transfer for transfer in transfers if transfer.source == place]
    store = takes[0].target
    makers = [change for change in work if place in by_place(change.gives)]
    is_plain = all(take.target == store for take in takes)
    if store in stores and is_plain and makers and all(maker.takes for maker in makers):
        return Tray(place=place, store=store, takes=movers(takes))
    return None


def movers(transfers: Sequence[Transfer], *, loading: bool = False) -> tuple[Mover, ...]:
    by_tool = defaultdict(list)
    for transfer in transfers:
        by_tool[transfer.change.use.tool].append(transfer)
    found = [mover for some in by_tool.values() for mover in movers_of(some, loading)]
    return tuple(
        sorted({repr(m): m for m in found}.values(), key=lambda m: (m.discards, m.each or 0))
    )


def movers_of(transfers: Sequence[Transfer], loading: bool) -> Iterator[Mover]:
    """How one tool's arguments say what it moves."""
    shown = [(transfer.change.use.arguments, transfer.items) for transfer in transfers]
    keys = dict.fromkeys(key for arguments, _ in shown for key in arguments)
    item = next((k for k in keys if all([given.get(k)] == list(its) for given, its in shown)), None)
    amount = next(
        (
            key
            for key in sorted(keys, key=lambda key: not QUANTITY.fullmatch(key))
            if all(
                is_number(given[key]) and [given[key]] == list(its.values())
                for given, its in shown
                if key in given
            )
        ),
        None,
    )
    sizes = {size for _, items in shown for size in items.values()}
    drains = all(
        name not in contents(t.change.after, t.source) for t in transfers for name in t.items
    )
    is_whole = drains and (sizes != {1} if item else True) and not (loading and len(sizes) == 1)
    for transfer in transfers:
        arguments = transfer.change.use.arguments
        fixed = {key: value for key, value in arguments.items() if key not in (item, amount)}
        yield Mover(
            use=Use(tool=transfer.change.use.tool, arguments=fixed),
            item=item,
            only=None if item or (is_whole and not loading) else next(iter(transfer.items)),
            amount=amount,
            each=None if amount or is_whole else min(sizes if item else transfer.items.values()),
            discards=transfer.target is None,
        )


def ways_out(tray: Tray, trays: Sequence[Tray], tools: Mapping[str, Tool]) -> tuple[Mover, ...]:
    """As shown; or as shown for a like tray; or by the tool that is named as loading's opposite."""
    if tray.takes or not tray.puts:
        return tray.takes
    put = tray.puts[0]
    for other in trays:
        if other.puts and other.puts[0].use.tool == put.use.tool:
            theirs, ours = other.puts[0].use.arguments, put.use.arguments
            differing = {key: value for key, value in ours.items() if theirs.get(key) != value}
            for take in other.takes:
                given = take.use.arguments
                if differing and all(given.get(key) == theirs.get(key) for key in differing):
                    use = Use(tool=take.use.tool, arguments=given | differing)
                    return (take.model_copy(update={"use": use}),)
    return tuple(undoing(put, tools))[:1]


def undoing(put: Mover, tools: Mapping[str, Tool]) -> Iterator[Mover]:
    verb = words_in(put.use.tool, stem=False)[:1]
    fixed = set(put.use.arguments)
    every = fixed | {key for key in (put.item, put.amount) if key}
    for tool in tools.values():
        first = words_in(tool.name, stem=False)[:1]
        keys = set(get(tool.input_schema, "properties") or ())
        is_opposite = bool(verb) and first == (f"un{verb[0]}",)
        is_twin = keys == every and fixed and put.item and not UNDOING.isdisjoint(first)
        if (is_opposite and fixed <= keys <= every and not put.only) or is_twin:
            yield Mover(
                use=Use(tool=tool.name, arguments=put.use.arguments),
                item=put.item if put.item in keys else None,
                amount=put.amount if put.amount in keys else None,
                each=put.each if put.item in keys else None,
            )
