"""Real JupyterLab in Chromium, driven as a person would drive it."""

import json
import os
import re
import secrets
import socket
import subprocess
import sys
from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright
from waiting import eventually

from skilllab.browser.install import find_chromium

PATIENCE_MS = 60_000
NO_NEWS = "@jupyterlab/apputils-extension/notification.jupyterlab-settings"
OPTIONS = (
    "--no-browser",
    "--allow-root",
    "--ip=127.0.0.1",
    "--port=0",
    "--LabApp.expose_app_in_browser=True",
    "--LabApp.news_url=None",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    "--LabApp.extension_manager=readonly",
    "--ServerApp.jpserver_extensions=jupyter_lsp=False",
)
NEW_NOTEBOOK = """async () => {
  await jupyterapp.restored;
  window.panel = await jupyterapp.commands.execute("notebook:create-new", {kernelName: "python3"});
  await panel.sessionContext.ready;
  await panel.sessionContext.session.kernel.info;
  jupyterapp.shell.collapseLeft();
}"""
START_CELL = """(source) => {
  const cells = panel.content.model.sharedModel;
  cells.insertCell(cells.cells.length, {cell_type: "code", source, metadata: {trusted: true}});
  if (!cells.cells[0].source) cells.deleteCell(0);
  panel.content.activeCellIndex = cells.cells.length - 1;
  window.running = jupyterapp.commands.execute("notebook:run-cell");
  return cells.cells.length - 1;
}"""
EXECUTE = """async ([code, value]) => {
  const request = {code, silent: true, stop_on_error: false, user_expressions: {value}};
  return (await panel.sessionContext.session.kernel.requestExecute(request).done).content;
}"""


@contextmanager
def chromium():
    """A person's own browser, which can reach only this machine."""
    expect.set_options(timeout=PATIENCE_MS)
    flags = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1"]
    flags += ["--enable-features=WebMCP,CDPScreenshotNewSurface"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=find_chromium(), args=flags)


@contextmanager
def jupyterlab(browser, folder, prefix="/"):
    """A server on this folder, with a new notebook open in the browser."""
    home = folder / ".jupyter"
    (home / "settings" / NO_NEWS).parent.mkdir(parents=True)
    (home / "settings" / NO_NEWS).write_text('{"fetchNews": "false"}')
    token = secrets.token_hex()
    environment = os.environ | {
        "JUPYTER_TOKEN": token,
        "JUPYTER_CONFIG_DIR": str(home),
        "JUPYTER_DATA_DIR": str(home),
        "JUPYTERLAB_SETTINGS_DIR": str(home / "settings"),
        "IPYTHONDIR": str(home / "ipython"),
    }
    command = [sys.executable, "-m", "jupyterlab", *OPTIONS, f"--ServerApp.base_url={prefix}"]
    log = home / "server.log"
    with log.open("w") as output:
        server = subprocess.Popen(command, cwd=folder, env=environment, stderr=output)
    context = browser.new_context(viewport={"width": 1400, "height": 1000})
    try:
        context.set_default_timeout(PATIENCE_MS)
        context.grant_permissions(["clipboard-read", "clipboard-write"])
        tab = context.new_page()
        while not (address := listening_at(log.read_text())):
            assert server.poll() is None, log.read_text()
            tab.wait_for_timeout(50)
        tab.goto(f"{address}{prefix}lab?token={token}")
        yield Notebook(tab)
    finally:
        context.close()
        server.terminate()
        server.wait()


def listening_at(log):
    """The server's address, once it listens. It announces the address before then."""
    announced = re.search(r"http://127\.0\.0\.1:([1-9]\d*)/", log)
    with socket.socket() as probe:
        if announced and probe.connect_ex(("127.0.0.1", int(announced[1]))) == 0:
            return f"http://localhost:{announced[1]}"  # passkeys need a host name
    return None


