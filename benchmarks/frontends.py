"""The main loop by mouse in a front end other than plain JupyterLab. It fails at the first fault.

python benchmarks/frontends.py notebook [SCREENSHOT]   # needs: pip install notebook
python benchmarks/frontends.py hub [SCREENSHOT]        # jupyterhub, and configurable-http-proxy
"""

import os
import secrets
import socket
import subprocess
import sys
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

import nbformat
from playwright.sync_api import Error, expect

sys.path.append(str(Path(__file__).parents[1] / "tests"))

from authenticator import VirtualAuthenticator
from widgets.jupyter import Notebook, chromium

PATIENCE_MS = 180_000
BOOK = "trial.ipynb"
LESSONS = (("mug", 20, "Ember Mug"), ("lamp", 40, "Nook Lamp"))
ASK = """void document.modelContext.getTools().then((tools) => document.modelContext.executeTool(
  tools.find((tool) => tool.name == "skilllab_buy"), {query: "vase", budget: 30}))"""
MARK = """(name) => [...document.querySelectorAll("button")]
  .find((each) => each.textContent.includes("Add to cart")
    && each.closest("li, article").textContent.includes(name))
  ?.setAttribute("data-chosen", name) ?? document.querySelector(`[data-chosen="${name}"]`)"""


class OpenNotebook(Notebook):
    """The notebook that the tab already shows."""

    def __init__(self, tab):
        self.tab = tab
        self.errors = []
        self._attach()
        tab.on("pageerror", lambda error: self.errors.append(error.stack))

    def reload(self):
        self.tab.evaluate("panel.context.save()")
        self.tab.reload()
        self._attach()

    def _attach(self):
        widget = "(window.panel = window.jupyterapp?.shell.currentWidget)"
        self.tab.wait_for_function(f"Boolean({widget}?.sessionContext?.session?.kernel)")
        self.tab.evaluate("async () => void await panel.sessionContext.session.kernel.info")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def server_options(app):
    return [
        "--allow-root",
        f"--{app}.expose_app_in_browser=True",
        "--LabApp.news_url=None",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        "--LabApp.extension_manager=readonly",
    ]


@contextmanager
def serving(tab, folder, port, module, options):
    environment = os.environ | {
        "JUPYTER_CONFIG_DIR": str(folder / ".jupyter"),
        "JUPYTER_DATA_DIR": str(folder / ".jupyter"),
    }
    server = subprocess.Popen([sys.executable, "-m", module, *options], cwd=folder, env=environment)
    try:
        while server.poll() is None:
            with suppress(Error):
                if tab.request.get(f"http://localhost:{port}/").ok:
                    break
            tab.wait_for_timeout(200)
        yield
    finally:
        server.terminate()
        server.wait()


@contextmanager
def notebook(tab, folder):
    port, token = free_port(), secrets.token_hex()
    options = ["--no-browser", "--ip=127.0.0.1", f"--port={port}"]
    options += [f"--IdentityProvider.token={token}", *server_options("JupyterNotebookApp")]
    with serving(tab, folder, port, "notebook", options):
        tab.goto(f"http://localhost:{port}/notebooks/{BOOK}?token={token}")
        yield


@contextmanager
def hub(tab, folder):
    port, password = free_port(), secrets.token_hex()
    (folder / "jupyterhub_config.py").write_text(f"""
c.JupyterHub.bind_url = "http://127.0.0.1:{port}"
c.JupyterHub.hub_bind_url = "http://127.0.0.1:{free_port()}"
c.ConfigurableHTTPProxy.api_url = "http://127.0.0.1:{free_port()}"
c.JupyterHub.authenticator_class = "dummy"
c.DummyAuthenticator.password = {password!r}
c.JupyterHub.spawner_class = "simple"
c.SimpleLocalProcessSpawner.home_dir_template = {str(folder)!r}
c.Spawner.args = {server_options("LabApp")!r}
c.Spawner.http_timeout = {PATIENCE_MS // 1000}
""")
    with serving(tab, folder, port, "jupyterhub", ["--log-level=WARN"]):
        tab.goto(f"http://localhost:{port}/hub/login?next=/hub/user-redirect/lab/tree/{BOOK}")
        tab.get_by_label("Username").fill("visitor")
        tab.get_by_label("Password:").fill(password)
        tab.keyboard.press("Enter")
        yield


def press(where, name):
    where.get_by_role("button", name=name, exact=True).click()


def teach(live):
    demos = []
    for query, budget, cheapest in LESSONS:
        live.record(f"Buy the cheapest {query} under ${budget}", query=query, budget=budget)
        for field, text in (("input[type=search]", query), ("input[type=number]", budget)):
            live.click(field, click_count=3)
            live.keyboard.type(str(text))
        expect(live.steps.last).to_contain_text(f"max_price={budget}")
        live.until(f"({MARK})({cheapest!r})")
        live.click(f'[data-chosen="{cheapest}"]')
        expect(live.steps.last).to_contain_text("add_to_cart")
        demos.append(live.stop())
    return f"[{', '.join(demos)}]"


def main_loop(book):
    """Yields the name of each part once it has worked."""
    book.open_lab()
    live = book.show("lab.open('market', seed=1)")
    book.run(f"skill = lab.synthesize({teach(live)}, name='buy')")
    assert "Kettle" in book.value("lab.run('Buy the cheapest kettle under $90').output['name']")
    yield "teach by mouse and keyboard, synthesize and run"

    rows = [{"query": "vase", "budget": budget} for budget in (40, 50, 60)]
    expect(book.run(f"job = lab.dispatch(skill, {rows})\njob")).to_contain_text("3 of 3 · 3 ok")
    expect(book.run("job.wait().plot()").locator("img")).to_be_visible()
    yield "the board and a chart"

    VirtualAuthenticator(book.tab)
    inbox = book.run("lab.decisions")
    press(inbox, "Enrol a passkey")
    expect(inbox).to_contain_text("on localhost")
    card = book.start("lab.verify(skill)\nlab.decisions.wait(lab.request_publish(skill)).status")
    press(card, "Approve")
    expect(card).to_contain_text("'done'")
    yield "verify, and approve with a passkey while the cell waits"

    book.reload()
    live.click("input[type=search]", click_count=3)
    live.keyboard.type("bowl")
    live.until("document.querySelector('input[type=search]').value == 'bowl'")
    yield "the live page after a reload"

    live.evaluate(ASK)
    press(live.output, "Approve")
    expect(live.output.locator(".sl-request")).to_have_attribute("data-status", "done")
    assert "Vase" in book.value("page.call('get_cart')['items'][-1]['name']")
    yield "a page's call of the published skill, approved under the live page"


def main(name, screenshot=None):
    with tempfile.TemporaryDirectory() as temporary, chromium() as browser:
        kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
        nbformat.write(nbformat.v4.new_notebook(metadata=kernel), Path(temporary, BOOK))
        tab = browser.new_page(viewport={"width": 1400, "height": 1000})
        tab.set_default_timeout(PATIENCE_MS)
        expect.set_options(timeout=PATIENCE_MS)
        with {"notebook": notebook, "hub": hub}[name](tab, Path(temporary)):
            try:
                book = OpenNotebook(tab)
                for part in main_loop(book):
                    print(f"Worked: {part}", flush=True)
                ours = [stack for stack in book.errors if "blob:" in stack]  # a widget's address
                assert not ours, ours
            finally:
                if screenshot:
                    tab.screenshot(path=screenshot)


if __name__ == "__main__":
    main(*sys.argv[1:])
