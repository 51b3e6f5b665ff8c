"""One call or one action that every case does next."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from skilllab.core.action import MARKS, READS
from skilllab.core.program import expressions as e
from skilllab.core.program.evaluator import setting
from skilllab.core.program.frame import get
from skilllab.core.program.steps import Act, Block, CallTool, Let, Look
from skilllab.core.program.tree import inputs_in, walk
from skilllab.core.values import Json, brief
from skilllab.synthesis.explain.elements import element_guesses
from skilllab.synthesis.explain.guess import Guess, settle
from skilllab.synthesis.explain.outcomes import learn_outcome
from skilllab.synthesis.explain.terms import terms_of
from skilllab.synthesis.explain.values import explain_value
from skilllab.synthesis.replay import HARMLESS, result_of
from skilllab.synthesis.situation import Case, Situation
from skilllab.synthesis.structure.moves import Move, Progress, price
from skilllab.synthesis.trace import SETTINGS, Event
from skilllab.synthesis.words import is_identifier

GUESSED_ARGUMENT = 4.0
DRAG_SLACK = 12
"""In pixels."""


class Unexplained(Exception):
    """Says which part of a step has no explanation."""


def single(situation: Situation) -> Move | None:
    cases = situation.cases
    if any(case.at == case.end for case in cases) or len({case.event.verb for case in cases}) > 1:
        return None
    ends = tuple(case.at + 1 for case in cases)
    if cases[0].event.step.kind == "call":
        return Move(1, ends, partial(call, situation))
    return Move(1, ends, partial(action, situation, [True] * len(cases)))


def partial_actions(situation: Situation) -> Iterator[Move]:
    """An action that only some cases did, but that all of them could have done."""
    cases = situation.cases
    heads = [case.event if case.at < case.end else None for case in cases]
    for shape in dict.fromkeys(
        event.shape for event in heads if event and event.verb in (*SETTINGS, *HARMLESS)
    ):
        doing = [bool(event and event.shape == shape) for event in heads]
        groups = [doing] if not all(doing) else []
        for label in dict.fromkeys(
            event.label for event in heads if event and event.shape == shape
        ):
            named = [bool(event and event.label == label) for event in heads]
            groups += [named] * (named != doing)
        for group in groups:
            ends = tuple(case.at + does for case, does in zip(cases, group, strict=True))
            yield Move(1.3, ends, partial(action, situation, group))


def advanced(case: Case) -> Case:
    return replace(case, at=case.at + 1, done=(*case.done, case.event))


def numbered(situation: Situation, word: str) -> tuple[Situation, str]:
    scope = replace(situation.scope, serial=situation.scope.serial + 1)
    return replace(situation, scope=scope), f"{word}_{scope.serial}"


def learning_from(situation: Situation, guess: Guess) -> Situation:
    invented = sorted(inputs_in(guess.expr).difference(situation.scope.inputs))
    return situation.adding(inputs=invented) if invented else situation


def call(situation: Situation) -> Progress:
    events = situation.events
    tool = events[0].call.tool
    keys = list(dict.fromkeys(key for event in events for key in event.call.arguments))
    steps: Block = ()
    guesses: dict[str, Guess] = {}
    for key in sorted(keys, key=lambda key: not is_identifier(key)):
        if guess := argument(situation, key):
            situation = learning_from(situation, guess)
            situation, lets, guesses[key] = naming_choice(situation, guess)
            steps += lets
    if tool in situation.scope.results:
        situation, name = numbered(situation, f"earlier_{tool}")
        steps += (Let(into=name, value=e.Var(name=tool)),)
        situation = situation.storing(name, situation.values(e.Var(name=tool)), "earlier")
    step = CallTool(
        tool=tool,
        arguments={key: guesses[key].expr for key in keys if key in guesses},
        optional=tuple(key for key in guesses if None in situation.values(guesses[key].expr)),
        into=tool,
        expect=learn_outcome(events),
        read_only=all(event.call.read_only for event in events),
    )
    costs = [guess.cost for guess in guesses.values()] + [GUESSED_ARGUMENT + 1] * (
        len(guesses) < len(keys)
    )
    after = situation.storing(tool, list(map(result_of, events)), "results")
    cost = 1 + price(max(costs, default=0))
    return Progress(
        (*steps, step), cost, after.among(map(advanced, after.cases)), bool(step.expect.recovers)
    )


def argument(situation: Situation, key: str) -> Guess | None:
    """None for an argument that only some cases gave to a read, for no reason that shows."""
    events = situation.events
    values = [event.call.arguments.get(key) for event in events]
    schemas = (
        tool.input_schema
        for tool in situation.cases[0].trace.demo.tools
        if tool.name == events[0].call.tool
    )
    menu = any(get(get(get(schema, "properties"), key), "enum") for schema in schemas)
    guess = explain_value(situation, values, key, menu)
    given = [case for case in situation.cases if key in case.event.call.arguments]
    if events[0].reads and len(given) < len(events) and not (guess and is_from_inputs(guess)):
        partial = explain_value(
            situation.among(given), [case.event.call.arguments[key] for case in given], key, menu
        )
        if partial and isinstance(partial.expr, e.Input):
            return Guess(partial.expr, GUESSED_ARGUMENT)
        if partial and isinstance(partial.expr, e.Const):
            return None
    if guess is None:
        raise Unexplained(unexplained(f"the argument {key}", values))
    return guess


def is_from_inputs(guess: Guess) -> bool:
    return guess.cost < 3 or isinstance(guess.expr, e.Input)


def unexplained(what: str, values: Sequence[Json]) -> str:
    shown = ", ".join(list(dict.fromkeys(brief(value, 40) for value in values))[:4])
    return f"no input, earlier result or text on the page explains {what} ({shown})"


def naming_choice(situation: Situation, guess: Guess) -> tuple[Situation, Block, Guess]:
    """Gives a chosen record a step and a name of its own, so that later steps can use it too."""
    options = guess.expr.options if isinstance(guess.expr, e.Either) else (guess.expr,)
    fields = [
        option for option in options if isinstance(option, e.Get) and isinstance(option.of, e.Pick)
    ]
    if len(fields) < len(options) or any(field.key != fields[0].key for field in fields):
        return situation, (), guess
    choice = settle([Guess(field.of, 0) for field in fields], "Which one is meant")
    assert choice
    name = situation.scope.fresh("chosen")
    field = e.Get(of=e.Var(name=name), key=fields[0].key)
    records = [
        next(
            (
                record
                for record in tied(case, choice.expr)
                if str(get(record, field.key)) in case.event.said
            ),
            None,
        )
        or case.frame.attempt(choice.expr)
        for case in situation.cases
    ]
    return (
        situation.storing(name, records, "items"),
        (Let(into=name, value=choice.expr),),
        Guess(field, guess.cost),
    )


def tied(case: Case, choice: e.Expr) -> list[Json]:
    """The records that a ranking leaves to choose from."""
    records: list[Json] = []
    replace(case.frame, break_tie=lambda some: records.extend(some)).attempt(choice)
    return records


def action(situation: Situation, doing: Sequence[bool]) -> Progress:
    """Cases that are not `doing` it found the control already set, or have no harm from it."""
    doers = situation.among(case for case, does in zip(situation.cases, doing, strict=True) if does)
    events = doers.events
    verb = events[0].action.verb
    if verb == "scroll" and not all(doing) and has_both_edges(situation):
        raise Unexplained("a scroll to one edge would undo a scroll to the other")
    target = element(doers, [event.action.target for event in events])
    onto = element(doers, [event.action.onto for event in events])
    records = situation.values(target.expr) if target else (None,) * len(doing)
    if target and any(
        record is None for record, does in zip(records, doing, strict=True) if not does
    ):
        raise Unexplained(f"{events[0].action.label} is not always there")
    if verb in SETTINGS:
        values = [
            case.event.action.value
            if does
            else setting(case.trace.page(case.at), get(record, "ref"), verb)
            for case, does, record in zip(situation.cases, doing, records, strict=True)
        ]
        value = value_of(situation, events[0], values)
    else:
        value = value_of(doers, events[0], [event.action.value for event in events])
    guesses = [guess for guess in (target, onto, value) if guess]
    for guess in guesses:
        situation = learning_from(situation, guess)
    downloads = all(event.action.downloads for event in events)
    into = "files" if downloads else None
    situation, page = numbered(situation, "page")
    situation = situation.storing(
        page, [case.trace.page(case.at) for case in situation.cases], "pages"
    )
    if verb in READS:
        into = str(events[0].action.value or situation.scope.fresh("value"))
        pages = (case.trace.page(case.at) for case in situation.cases)
        read = [
            page.read(get(record, "ref"), verb) for page, record in zip(pages, records, strict=True)
        ]
        situation = situation.storing(into, read, "results")
    elif not downloads and (
        picks := [n for n in walk(target and target.expr) if isinstance(n, e.Pick)]
    ):
        into = situation.scope.fresh("row")
        situation = situation.storing(into, records, "items").adding(picks=picks)
    step = Act(
        verb=verb,
        target=target and target.expr,
        onto=onto and onto.expr,
        value=value and value.expr,
        into=into,
        downloads=downloads,
    )
    cost = 1 + 0.3 * (not all(doing)) + price(max((guess.cost for guess in guesses), default=0))
    cases = (
        advanced(case) if does else case for case, does in zip(situation.cases, doing, strict=True)
    )
    return Progress((Look(into=page), step), cost, situation.among(cases))


def has_both_edges(situation: Situation) -> bool:
    events = (event for case in situation.cases for event in case.trace.events)
    return {"start", "end"} <= {event.action.value for event in events if event.verb == "scroll"}


def element(situation: Situation, refs: Sequence[int | None]) -> Guess | None:
    known = [ref for ref in refs if ref is not None]
    if not known:
        return None
    guess = (
        settle(element_guesses(situation, known), "Which one is meant")
        if len(known) == len(refs)
        else None
    )
    if guess is None:
        labels = ", ".join(
            list(dict.fromkeys(event.action.label for event in situation.events))[:4]
        )
        raise Unexplained(f"no rule explains the choice of target ({labels})")
    return guess


def value_of(situation: Situation, event: Event, values: Sequence[Json]) -> Guess | None:
    verb = event.action.verb
    if verb == "scroll" and None in values:
        values = ["end" if "end" in values else None] * len(values)
    if all(value is None for value in values):
        return None
    name = next(iter(event.slots), {"goto": "address", "press": "key"}.get(verb, "text"))
    if verb == "upload":
        return files(situation, values)
    if verb == "drag" and all(
        max(axis) - min(axis) <= DRAG_SLACK for axis in zip(*values, strict=True)
    ):
        values = [values[0]] * len(values)
    is_fixed = verb not in (*SETTINGS, "accept", "goto", "expect")
    if (
        is_fixed
        and all(value == values[0] for value in values)
        and not (verb == "press" and len(values) == 1)
    ):
        return Guess(e.Const(value=values[0]), 0)
    guess = explain_value(situation, values, name, menu=verb in ("select", "press"))
    if guess is None and verb not in MARKS:
        raise Unexplained(unexplained(f"what goes into {name}", values))
    return guess


def files(situation: Situation, values: Sequence[Json]) -> Guess:
    """Only an input may name a file, so that a skill never uploads one of its own choosing."""

    def paths(value: Json) -> list[Json]:
        return value if isinstance(value, list) else [value]

    for term in terms_of(situation):
        if term.given and list(map(paths, term.values)) == list(map(paths, values)):
            return Guess(term.expr, 0)
    alone = all(len(paths(value)) == 1 for value in values)
    if name := situation.invent("file", [paths(value)[0] for value in values] if alone else values):
        return Guess(e.Input(name=name), 1)
    raise Unexplained("a skill uploads only files that are given as inputs, and these were not")
