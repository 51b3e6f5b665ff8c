"""Puts the messages that a page sends down sockets to a watch. Chromium cannot pause them."""

import asyncio
import json
from collections.abc import Iterable
from contextlib import suppress

from skilllab.browser.frame import Frame, Realm, ScriptError
from skilllab.browser.outgoing import socket_message
from skilllab.browser.protocol import Gone, ProtocolError
from skilllab.browser.signal import Signal
from skilllab.browser.traffic import Watch
from skilllab.core.errors import StepError

HELD = "globalThis[Symbol.for('skilllab.messages')]"
"""What inpage/messages.js leaves in the page's world."""


class Messages:
    def __init__(self, watch: Watch, changed: Signal[[]]) -> None:
        self._watch = watch
        self._changed = changed
        self._relays: dict[Realm, asyncio.Task[None]] = {}

    def hold(self, frames: Iterable[Frame]) -> None:
        """From the next thing that is done to them, and for as long as their documents last."""
        for realm in {frame.page_realm for frame in frames} - self._relays.keys():
            if realm:
                realm.post(f"{HELD}?.start()")
                self._relays[realm] = asyncio.create_task(self._relay(realm))

    def stop(self) -> None:
        """Messages that are still held are dropped."""
        for realm, relay in self._relays.items():
            if not relay.done():
                relay.cancel()
                realm.post(f"{HELD}?.stop()")

    async def _relay(self, realm: Realm) -> None:
        assert self._watch.lets_send
        with suppress(Gone, ProtocolError, ScriptError, StepError):  # its document has gone
            while held := await realm.value(f"{HELD}?.next()"):
                self._watch.held.add(realm.unique_id)
                try:
                    verdict = self._watch.lets_send(socket_message(*held), False)
                    goes = verdict if isinstance(verdict, bool) else await verdict
                    await realm.value(f"{HELD}.decide({json.dumps(goes)})")
                finally:
                    self._watch.held.discard(realm.unique_id)
                    self._changed.emit()
