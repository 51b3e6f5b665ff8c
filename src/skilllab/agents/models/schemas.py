"""Pages may register any JSON Schema, and providers take only some. These are plainer forms.

The gate still checks every call against the schema as the page wrote it.
"""

import re
from functools import reduce

from skilllab.agents.models.model import Prompt
from skilllab.core.chat import Message, Request, as_data
from skilllab.core.gestures import TEXT, tool_taking
from skilllab.core.tool import Tool
from skilllab.core.values import Json

PLAINEST = 2
DEEPEST = 6
WRAPPER = "arguments_json"
SCALARS = ("string", "number", "integer", "boolean")
NAME = re.compile(r"[A-Za-z_]\w{0,63}", re.ASCII)


def plainer(prompt: Prompt, level: int) -> Prompt:
    """At 0 as written; at 1 with basic keywords only; at 2 with what is not flat as JSON text."""
    tools = tuple(_at_level(tool, level) for tool in prompt.tools)
    return prompt.model_copy(update={"tools": tools, "shape": None if level else prompt.shape})


def unwrapped(message: Message, sent: Prompt) -> Message:
    """A reply whose calls have their own arguments again."""
    wrapped = {t.name for t in sent.tools if WRAPPER in t.input_schema["properties"]}
    requests = tuple(
        Request.of(each.id, each.tool, each.arguments.get(WRAPPER, each.arguments))
        if each.tool in wrapped and not each.broken
        else each
        for each in message.requests
    )
    return message.model_copy(update={"requests": requests})


def _at_level(tool: Tool, level: int) -> Tool:
    written = tool.input_schema
    schema = {k: v for k, v in written.items() if k != "$schema" and not k.startswith("x-")}
    if level:
        schema = _basic(schema | {"type": "object"}, written, DEEPEST)
    schema |= {"type": "object", "properties": _record(schema.get("properties"))}
    is_flat = all(
        NAME.fullmatch(name) and _record(one).get("type") in SCALARS
        for name, one in schema["properties"].items()
    )
    if level == PLAINEST and not is_flat:
        about = (
            f"{tool.description} {WRAPPER} is a JSON object with this schema: {as_data(written)}"
        )
        return tool_taking(tool.name, about, **{WRAPPER: TEXT})
    return tool.model_copy(update={"input_schema": schema})


def _basic(schema: Json, root: Json, depth: int) -> dict[str, Json]:
    schema = _record(schema) if depth else {}
    if isinstance(path := schema.get("$ref"), str):
        meant = reduce(lambda part, key: _record(part).get(key), path.split("/")[1:], root)
        return _basic(meant, root, depth - 1)
    options = [
        _basic(option, root, depth - 1)
        for key in ("anyOf", "oneOf", "allOf")
        for option in _listed(schema.get(key))
        if _record(option).get("type") != "null"
    ]
    basic = dict(options[0]) if len(options) == 1 else {}
    kinds = [kind for kind in _listed(schema.get("type")) if kind in (*SCALARS, "array", "object")]
    values = [schema["const"]] if "const" in schema else _listed(schema.get("enum"))
    values = values or [value for option in options for value in option.get("enum", [None])]
    if values and all(isinstance(value, str) for value in values):
        basic |= {"type": "string", "enum": values}
    elif kinds:
        basic["type"] = kinds[0]
    if isinstance(schema.get("description"), str):
        basic["description"] = schema["description"]
    if "array" in kinds:
        basic["items"] = _basic(schema.get("items"), root, depth - 1)
    if "object" in kinds:
        given = _record(schema.get("properties"))
        basic["properties"] = {name: _basic(one, root, depth - 1) for name, one in given.items()}
        basic["required"] = [name for name in given if name in _listed(schema.get("required"))]
    return basic


def _record(value: Json) -> dict[str, Json]:
    return value if isinstance(value, dict) else {}


def _listed(value: Json) -> list[Json]:
    return value if isinstance(value, list) else [] if value is None else [value]
