"""Values in the words and shapes that both cards and live views show."""

import json
import re
from collections.abc import Sequence

from skilllab.core.action import MARKS
from skilllab.core.demo import Step
from skilllab.core.tool import Call, Tool
from skilllab.core.turn import Tokens
from skilllab.core.values import Json, brief

TEXT_LIMIT = 20_000
"""Characters of a result that are shown."""
COLUMN_LIMIT = 30
BADGES = {"readOnly": "read-only", "untrustedContent": "untrusted content"}
NAMES = re.compile(r"`([^`]+)`|\{(\w+)\}")
DECEPTIVE = re.compile(r"[\x00-\x08\x0b-\x1f\u200b\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
"""Characters that hide, or that reorder the text around them."""


def plain(text: str) -> str:
    """Text that reads as what it is."""
    return DECEPTIVE.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def whole(data: Json) -> str:
    return plain(json.dumps(data, ensure_ascii=False))


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def duration(seconds: float) -> str:
    """Empty for a call that a page reported without timing it."""
    if not seconds:
        return ""
    if seconds >= 1:
        return f"{seconds:.1f} s"
    return f"{seconds * 1000:.{1 if seconds < 0.01 else 0}f} ms"


def usage(tokens: Tokens) -> str:
    kinds = {"in": tokens.input, "out": tokens.output}
    kinds |= {"thinking": tokens.thinking or None, "cached": tokens.cached or None}
    counts = [f"{count:,} {kind}" for kind, count in kinds.items() if count is not None]
    return f"tokens: {', '.join(counts) or 'not counted'}"


def pretty(data: Json) -> str:
    text = data if isinstance(data, str) else brief(data, TEXT_LIMIT + 1, indent=2)
    return text if len(text) <= TEXT_LIMIT else f"{text[:TEXT_LIMIT]}\n… and more"


def is_table(data: Json) -> bool:
    """Whether it is records that all have the same few fields."""
    return (
        isinstance(data, list)
        and bool(data)
        and all(isinstance(each, dict) and each.keys() == data[0].keys() for each in data)
        and 0 < len(data[0]) <= COLUMN_LIMIT
    )


def diff_lines(diff: str) -> list[tuple[str, str]]:
    """A unified diff as (class, line). One with no earlier text reads as the new text itself."""
    lines = diff.split("\n")
    if len(lines) > 2 and lines[2].startswith("@@ -0,0 "):
        return [("", line[1:]) for line in lines[3:]]
    return [({"+": "sl-good", "-": "sl-bad"}.get(line[:1], ""), line) for line in lines]


def untold(said: Sequence[str], steps: Sequence[Step]) -> list[str]:
    """Those of a turn's calls or errors that its steps do not show."""
    errors = tuple(step.error for step in steps if step.error)
    made = {str(step) for step in steps}
    return [text for text in said if text not in made and not text.endswith(errors)]


def badges(tool: Tool, offered: Sequence[Tool] = ()) -> list[str]:
    """Among the `offered` tools, a protocol also shows each one that it needs and lacks."""
    if tool.is_protocol:
        names = {other.name for other in offered}
        return ["protocol", *(f"missing {n}" for n in tool.needs if offered and n not in names)]
    annotations = [BADGES.get(name, name) for name, holds in tool.annotations.items() if holds]
    return annotations + ["form"] * tool.form + ["in a frame"] * bool(tool.frame)


def fields(schema: Json) -> list[dict[str, Json]]:
    """The properties that a schema lists. Pages may register any nonsense as a schema."""
    required = schema["required"] if isinstance(schema.get("required"), list) else []
    properties = {name: _record(one) for name, one in _record(schema.get("properties")).items()}
    return [
        {
            "name": name,
            "accepts": _accepts(one),
            "optional": name not in required,
            "secret": bool(one.get("writeOnly")),
            "about": str(one.get("description", "")),
        }
        for name, one in properties.items()
    ]


def _record(value: Json) -> dict[str, Json]:
    return value if isinstance(value, dict) else {}


def _accepts(schema: dict[str, Json]) -> str:
    if isinstance(schema.get("enum"), list):
        return "one of " + brief(schema["enum"], 120).removeprefix("[").removesuffix("]")
    kinds = schema.get("type", "any value")
    return " or ".join(map(str, kinds)) if isinstance(kinds, list) else str(kinds)


def spans(sentence: str) -> list[tuple[str, str]]:
    """A skill's sentence as (kind, text), where a kind is "text", "name" or "input"."""
    parts = enumerate(NAMES.split(sentence))
    return [(("text", "name", "input")[at % 3], part) for at, part in parts if part]


def tool_entry(tool: Tool, offered: Sequence[Tool]) -> dict[str, Json]:
    return {
        "name": tool.name,
        "description": tool.description,
        "schema": tool.input_schema,
        "badges": badges(tool, offered),
    }


def log_entry(index: int, call: Call) -> dict[str, Json]:
    return {
        "index": index,
        "text": str(call),
        "caller": call.caller,
        "ok": call.error is None,
        "took": duration(call.seconds),
    }


def outcome(call: Call) -> dict[str, Json]:
    return {
        "tool": call.tool,
        "arguments": call.arguments,
        "ok": call.error is None,
        "took": duration(call.seconds),
        "text": pretty(call.result if call.error is None else call.error),
    }


def step_line(step: Step) -> dict[str, str]:
    if step.kind == "call":
        detail = ", ".join(f"{name}={brief(value, 40)}" for name, value in step.arguments.items())
        return {"kind": "call", "verb": step.tool, "detail": detail}
    verb = step.verb.replace("_", " ")
    kind = "mark" if step.verb in MARKS else "action"
    return {"kind": kind, "verb": verb, "detail": str(step).removeprefix(verb).strip()}
