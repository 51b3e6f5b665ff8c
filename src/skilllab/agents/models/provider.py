"""What all hosted models share: retries, plainer requests for strict servers, and recording."""

import asyncio
import os
import random
import re
import time
from abc import abstractmethod
from collections.abc import Callable, Mapping
from itertools import count
from pathlib import Path
from typing import Any

from skilllab.agents.models import replay
from skilllab.agents.models.model import Model, Prompt, Reply
from skilllab.agents.models.schemas import PLAINEST, plainer, unwrapped
from skilllab.core.errors import ModelError, UsageError
from skilllab.core.site import is_loopback
from skilllab.core.values import Json, brief, digest

FIRST_WAIT_SECONDS = 0.5
LONGEST_WAIT_SECONDS = 60
PASSING = {408, 409, 425, 429, 500, 502, 503, 504, 529}
BAD_KEY = re.compile(r"api[ _-]?key", re.I)
TOO_LONG = re.compile(
    r"context[ _](size|length|window)|too many tokens|token count.*exceeds|prompt is too long", re.I
)
NO_IMAGES = re.compile(
    r"\b(image|multimodal|vision)[^.]*\bnot |\bnot [^.]*(image|multimodal)", re.I
)
BLOCKED = re.compile(
    r"safety|blocked|blocklist|prohibited|recitation|content[ _](filter|policy)", re.I
)


class Fault(Exception):
    """A request that failed. It has no status if no reply came."""

    def __init__(
        self, status: int | None, message: str, headers: Mapping[str, str] | None = None
    ) -> None:
        self.status = status
        self.message = message[:500]
        after = (headers or {}).get("retry-after", "")
        self.retry_after = float(after) if re.fullmatch(r"\d+(\.\d+)?", after) else None

    @property
    def may_pass(self) -> bool:
        is_lasting = TOO_LONG.search(self.message) or NO_IMAGES.search(self.message)
        return self.status == 429 or (self.status in (None, *PASSING) and not is_lasting)

    @property
    def is_about_key(self) -> bool:
        return self.status in (401, 403) or bool(
            self.status == 400 and BAD_KEY.search(self.message)
        )

    @property
    def may_be_about_schemas(self) -> bool:
        other = (words.search(self.message) for words in (TOO_LONG, NO_IMAGES, BLOCKED))
        return self.status in (400, 422) and not self.is_about_key and not any(other)


def parsed(response: Any, read: Callable[[Json], Reply]) -> Reply:
    """A reply from the JSON as it came. The SDKs' own types fill gaps and trip on broken calls."""
    try:
        return read(response.json())
    except (ValueError, TypeError, AttributeError, KeyError):
        raise Fault(200, f"{brief(response.text, 200)} is not a model's reply.") from None


class Provider(Model):
    def __init__(
        self,
        name: str,
        base_url: str | None,
        key: str,
        timeout: float,
        retries: int,
        record: str | os.PathLike[str] | None,
        headers: Mapping[str, str] | None,
        settings: dict[str, Json],
    ) -> None:
        if not (isinstance(name, str) and name.strip()):
            raise UsageError(f"{name!r} names no model. Give the name that its provider uses.")
        if type(retries) is not int or retries < 0:
            raise UsageError(f"retries is {retries!r}. Give a whole number from 0.")
        try:
            digest(settings)
        except TypeError as error:
            raise UsageError(f"The settings of {name} must be JSON values. {error}.") from None
        self.name = name
        self.base_url = base_url
        self.settings = settings
        self._timeout = timeout
        self._key = key
        self._headers = dict(headers or {})
        """Kept out of the settings, which are stored: they may hold keys."""
        self._retries = retries
        self._tape = None if record is None else replay.prepared(Path(record))
        self._plainness: dict[str, int] = {}
        """By set of schemas, how plain they had to be made before the provider took them."""
        self._client = self._connect()

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_client"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._client = self._connect()

    @property
    def identity(self) -> Json:
        is_hosted = self.base_url and not is_loopback(self.base_url)  # a local port may move
        return [*super().identity, self.settings, self.base_url if is_hosted else None]

    @abstractmethod
    def _connect(self) -> Any:
        """The SDK's client."""

    @abstractmethod
    async def send(self, prompt: Prompt) -> Reply:
        """One request. Raises `Fault`."""

    async def reply(self, prompt: Prompt) -> Reply:
        began = time.perf_counter()
        schemas = digest([prompt.shape, *(tool.input_schema for tool in prompt.tools)])
        levels = range(self._plainness.get(schemas, 0), PLAINEST + 1)
        refused: list[Prompt] = []
        forms = ((n, form) for n in levels if (form := plainer(prompt, n)) not in refused)
        level, sent = next(forms)
        while True:
            try:
                reply = await self._patiently(sent)
                break
            except Fault as fault:
                refused.append(sent)
                if not (fault.may_be_about_schemas and (following := next(forms, None))):
                    raise self._error(fault) from None
                level, sent = following
        self._plainness[schemas] = level
        is_empty = not (reply.message.text.strip() or reply.message.requests)
        reply = reply.model_copy(
            update={
                "message": unwrapped(reply.message, sent),
                "ending": "empty" if is_empty and reply.ending == "complete" else reply.ending,
                "waited": max(time.perf_counter() - began - reply.seconds, 0),
            }
        )
        if self._tape:
            replay.record(self._tape, self.name, prompt, reply)
        return reply

    async def _patiently(self, prompt: Prompt) -> Reply:
        """If it is cancelled after a fault, that fault is the cancellation's cause."""
        latest: Fault | None = None
        try:
            for tries in count():
                began = time.perf_counter()
                try:
                    reply = await self.send(prompt)
                    break
                except Fault as fault:
                    if tries >= self._retries or not fault.may_pass:
                        raise
                    latest = fault
                backed_off = FIRST_WAIT_SECONDS * 2**tries * random.uniform(0.75, 1.25)
                pause = backed_off if latest.retry_after is None else latest.retry_after
                await asyncio.sleep(min(pause, LONGEST_WAIT_SECONDS))
        except asyncio.CancelledError as cancelled:
            raise cancelled from latest
        return reply.model_copy(update={"seconds": time.perf_counter() - began})

    def _error(self, fault: Fault) -> ModelError:
        said = fault.message.replace(self._key, "«key»") if len(self._key) > 7 else fault.message
        if fault.may_pass:
            what = f"still answered {fault.status}" if fault.status else "could not be reached"
            remedy = (
                "Try again later." if fault.status else "Check base_url, and that it is running."
            )
            tries = f"after {self._retries} retries"
            return ModelError("model_error", f"{self.name} {what} {tries}: {said} {remedy}")
        if TOO_LONG.search(said):
            message = f"The conversation no longer fits in the context of {self.name}: {said}"
            return ModelError("context_overflow", message)
        if fault.is_about_key:
            return ModelError("model_error", f"{self.name} refused the key. Check it. {said}")
        if BLOCKED.search(said):
            return ModelError("model_blocked", f"{self.name} blocked the request: {said}")
        remedy = " Check the model's name and base_url." * (fault.status == 404)
        return ModelError("model_error", f"{self.name} answered {fault.status}: {said}{remedy}")
