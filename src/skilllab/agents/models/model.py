"""What the lab asks of a model, and what it gets back."""

from abc import ABC, abstractmethod

from skilllab.core.chat import Message
from skilllab.core.errors import UsageError
from skilllab.core.tool import Tool
from skilllab.core.turn import Ending, Tokens
from skilllab.core.values import Json, Value, digest


class Prompt(Value):
    system: str
    messages: tuple[Message, ...]
    tools: tuple[Tool, ...] = ()
    shape: dict[str, Json] | None = None
    """A JSON Schema for the reply. Providers do not enforce all of one."""

    @property
    def key(self) -> str:
        """The same for prompts that say the same. Pictures of one page differ, so none counts."""
        said = [
            (m.role, m.text, [(r.tool, r.arguments) for r in m.requests]) for m in self.messages
        ]
        tools = [(tool.name, tool.description, tool.input_schema) for tool in self.tools]
        return digest([self.system, said, tools, self.shape])


class Reply(Value):
    message: Message
    ending: Ending = "complete"
    reason: str = ""
    """The provider's words for why the reply is not complete."""
    tokens: Tokens
    usage: Json = None
    seconds: float = 0
    waited: float = 0


class Model(ABC):
    name: str
    replayed = False

    @abstractmethod
    async def reply(self, prompt: Prompt) -> Reply:
        """Raises `ModelError` if the provider gives none."""

    @property
    def identity(self) -> Json:
        """Everything about it that bears on its replies."""
        return [type(self).__name__, self.name]

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.name}>"


def require_model(given: object) -> None:
    if not isinstance(given, Model):
        raise UsageError(f"{given!r} is no model. Give sl.Gemini() or sl.OpenAICompatible().")
