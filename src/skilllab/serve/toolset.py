"""The tools that one client has: the fixed operations, and whatever is published now."""

import asyncio
import logging
from collections.abc import Iterable
from concurrent.futures import CancelledError, Future
from dataclasses import replace
from typing import Protocol

from skilllab.core.errors import SkillLabError, StepError, ToolError
from skilllab.core.values import Json
from skilllab.serve.catalog import published_tools
from skilllab.serve.client import Client
from skilllab.serve.operation import FieldError, Reply
from skilllab.serve.operations import OPERATIONS
from skilllab.serve.wire import on_own_thread, sendable


class Tool(Protocol):
    @property
    def name(self) -> str: ...
    @property
    def description(self) -> str: ...
    @property
    def input_schema(self) -> dict[str, Json]: ...
    @property
    def read_only(self) -> bool: ...
    def __call__(self, client: Client, arguments: Json) -> Reply: ...


def listed(tools: Iterable[Tool]) -> list[dict[str, Json]]:
    """In the form that both WebMCP and MCP take."""
    return [
        sendable(
            {
                "name": tool.name,
                "description": tool.description,
                "inputSchema": tool.input_schema,
                "annotations": {"readOnlyHint": tool.read_only},
            }
        )
        for tool in tools
    ]


class Toolset:
    def __init__(self, client: Client) -> None:
        self.client = client

    def listing(self) -> list[dict[str, Json]]:
        return listed((*OPERATIONS.values(), *published_tools(self.client).values()))

    async def call(self, name: str, arguments: Json) -> Reply:
        """A fault is a reply too, under "error", since a browser drops what a tool throws."""
        client = replace(self.client, call=Future())
        try:
            reply: Reply = await on_own_thread(
                lambda: sendable(self._reply(client, name, arguments))
            )
        except asyncio.CancelledError:
            client.call.cancel()
            raise
        return reply

    def _reply(self, client: Client, name: str, arguments: Json) -> Reply:
        try:
            return self._tool(name)(client, arguments)
        except FieldError as error:
            fault = {"code": "invalid_input", "field": error.field, "message": str(error)}
        except SkillLabError as error:
            code = error.code if isinstance(error, StepError) else "refused"
            fault = {"code": code, "message": str(error)}
        except CancelledError:
            fault = {"code": "stopped", "message": "The lab was closed."}
        except Exception as error:  # the caller must not wait for ever
            logging.getLogger("skilllab").exception("The tool %s failed", name)
            fault = {"code": "crashed", "message": f"{type(error).__name__}: {error}"}
        return {"isError": True, "error": fault}

    def _tool(self, name: str) -> Tool:
        if tool := OPERATIONS.get(name) or published_tools(self.client).get(name):
            return tool
        raise ToolError(name, "there is no such tool. It may have been revoked.", "tool_missing")
