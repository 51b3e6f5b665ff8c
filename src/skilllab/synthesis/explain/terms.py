"""The values and the lists that are at hand in a situation."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, partial

from skilllab.core.errors import StepError
from skilllab.core.program import expressions as e
from skilllab.core.program.formats import text_of
from skilllab.core.program.frame import get
from skilllab.core.program.functions import FUNCTIONS
from skilllab.core.program.lines import form_of
from skilllab.core.program.outcome import leaves
from skilllab.core.program.tree import rewrite
from skilllab.core.values import Json
from skilllab.synthesis.situation import Situation

MAX_DEPTH = 4
MAX_FIELDS = 60
RECENT_RESULTS = 4


@dataclass(frozen=True, eq=False)
class Term:
    """An expression with its value on each occasion."""

    expr: e.Expr
    values: tuple[Json, ...]
    cost: float
    name: str
    input: str | None = None
    """The input that it comes from."""
    given: bool = False
    """It is an input or an item: a thing to look for, rather than something found."""

    def through(self, function: str, *args: Json, cost: float, at: int = 0) -> "Term":
        """A function of it, with constant arguments. It goes in at place `at` among them."""
        run, before, after = FUNCTIONS[function], args[:at], args[at:]
        values = tuple(run([*before, value, *after]) for value in self.values)
        expr = e.apply(function, *before, self.expr, *after)
        return Term(expr, values, self.cost + cost, self.name, self.input, self.given)

    def field(self, key: str | int, cost: float = 0.01) -> "Term":
        values = tuple(get(value, key) for value in self.values)
        name = key if isinstance(key, str) else self.name
        expr = e.Get(of=self.expr, key=key)
        return Term(expr, values, self.cost + cost, name, self.input, self.given)

    @cached_property
    def known(self) -> list[Json]:
        return [value for value in self.values if value is not None]

    @cached_property
    def whole(self) -> bool:
        return len(self.known) == len(self.values)

    @cached_property
    def types(self) -> set[type]:
        return set(map(type, self.known))

    def has(self, kind: type | tuple[type, ...]) -> bool:
        return bool(self.types) and all(issubclass(own, kind) for own in self.types)

    @cached_property
    def scalar(self) -> bool:
        return self.has((str, int, float))

    @cached_property
    def varies(self) -> bool:
        return any(value != self.values[0] for value in self.values)

    @cached_property
    def signature(self) -> str:
        return repr(self.values)

    @cached_property
    def contents(self) -> set[str]:
        """Every text and number within its first value."""
        return {text_of(leaf) for leaf in leaves(self.values[0])}


def parts_of(term: Term, keys: Sequence[Term] = (), depth: int = 0) -> Iterator[Term]:
    """A term and the fields within it. An object may be keyed by the value of one of `keys`."""
    yield term
    if depth == MAX_DEPTH:
        return
    if term.has(list) and all(len(items) == 1 and get(items[0], "@type") for items in term.known):
        yield from parts_of(term.field(0), keys, depth + 1)
    objects = [value for value in term.values if isinstance(value, dict)]
    names = list(dict.fromkeys(name for value in objects for name in value))
    for key in (key for key in keys if key.values[0] in names):
        values = tuple(map(get, term.values, key.values))
        if all(value is not None for value in values):
            expr = e.Get(of=term.expr, key=key.expr)
            yield from parts_of(replace(term, expr=expr, values=values), keys, depth + 1)
            names = [name for name in names if name not in map(text_of, key.values)]
    for name in names[:MAX_FIELDS]:
        yield from parts_of(term.field(name), keys, depth + 1)


@lru_cache(maxsize=16)
def terms_of(situation: Situation) -> list[Term]:
    """Inputs, items and results with all their fields, the nearest to the user first."""
    scope, cases = situation.scope, situation.cases
    terms: list[Term] = []
    for name in scope.inputs:
        values = tuple(case.trace.inputs.get(name) for case in cases)
        terms += parts_of(Term(e.Input(name=name), values, 0, name, name, given=True))
    keys = [term for term in terms if term.has(str)]
    shared = (scope.inputs, *(case.trace for case in cases))
    groups = ((scope.items, 0.5), (scope.results, 1.0), (scope.earlier[-RECENT_RESULTS:], 1.2))
    for names, cost in groups:
        for name in reversed(names):
            values = tuple(case.stored.get(name, (None,))[-1] for case in cases)
            root = Term(e.Var(name=name), values, cost, name, given=names is scope.items)
            key = (name, cost, shared, *map(id, values))
            terms += situation.task.recall(key, partial(list, parts_of(root, keys)))
    return terms


@lru_cache(maxsize=16)
def lists_of(situation: Situation) -> list[Term]:
    """Every list at hand, with those that a loop gathered over its turns."""
    terms = terms_of(situation)
    found = [term for term in terms if term.has(list)]
    found += [
        term.through("entries", cost=0.3)
        for term in terms
        if term.has(dict) and all(map(is_table, term.known))
    ]
    found += [lines for term in terms if not term.given and (lines := lines_in(term))]
    found += [inner for outer in found if not outer.given for inner in lists_within(outer)]
    return found + [term for name in situation.scope.gathered for term in gathered(situation, name)]


def gathered(situation: Situation, name: str) -> Iterator[Term]:
    """All the results of a tool, and then each of their lists, end to end."""
    every = e.Var(name=name, every=True)
    results = situation.values(every)
    yield Term(every, results, 1.6, name)
    each = Term(e.IT, tuple(result for some in results for result in some), 0, name)
    for part in parts_of(each):
        if part.has(list):
            expr = e.apply("flatten", e.Each(records=every, value=part.expr))
            yield Term(expr, situation.values(expr), 1.6, part.name)


@lru_cache(maxsize=256)
def lines_in(term: Term) -> Term | None:
    """A text as records, if it has one to a line."""
    if not term.has(str) or not any("\n" in text for text in term.known):
        return None
    with suppress(StepError):
        form = form_of(term.known)
        return term.through("lines", form, cost=0.3) if form else None
    return None


def lists_within(outer: Term) -> Iterator[Term]:
    """The records that each record holds, such as the rooms of all the hotels."""
    first = get(outer.known[0], 0)
    for key, part in first.items() if isinstance(first, dict) and outer.whole else ():
        if isinstance(get(part, 0), dict):
            expr = e.apply("flatten", e.Each(records=outer.expr, value=e.Get(of=e.IT, key=key)))
            values = (FUNCTIONS["flatten"]([[get(r, key) for r in rs]]) for rs in outer.values)
            yield Term(expr, tuple(values), outer.cost + 0.6, key)


def is_table(value: dict[str, Json]) -> bool:
    """Whether an object holds like things by key."""
    shapes = {tuple(part) if isinstance(part, dict) else type(part) for part in value.values()}
    return len(value) > 1 and len(shapes) == 1 and shapes != {str}


def distinct(terms: Sequence[Term]) -> list[Term]:
    """Without echoes: of results that equal a cheaper term, only that one is kept."""
    seen: set[str] = set()
    kept = []
    for term in sorted(terms, key=lambda term: term.cost):
        if term.input or term.signature not in seen or term.has(bool):
            kept.append(term)
        seen.add(term.signature)
    return kept


def nearest(terms: Sequence[Term], most: int) -> list[Term]:
    """All the inputs, and so many of the others: as many items as results, the latest first."""
    items = [term for term in terms if term.given and not term.input][: most // 2]
    results = [term for term in terms if not term.given][: most - len(items)]
    return distinct([*(term for term in terms if term.input), *items, *results])


def of_record(expr: e.Expr, record: e.Expr) -> e.Expr:
    """An expression about `it`, made to be about one record."""
    return rewrite(expr, lambda node: record if node == e.IT else node)
