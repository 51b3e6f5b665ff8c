"""The Python end of a view's link, over a WebSocket."""

import asyncio
from contextlib import suppress

from starlette.websockets import WebSocket, WebSocketDisconnect

from skilllab.core.errors import SkillLabError
from skilllab.core.values import Json
from skilllab.serve.wire import sendable
from skilllab.views.wiring import Wiring
from skilllab.widgets.actions import Action, perform


class SocketOutlet:
    """Knows the actions of one view, and of no other."""

    def __init__(self, socket: WebSocket) -> None:
        self._socket = socket
        self._actions: dict[str, Action] = {}
        self._shown: dict[str, Json] = {}
        self._outbox: asyncio.Queue[Json] = asyncio.Queue()

    def offer(self, *actions: Action) -> None:
        self._actions |= {action.__name__: action for action in actions}

    def show(self, **topics: Json) -> None:
        if news := {k: v for k, v in topics.items() if k not in self._shown or self._shown[k] != v}:
            self._shown |= news
            self._outbox.put_nowait({"topics": news})

    async def serve(self, view: Wiring) -> None:
        """Until the page goes."""
        await self._socket.accept()
        tasks = {asyncio.create_task(self._send())}
        try:
            try:
                await view.attach(self)
            except SkillLabError as error:  # a damaged file; the other views may still work
                self._outbox.put_nowait({"fault": str(error)})
            with suppress(ValueError, KeyError):  # what is not JSON text ends the link
                async for message in self._socket.iter_json():
                    tasks.add(task := asyncio.create_task(self._answer(message)))
                    task.add_done_callback(tasks.discard)
        finally:
            view.detach(self)
            for task in tasks:
                task.cancel()

    async def _answer(self, message: Json) -> None:
        if not isinstance(message, dict):
            return
        if str(message.get("action")) in self._actions:
            reply = await perform(self._actions, message)
        else:
            reply = {"error": f"{message.get('action')!r} cannot be done here."}
        if "request" in message:
            self._outbox.put_nowait({"reply": message["request"], **reply})

    async def _send(self) -> None:
        with suppress(WebSocketDisconnect, RuntimeError):  # it has closed meanwhile
            while True:
                await self._socket.send_json(sendable(await self._outbox.get()))
