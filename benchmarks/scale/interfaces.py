"""One workspace, reached in each of the ways that a user has. Each is opened on first use."""

import subprocess
from contextlib import ExitStack
from functools import cached_property

import faces
from playwright.sync_api import expect

import skilllab as sl

NAMES = ("widget", "cli", "webmcp", "mcp")
PATIENCE_MS = 180_000


class Interfaces(ExitStack):
    """Each method times one row. Python's always run, since the others use what they make."""

    def __init__(self, folder, depot, stopwatch, chosen, browser, notebook):
        super().__init__()
        self.folder = folder
        self.lab = self.enter_context(sl.Lab(folder / "lab"))
        self._depot, self._time, self._chosen = depot, stopwatch, chosen
        self._browser, self._notebook = browser, notebook

    def site(self, **sizes):
        query = "&".join(f"{name}={size}" for name, size in sizes.items())
        return sl.Site(f"{self._depot}depot.html?{query}", name="depot", sandbox=True)

    def python(self, feature, work):
        return self._time(feature, "python", work)

    def shown(self, feature, value):
        """What a cell that ends in the value puts into the notebook."""
        self._time(feature, "python", lambda: [repr(value), value._repr_html_()], is_output=True)

    def widget(self, feature, source, selector, then=()):
        """From running a cell until the selector is on the screen. `then` has further rows, each a
        feature, what the person does to the output, and the selector that shows the effect."""
        if "widget" not in self._chosen:
            return
        notebook = self._kernel

        def until(output, selector):
            expect(output.locator(selector).first).to_be_visible(timeout=PATIENCE_MS)
            return output

        output = self._time(feature, "widget", lambda: until(notebook.start(source), selector))
        for feature, act, selector in then:
            self._time(feature, "widget", lambda a=act, s=selector: (a(output), until(output, s)))
        notebook.clear()

    def cli(self, feature, *words):
        def run():
            done = subprocess.run([faces.SKILLLAB, *words], cwd=self.folder, **options)
            assert done.returncode == 0, done.stdout + done.stderr
            return done.stdout

        options = {"capture_output": True, "text": True}
        if "cli" in self._chosen:
            self._time(feature, "cli", run, is_output=True)

    def tool(self, feature, name, **arguments):
        self.client(feature, lambda call: succeeded(call(name, **arguments)))

    def client(self, feature, work):
        """Through the console's WebMCP tools, and through MCP."""
        for interface in ("webmcp", "mcp"):
            if interface in self._chosen:
                call = getattr(self, f"_{interface}")
                self._time(feature, interface, lambda call=call: work(call), is_output=True)

    def mcp(self, feature, work):
        """`work` is given the official client, and gives what to await."""
        if "mcp" in self._chosen:
            mcp = self._mcp

            def ask():
                return mcp.portal.call(work, mcp.client).model_dump(mode="json", exclude_none=True)

            self._time(feature, "mcp", ask, is_output=True)

    def console(self, feature, view, selector):
        def look():
            expect(tab.view(view).locator(selector).first).to_be_visible(timeout=PATIENCE_MS)

        if "webmcp" in self._chosen:
            tab = self._webmcp
            self._time(feature, "console", look)

    @cached_property
    def _kernel(self):
        self._notebook.value(after=f"import skilllab as sl; lab = sl.Lab({str(self.lab.path)!r})")
        self.callback(self._notebook.value, after="lab.close()")
        return self._notebook

    @cached_property
    def _webmcp(self):
        def connect():
            return faces.ConsoleTab(self._browser, self.lab.serve().url)

        console = self._time("connect", "webmcp", connect)
        self.callback(console.tab.context.close)
        return console

    @cached_property
    def _mcp(self):
        return self._time("connect", "mcp", lambda: self.enter_context(faces.mcp(self.lab)))


def succeeded(reply):
    assert "isError" not in reply, reply
    return reply


def dispatched(call, skill, inputs):
    reply = succeeded(call("dispatch_skill", skill=skill, inputs=inputs))
    while reply["status"] == "running":
        reply = succeeded(call("wait_for_run", run_id=reply["run_id"]))
    assert reply["status"] == "ok", reply
    return reply