class Notebook:
    def __init__(self, tab):
        self.tab = tab
        self.errors = []
        tab.wait_for_function("window.jupyterapp")
        tab.evaluate(NEW_NOTEBOOK)
        tab.on("pageerror", self._note_error)

    def _note_error(self, error):
        # anywidget says this of any start that takes 2 s, and the widgets then start all the same.
        if "Failed to initialize model" not in error.stack:
            self.errors.append(error.stack)

    def start(self, source):
        """Starts a new cell, and gives its output area."""
        index = self.tab.evaluate(START_CELL, source)
        return self.cells.nth(index).locator(".jp-OutputArea")

    def run(self, source):
        output = self.start(source)
        self.tab.evaluate("running")
        failures = output.locator("[data-mime-type*=stderr], [data-mime-type*=error]")
        assert not failures.count(), output.inner_text()
        return output

    def value(self, expression="None", after=""):
        """The value of an expression in the kernel, by way of JSON, with no cell."""
        wrapped = f"__import__('json').dumps({expression}).encode().hex()"
        reply = self.tab.evaluate(EXECUTE, [after, wrapped])
        result = reply.get("user_expressions", {}).get("value", reply)
        assert result["status"] == "ok", "\n".join(result["traceback"])
        return json.loads(bytes.fromhex(result["data"]["text/plain"].strip("'")))

    def command(self, name, **arguments):
        self.tab.evaluate(
            "async (command) => void await jupyterapp.commands.execute(...command)",
            [name, arguments],
        )

    def type(self, text):
        """Types into whatever has the focus. A tab character is the Tab key."""
        for part in re.split(r"(\t)", text):
            self.tab.keyboard.press("Tab") if part == "\t" else self.tab.keyboard.type(part)

    def until_copied(self, text):
        assert self.copied(text) == text

    def copied(self, part):
        """What the clipboard holds, once that has this text in it."""
        read = "async () => { window.copied = await navigator.clipboard.readText() }"
        has = f"(part) => (({read})(), window.copied?.includes(part) && window.copied)"
        return self.tab.wait_for_function(has, arg=part).json_value()

    def reload(self):
        """Saves the notebook and reloads the browser. The kernel lives on."""
        self.tab.evaluate("panel.context.save()")
        self.tab.goto(f"{self.tab.url.split('/lab')[0]}/lab/tree/Untitled.ipynb")
        self.tab.wait_for_function("window.jupyterapp")
        self.tab.evaluate(
            "async () => void await jupyterapp.restored"
        )  # the layout moves until then
        self.tab.wait_for_function(
            "Boolean((window.panel = jupyterapp.shell.currentWidget)?.context)"
        )
        self.tab.evaluate("async () => void await panel.sessionContext.ready")
        expect(self.tab.locator("#jupyterlab-splash")).to_have_count(0)  # it would take a click

    def clear(self):
        self.command("notebook:select-all")
        self.command("notebook:delete-cell")

    @property
    def cells(self):
        return self.tab.locator(".jp-Notebook .jp-Cell")

    def open_lab(self, folder="lab"):
        self.value(after=f"import skilllab as sl; lab = sl.Lab({folder!r})")

    def restart(self):
        self.tab.evaluate("async () => void await panel.sessionContext.restartKernel()")

    def show(self, opening):
        """Opens a page in a new cell, as `page`, and waits for its picture."""
        return Live(self, self.run(f"page = {opening}\npage"))


class Live:
    """A page's widget. The kernel says where things are; all input goes through the picture."""

    def __init__(self, notebook, output):
        self.notebook = notebook
        self.output = output
        self.canvas = output.locator("canvas")
        self.keyboard = notebook.tab.keyboard
        self.mouse = notebook.tab.mouse
        self.canvas.scroll_into_view_if_needed()
        expect(self.canvas).to_have_attribute("data-frame", re.compile("^[1-9]"))

    def button(self, name):
        return self.output.get_by_role("button", name=name, exact=True)

    def field(self, label):
        return self.output.get_by_label(label, exact=True)

    def evaluate(self, javascript):
        return self.notebook.value(f"page.evaluate({javascript!r})")

    def until(self, condition):
        """Waits for a JavaScript condition to hold in the page."""
        poll = f"""new Promise((done) => {{
          setInterval(() => ({condition}) && done(true), 20);
          setTimeout(() => done(false), 20000);
        }})"""
        assert self.evaluate(poll), f"{condition} never held"

    def point(self, selector, across=0.5):
        """Where one of the page's elements is on the notebook's screen."""
        x, y = self.evaluate(f"""(() => {{
          const {{x, y, width, height}} = document.querySelector({selector!r})
            .getBoundingClientRect();
          return [(x + width * {across}) / innerWidth, (y + height / 2) / innerHeight];
        }})()""")
        self.canvas.scroll_into_view_if_needed()
        box = self.canvas.bounding_box()
        return box["x"] + x * box["width"], box["y"] + y * box["height"]

    def click(self, selector, **options):
        self.mouse.click(*self.point(selector), **options)

    def shows(self, red, green, blue):
        """Waits for the picture's bottom left corner to have this colour."""
        has_colour = """(canvas, wanted) => {
          const {data} = canvas.getContext("2d").getImageData(8, canvas.height - 8, 1, 1);
          return wanted.every((level, at) => Math.abs(level - data[at]) < 16);
        }"""
        eventually(lambda: self.canvas.evaluate(has_colour, [red, green, blue]))

    def record(self, goal, **inputs):
        self.button("Record").click()
        self.field("Goal").fill(goal)
        for at, (name, value) in enumerate(inputs.items()):
            if self.field("Input name").count() <= at:
                self.button("Add input").click()
            self.field("Input name").nth(at).fill(name)
            self.field("Input value").nth(at).fill(str(value))
        self.button("Start").click()
        expect(self.button("Stop")).to_be_visible()

    @property
    def steps(self):
        return self.output.get_by_role("list", name="Steps").get_by_role("listitem")

    def stop(self):
        """Ends the recording, and gives the Python that the widget offers for its demonstration."""
        self.button("Stop").click()
        notice = self.output.locator(".sl-live > .sl-notice")
        expect(notice).to_contain_text("Saved")
        return notice.locator("code").inner_text()
