"""The value of an expression, given what a run knows so far."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from itertools import product
from operator import itemgetter

from skilllab.core.errors import StepError
from skilllab.core.program import expressions as e
from skilllab.core.program.formats import number_of, text_of
from skilllab.core.program.functions import FUNCTIONS, plain
from skilllab.core.program.outcome import leaves
from skilllab.core.program.tree import inputs_in
from skilllab.core.program.wording import phrase
from skilllab.core.screen.changes import masked
from skilllab.core.screen.listing import AROUND
from skilllab.core.screen.snapshot import Snapshot
from skilllab.core.values import Json, brief

ABSENT = ("no_match", "target_missing", "target_unavailable")
"""The codes of errors which only say that something is not there."""

MAX_COMPARED = 500

TieBreak = Callable[[Sequence[Json]], Json]


@dataclass
class Frame:
    inputs: Mapping[str, Json]
    stored: dict[str, tuple[Json, ...]] = field(default_factory=dict)
    """All the values that each name has had."""
    page: Snapshot | None = None
    break_tie: TieBreak = itemgetter(0)

    @property
    def latest(self) -> dict[str, Json]:
        return {name: values[-1] for name, values in self.stored.items()}

    @property
    def items_in_hand(self) -> dict[str, Json]:
        return {name: v for name, v in self.latest.items() if isinstance(v, str | int | float)}

    def store(self, name: str | None, value: Json) -> None:
        if name:
            self.stored[name] = (*self.stored.get(name, ()), value)

    def value(self, expr: e.Expr, it: Json = None) -> Json:
        match expr:
            case e.Get(key=key):
                key = key if isinstance(key, str | int) else self.value(key, it)
                return get(self.value(expr.of, it), key)
            case e.Var(name="it"):
                return it
            case e.Var():
                values = self.stored.get(expr.name, ())
                return list(values) if expr.every else values[-1] if values else None
            case e.Const():
                return expr.value
            case e.Input():
                return self.inputs.get(expr.name)
            case e.Apply():
                return FUNCTIONS[expr.function]([self.value(arg, it) for arg in expr.args])
            case e.Build():
                return {key: self.value(part, it) for key, part in expr.fields.items()}
            case e.When():
                return self.value(expr.then if self.holds(expr.test, it) else expr.otherwise, it)
            case e.Where():
                return [r for r in self.candidates(expr, it) if self.value(expr.test, r)]
            case e.Each():
                return [self.value(expr.value, record) for record in self.items(expr.records, it)]
            case e.Pick():
                return self.pick(expr, it)
            case e.Top():
                return self.top(expr, it)
            case e.Best():
                records = self.items(expr.records, it)
                return extremes(records, [self.value(expr.by, r) for r in records], expr.rule)
            case e.Element():
                return self.element(expr, it)
            case e.Read():
                return expr.target.read(self.page_of(expr))
            case e.Records():
                return expr.listing.records(self.page_of(expr))
            case e.Shows():
                return masked(expr.text) in messages(self.page_of(expr))
            case e.Found():
                outcome = self.attempt(expr.of, it)
                if isinstance(outcome, StepError):
                    return outcome.code not in ABSENT
                return outcome not in (None, [])
            case e.Unknown():
                raise StepError("ambiguous", "What was meant here is not known.")
            case e.Either():
                return self.agreed(expr, it)

    def needed(self, expr: e.Expr, it: Json = None) -> Json:
        value = self.value(expr, it)
        if value is None:
            raise StepError("no_match", f"There is no value for {phrase(expr)}.")
        return value

    def holds(self, test: e.Expr, it: Json = None) -> bool:
        value = self.value(test, it)
        if value is None:
            raise StepError("postcondition", f"There is no telling whether {phrase(test)}.")
        return bool(value)

    def items(self, expr: e.Expr, it: Json = None) -> list[Json]:
        items = self.needed(expr, it)
        if not isinstance(items, list):
            raise StepError("postcondition", f"{phrase(expr)} is not a list: {brief(items)}")
        return items

    def candidates(self, where: e.Where, it: Json) -> list[Json]:
        """On a page, only the records that show the text that is sought need be made."""
        match where.records, where.test:
            case e.Records() as records, e.Apply(
                function="equals" | "spells" | "mentions" | "contains" | "starts" | "ends",
                args=(e.Get(of=e.Var(name="it"), key=str(key)), e.Input() | e.Const() as sought),
            ) if key.split(" ")[0] not in AROUND and isinstance(text := self.value(sought), str):
                return records.listing.records(self.page_of(records), containing=plain(text))
        return self.items(where.records, it)

    def attempt(self, expr: e.Expr, it: Json = None) -> Json:
        """The value, or the error that stood in its way."""
        try:
            return self.value(expr, it)
        except StepError as error:
            return error

    def page_of(self, expr: e.OnPage) -> Snapshot:
        page: Snapshot | None = self.value(e.Var(name=expr.seen)) if expr.seen else self.page
        if page is None:
            raise StepError("target_missing", "The page that is meant was never seen.")
        return page

    def element(self, expr: e.Element, it: Json) -> Json:
        page = self.page_of(expr)
        record = self.needed(expr.within, it) if expr.within else {}
        ref = expr.target.locate(page, within=get(record, "ref"))
        return {"text": page.text(ref), **record, "ref": ref}

    def pick(self, pick: e.Pick, it: Json) -> Json:
        records = self.items(pick.records, it)
        if pick.by and pick.rule == "nth":
            place = int(number_of(self.value(pick.by, it)) or 0)
            records = records[place - 1 : place] if place > 0 else []
        elif pick.by:
            records = extremes(records, [self.value(pick.by, r) for r in records], pick.rule)
        if not records:
            raise self.nothing(pick, it)
        if pick.rule == "only" and any(record != records[0] for record in records):
            several = f"{len(records)} of {phrase(pick.records, self.inputs)}"
            message = f"One was expected, but there are {several}."
            raise StepError("ambiguous", message, self.shown(records))
        if pick.rule in ("lowest", "highest"):
            return self.break_tie(records)
        return records[-1 if pick.rule == "last" else 0]

    def top(self, top: e.Top, it: Json) -> list[Json]:
        records = self.items(top.records, it)
        count = number_of(self.needed(top.count, it)) if top.count else len(records)
        if count is None or count < 0 or count % 1:
            raise StepError("invalid_input", f"There is no taking {count} records.")
        keys = [self.value(top.by, record) for record in records]
        places = ranked(range(len(records)), keys, top.rule)[: int(count)]
        return [records[at] for at in (places if top.in_rank_order else sorted(places))]

    def nothing(self, pick: e.Pick, it: Json) -> StepError:
        if isinstance(pick.records, e.Best):
            return self.nothing(pick.model_copy(update={"records": pick.records.records}), it)
        where = pick.records if isinstance(pick.records, e.Where) else None
        source = where.records if where else pick.records
        records, name = self.items(source, it), phrase(source, self.inputs)
        if not records:
            message = f"There is nothing to choose from in {name}."
        elif where:
            test = phrase(where.test, {**self.items_in_hand, **self.inputs})
            message = f"Among {name} ({len(records)}), none fits: {test}."
        else:
            message = f"There is no such thing as {phrase(pick, self.inputs)}."
        given = [text_of(self.inputs.get(key)) for key in inputs_in(where)]
        closest = sorted(records[:MAX_COMPARED], key=lambda record: -likeness(record, given))
        return StepError("no_match", message, self.shown(closest))

    def shown(self, records: Sequence[Json]) -> list[str]:
        return [
            self.page.describe(ref)
            if self.page and isinstance(ref := get(record, "ref"), int) and self.page.has(ref)
            else brief(record, 120)
            for record in records[:5]
        ]

    def agreed(self, either: e.Either, it: Json) -> Json:
        outcomes = [self.attempt(option, it) for option in either.options]
        if all(isinstance(outcome, StepError) for outcome in outcomes):
            raise outcomes[0]
        if all(identity(outcome) == identity(outcomes[0]) for outcome in outcomes):
            return outcomes[0]
        raise StepError(
            "ambiguous",
            f"The demonstrations left this open, and here it matters: {either.about}? "
            "Answer the skill's question, or add a demonstration.",
            [
                f"{phrase(option)}: {'nothing' if isinstance(got, StepError) else brief(got)}"
                for option, got in zip(either.options, outcomes, strict=True)
            ],
        )


def messages(page: Snapshot) -> dict[str, str]:
    """Each text of a page, by its form with the numbers masked."""
    return {masked(text): text.strip() for text in page.tree.texts}


def get(value: Json, key: Json) -> Json:
    if isinstance(value, dict):
        return value.get(text_of(key))
    if isinstance(value, list) and isinstance(key, int) and -len(value) <= key < len(value):
        return value[key]
    return None


def likeness(record: Json, texts: Sequence[str]) -> float:
    pairs = product(map(text_of, leaves(record)), texts)
    return max((SequenceMatcher(None, a[:100], b[:100]).quick_ratio() for a, b in pairs), default=0)


def identity(value: Json) -> Json:
    """An element is the same whichever fields its record was given."""
    if isinstance(value, list):
        return list(map(identity, value))
    return ref if isinstance(ref := get(value, "ref"), int) else value


def extremes(records: Sequence[Json], keys: Sequence[Json], rule: str) -> list[Json]:
    """The records with the lowest or highest key. One with no key does not compete."""
    try:
        best = (min if rule == "lowest" else max)(key for key in keys if key is not None)
    except (TypeError, ValueError):
        return []
    return [record for record, key in zip(records, keys, strict=True) if key == best]


def ranked(places: Sequence[int], keys: Sequence[Json], rule: str) -> list[int]:
    """From the lowest key or from the highest. One with no key does not compete."""
    keyed = [pair for pair in zip(places, keys, strict=True) if pair[1] is not None]
    try:
        return [at for at, _ in sorted(keyed, key=itemgetter(1), reverse=rule == "highest")]
    except TypeError:
        raise StepError("postcondition", f"These cannot be ranked: {brief(keys)}") from None
