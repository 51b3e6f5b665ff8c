"""The changes that are made to a program at a model's word. None alters what it was shown to do."""

from collections.abc import Iterable, Mapping

from skilllab.core.errors import ProgramError
from skilllab.core.program import expressions as e
from skilllab.core.program import steps as s
from skilllab.core.program.outcome import type_of
from skilllab.core.program.tree import flatten, inputs_in, rewrite
from skilllab.core.tool import Tool
from skilllab.core.values import Json, brief
from skilllab.runtime.secrets import SECRET_NAME

TYPED = ("fill", "select", "check")


def fixed_values(program: s.Program) -> list[Json]:
    """The constants that steps give to the page."""
    given = (expr for step in flatten(program.steps) for expr in _given(step).values())
    values = (expr.value for expr in given if isinstance(expr, e.Const))
    return list({repr(v): v for v in values if isinstance(v, str | int | float)}.values())


def freed(program: s.Program, value: Json, name: str) -> s.Program:
    """With an optional input in place of a fixed value, which is its default."""
    if name in (parameter.name for parameter in program.inputs):
        raise ProgramError(f"There is an input {name!r} already.")
    places = {
        (getattr(step, "tool", str(getattr(step, "target", ""))), key)
        for step in flatten(program.steps)
        for key, expr in _given(step).items()
        if _is(expr, value)
    }
    if len(places) != 1:
        why = "stands for several things" if places else "is not among the fixed values"
        raise ProgramError(f"{brief(value)} {why}. Leave it out.")

    def free(node: Json) -> Json:
        now = {k: e.Input(name=name) if _is(v, value) else v for k, v in _given(node).items()}
        update = {"arguments": now} if isinstance(node, s.CallTool) else now
        return node.model_copy(update=update)

    accepts = {"type": type_of(value), "default": value}
    added = s.Parameter(name=name, accepts=accepts, required=False)
    return rewrite(program, free).model_copy(update={"inputs": (*program.inputs, added)})


def explained(program: s.Program, meanings: Mapping[str, str]) -> s.Program:
    """An input keeps a description that it has, since that may say how it must be written."""
    inputs = tuple(
        p.model_copy(update={"accepts": {"description": meanings[p.name]} | p.accepts})
        if p.name in meanings
        else p
        for p in program.inputs
    )
    return program.model_copy(update={"inputs": inputs})


def fitted(program: s.Program, tools: Iterable[Tool], inputs: Iterable[str]) -> s.Program:
    """Checked against a page's tools, which alone say whether a call only reads."""
    offered = {tool.name: tool for tool in tools}
    if idle := set(inputs) - inputs_in(program.steps):
        raise ProgramError(f"No step uses the input {min(idle)!r}.")

    def fit(node: Json) -> Json:
        if isinstance(node, s.Parameter):
            return node.model_copy(update={"secret": bool(SECRET_NAME.search(node.name))})
        if not isinstance(node, s.CallTool):
            return node
        if (tool := offered.get(node.tool)) is None:
            raise ProgramError(f"The page has no tool {node.tool!r}. It has {sorted(offered)}.")
        known = tool.input_schema.get("properties")
        if isinstance(known, dict) and (strange := node.arguments.keys() - known.keys()):
            raise ProgramError(f"{tool.name} takes {sorted(known)}, and no {min(strange)!r}.")
        return node.model_copy(update={"read_only": tool.read_only})

    return rewrite(program, fit)


def _given(step: object) -> dict[str, e.Expr]:
    if isinstance(step, s.Act) and step.verb in TYPED and step.value:
        return {"value": step.value}
    return step.arguments if isinstance(step, s.CallTool) else {}


def _is(expr: e.Expr, value: Json) -> bool:
    return isinstance(expr, e.Const) and (expr.value, type_of(expr.value)) == (
        value,
        type_of(value),
    )
