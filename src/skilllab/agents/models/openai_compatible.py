"""Any server that speaks OpenAI's chat completions: Ollama, vLLM, llama.cpp and others."""

import os
import uuid
from collections.abc import Mapping
from typing import Any

from skilllab.agents.models.model import Prompt, Reply
from skilllab.agents.models.provider import Fault, Provider, parsed
from skilllab.core.chat import Message, Request, chat_format
from skilllab.core.errors import SetupError, UsageError
from skilllab.core.site import full_url, origin_of
from skilllab.core.turn import Ending, Tokens
from skilllab.core.values import Json

OPENAI = "https://api.openai.com"
ENDINGS: dict[str, Ending] = {"length": "cut_off", "content_filter": "blocked"}


class OpenAICompatible(Provider):
    """Further keywords, such as `temperature` or `max_tokens`, go into each request."""

    def __init__(
        self,
        name: str,
        base_url: str | None = None,
        *,
        api_key: str | None = None,
        timeout: float = 300,
        retries: int = 5,
        record: str | os.PathLike[str] | None = None,
        extra_headers: Mapping[str, str] | None = None,
        extra_body: Mapping[str, Json] | None = None,
        **settings: Json,
    ) -> None:
        if not base_url:
            raise UsageError("Give the server's base_url, such as http://localhost:11434/v1.")
        base_url = full_url(base_url)
        if origin_of(base_url) == OPENAI:  # no other server is ever sent OpenAI's key
            api_key = api_key or os.environ.get("OPENAI_API_KEY")
            if not api_key:
                raise SetupError("OpenAI needs a key. Set OPENAI_API_KEY or pass api_key=.")
        key, settings = api_key or "none", {**settings, **(extra_body or {})}
        super().__init__(name, base_url, key, timeout, retries, record, extra_headers, settings)

    def _connect(self) -> Any:
        from openai import AsyncOpenAI

        client = AsyncOpenAI(
            base_url=self.base_url, api_key=self._key, timeout=self._timeout, max_retries=0
        )
        return client.chat.completions.with_raw_response

    async def send(self, prompt: Prompt) -> Reply:
        from openai import APIConnectionError, APIStatusError

        shape = {"type": "json_schema", "json_schema": {"name": "reply", "schema": prompt.shape}}
        body = {
            "messages": [
                {"role": "system", "content": prompt.system},
                *chat_format(prompt.messages),
            ],
            "tools": [
                {
                    "type": "function",
                    "function": {
                        "name": tool.name,
                        "description": tool.description,
                        "parameters": tool.input_schema,
                    },
                }
                for tool in prompt.tools
            ],
            "response_format": prompt.shape and shape,
        }
        try:
            # As its own arguments, the SDK would walk all this at every turn, on the core's thread.
            response = await self._client.create(
                model=self.name,
                messages=[],
                extra_body={name: value for name, value in body.items() if value} | self.settings,
                extra_headers=self._headers,
            )
        except APIStatusError as error:
            raise Fault(error.status_code, error.message, error.response.headers) from None
        except APIConnectionError as error:
            raise Fault(None, error.message) from None
        return parsed(response.http_response, _reply)


def _reply(completion: Json) -> Reply:
    if error := completion.get("error"):  # a gateway has sent 200 before its provider failed
        raise Fault(error["code"] if type(error.get("code")) is int else 502, str(error["message"]))
    choice = (completion["choices"] or [{}])[0]
    said, usage = choice.get("message") or {}, completion.get("usage") or {}
    text = said.get("content") or ""
    requests = tuple(
        Request.of(
            call.get("id") or uuid.uuid4().hex[:9],
            call["function"].get("name") or "",
            call["function"].get("arguments"),
        )
        for call in said.get("tool_calls") or ()
    )
    reason = choice.get("finish_reason") or ""
    return Reply(
        message=Message(
            role="assistant",
            text=text if isinstance(text, str) else "".join(p.get("text", "") for p in text),
            requests=requests,
        ),
        ending="blocked" if said.get("refusal") else ENDINGS.get(reason, "complete"),
        reason=said.get("refusal") or reason,
        tokens=Tokens(
            input=usage.get("prompt_tokens"),
            output=usage.get("completion_tokens"),
            thinking=(usage.get("completion_tokens_details") or {}).get("reasoning_tokens"),
            cached=(usage.get("prompt_tokens_details") or {}).get("cached_tokens"),
            total=usage.get("total_tokens"),
        ),
        usage=completion.get("usage"),
    )
