"""One frame of a tab, and running code in it."""

import json
import time
from dataclasses import dataclass, field
from typing import Any

from skilllab.browser.protocol import Channel, Gone, Message, decode
from skilllab.core.errors import SkillLabError

REFS_PER_DOCUMENT = 10_000_000
REQUEST_LAPSES_SECONDS = 1


class ScriptError(SkillLabError):
    """JavaScript threw."""


def thrown(exception: Message) -> str:
    """The message of something that JavaScript threw, without its stack."""
    if "description" not in exception:
        return str(exception.get("value", "the script threw"))
    return str(exception["description"]).split("\n    at ")[0].removeprefix("Error: ")


def _result(reply: Message) -> Message:
    if details := reply.get("exceptionDetails"):
        raise ScriptError(thrown(details.get("exception", {})))
    result: Message = reply["result"]
    return result


@dataclass(frozen=True)
class Realm:
    """A JavaScript world in one document."""

    channel: Channel
    id: int
    unique_id: str

    async def evaluate(self, expression: str, **options: Any) -> Message:
        reply = await self.channel.send(
            "Runtime.evaluate",
            expression=expression,
            uniqueContextId=self.unique_id,
            awaitPromise=True,
            **options,
        )
        return _result(reply)

    def post(self, source: str) -> None:
        """Runs code without waiting to hear how it went."""
        self.channel.send("Runtime.evaluate", expression=source, uniqueContextId=self.unique_id)

    async def call_on(self, handle: str, function: str) -> Message:
        """Calls a function with a remote object as its `this`, and copies the result."""
        reply = await self.channel.send(
            "Runtime.callFunctionOn",
            objectId=handle,
            functionDeclaration=function,
            awaitPromise=True,
            returnByValue=True,
        )
        return _result(reply)

    async def value(self, expression: str) -> Any:
        """The expression's value. JSON text is far quicker than the protocol's own copying."""
        result = await self.evaluate(f"(async () => JSON.stringify(await {expression}))()")
        return decode(result["value"]) if "value" in result else None


@dataclass(eq=False)
class Frame:
    id: str
    parent: "Frame | None"
    url: str = "about:blank"
    page_realm: Realm | None = None
    lab_realm: Realm | None = None
    document: int = -1
    """Counts the context's documents. A reference divided by REFS_PER_DOCUMENT gives it."""
    hosts: dict[str, int] = field(default_factory=dict)
    """By child frame, the reference of the element that holds it."""
    loading: bool = False
    requested_at: float = 0

    @property
    def navigating(self) -> bool:
        """A new document is on its way. Some requested navigations never start."""
        return self.loading or time.monotonic() < self.requested_at + REQUEST_LAPSES_SECONDS

    @property
    def page(self) -> Realm:
        return self.page_realm or self._gone()

    @property
    def lab(self) -> Realm:
        return self.lab_realm or self._gone()

    async def run(self, function: str, *arguments: Any) -> Any:
        """Calls a function of inpage/."""
        return await self.lab.value(f"{function}(...{json.dumps(arguments)})")

    async def host(self, child: "Frame") -> int:
        """The reference of the element in this frame that holds a child frame."""
        if child.id not in self.hosts:
            send = self.lab.channel.send
            owner = await send("DOM.getFrameOwner", frameId=child.id)
            node = await send(
                "DOM.resolveNode",
                backendNodeId=owner["backendNodeId"],
                executionContextId=self.lab.id,
            )
            handle = node["object"]["objectId"]
            ref = await self.lab.call_on(handle, "function () { return refOf(this) }")
            self.hosts[child.id] = ref["value"]
        return self.hosts[child.id]

    def _gone(self) -> Realm:
        raise Gone("The page is between documents.")
