"""Which element an action was aimed at."""

from collections.abc import Iterator, Sequence
from math import inf

from skilllab.core.action import READS
from skilllab.core.program import expressions as e
from skilllab.core.program.frame import get
from skilllab.core.program.functions import mentions, plain
from skilllab.core.program.outcome import leaves
from skilllab.core.program.tree import inputs_in, names_in, walk
from skilllab.core.screen import Snapshot
from skilllab.core.screen.changes import masked
from skilllab.core.screen.records import OF_ROW
from skilllab.core.values import Json
from skilllab.synthesis.explain.choices import which_record
from skilllab.synthesis.explain.filters import NEAR
from skilllab.synthesis.explain.guess import Guess, contenders
from skilllab.synthesis.explain.ranks import runners_up
from skilllab.synthesis.explain.terms import Term, terms_of
from skilllab.synthesis.screen import Way, row_texts, ways
from skilllab.synthesis.situation import Case, Situation

CERTAIN = 0.5
OWN_ROW = 1.0
"""What it saves that the element is in a row which the program already has in hand."""
IN_NAMED_ROW = 2.0
"""The one row that a search left had the name sought. The next search may leave another."""
BY_ROW_FIELDS = 2.0
"""Choosing among all controls is a last resort: one within a chosen row outlasts a redesign."""


def element_guesses(situation: Situation, refs: Sequence[int]) -> list[Guess]:
    """The rival explanations under the best of the ways to describe the element."""
    pages = [case.trace.page(case.at) for case in situation.cases]
    examples = list(zip(pages, refs, strict=True))
    reading = all(case.at < case.end and case.event.verb in READS for case in situation.cases)
    if not reading and (named := in_the_row_named(situation, examples)):
        return [named]
    best: list[Guess] = []
    for lists in (False, True):
        for way in ways_to(situation, examples, lists, reading=reading):
            guesses = contenders(by_way(situation, way, refs))
            if guesses and (not best or guesses[0].cost < best[0].cost):
                best = guesses
            is_own_row = bool(best) and best[0].cost == way.cost - OWN_ROW
            if is_own_row or (best and not lists and best[0].cost < CERTAIN and not situation.idle):
                return best
    return best


def in_the_row_named(
    situation: Situation, examples: Sequence[tuple[Snapshot, int]]
) -> Guess | None:
    """If a search left one row, which has the name among other words, a run's row must too."""
    rows = [row_texts(page.node(ref)) for page, ref in examples]
    if not all(rows) or holds_an_input(situation, rows):
        return None
    for term in (term for term in terms_of(situation) if term.input):
        is_name = all(isinstance(v, str) and any(map(str.isalpha, v)) for v in term.values)
        if not (is_name and all(map(mentions, map(" ".join, rows), term.values))):
            continue
        for way in ways_to(situation, examples):
            if way.listing and way.listing.rise and {*map(len, way.records)} == {1}:
                test = naming_test([records[0] for records in way.records], term)
                named = e.Where(records=e.Records(listing=way.listing), test=test)
                within = e.Pick(records=named, rule="only")
                return Guess(e.Element(target=way.target, within=within), way.cost)
    return None


def naming_test(rows: Sequence[dict[str, Json]], name: Term) -> e.Expr:
    """The row mentions the name. If just the same words stood around it each time, they must."""
    test = e.apply("mentions", e.Get(of=e.IT, key="text"), name.expr)
    for key in sorted(rows[0], key=lambda key: len(plain(rows[0][key]))) if name.varies else ():
        pairs = zip(rows, name.values, strict=True)
        cuts = [plain(row.get(key)).partition(plain(value)) for row, value in pairs]
        frames = {(masked(before), bool(found), masked(after)) for before, found, after in cuts}
        before, found, after = cuts[0]
        if found and len(frames) == 1:
            framed = e.apply("concat", before, name.expr, after)
            return e.apply("and", test, e.apply("reads_like", e.Get(of=e.IT, key=key), framed))
    return test


def ways_to(
    situation: Situation,
    examples: Sequence[tuple[Snapshot, int]],
    lists: bool = True,
    *,
    reading: bool = False,
) -> list[Way]:
    key = ("ways", lists, reading, *((id(page), ref) for page, ref in examples))
    return situation.task.recall(key, lambda: ways(examples, lists=lists, reading=reading))


