"""A program's inputs, and what each accepts."""

from collections.abc import Iterator, Sequence

from skilllab.core.program import expressions as e
from skilllab.core.program import steps as s
from skilllab.core.program.frame import get
from skilllab.core.program.outcome import type_of
from skilllab.core.program.tree import flatten, inputs_in, walk
from skilllab.core.values import Json
from skilllab.synthesis.trace import Trace

CARRIED = (
    *("type", "enum", "format", "pattern", "description", "minimum", "maximum"),
    *("exclusiveMinimum", "exclusiveMaximum", "minLength", "maxLength"),
)
MAX_EXAMPLES = 3


def parameter(name: str, steps: s.Block, traces: Sequence[Trace]) -> s.Parameter:
    values = [trace.inputs[name] for trace in traces if trace.inputs.get(name) is not None]
    if any(name in trace.demo.secrets for trace in traces):
        return s.Parameter(name=name, accepts={"type": "string"}, secret=True)
    accepts = schema_of(values)
    this = e.Input(name=name)
    for step in flatten(steps):
        if isinstance(step, s.Repeat) and step.times == this and accepts.get("type") == "number":
            accepts |= {"type": "integer", "minimum": 0}
        if isinstance(step, s.ForEach) and step.items == this and "items" in accepts:
            accepts["items"] |= next(offered(e.Var(name=step.into), step.body, traces), {})
    accepts |= next(offered(this, steps, traces), {})
    for node in walk(steps):
        if isinstance(node, e.Pick) and node.records == this:  # any further item would be ignored
            accepts |= {"minItems": len(values[0]), "maxItems": len(values[0])}
        if isinstance(node, e.Apply) and node.function == "date" and node.args[0] == this:
            accepts.setdefault("description", f"Written as {node.args[1].value}.")  # type: ignore[union-attr]
    examples = list({repr(value): value for value in values}.values())[:MAX_EXAMPLES]
    is_required = len(values) == len(traces) and name in inputs_in(steps)
    return s.Parameter(name=name, accepts=accepts | {"examples": examples}, required=is_required)


def schema_of(values: Sequence[Json]) -> dict[str, Json]:
    types = sorted({type_of(value) for value in values})
    schema: dict[str, Json] = {"type": types[0] if len(types) == 1 else types} if types else {}
    if types == ["array"]:
        schema["items"] = schema_of([item for items in values for item in items])
    if types == ["object"]:
        keys = dict.fromkeys(key for value in values for key in value)
        schema["properties"] = {
            key: schema_of([v[key] for v in values if v.get(key) is not None]) for key in keys
        }
    return schema


def offered(source: e.Expr, steps: s.Block, traces: Sequence[Trace]) -> Iterator[dict[str, Json]]:
    """What tools say of each argument into which a value goes as it is."""
    schemas = {tool.name: tool.input_schema for trace in traces for tool in trace.demo.tools}
    for step in flatten(steps):
        if isinstance(step, s.CallTool):
            for key, expr in step.arguments.items():
                schema = get(get(schemas.get(step.tool), "properties"), key)
                if expr == source and isinstance(schema, dict):
                    whole = "$ref" not in repr(schema) and schema.get("type") in ("array", "object")
                    yield (
                        schema
                        if whole
                        else {word: schema[word] for word in CARRIED if word in schema}
                    )
