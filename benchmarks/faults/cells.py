"""What a kernel's cells can use."""

import json
import os
import signal
import sys
import time
import warnings
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress

import skilllab as sl
from skilllab.browser import protocol  # noqa: F401
from skilllab.runtime.background import wait

background = ThreadPoolExecutor().submit
closing = ExitStack()
countdown = []
"""An item for each file that may yet be moved into place, before the signal at its head."""


def _count(event, _):
    if event == "os.rename" and countdown and (due := countdown.pop()):
        os.kill(os.getpid(), signal.Signals[due])


sys.addaudithook(_count)
warnings.simplefilter("always", UserWarning)


def stored(lab):
    """All that the workspace holds. Reading it must give no warning."""
    with warnings.catch_warnings(action="error"):
        shelves = lab.demos, lab.skills, lab.applets, lab.protocols
        return {value.name for shelf in shelves for value in shelf.values()} | {
            run.id for run in lab.runs.runs
        }


def press(page, button, **settings):
    """Presses a button of the live view."""
    return wait(page.view._actions[button](**settings))


def rows(*amounts):
    return [{"amount": amount} for amount in amounts]


def task(site):
    return sl.Task("enter", site, lambda seed: ("Enter it", {"amount": seed}), lambda: True)


def agent(url):
    return sl.Agent(sl.OpenAICompatible("stand-in", base_url=url, api_key="none"))


def ends(results):
    return [run.error.code if run.error else "ok" for run in results.runs]


def notes_of_card(lab, page, running):
    """Those of the run's first card, unless its page has gone."""
    while not ((pending := lab.decisions.pending) or running.done()):
        time.sleep(0.05)
    page.evaluate("0")
    return pending[0].notes


def adds(page, times):
    """How many of so many writes the applet accepted."""
    accepted = 0
    for _ in range(times):
        with suppress(sl.ToolError):
            accepted += bool(page.call("applet_add"))
    return accepted


def cluster():
    from distributed import Client

    local = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": 60}
    return closing.enter_context(Client(n_workers=2, threads_per_worker=1, **local))


def console_of(lab):
    """Calls a tool over the console's socket."""
    from websockets.sync.client import connect

    console = lab.serve()
    address = f"ws://localhost:{console.port}/tools?token={console.token}"
    socket = closing.enter_context(connect(address, origin=console.origin, proxy=None))

    def call(tool, **arguments):
        asked = {"id": tool, "name": tool, "arguments": arguments}
        socket.send(json.dumps({"action": "call", "request": 1, "args": asked}))
        return next(m["value"] for m in map(json.loads, socket) if "reply" in m)

    return call


def mcp_of(lab):
    """Calls a tool of `skilllab mcp`, which is a process of its own."""
    from anyio.from_thread import start_blocking_portal
    from mcp import Client, StdioServerParameters

    server = StdioServerParameters(
        command=f"{sys.prefix}/bin/skilllab",
        args=["mcp", "--workspace", str(lab.path)],
        env=dict(os.environ),
    )
    portal = closing.enter_context(start_blocking_portal())
    client = closing.enter_context(portal.wrap_async_context_manager(Client(server)))
    return lambda tool, **given: portal.call(client.call_tool, tool, given).structured_content


def dispatch_by(call, lab):
    """Dispatches a row through a face of the lab, approves that, and waits for the outcome."""
    asked = background(call, "dispatch_skill", skill="enter", inputs={"amount": 13})
    lab.approve(lab.decisions.next())
    told = call("wait_for_run", run_id=asked.result()["run_id"])
    return told["status"], [run.get("error") for run in told["runs"]]