def by_way(situation: Situation, way: Way, refs: Sequence[int]) -> Iterator[Guess]:
    if way.listing is None:
        if not names_a_passing_row(situation, way):
            cost = 2 * way.cost + 5 * leans_on_data(situation, way.words)
            cost = max(cost, IN_NAMED_ROW * is_in_named_row(situation, refs))
            yield Guess(e.Element(target=way.target), cost)
        return
    records = e.Records(listing=way.listing)
    for name in situation.scope.items:
        element = e.Element(target=way.target, within=e.apply("again", e.Var(name=name), records))
        is_row = all(get(case.stored[name][-1], "text") is not None for case in situation.cases)
        if is_row and [get(found, "ref") for found in situation.values(element)] == list(refs):
            yield Guess(element, way.cost - OWN_ROW)
            return
    source = Term(records, tuple(way.records), 0.6, "row")
    reach = NEAR if is_in_own_row(situation, refs) else inf
    picks = which_record(situation, source, [[at] for at in way.chosen], reach)
    picks += runners_up(situation, source, way.chosen)
    for pick in [*picks, *named_by_new_input(situation, way, records, picks)]:
        cost = way.cost + pick.cost - 0.2 * (not way.listing.rise and is_by_input(pick.expr))
        cost += BY_ROW_FIELDS * reads_row(pick.expr)
        within = with_ties_as_before(pick.expr, situation.scope.picks)
        yield Guess(e.Element(target=way.target, within=within), cost)


def is_in_own_row(situation: Situation, refs: Sequence[int]) -> bool:
    """Whether it lies in a row that is in hand, so that no far-fetched rule need find that."""

    def holds(case: Case, name: str, ref: int) -> bool:
        row = get(case.stored[name][-1], "ref")
        return any(node.ref == row for node in case.trace.page(case.at).node(ref).ancestors)

    pairs = list(zip(situation.cases, refs, strict=True))
    return any(all(holds(case, name, ref) for case, ref in pairs) for name in situation.scope.items)


def with_ties_as_before(pick: e.Expr, earlier: Sequence[e.Pick]) -> e.Expr:
    """If the first of several that fit was taken from this list before, it will do here too."""

    def form(one: e.Pick) -> object:
        match one.records:
            case e.Where(records=records, test=e.Apply(function=test, args=(field, e.Input()))):
                return records, test, field
        return one

    firsts = [form(other) for other in earlier if other.rule == "first"]
    if isinstance(pick, e.Pick) and pick.rule == "only" and form(pick) in firsts:
        return pick.model_copy(update={"rule": "first"})
    return pick


def reads_row(pick: e.Expr) -> bool:
    keys = (node.key for node in walk(pick) if isinstance(node, e.Get) and node.of == e.IT)
    return any(str(key).startswith(OF_ROW) for key in keys)


def is_by_input(pick: e.Expr) -> bool:
    """An element's own name is a plainer reason to choose it than the text around it."""
    tests = (node.test for node in walk(pick) if isinstance(node, e.Where))
    return any(inputs_in(test) or names_in(test) - {"it"} for test in tests)


def leans_on_data(situation: Situation, words: Sequence[str]) -> bool:
    """Whether the words that find the element are only an input's value in these examples."""
    return holds_an_input(situation, [words] * len(situation.cases))


def is_in_named_row(situation: Situation, refs: Sequence[int]) -> bool:
    pages = (case.trace.page(case.at) for case in situation.cases)
    rows = [row_texts(page.node(ref)) for page, ref in zip(pages, refs, strict=True)]
    return all(rows) and holds_an_input(situation, rows)


def holds_an_input(situation: Situation, texts: Sequence[Sequence[str]]) -> bool:
    """Whether one input's value is among each example's texts."""
    shown = [{plain(text).casefold() for text in some} for some in texts]
    return any(
        all(
            not words.isdisjoint(plain(leaf).casefold() for leaf in leaves(value))
            for words, value in zip(shown, term.values, strict=True)
        )
        for term in terms_of(situation)
        if term.given and not term.has(dict) and (term.input or isinstance(term.expr, e.Var))
    )


def names_a_passing_row(situation: Situation, way: Way) -> bool:
    """Whether another demonstration did the same in other rows, and never saw this one."""
    needed = (trait.partition(":") for group in way.target.needs for trait in group)
    rows = [text for kind, _, text in needed if kind == "row"]
    shown = {case.trace for case in situation.cases}
    labels = {case.event.label for case in situation.cases if case.at < case.end}
    for trace in situation.task.traces if rows else ():
        pages = [event.before for event in trace.events if event.label in labels]
        if trace not in shown and pages and not any(any(p.tree.mentions(rows[0])) for p in pages):
            return True
    return False


def named_by_new_input(
    situation: Situation, way: Way, records: e.Records, picks: Sequence[Guess]
) -> Iterator[Guess]:
    """Where no rule tells which record, an input that nobody declared may name it."""
    if not situation.task.may_invent or any(pick.cost < 2.5 for pick in picks):
        return
    rows = [some[at] for some, at in zip(way.records, way.chosen, strict=True)]
    fields = [key for key in rows[0] if key != "text" and isinstance(rows[0][key], str)]
    fields.sort(key=lambda key: not rows[0][key][:1].isalpha())
    for key in (*fields, "text"):
        names = [row.get(key) for row in rows]
        counts = [
            sum(r.get(key) == name for r in some)
            for some, name in zip(way.records, names, strict=True)
        ]
        if set(counts) == {1} and len(set(names)) > 1 and (name := situation.invent(key, names)):
            test = e.apply("equals", e.Get(of=e.IT, key=key), e.Input(name=name))
            yield Guess(e.Pick(records=e.Where(records=records, test=test), rule="only"), 2.5)
            return
