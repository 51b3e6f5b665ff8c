"""Gemini, through google-genai's Interactions API."""

import os
import re
from collections.abc import Iterator, Mapping
from typing import Any

from skilllab.agents.models.model import Prompt, Reply
from skilllab.agents.models.provider import BLOCKED, Fault, Provider, parsed
from skilllab.core.chat import Message, Request, encoded
from skilllab.core.errors import SetupError
from skilllab.core.turn import Ending, Tokens
from skilllab.core.values import Json

COUNTS = {
    "input": "total_input_tokens",
    "output": "total_output_tokens",
    "thinking": "total_thought_tokens",
    "cached": "total_cached_tokens",
    "total": "total_tokens",
}
BAD_CALL = re.compile(r"malformed|unexpected_tool_call", re.I)


class Gemini(Provider):
    """Further keywords, such as `thinking_level` or `seed`, go into `generation_config`."""

    def __init__(
        self,
        name: str = "gemini-4-hydrogen",
        *,
        api_key: str | None = None,
        base_url: str | None = None,
        api_version: str | None = None,
        timeout: float = 300,
        retries: int = 5,
        record: str | os.PathLike[str] | None = None,
        extra_headers: Mapping[str, str] | None = None,
        **settings: Json,
    ) -> None:
        key = api_key or os.environ.get("GOOGLE_API_KEY") or os.environ.get("GEMINI_API_KEY")
        if not key:
            raise SetupError(
                "Gemini needs a key. Set GEMINI_API_KEY or pass api_key=, or use a local model "
                "with sl.OpenAICompatible(name, base_url=...)."
            )
        self._api_version = api_version
        super().__init__(name, base_url, key, timeout, retries, record, extra_headers, settings)

    def _connect(self) -> Any:
        from google import genai

        options = genai.types.HttpOptions(
            base_url=self.base_url,
            api_version=self._api_version,
            headers=self._headers or None,
            timeout=round(self._timeout * 1000),
            retry_options=genai.types.HttpRetryOptions(attempts=1),
        )
        client = genai.Client(api_key=self._key, enterprise=False, http_options=options)
        client.aio.interactions  # noqa: B018 - built on first use, which would count as latency
        return client

    async def send(self, prompt: Prompt) -> Reply:
        from google.genai._interactions_errors import APIError  # it has no public name

        shape = {"type": "text", "mime_type": "application/json", "schema": prompt.shape}
        optional = {
            "tools": [
                {
                    "type": "function",
                    "name": tool.name,
                    "description": tool.description,
                    "parameters": tool.input_schema,
                }
                for tool in prompt.tools
            ],
            "generation_config": self.settings,
            "response_format": prompt.shape and shape,
        }
        try:
            response = await self._client.aio.interactions.with_raw_response.create(
                model=self.name,
                system_instruction=prompt.system,
                input=[step for message in prompt.messages for step in _steps(message)],
                store=False,
                automatic_continuation=False,
                **{name: value for name, value in optional.items() if value},
            )
        except APIError as error:
            headers = getattr(getattr(error, "response", None), "headers", None)
            raise Fault(getattr(error, "status_code", None), str(error), headers) from None
        return parsed(response.http_response, _reply)


def _steps(message: Message) -> Iterator[Json]:
    text = [{"type": "text", "text": message.text}] if message.text else []
    images = [
        {"type": "image", "data": encoded(jpeg), "mime_type": "image/jpeg"}
        for jpeg in message.images
    ]
    if message.raw:  # thoughts carry signatures, which must come back
        yield from message.raw
    elif message.answers:
        yield {
            "type": "function_result",
            "call_id": message.answers.id,
            "name": message.answers.tool,
            "result": text + images if images else message.text,
            "is_error": message.failed,
        }
    elif message.role == "user":
        yield {"type": "user_input", "content": text + images}
    else:
        yield from [{"type": "model_output", "content": text}] if text else []
        for each in message.requests:
            yield {
                "type": "function_call",
                "id": each.id,
                "name": each.tool,
                "arguments": each.arguments,
            }


def _reply(interaction: Json) -> Reply:
    steps, usage = interaction.get("steps") or [], interaction.get("usage")
    status = interaction.get("status") or "completed"
    errors = (" ".join(map(str, error.values())) for error in interaction.get("errors") or ())
    reason = "; ".join(errors) or status
    ending: Ending = "complete"
    if status in ("incomplete", "budget_exceeded"):
        ending = "cut_off"
    elif status not in ("completed", "requires_action"):
        if not (BLOCKED.search(reason) or BAD_CALL.search(reason)):
            raise Fault(500, f"The interaction did not complete: {reason}")
        ending = "empty" if BAD_CALL.search(reason) else "blocked"
    text = "".join(
        part.get("text") or ""
        for step in steps
        if step.get("type") == "model_output"
        for part in step.get("content") or ()
    )
    calls = [step for step in steps if step.get("type") == "function_call"]
    requests = tuple(
        Request.of(call.get("id") or f"call-{at}", call.get("name") or "", call.get("arguments"))
        for at, call in enumerate(calls)
    )
    for call, request in zip(calls, requests, strict=True):  # the SDK sends no broken one back
        call.update(id=request.id, name=request.tool, arguments=request.arguments)
    return Reply(
        message=Message(role="assistant", text=text, requests=requests, raw=steps),
        ending=ending,
        reason=reason,
        tokens=Tokens(**{kind: (usage or {}).get(key) for kind, key in COUNTS.items()}),
        usage=usage,
    )
