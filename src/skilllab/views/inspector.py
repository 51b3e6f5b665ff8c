"""What the tool inspector shows and does."""

from skilllab.core.errors import ToolError
from skilllab.core.tool import Call
from skilllab.core.values import Json
from skilllab.runtime.session import Session
from skilllab.views.wiring import Wiring
from skilllab.widgets import wording
from skilllab.widgets.log import CallLog


class Inspector(Wiring):
    def __init__(self, session: Session) -> None:
        self._log = CallLog(session.calls)
        self.session = session
        super().__init__(self.call, self._log.log_from, self._log.outcome)
        session.changed.connect(self.touch)
        session.called.connect(lambda _: self.touch())

    async def topics(self) -> dict[str, Json]:
        session = self.session
        offered = session.tools
        tools = session.mask([wording.tool_entry(tool, offered) for tool in offered])
        lack = "" if session.webmcp else "This browser has no WebMCP. Run `skilllab setup`."
        problem = "This page is closed." if session.closed else lack
        return {"tools": {"tools": tools, "problem": problem}, "calls": session.calls.count}

    async def call(self, name: str, arguments: dict[str, Json]) -> dict[str, Json]:
        logged: list[Call] = []
        result, error, disconnect = None, None, self.session.called.connect(logged.append)
        try:
            result = await self.session.call(name, arguments)
        except ToolError as failure:
            error = failure.reason
        finally:
            disconnect()
        seconds = next((call.seconds for call in reversed(logged) if call.tool == name), 0)
        call = Call(tool=name, arguments=arguments, result=result, error=error, seconds=seconds)
        return wording.outcome(self.session.mask(call))
