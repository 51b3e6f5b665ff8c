"""Expressions in plain words."""

from collections.abc import Mapping
from functools import partial

from skilllab.core.program import expressions as e
from skilllab.core.program.formats import ordinal, text_of
from skilllab.core.program.functions import FUNCTIONS
from skilllab.core.values import Json, brief

QUIET = {"text", "number", "quantity", "trim", "recency", "level", "version", "instant"}
"""Conversions that a reader takes for granted."""


def phrase(expr: e.Expr, inputs: Mapping[str, Json] | None = None) -> str:
    """An input is written `{name}`, or as its value if that is given."""
    say = partial(phrase, inputs=inputs)
    match expr:
        case e.Const():
            return brief(expr.value, 400)
        case e.Input():
            return (
                brief(inputs[expr.name]) if inputs and expr.name in inputs else f"{{{expr.name}}}"
            )
        case e.Var(name="it"):
            return "it"
        case e.Var(every=False) if inputs and expr.name in inputs:
            return brief(inputs[expr.name])
        case e.Var():
            return f"{'every ' * expr.every}`{expr.name}`"
        case e.Get(key=str() | int() as key):
            whole = say(expr.of)
            if whole == "it":
                return f"its {key}"
            if whole.endswith("`") and isinstance(expr.of, e.Var | e.Get):
                return f"{whole[:-1]}.{key}`"
            return f"the {key} of {whole}"
        case e.Get(key=key):
            assert not isinstance(key, str | int)
            return f"the entry for {say(key)} in {say(expr.of)}"
        case e.Apply(function="concat"):
            return f'"{"".join(template_part(arg) for arg in expr.args)}"'
        case e.Apply(function="again"):
            return say(expr.args[0])
        case e.Apply(function="not", args=(e.Shows() as shows,)):
            return say(shows).replace("shows", "does not show", 1)
        case e.Apply(function="list"):
            return f"[{', '.join(map(say, expr.args))}]"
        case e.Apply(function="not", args=(e.Found(of=e.Where() as where),)):
            return f"there is none of {say(where)}"
        case e.Apply(function="not", args=(e.Found() as found,)):
            return f"{say(found.of)} is not there"
        case e.Apply(function="flatten", args=(e.Each(records=e.Var() as results) as each,)):
            return f"the {say(each.value).removeprefix('its ')} of {say(results)}"
        case e.Apply(function="not", args=(e.Apply(function="true", args=(flag,)),)):
            return f"{say(flag)} is false"
        case e.Apply():
            function, args = FUNCTIONS[expr.function], list(map(say, expr.args))
            if expr.function in QUIET:
                return args[0]
            return function.words.format(*args) if function.arity else function.words.join(args)
        case e.Build():
            return f"({', '.join(f'{key}: {say(part)}' for key, part in expr.fields.items())})"
        case e.When():
            return f"{say(expr.then)} if {say(expr.test)}, or else {say(expr.otherwise)}"
        case e.Where():
            return f"{say(expr.records)} where {say(expr.test)}"
        case e.Each():
            return f"{say(expr.value)} for each of {say(expr.records)}"
        case e.Pick():
            return f"the {rule_words(expr, inputs)} of {say(expr.records)}"
        case e.Top():
            key = say(expr.by).removeprefix("its ")
            if expr.count is None:
                return f"{say(expr.records)}, from the {expr.rule} {key}"
            return f"the {say(expr.count)} with the {expr.rule} {key} of {say(expr.records)}"
        case e.Best():
            key = say(expr.by).removeprefix("its ")
            return f"those with the {expr.rule} {key} of {say(expr.records)}"
        case e.Element() | e.Read() | e.Records():
            words = str(expr.listing if isinstance(expr, e.Records) else expr.target)
            if isinstance(expr, e.Element) and expr.within:
                words = say(expr.within) if words == "it" else f"{words} in {say(expr.within)}"
            return words + (f" as in `{expr.seen}`" if expr.seen else "")
        case (
            e.Found(of=e.Where() as where)
            | e.Found(of=e.Element(within=e.Pick(records=e.Where() as where)))
        ):
            return f"there is one of {say(where)}"
        case e.Found():
            return f"{say(expr.of)} is there"
        case e.Shows():
            return f"the page shows {brief(expr.text, 400)}"
        case e.Unknown():
            return "something else"
        case e.Either():
            return f"either {' or '.join(f'({say(option)})' for option in expr.options)}"


def rule_words(pick: e.Pick, inputs: Mapping[str, Json] | None) -> str:
    if pick.by is None:
        return "only one" if pick.rule == "only" else pick.rule
    if pick.rule != "nth":
        key = phrase(pick.by, inputs).removeprefix("its ")
        return pick.rule if key == "it" else f"one with the {pick.rule} {key}"
    if isinstance(pick.by, e.Const) and isinstance(pick.by.value, int):
        return ordinal(pick.by.value)
    return f"one at place {phrase(pick.by, inputs)}"


def template_part(expr: e.Expr) -> str:
    if isinstance(expr, e.Const):
        return brief(text_of(expr.value), 400)[1:-1]
    return phrase(expr) if isinstance(expr, e.Input) else f"{{{phrase(expr)}}}"
