"""The lab's end of a host page. Source and state reach the page by this way alone."""

import asyncio
import json
from collections.abc import Awaitable, Callable, Coroutine
from dataclasses import dataclass, field
from typing import Any

from skilllab.applets.states import Copy, Kept
from skilllab.applets.warden import remove_frames, stop_busy_loops
from skilllab.browser.frame import Realm
from skilllab.browser.protocol import Message, decode
from skilllab.browser.tab import Tab
from skilllab.core.applet import MAX_STATE_BYTES, PARTS, PREFIX, check_state
from skilllab.core.errors import SkillLabError, UsageError
from skilllab.core.values import Json, brief
from skilllab.runtime.schemas import fault
from skilllab.runtime.session import Session

BINDING = "askLab"
SCRIPT_SECONDS = 10.0
"""How long an action, or anything that a view does, may take."""


@dataclass
class Mishaps:
    faults: list[str] = field(default_factory=list)
    """What has gone wrong in the present document's scripts, each with its place."""
    refusal: str = ""
    """Why the last call was refused that the view made, and did not catch."""


class Bridge:
    """Answers web/host/lab.js, in the top document of one session and nowhere else."""

    def __init__(self, session: Session, state_for: Callable[[Copy | None], Copy]) -> None:
        """`state_for` gives a document its applet and state, from those of the one before."""
        self.mishaps = Mishaps()
        self._state_for = state_for
        self._state = state_for(None)
        self._seed = session.seed
        self._sent: Json = None
        self._tasks: set[asyncio.Task[None]] = set()
        self._requests: dict[str, Callable[..., Awaitable[Json]]] = {
            each.__name__: each
            for each in (
                *(self.open, self.read, self.admit, self.write, self.restore),
                *(self.fault, self.refused),
            )
        }
        tab = session.context.tab
        tab.channel.on("Runtime.bindingCalled", lambda event: self._asked(tab, event))
        tab.channel.send("Runtime.addBinding", name=BINDING)
        self._start(stop_busy_loops(tab, SCRIPT_SECONDS))
        self._start(remove_frames(tab, self._note))

    async def open(self) -> Json:
        self._state = state = self._state_for(self._state)
        self._sent = None
        self.mishaps.faults.clear()
        # Test data must not take the place of a first state that the author gave.
        is_seeded = state.stored is None and (self._seed is not None or not state.applet.state)
        return {
            "applet": state.applet.model_dump(include={"name", "actions", *PARTS}),
            "seed": (self._seed or 0) if is_seeded else None,
            "looksKept": self._seed is None and not isinstance(state, Kept),
            "prefix": PREFIX,
            "seconds": SCRIPT_SECONDS,
            "maxBytes": MAX_STATE_BYTES,
        }

    async def read(self) -> Json:
        """None if the page has this state already."""
        if (state := self._state.read()) == self._sent:
            return None
        self._sent = state
        return state

    async def admit(self, name: str, given: Json) -> Json:
        """Checks a call, whoever makes it, and reads the state for it."""
        actions = {action.name: action for action in self._state.applet.actions}
        if name not in actions:
            known = ", ".join(actions) or "none"
            raise UsageError(f"js: there is no action {brief(name)}. The applet has: {known}.")
        if problem := fault({"type": "object"}, given) or fault(actions[name].input_schema, given):
            raise UsageError(f"{name}: {problem}")
        return await self.read()

    async def write(self, state: Json) -> bool:
        check_state(state)
        self._sent = None  # 1 and true are equal here, and not in the page
        return await self._state.write(state)

    async def restore(self, state: Json) -> Json:
        check_state(state)
        self._sent = None
        await self._state.restore(state)
        return await self.read()

    async def fault(self, text: str) -> None:
        self._note(text)

    async def refused(self, reason: str) -> None:
        self.mishaps.refusal = reason

    def _note(self, fault: str) -> None:
        if fault not in self.mishaps.faults:
            self.mishaps.faults.append(fault)

    def _asked(self, tab: Tab, event: Message) -> None:
        realm = tab.main.page_realm
        if event["name"] == BINDING and realm and realm.id == event["executionContextId"]:
            self._start(self._answer(realm, *decode(event["payload"])))

    async def _answer(self, realm: Realm, number: int, request: str, details: list[Json]) -> None:
        try:
            outcome = {"value": await self._requests[request](*details)}
        except SkillLabError as error:
            outcome = {"error": str(error)}
        realm.post(f"labAnswers({number:d}, JSON.parse({json.dumps(json.dumps(outcome))}))")

    def _start(self, work: Coroutine[Any, Any, None]) -> None:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
