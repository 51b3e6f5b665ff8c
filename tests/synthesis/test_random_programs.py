"""A random program gives demonstrations. What is learned from them never acts otherwise."""

import random
from datetime import date, timedelta
from types import SimpleNamespace

from hypothesis import HealthCheck, Phase, assume, given, settings
from hypothesis import strategies as st
from simulated import Refused, Simulated

from skilllab.core.errors import StepError
from skilllab.core.program.checks import check
from skilllab.core.program.expressions import IT, Const, Get, Input, Pick, Var, Where, apply
from skilllab.core.program.outcome import Outcome
from skilllab.core.program.steps import (
    CallTool,
    ForEach,
    If,
    Let,
    Parameter,
    Program,
    Repeat,
    Until,
)
from skilllab.core.program.tree import inputs_in
from skilllab.synthesis import synthesize

DEMOS, FRESH = 8, 20
COLOURS = ["red", "green", "blue"]
WORDS = ["Amber", "Basalt", "Chalk", "Flint", "Garnet", "Jasper", "Marble", "Onyx", "Quartz"]


def field(of, key):
    return Get(of=Var(name=of) if isinstance(of, str) else of, key=key)


def call(tool, **arguments):
    return CallTool(tool=tool, arguments=arguments, into=tool)


values = st.sampled_from(
    [
        Input(name="title"),
        Const(value="as ever"),
        apply("upper", Input(name="title")),
        apply("word", 2, Input(name="title")),
        apply("concat", "Re: ", Input(name="title"), " (", Input(name="count"), ")"),
        apply("write_date", apply("date", Input(name="day"), "YYYY-MM-DD"), "D MMMM YYYY"),
        apply("multiply", Input(name="count"), field("get_account", "rate")),
        apply("write_number", field("get_account", "rate"), "1234.50"),
        field("get_account", "number"),
    ]
)
FILTERS = [
    apply("equals", field(IT, "colour"), Input(name="colour")),
    apply("at_least", field(IT, "size"), Input(name="size")),
    apply("true", field(IT, "ready")),
]
ROWS = field("list_rows", "rows")
records = st.lists(st.sampled_from(FILTERS), max_size=2, unique_by=repr).map(
    lambda tests: Where(records=ROWS, test=apply("and", *tests)) if tests else ROWS
)
rules = st.sampled_from(
    [("first", None), ("last", None), ("lowest", "price"), ("highest", "price")]
)
tests = st.sampled_from(
    [
        apply("true", Input(name="urgent")),
        apply("true", field("get_account", "overdue")),
        apply("equals", Input(name="colour"), "red"),
    ]
)


@st.composite
def statements(draw, tag):
    """Steps that write with tools of their own, so that no two statements can be taken for one."""
    write, note = f"do_{tag}", draw(values)
    kind = draw(
        st.sampled_from(["call", "pick", "each", "input", "if", "repeat", "until", "retry"])
    )
    if kind == "call":
        return (call(write, note=note),)
    if kind == "pick":
        rule, key = draw(rules)
        pick = Pick(records=draw(records), rule=rule, by=key and field(IT, key))
        return Let(into="row", value=pick), call(write, id=field("row", "id"), note=note)
    if kind == "each":
        body = (call(write, id=field("row", "id"), note=note),)
        if draw(st.booleans()):
            extra = (call(f"also_{tag}", id=field("row", "id")),)
            body += (If(test=apply("true", field("row", "fragile")), then=extra),)
        return (ForEach(into="row", items=draw(records), body=body),)
    if kind == "input":
        body = (call(write, name=Var(name="name"), note=note),)
        return (ForEach(into="name", items=Input(name="names"), body=body),)
    if kind == "if":
        otherwise = (call(f"else_{tag}"),) * draw(st.booleans())
        return (If(test=draw(tests), then=(call(write, note=note),), otherwise=otherwise),)
    if kind == "repeat":
        return (Repeat(times=Input(name="count"), body=(call(write),)),)
    if kind == "until":
        poll = call(f"get_job_{tag}")
        return Until(body=(poll,), test=apply("true", field(poll.tool, "finished"))), call(write)
    charge = call(f"charge_{tag}", note=note)
    tried = charge.model_copy(update={"expect": Outcome(recovers=(("no", "credit"),))})
    return tried, If(test=apply("failed", Var(name=charge.tool)), then=(call(write), charge))


