"""From demonstrations to a skill."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from time import thread_time

from skilllab.core.demo import Demo
from skilllab.core.errors import StepError, SynthesisError, UsageError
from skilllab.core.program.expressions import Input
from skilllab.core.program.formats import is_number
from skilllab.core.program.steps import Program
from skilllab.core.program.tree import inputs_needed, walk
from skilllab.core.skill import Comparison, Goal, Skill
from skilllab.synthesis.evidence import Evidence
from skilllab.synthesis.explain.chance import with_doubts
from skilllab.synthesis.finishing import doubting, output_of, pruned
from skilllab.synthesis.goals import goal_of, goals_of, inputs_in_goals
from skilllab.synthesis.parameters import parameter
from skilllab.synthesis.recipes import learn_recipes
from skilllab.synthesis.situation import BUDGET, PATIENCE, Case, OutOfBudget, Scope, Situation, Task
from skilllab.synthesis.structure.moves import Progress
from skilllab.synthesis.structure.search import Search
from skilllab.synthesis.trace import Trace, in_one_order, mark_fixtures
from skilllab.synthesis.words import FILLER, Hints, identifier, words_in

LAST_RESORT = 5
"""In seconds of work."""


def synthesize(demos: Iterable[Demo], name: str | None = None) -> Skill:
    """The simplest program that does what every demonstration did."""
    demos = list(demos)
    traces = traces_of(demos)
    may_invent = not any(demo.inputs for demo in demos)
    for word, values in inputs_in_goals(traces).items() if may_invent else ():
        for trace, value in zip(traces, values, strict=True):
            trace.inputs.setdefault(word, value)
    hints = Hints([str(goal_of(trace.demo.goal, trace.inputs)) for trace in traces])
    lesson = learn_recipes(traces, hints, may_invent)
    if not (lesson and lesson.is_clear):
        try:
            return skill_of(*learn_steps(traces, hints, may_invent), traces, name)
        except SynthesisError:
            if lesson is None:
                raise
    return skill_of(lesson.program, lesson.comparison, lesson.traces, name)


def learn_steps(traces: list[Trace], hints: Hints, may_invent: bool) -> tuple[Program, Comparison]:
    """A program that takes the very steps that were shown."""
    demos = [trace.demo for trace in traces]
    declared = list(dict.fromkeys(name for trace in traces for name in trace.inputs))
    has_actions = any(step.kind == "action" for demo in demos for step in demo.steps)
    task = Task(traces, hints, may_invent, sees_page=has_actions)
    task, found = first_search(task, declared)
    telling = (name for name in declared if not is_always_the_same(name, traces))
    if idle := frozenset(telling) - inputs_needed(found.steps):
        with suppress(SynthesisError):
            retry = search(replace(task, wanted=idle), declared)
            found = retry if idle & inputs_needed(retry.steps) else found
    used = list(dict.fromkeys(node.name for node in walk(found.steps) if isinstance(node, Input)))
    if may_invent:  # words that differ between goals are inputs only if they matter
        declared = [n for n in declared if n in used or is_number(traces[0].inputs.get(n))]
    names = list(dict.fromkeys((*declared, *used)))

    program = pruned(Program(steps=found.steps, output=output_of(found.steps, found.situation)))
    try:
        evidence = Evidence(program.steps, found.situation.cases)
    except StepError as error:
        raise SynthesisError(
            f"No program was found that repeats every demonstration. {error}"
        ) from error
    doubts = (
        doubting(n, [t.inputs[n] for t in traces if n in t.inputs])
        for n in names
        if n not in used and not any(n in d.secrets for d in demos)
    )
    steps = with_doubts(evidence.annotated(program.steps), task)
    inputs = tuple(parameter(n, steps, traces) for n in names)
    program = Program(inputs=inputs, steps=(*doubts, *steps), output=program.output)
    return program, evidence.comparison()


def skill_of(
    program: Program, comparison: Comparison, traces: Sequence[Trace], name: str | None
) -> Skill:
    demos, names = [trace.demo for trace in traces], [p.name for p in program.inputs]
    open_names = [p.name for p in program.inputs if not p.secret]
    goals = goals_of(traces, names)
    actions = (step for demo in demos for step in demo.steps if step.kind == "action")
    failures = {request for action in actions for request in action.failures}
    skill = Skill(
        name=default_name(goals, traces[0]) if name is None else name,
        description=description(goals, traces[0]),
        program=program.model_copy(update={"tolerates": tuple(sorted(failures))}),
        start=demos[0].start,
        origins=tuple(sorted({origin for demo in demos for origin in demo.origins})),
        demos=tuple(demo.id for demo in demos),
        examples=tuple(
            {name: trace.inputs[name] for name in open_names if trace.inputs.get(name) is not None}
            for trace in traces
        ),
        goals=goals,
        comparison=comparison,
    )
    return skill.renamed(final_names(names))


def is_always_the_same(name: str, traces: Sequence[Trace]) -> bool:
    """Many demonstrations with one value say nothing of what an input does."""
    values = [trace.inputs.get(name) for trace in traces]
    return len(values) > 3 and all(value == values[0] for value in values)


def traces_of(demos: Sequence[Demo]) -> list[Trace]:
    if not demos:
        raise UsageError("There are no demonstrations to learn from. Record one first.")
    if len(sites := sorted({demo.start.site for demo in demos})) > 1:
        raise SynthesisError(
            f"A skill belongs to one site, but these were shown on {' and '.join(sites)}."
        )
    traces = [Trace.of(demo) for demo in demos]
    if empty := [trace.demo.name for trace in traces if not trace.events]:
        raise SynthesisError(f"The demonstration {empty[0]} has no steps that worked.")
    in_one_order(traces)
    mark_fixtures(traces)
    return traces


def first_search(task: Task, inputs: Sequence[str]) -> tuple[Task, Progress]:
    """Reading the page is slow, so where only tools were called it is a last resort."""
    try:
        return task, search(task, inputs)
    except SynthesisError as refusal:
        if not task.sees_page:
            with suppress(SynthesisError):
                deadline = min(task.deadline, thread_time() + LAST_RESORT)
                task = replace(task, sees_page=True, deadline=deadline)
                return task, search(task, inputs)
        raise refusal


def search(task: Task, inputs: Sequence[str]) -> Progress:
    task = replace(task)  # with a budget of its own
    start = Situation(
        task, Scope(tuple(inputs)), tuple(Case(t, 0, len(t.events)) for t in task.traces)
    )
    verbs = [{event.verb for event in trace.events} for trace in task.traces]
    shared_inputs = set(inputs).intersection(*(trace.demo.inputs for trace in task.traces))
    if not set.intersection(*verbs) and not shared_inputs:
        raise SynthesisError(parting(start, ""))
    attempt = Search()
    try:
        found = attempt.solve(start)
    except OutOfBudget:
        message = f"The search budget ran out ({BUDGET} tries, or {PATIENCE} s)."
        raise OutOfBudget(
            f"{message} {parting(attempt.furthest or start, attempt.obstacle)}"
        ) from None
    if found is None or not found.steps:
        raise SynthesisError(parting(attempt.furthest or start, attempt.obstacle))
    return found


def parting(situation: Situation, obstacle: str) -> str:
    """Where the demonstrations stop being one task."""
    cases = situation.cases
    doing = "; ".join(
        f"{case.trace.demo.name} does {case.event.step} (its step {case.event.place + 1})"
        if case.at < case.end
        else f"{case.trace.demo.name} ends"
        for case in cases
    )
    step = min(case.event.place if case.at < case.end else case.end for case in cases) + 1
    why = obstacle or "no input, result or page explains the difference"
    return (
        f"The demonstrations part at step {step}: {doing}; and {why}. "
        "Declare what varies in record(inputs=...), delete a stray step, or teach separate skills."
    )


def description(goals: Sequence[Goal], trace: Trace) -> str:
    steps = dict.fromkeys(" ".join((event.verb, *event.kind[2:])).strip() for event in trace.events)
    what = str(goals[0]).rstrip(".") if goals else f"Does {', '.join(list(steps)[:6])}"
    return f"{what}. Use it on {trace.demo.start.site}."


def default_name(goals: Sequence[Goal], trace: Trace) -> str:
    fixed = " ".join(part for goal in goals[:1] for part in goal.parts if isinstance(part, str))
    words = [word for word in words_in(fixed, stem=False) if word not in FILLER]
    return "-".join(words[:5] or words_in(" ".join(trace.events[-1].label), stem=False)[:5])


def final_names(names: Sequence[str]) -> dict[str, str]:
    """Plain names for the inputs that the search invented."""
    final: dict[str, str] = {}
    for name in names:
        word, is_invented, _ = name.partition("#")
        if is_invented:
            final[name] = identifier(word, (*names, *final.values()))
    return final
