"""Asks a model for typed answers, and again until one is accepted."""

from collections.abc import Callable, Mapping
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from skilllab.agents.models.model import Model, Prompt, Reply, require_model
from skilllab.core.chat import Message
from skilllab.core.errors import ProgramError, SynthesisError
from skilllab.core.program.checks import placed
from skilllab.core.turn import Tokens
from skilllab.runtime.background import wait
from skilllab.runtime.secrets import Mask, by_value

T = TypeVar("T")
A = TypeVar("A", bound=BaseModel)


class Interview:
    """Its methods block, so that judging an answer stays off the core's thread."""

    def __init__(self, model: Model, system: str, secrets: Mapping[str, str]) -> None:
        require_model(model)
        self.model = model
        self.mask = Mask(by_value(secrets))
        self._system = system
        self._spent: list[Tokens] = []

    @property
    def tokens(self) -> Tokens:
        return Tokens.sum(self._spent)

    def ask(self, *messages: Message, shape: type[BaseModel] | None = None) -> Reply:
        schema = shape.model_json_schema() if shape else None
        reply = wait(self.model.reply(Prompt(system=self._system, messages=messages, shape=schema)))
        self._spent.append(reply.tokens)
        return reply

    def get(
        self,
        shape: type[A],
        accept: Callable[[A], T],
        *parts: str,
        tries: int = 3,
        enforced: bool = True,
    ) -> T:
        """`accept` raises `ProgramError` to refuse an answer, and the model is told why.

        A shape that is too free for providers to take is not `enforced` by them.
        """
        messages = [Message(role="user", text="\n\n".join(parts))]
        for _ in range(tries):
            reply = self.ask(*messages, shape=shape if enforced else None)
            text = reply.message.text
            try:
                return accept(shape.model_validate_json(text[text.find("{") : text.rfind("}") + 1]))
            except ValidationError as error:
                problem = placed(error)
            except ProgramError as error:
                problem = self.mask(str(error))
            if reply.ending != "complete":
                problem = f"The reply was {reply.ending.replace('_', ' ')}."
            messages += [reply.message] * bool(text)
            messages.append(Message(role="user", text=f"{problem} Reply again, with JSON only."))
        total = self.tokens.total
        cost = "" if total is None else f" and {total:,} tokens"
        raise SynthesisError(
            f"{self.model.name} gave nothing usable in {tries} tries{cost}. The last: {problem}"
        )
