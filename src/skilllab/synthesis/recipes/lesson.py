"""From observed changes to a program that reaches their goal."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest

from skilllab.core.program import expressions as e
from skilllab.core.program import steps as s
from skilllab.core.program.frame import get
from skilllab.core.program.recipes.book import Book, mark
from skilllab.core.program.recipes.facts import Facts
from skilllab.core.program.tree import inputs_in
from skilllab.core.skill import Comparison
from skilllab.core.tool import Tool
from skilllab.synthesis.evidence import marked
from skilllab.synthesis.explain.outcomes import learn_outcome
from skilllab.synthesis.finishing import doubting
from skilllab.synthesis.parameters import parameter
from skilllab.synthesis.recipes import grouping
from skilllab.synthesis.recipes.changes import Change, Episode, Observed, changes_in, observe
from skilllab.synthesis.recipes.fit import FAIR, explained, is_clear, is_plausible
from skilllab.synthesis.recipes.goal import Aim, Aims, invent_inputs
from skilllab.synthesis.recipes.joining import join_cycles, join_unseen
from skilllab.synthesis.recipes.needs import Usage
from skilllab.synthesis.recipes.trays import learn_trays
from skilllab.synthesis.trace import Trace
from skilllab.synthesis.words import Hints


@dataclass(frozen=True)
class Lesson:
    program: s.Program
    comparison: Comparison
    traces: list[Trace]
    """With the inputs that were invented."""
    is_clear: bool
    """The work plainly follows from the state, so a program of fixed steps would only overfit."""


def learn_recipes(traces: Sequence[Trace], hints: Hints, may_invent: bool) -> Lesson | None:
    """None if the state is not known, or if working towards a state does not explain the calls."""
    observed = observe([replace(trace, inputs=dict(trace.inputs)) for trace in traces])
    if observed is None:
        return None
    episodes = observed.episodes
    tools = {tool.name: tool for trace in traces for tool in trace.demo.tools}
    join_cycles(episodes)
    trays = Book(recipes=(), trays=learn_trays(episodes, tools))
    join_unseen(episodes)
    grouping.scale(episodes)
    grouping.generalize(episodes)
    usage = usage_of(episodes, trays, tools)
    aims = aims_of(usage, hints, may_invent)
    closing: s.Block = ()
    if (last := closing_change(usage)) and not any(aim.value is False for aim in aims):
        closing = (closing_call(last, episodes),)
        for episode in episodes:
            episode.changes.pop()
        usage = usage_of(episodes, trays, tools)
        aims = [Aim(trays.home(f), n, is_count=True) for f, n in last.general.takes.items()]
        aims = aims or aims_of(usage, hints, may_invent)
    if not aims or not all(change.changed for change in changes_in(episodes)):
        return None

    reach = reach_of(aims, usage, observed, tools)
    steps: s.Block = (reach, *closing)
    own = [episode.trace for episode in episodes]
    used = inputs_in(steps)
    declared = {name for trace in traces for name in trace.demo.inputs}
    idle = {name: [trace.inputs.get(name) for trace in own] for name in sorted(declared - used)}
    if any(value != values[0] for values in idle.values() for value in values):
        return None
    if reach.slots.keys() - {slot for aim in aims for slot in aim.slots(list(reach.slots))}:
        return None  # what was made for other inputs would be taken for this run's work
    if not is_plausible(reach.book, usage):
        return None
    if (share := explained(reach, usage)) < FAIR:
        return None
    steps = (*(doubting(name, values[:1]) for name, values in idle.items()), *steps)
    inputs = (input_of(name, steps, own) for name in own[0].inputs if name in used | idle.keys())
    output = e.Var(name="result")
    return Lesson(
        program=s.Program(inputs=tuple(inputs), steps=steps, output=output),
        comparison=comparison(usage),
        traces=own,
        is_clear=is_clear(reach.book, usage, share),
    )


def usage_of(episodes: Sequence[Episode], trays: Book, tools: Mapping[str, Tool]) -> Usage:
    groups = grouping.groups_of(changes_in(episodes), trays)
    recipes = grouping.recipes_of(groups, trays, tools)
    return Usage(Book(recipes=tuple(recipes), trays=trays.trays), groups, episodes)


def aims_of(usage: Usage, hints: Hints, may_invent: bool) -> list[Aim]:
    aims = Aims(usage, hints).find()
    for inputs in invent_inputs(usage) if may_invent and not aims else ():
        for episode, some in zip(usage.episodes, inputs, strict=True):
            episode.trace.inputs |= some
        if aims := Aims(usage, hints).find():
            break
    return aims


def closing_change(usage: Usage) -> Change | None:
    """A call that ends every demonstration and leaves nothing to show, as handing in does."""
    lasts = [episode.changes[-1] for episode in usage.episodes if episode.changes]
    if len(lasts) < len(usage.episodes):
        return None
    group, recipe = usage.groups[usage.number[lasts[0]]], usage.recipe(lasts[0])
    is_plain = not (recipe.gives or recipe.sets or recipe.trays or len(recipe.calls) > 1)
    is_once = set(group.changes) == set(lasts) and all(last.times == 1 for last in lasts)
    return lasts[0] if is_plain and is_once else None


def closing_call(last: Change, episodes: Sequence[Episode]) -> s.CallTool:
    use, slots = last.general.use, {mark(slot): slot for slot in last.slots}
    arguments: dict[str, e.Expr] = {
        key: e.Input(name=slots[value]) if str(value) in slots else e.Const(value=value)
        for key, value in use.arguments.items()
    }
    events = [
        [event for event in episode.trace.events if event.call.tool == use.tool][-1]
        for episode in episodes
    ]
    return s.CallTool(
        tool=use.tool,
        arguments=arguments,
        into="result",
        expect=learn_outcome(events),
        evidence="It ends every demonstration.",
    )


def reach_of(
    aims: Sequence[Aim], usage: Usage, observed: Observed, tools: Mapping[str, Tool]
) -> s.Reach:
    goal: Facts = {aim.fact: aim.value for aim in aims}
    inputs = list(usage.episodes[0].trace.inputs)
    used = {slot for aim in aims for slot in aim.slots(inputs)}
    used |= {slot for change in changes_in(usage.episodes) for slot in change.slots}
    viewers = (
        name
        for name, tool in tools.items()
        if tool.read_only and not get(tool.input_schema, "properties")
    )
    turns = ", ".join(str(sum(c.times for c in episode.changes)) for episode in usage.episodes)
    return s.Reach(
        goal=goal,
        more=any(aim.more for aim in aims),
        slots={name: e.Input(name=name) for name in inputs if name in used},
        counts=tuple(n for n in inputs if any(a.is_count and a.value == mark(n) for a in aims)),
        book=usage.with_needs(goal),
        readers=observed.readers,
        viewers=() if observed.readers else tuple(sorted(viewers)),
        names=observed.names,
        into="result",
        evidence=f"Every demonstration got there. Recipes followed in each: {turns}.",
    )


def input_of(name: str, steps: s.Block, traces: Sequence[Trace]) -> s.Parameter:
    found = parameter(name, steps, traces)
    if any(isinstance(step, s.Reach) and name in step.counts for step in steps):
        is_whole = all(trace.inputs[name] % 1 == 0 for trace in traces)
        bounds = {"type": "integer" if is_whole else "number", "minimum": 0}
        return found.model_copy(update={"accepts": found.accepts | bounds})
    return found


def comparison(usage: Usage) -> Comparison:
    columns = [[usage.recipe(c).name for c in episode.changes] for episode in usage.episodes]
    return Comparison(
        demos=tuple(episode.trace.demo.name for episode in usage.episodes),
        rows=tuple(marked(row) for row in zip_longest(*columns, fillvalue="")),
    )
