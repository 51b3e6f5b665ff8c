"""Holds a proposed program to the demonstrations."""

from collections.abc import Mapping, Sequence

from skilllab.core.action import MARKS
from skilllab.core.demo import Demo
from skilllab.core.errors import ProgramError, StepError
from skilllab.core.program import steps as s
from skilllab.core.program.checks import check
from skilllab.core.program.tree import blocks, flatten, inputs_in
from skilllab.core.skill import Comparison
from skilllab.core.values import Json
from skilllab.synthesis.evidence import Evidence
from skilllab.synthesis.explain.outcomes import learn_outcome
from skilllab.synthesis.parameters import parameter
from skilllab.synthesis.situation import Case
from skilllab.synthesis.trace import Event, Trace


def replayed(
    program: s.Program, demos: Sequence[Demo], inputs: Sequence[Mapping[str, Json]] = ()
) -> Evidence:
    """What each step did. Raises `ProgramError` unless the program does what each one showed.

    `inputs` gives, for each demonstration, values that it did not declare. Reads with a tool that
    the program never calls count as stray.
    """
    check(program)
    called = {step.tool for step in flatten(program.steps) if isinstance(step, s.CallTool)}
    defaults = {p.name: p.accepts["default"] for p in program.inputs if "default" in p.accepts}
    cases = []
    for at, demo in enumerate(demos):
        trace = Trace.of(demo)
        trace.inputs = {**defaults, **(inputs[at] if at < len(inputs) else {}), **trace.inputs}
        events = tuple(e for e in trace.events if not e.reads or e.call.tool in called)
        cases.append(Case(trace, 0, len(trace.events), done=events))
        try:
            Evidence(program.steps, cases[-1:])
        except StepError as error:
            place = f" at step {error.step}" if error.step else ""
            message = f"It departs from the demonstration {demo.name}{place}: {error.message}"
            raise ProgramError(message) from None
    return Evidence(program.steps, cases)


def proved(
    program: s.Program, demos: Sequence[Demo], inputs: Sequence[Mapping[str, Json]]
) -> tuple[s.Program, Comparison]:
    """The program with the results and effects that the demonstrations teach it to expect."""
    declared = {name for demo in demos for name in (*demo.inputs, *demo.secrets)}
    if idle := declared - inputs_in(program.steps):
        raise ProgramError(f"No step uses the input {min(idle)!r}, so its value is left fixed.")
    evidence = replayed(program, demos, inputs)
    for number, step in enumerate(flatten(program.steps), 1):
        events = _events(evidence, step)
        is_mark = isinstance(step, s.Act) and step.verb in MARKS
        if isinstance(step, s.CallTool | s.Act | s.UseSkill) and not (events or is_mark):
            raise ProgramError(f"No demonstration does step {number}. Leave it out.")
        if isinstance(step, s.If) and not step.then:
            raise ProgramError(f"Step {number} has nothing under 'then'.")
        if isinstance(step, s.CallTool):
            shown = {key for event in events for key in event.call.arguments}
            if shown != step.arguments.keys():
                raise ProgramError(f"Step {number} must give just the arguments {sorted(shown)}.")
    steps = _expecting(program.steps, evidence.annotated(program.steps), evidence)
    traces = [case.trace for case in evidence.cases]
    taken = tuple(_as_shown(p, parameter(p.name, steps, traces)) for p in program.inputs)
    return s.Program(inputs=taken, steps=steps, output=program.output), evidence.comparison()


def _as_shown(proposed: s.Parameter, shown: s.Parameter) -> s.Parameter:
    accepts = shown.accepts if shown.secret else proposed.accepts | shown.accepts
    required = shown.required and "default" not in accepts
    return shown.model_copy(update={"accepts": accepts, "required": required})


def _events(evidence: Evidence, step: s.Statement) -> list[Event]:
    return [event for visit in evidence.of(step) for event in visit.events]


def _expecting(block: s.Block, annotated: s.Block, evidence: Evidence) -> s.Block:
    steps = []
    for step, noted in zip(block, annotated, strict=True):
        update: dict[str, Json] = {
            name: _expecting(inner, getattr(noted, name), evidence)
            for name, inner in blocks(step).items()
        }
        if isinstance(step, s.CallTool):
            events = _events(evidence, step)
            update = {"expect": learn_outcome(events), "read_only": events[0].call.read_only}
        steps.append(noted.model_copy(update=update))
    return tuple(steps)
