"""WebMCP tools, and calls to them."""

from typing import Literal, TypeAlias

from skilllab.core.protocol import NEEDS, PREFIX
from skilllab.core.values import Json, Value, brief

Caller: TypeAlias = Literal["user", "skill", "agent", "page"]


class Tool(Value):
    name: str
    description: str
    input_schema: dict[str, Json]
    annotations: dict[str, bool] = {}
    """As Chromium reports them: readOnly, consequential, untrustedContent, autosubmit."""
    form: bool = False
    """Declared by a `<form toolname>` rather than by a script."""
    frame: str | None = None
    """The address of the frame that offers the tool, unless that is the page itself."""

    @property
    def read_only(self) -> bool:
        return self.annotations.get("readOnly", False)

    @property
    def is_protocol(self) -> bool:
        return self.name.startswith(PREFIX) and not self.input_schema.get("properties")

    @property
    def needs(self) -> list[str]:
        """The tools that a protocol's procedure calls."""
        needs = self.input_schema.get(NEEDS)
        return list(map(str, needs)) if self.is_protocol and isinstance(needs, list) else []

    def __repr__(self) -> str:
        return f"<Tool {self.name}({', '.join(self.input_schema.get('properties') or ())})>"


class Call(Value):
    """One finished call to a tool."""

    kind: Literal["call"] = "call"
    tool: str
    arguments: dict[str, Json]
    result: Json = None
    """With any `content` envelope taken off."""
    error: str | None = None
    caller: Caller = "user"
    read_only: bool = False
    navigated_to: str | None = None
    """The address of the new document, if the call led to one."""
    seconds: float = 0

    @property
    def loads_protocol(self) -> bool:
        return self.tool.startswith(PREFIX) and not self.arguments and isinstance(self.result, str)

    def __str__(self) -> str:
        arguments = ", ".join(f"{key}={brief(value, 40)}" for key, value in self.arguments.items())
        return f"{self.tool}({arguments})"

    def __repr__(self) -> str:
        return f"<Call {self}>"