@st.composite
def programs(draw):
    steps = (call("get_account"), call("list_rows"))
    for tag in "abc"[: draw(st.integers(1, 3))]:
        steps += draw(statements(tag))
    inputs = tuple(Parameter(name=name) for name in sorted(inputs_in(steps)))
    return Program(inputs=inputs, steps=steps)


class Tools(dict):
    def __missing__(self, _):
        return lambda **_: {"ok": True}


def occasion(program, seed, lesson=None):
    """A site and inputs. Those of lessons take each side of each condition in turn."""
    chance = random.Random(seed)

    def flag(bit):
        return chance.random() < 0.5 if lesson is None else bool(lesson >> bit & 1)

    rows = [
        {
            "id": f"r{chance.getrandbits(32):x}",
            "colour": chance.choice(COLOURS),
            "size": chance.randint(1, 6),
            "price": chance.randint(100, 99999) / 100,
            "ready": chance.random() < 0.5,
            "fragile": chance.random() < 0.4,
        }
        for _ in range(chance.randint(10, 14))
    ]
    account = {"number": f"n{chance.getrandbits(32):x}", "rate": chance.randint(11, 999) / 10}
    account["overdue"] = flag(0)
    tools = Tools(get_account=lambda: account, list_rows=lambda: {"rows": rows})
    for tag in "abc":
        waits, credit = [False] * chance.randint(0, 3), [False] * flag(2)
        tools[f"get_job_{tag}"] = lambda waits=waits: {"finished": waits.pop() if waits else True}
        tools[f"charge_{tag}"] = lambda credit=credit, **_: charged(credit)
    inputs = {
        "title": " ".join(chance.sample(WORDS, 3)),
        "count": chance.randint(1, 5),
        "day": str(date(2030, 1, 1) + timedelta(days=chance.randrange(999))),
        "colour": chance.choice(COLOURS) if lesson is None else COLOURS[lesson % 3],
        "size": chance.randint(2, 5),
        "urgent": flag(1),
        "names": chance.sample(WORDS, chance.randint(1, 4)),
    }
    return Simulated(tools), {each.name: inputs[each.name] for each in program.inputs}


def charged(refusals):
    if refusals:
        refusals.pop()
        raise Refused("No credit")
    return {"ok": True}


def acted(program, source, seed, lesson=None):
    site, inputs = occasion(source, seed, lesson)
    stopped = isinstance(site.run(SimpleNamespace(program=program), inputs), StepError)
    return site, inputs, stopped


def done(site):
    return [(call.tool, call.arguments) for call in site.calls]


@settings(
    derandomize=True,
    max_examples=12,
    phases=[Phase.generate],
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
@given(programs(), st.integers(0, 999))
def test_a_learned_program_acts_as_its_source_or_stops(source, seed):
    check(source)
    lessons = [acted(source, source, f"{seed}.{at}", at) for at in range(DEMOS)]
    assume(not any(stopped for *_, stopped in lessons))
    skill = synthesize([site.demo(**inputs) for site, inputs, _ in lessons], "random")
    for at, (shown, *_) in enumerate(lessons):
        site, _, stopped = acted(skill.program, source, f"{seed}.{at}", at)
        assert (done(site), stopped) == (done(shown), False), skill.protocol
    for at in range(FRESH):
        model, _, fails = acted(source, source, f"fresh {at}")
        site, _, stopped = acted(skill.program, source, f"fresh {at}")
        wanted = done(model)[: len(site.calls)] if stopped else done(model)
        assert done(site) == wanted and (stopped or not fails), skill.protocol
