"""A conversation with a model, in no provider's format, and how a page is put into one."""

import json
import re
from base64 import b64encode
from collections.abc import Iterable, Iterator
from typing import Literal

from skilllab.core.screen import Snapshot
from skilllab.core.site import origin_of, path_of
from skilllab.core.values import Json, Value, brief, digest

TEXT_LIMIT = 24_000
"""Characters of one result, or of one part of a page, that a model is shown."""
REF = re.compile(r"(?<=\[ref=)\d+(?=\]$)", re.MULTILINE)


class Request(Value):
    """A model's call to a tool."""

    id: str
    tool: str
    arguments: dict[str, Json] = {}
    broken: str | None = None
    """What the model wrote for the arguments, if that was no JSON object."""

    @classmethod
    def of(cls, id: str, tool: str, written: Json) -> "Request":
        """With arguments that are given as they are or as JSON text."""
        try:
            given = json.loads(written) if isinstance(written, str) and written.strip() else written
            json.dumps(given, allow_nan=False)
        except (ValueError, RecursionError):
            given = written
        if isinstance(given, dict) or given in (None, ""):
            return cls(id=id, tool=tool, arguments=given or {})
        return cls(id=id, tool=tool, broken=brief(written, 200))

    def __str__(self) -> str:
        given = ", ".join(f"{key}={brief(value, 40)}" for key, value in self.arguments.items())
        return f"{self.tool}({self.broken or given})"


class Message(Value):
    role: Literal["user", "assistant", "tool"]
    text: str = ""
    images: tuple[bytes, ...] = ()
    """As JPEGs."""
    requests: tuple[Request, ...] = ()
    answers: Request | None = None
    failed: bool = False
    raw: Json = None
    """A reply as its provider gave it, if that wants it back unchanged."""

    def adding(self, text: str, images: tuple[bytes, ...] = ()) -> "Message":
        joined = "\n\n".join(filter(None, (self.text, text)))
        return self.model_copy(update={"text": joined, "images": self.images + images})


def function_name(name: str) -> str:
    """A name that every provider takes for a function. One that must change stays distinct."""
    if re.fullmatch(r"[A-Za-z_][\w-]{0,63}", name, re.ASCII):
        return name
    plain = re.sub(r"[^\w-]|^(?=[\d-])", "_", name, flags=re.ASCII)
    return f"{plain[:58]}_{digest(name)[:4]}"


def as_data(value: Json) -> str:
    """JSON in which no text can pass for markup around it."""
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")


def cut(text: str, limit: int = TEXT_LIMIT) -> str:
    rest = len(text) - limit
    return text if rest <= 0 else f"{text[:limit]}\n[{rest:,} more characters are left out]"


def task(goal: str, inputs: dict[str, Json]) -> Message:
    return Message(role="user", text=goal).adding(f"Given: {as_data(inputs)}" if inputs else "")


class Outliner:
    """Shows a model pages, with short references that count up from 1 in one conversation."""

    def __init__(self, origin: str) -> None:
        self._origin = origin
        self._numbers: dict[int, int] = {}

    def number(self, ref: int) -> int:
        return self._numbers.setdefault(ref, len(self._numbers) + 1)

    def ref(self, number: int) -> int | None:
        return next((ref for ref, known in self._numbers.items() if known == number), None)

    def show(self, page: Snapshot, part: int = 1) -> str:
        outline = REF.sub(lambda ref: str(self.number(int(ref[0]))), page.outline())
        parts = list(_parts(outline.replace("<", "\\u003c").splitlines()))
        part = min(part, len(parts))
        address = path_of(page.url) if origin_of(page.url) == self._origin else page.url
        place = f" part={part} of={len(parts)}" if len(parts) > 1 else ""
        head = f"<page url={as_data(address[:500])} title={as_data(page.title[:200])}{place}>"
        return "\n".join((head, *parts[part - 1], "</page>"))


def _parts(lines: Iterable[str]) -> Iterator[list[str]]:
    part: list[str] = []
    size = 0
    for line in lines:
        if part and size + len(line) > TEXT_LIMIT:
            yield part
            part, size = [], 0
        part.append(line)
        size += len(line) + 1
    yield part


def chat_format(messages: Iterable[Message]) -> Iterator[dict[str, Json]]:
    """Messages as OpenAI's chat API and fine-tuning tools take them."""
    for message in messages:
        images = [
            {"type": "image_url", "image_url": {"url": f"data:image/jpeg;base64,{encoded(jpeg)}"}}
            for jpeg in message.images
        ]
        if message.answers:
            yield {"role": "tool", "tool_call_id": message.answers.id, "content": message.text}
            if images:  # only a user's message can hold one
                yield {"role": "user", "content": images}
        elif message.requests:
            calls = [
                {
                    "id": request.id,
                    "type": "function",
                    "function": {"name": request.tool, "arguments": json.dumps(request.arguments)},
                }
                for request in message.requests
            ]
            yield {"role": "assistant", "content": message.text, "tool_calls": calls}
        else:
            content = [{"type": "text", "text": message.text}, *images] if images else message.text
            yield {"role": message.role, "content": content}


def encoded(jpeg: bytes) -> str:
    return b64encode(jpeg).decode()
