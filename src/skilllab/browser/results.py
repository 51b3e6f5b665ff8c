"""The shapes in which tools answer, reduced to the value inside."""

import json
from contextlib import suppress

from skilllab.core.errors import ToolError
from skilllab.core.values import Json

ENVELOPE_KEYS = {"content", "structuredContent", "isError", "_meta"}


def opened(tool: str, output: Json) -> Json:
    """A result without its MCP envelope. Raises `ToolError` if the envelope says so."""
    if output == "undefined":
        return None
    if isinstance(output, str):  # Chromium leaves a very long result unparsed
        output = _parsed(output)
    if not _is_envelope(output):
        return output
    parts = [_part(block) for block in output["content"]]
    if output.get("isError"):
        said = (str(block.get("text", "")) for block in output["content"])
        raise ToolError(tool, " ".join(said).strip() or "the tool reported an error")
    if "structuredContent" in output:
        return output["structuredContent"]
    return parts[0] if len(parts) == 1 else parts


def _is_envelope(output: Json) -> bool:
    return (
        isinstance(output, dict)
        and output.keys() <= ENVELOPE_KEYS
        and isinstance(output.get("content"), list)
        and all(isinstance(block, dict) and "type" in block for block in output["content"])
    )


def _part(block: dict[str, Json]) -> Json:
    text = block.get("text")
    if block["type"] != "text" or not isinstance(text, str):
        return block
    return _parsed(text)


def _parsed(text: str) -> Json:
    if text.lstrip().startswith(("{", "[")):
        with suppress(ValueError):
            return json.loads(text)
    return text
