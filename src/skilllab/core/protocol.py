"""Protocols: procedures in words, which an agent loads by calling a tool."""

import re
from collections.abc import Iterable
from typing import Any

from pydantic import ValidationError

from skilllab.core.errors import UsageError
from skilllab.core.values import Json, Value

PREFIX = "skill_"
"""Begins the name of each tool that delivers a protocol."""
NEEDS = "x-needs"
"""The key in such a tool's input schema that lists the tools it needs. WebMCP drops other data."""


class Protocol(Value):
    name: str
    summary: str
    """One sentence by which an agent finds it: the description of its tool."""
    text: str
    """The procedure: the result of its tool."""
    tools: tuple[str, ...] = ()
    """The tools that it needs. Another protocol is needed under its `tool_name`."""
    extra: dict[str, Json] = {}
    """The other keys of the SKILL.md that it came from."""
    files: dict[str, bytes] = {}
    """The other files of that folder, by path. None is ever run."""

    def __init__(
        self, name: str, summary: str, text: str, tools: Iterable[str] = (), **others: Any
    ) -> None:
        needs = (tools,) if isinstance(tools, str) else tuple(dict.fromkeys(tools))
        fields = {"name": name, "summary": summary, "text": text, "tools": needs}
        try:
            super().__init__(**others | fields)
        except ValidationError as error:
            fault = error.errors()[0]
            raise UsageError(f"A protocol's {fault['loc'][0]} is wrong: {fault['msg']}.") from None
        if self.tool_name == PREFIX:
            raise UsageError(f"{name!r} cannot name a protocol. Use some letters or digits.")
        if not (summary.strip() and text.strip()):
            raise UsageError(f"The protocol {name} needs both a summary and a text.")

    @property
    def tool_name(self) -> str:
        return tool_name(self.name)

    @property
    def input_schema(self) -> dict[str, Json]:
        return {"type": "object", "properties": {}, NEEDS: list(self.tools)}

    def __hash__(self) -> int:
        return hash((self.name, self.text))

    def __repr__(self) -> str:
        return f"<Protocol {self.name}: {self.summary}>"


def tool_name(name: str) -> str:
    """The name of the tool that delivers the protocol of this name."""
    words = re.findall(r"[^\W_]+", name.lower().removeprefix(PREFIX))
    spelled = (word.encode("punycode").decode().strip("-") for word in words)  # WebMCP wants ASCII
    return (PREFIX + "_".join(spelled))[:64]
