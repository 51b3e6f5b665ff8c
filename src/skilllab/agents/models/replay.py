"""Replies kept in a file, one JSON line each, and a model that gives them again."""

import os
from collections import defaultdict, deque
from pathlib import Path

from pydantic import ValidationError

from skilllab.agents.models.model import Model, Prompt, Reply
from skilllab.core.errors import ModelError, StoreError
from skilllab.core.values import Json, Value, digest


class Entry(Value):
    model: str
    prompt: str
    """Its key alone, so the file holds nothing from a page that the model did not repeat."""
    reply: Reply


def prepared(path: Path) -> Path:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.open("a").close()
    except OSError as error:
        raise StoreError(f"Replies cannot be recorded in {path}: {error.strerror}.") from None
    return path.resolve()


def record(path: Path, model: str, prompt: Prompt, reply: Reply) -> None:
    with path.open("a", encoding="utf-8") as file:
        file.write(Entry(model=model, prompt=prompt.key, reply=reply).model_dump_json() + "\n")


class Replay(Model):
    """Gives the recorded reply to each prompt, and several to one prompt in turn."""

    replayed = True

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self._path = Path(path)
        self._replies: dict[str, deque[Reply]] = defaultdict(deque)
        remedy = "Record some by giving a model record=path."
        try:
            entries = list(map(Entry.model_validate_json, self._path.read_bytes().splitlines()))
        except OSError as error:
            raise StoreError(f"{path} cannot be read: {error.strerror}. {remedy}") from None
        except ValidationError:
            raise StoreError(f"{path} has a line that is no recorded reply. {remedy}") from None
        if len(models := sorted({entry.model for entry in entries})) != 1:
            raise StoreError(f"{path} must hold the replies of one model, not {models}. {remedy}")
        self.name = f"{models[0]} (replayed)"
        for entry in entries:
            self._replies[entry.prompt].append(entry.reply)
        self._content = digest([entry.model_dump(mode="json") for entry in entries])

    @property
    def identity(self) -> Json:
        return [*super().identity, self._content]

    async def reply(self, prompt: Prompt) -> Reply:
        if not (replies := self._replies.get(prompt.key)):
            raise ModelError(
                "model_error",
                f"{self._path.name} has no reply to this prompt: the goal, the agent or the page "
                "is not as it was. Record the run again.",
            )
        replies.rotate(-1)
        return replies[-1].model_copy(update={"waited": 0})
