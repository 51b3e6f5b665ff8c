"""What each of the console's links shows and does."""

import asyncio
from dataclasses import replace

from skilllab.core.values import Json
from skilllab.serve import bulletin, catalog
from skilllab.serve.client import Client
from skilllab.serve.operation import Operation, Reply
from skilllab.serve.operations import composer, saved_agents
from skilllab.serve.toolset import Toolset
from skilllab.sharing.library import Library
from skilllab.store import Workspace
from skilllab.views.composer import ComposerView
from skilllab.views.library import LibraryView
from skilllab.views.polling import Polled
from skilllab.widgets.decisions import asker

CONSOLE = "the console"


class Tools(Polled):
    """The tools' route. It calls a tool or gives up on a call, and no tool decides anything."""

    def __init__(self, client: Client) -> None:
        super().__init__(self.call, self.abort)
        self._calls: dict[str, asyncio.Task[Reply]] = {}
        self._tools = Toolset(client)
        self._stamp = catalog.watcher(client.lab.workspace, catalog.OF_TOOLS)
        self._listed: tuple[object, Json] = None, None

    async def topics(self) -> dict[str, Json]:
        if (stamp := await asyncio.to_thread(self._stamp)) != self._listed[0]:
            self._listed = stamp, await asyncio.to_thread(self._tools.listing)
        return {"tools": self._listed[1]}

    async def call(self, name: str, arguments: Json, id: str) -> Reply:
        self._calls[id] = call = asyncio.create_task(self._tools.call(name, arguments))
        try:
            return await call
        finally:
            self._calls.pop(id, None)

    async def abort(self, id: str) -> None:
        if call := self._calls.get(id):
            call.cancel()


class Shell(Polled):
    """What is around the views."""

    def __init__(self, client: Client) -> None:
        super().__init__()
        self._client = client

    async def topics(self) -> dict[str, Json]:
        workspace = self._client.lab.workspace
        pending = len(await self._client.desk.pending())
        notice = bulletin.latest(workspace, "notice")
        return {
            "shell": {"name": workspace.path.name, "pending": pending},
            "view": bulletin.latest(workspace, "view"),
            "notice": notice and notice | {"by": asker(notice["by"]).capitalize()},
        }


class LiveLibrary(Polled):
    """The library, listed again whenever any process has changed it."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._files = catalog.watcher(workspace, catalog.OF_FOLDERS)
        self._view = view = LibraryView(Library(workspace))
        self._listed: tuple[object, dict[str, Json]] = None, {}
        super().__init__(view.preview, view.refresh)

    async def topics(self) -> dict[str, Json]:
        if (stamp := await asyncio.to_thread(self._stamp)) != self._listed[0]:
            self._listed = stamp, await self._view.topics()
        return self._listed[1]

    def _stamp(self) -> object:
        return self._files(), len(self._workspace.runs)


class GuardedComposer(ComposerView):
    """An agent could press these buttons, so they do just what its tools would."""

    def __init__(self, client: Client) -> None:
        super().__init__(client.lab.composer)
        self._client = replace(client, name=CONSOLE, waits=False)

    async def plan(self, number: int) -> None:
        await self._as_tool(composer.plan_slot, slot=number)

    async def dispatch(self, number: int) -> None:
        await self._as_tool(composer.dispatch_slot, slot=number)

    async def dispatch_all(self) -> None:
        slots = await asyncio.to_thread(lambda: self.composer.slots)
        waiting = [slot.number for slot in slots if slot.state in ("ready", "planned")]
        # One that cannot start says why in its slot.
        await asyncio.gather(*map(self.dispatch, waiting), return_exceptions=True)

    async def run_saved(self, name: str) -> None:
        await self._as_tool(saved_agents.dispatch_agent, agent=name)

    async def delete(self, name: str) -> None:
        await self._as_tool(saved_agents.delete_agent, agent=name)

    async def _as_tool(self, operation: Operation, **arguments: Json) -> None:
        def perform() -> None:
            if operation(self._client, arguments).get("status") == "pending":
                text = "That waits for approval, under Decisions."
                bulletin.post(self.composer.workspace, "notice", text, CONSOLE)

        await self._do(perform)
