"""The lab as tools for outside agents: in a console, over MCP, and on a site's own page."""

from dataclasses import replace
from typing import TYPE_CHECKING, cast

from skilllab.core.errors import UsageError, require
from skilllab.lab.proving import Proving
from skilllab.page import Page
from skilllab.runtime.background import wait
from skilllab.serve.client import Client

if TYPE_CHECKING:
    from skilllab.lab import Lab
    from skilllab.serve.console.server import Console


class Serving(Proving):
    _console: "Console | None" = None

    def serve(self, port: int | None = None) -> "Console":
        """Serves the console on this machine alone, and returns at once. Open its `.url`.

        Calling it again gives the same console, unless another port is asked for.
        """
        from skilllab.serve.console.server import Console

        self._check_open()
        if not (port is None or (type(port) is int and 0 <= port < 2**16)):
            raise UsageError(f"port is {port!r}. Give a whole number up to 65535, or none.")
        old = self._console
        if old and not old.closed and (not port or port == old.port):
            return old
        self._console = wait(Console.start(self._client("client"), self._authority, port or 0))
        self._closing.callback(self._console.close)
        if old:
            old.close()
        return self._console

    def serve_mcp(self) -> None:
        """Speaks MCP on standard input and output, until the input ends."""
        from skilllab.serve.mcp_server import McpServer

        self._check_open()
        try:
            wait(McpServer(self._client("client")).run())
        except* BrokenPipeError:  # the client has ended in the middle of a call
            pass

    def add_teaching_tools(self, page: Page) -> None:
        """Lets an agent on the page read its site's demonstrations, and propose and test a tool."""
        from skilllab.serve.page_tools import teaching_tools

        self._check_open()
        require("page", page, Page, "a page from lab.open")
        tools = teaching_tools(replace(self._client("page"), page=page.session))
        wait(page.session.host.add("teaching", tools))

    def _client(self, name: str) -> Client:
        parts = self._desk, self._stage, self._skill_publisher, self._published
        return Client(name, cast("Lab", self), *parts)
