"""A site with its data on a server, a taught workspace, and a kernel that has a copy open."""

import json
import shutil
import sys
import threading
import time
from collections import Counter
from contextlib import contextmanager
from pathlib import Path

from kernel import PATIENCE, Kernel, check

sys.path.append(str(Path(__file__).parents[2] / "tests"))
from providers import StandIn, call, finish
from servers import Server

PAGE = """<title>Ledger</title><button onclick="hang()">Hang</button>
<a href="/file" download="file.bin">Download</a><script>
const hang = () => { while (true); };
document.modelContext.registerTool({
  name: "enter",
  description: "Enters an amount.",
  inputSchema: {type: "object", properties: {amount: {type: "integer"}}, required: ["amount"]},
  async execute({amount}) {
    if (amount === 66) hang();
    if (amount === 77) await new Promise((go) => setTimeout(go, 1500));
    await fetch("/enter", {method: "POST", body: new URLSearchParams({amount})});
    return {entered: amount};
  },
});
</script>"""
TEACH = """
for amount in (901, 902):
    with lab.open(site) as page, page.record(inputs={"amount": amount}, name=f"d{amount}"):
        page.call("enter", {"amount": amount})
skill = lab.synthesize(["d901", "d902"], "enter")
tally = lab.create_applet(
    "tally",
    state={"count": 0},
    actions=[{"name": "add", "description": "Counts."}, {"name": "nap", "description": "Waits."}],
    logic='''export const add = (state) => ++state.count;
        export const nap = (state) => new Promise((go) => setTimeout(go, 1500, ++state.count));''',
    html="<p>Tally</p>",
    suite=[{"name": "counts", "steps": [
        {"do": "call", "tool": "add"}, {"do": "restart"},
        {"do": "call", "tool": "add"}, {"do": "expect_result", "equals": 2}]}],
)
assert lab.verify(skill, allow_writes=True).ok and lab.verify(tally).ok
assert lab.run(skill, {"amount": 903}).ok
lab.approve(lab.request_publish(tally))
lab.export(lab.path.parent / "taught.zip")
lab.close() is None
"""


class Ledger(Server):
    """The request that is to `stall` has its effect at once, and its answer on release."""

    def __init__(self):
        self.reset()
        front = {"index.html": lambda _: self._pass("page", PAGE)}
        super().__init__(front | {"enter": self._enter, "file": self._send_file})

    def reset(self):
        self.entries, self.stall, self.is_down = Counter(), None, False
        self.stalled, self.release = threading.Event(), threading.Event()

    def _enter(self, request):
        self.entries[amount := int(request.form["amount"])] += not self.is_down
        return self._pass(amount, "done")

    def _send_file(self, request):
        """Chromium has begun to write it by the time that it stalls."""
        request.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: 200000\r\n\r\n" + bytes(100_000))
        time.sleep(0.5)
        request.wfile.write(self._pass("file", bytes(100_000)))
        raise ConnectionAbortedError  # in place of a second reply

    def _pass(self, what, reply):
        if what == self.stall:
            self.stall = None
            self.stalled.set()
            self.release.wait(PATIENCE)
        if self.is_down:
            raise ConnectionResetError
        return reply


def _next_turn(heard):
    """The stand-in model enters the amount with which its goal ends."""
    amount = int(heard.text.rpartition("Enter amount ")[2][:2])
    return finish(json.dumps(heard.results)) if heard.results else call("enter", amount=amount)


class Scene:
    def __init__(self, folder):
        self.folder, self.disk, self.path = folder, folder / "disk", folder / "disk" / "lab"
        self.ledger = Ledger()
        self._model = StandIn(Server, "openai", [_next_turn])
        self.kernel = self.open(Kernel(), folder / "taught")
        self.kernel.expect(TEACH)

    def open(self, kernel, path=None):
        kernel.expect(
            f"lab, model = sl.Lab({str(path or self.path)!r}), {self._model.url + 'v1'!r}\n"
            f"site = sl.Site({self.ledger.url!r}, 'ledger')\n"
            f"dataset = {str(self.folder / 'taught.zip')!r}\n"
            "True"
        )
        return kernel

    def restart(self):
        """Puts a new kernel in the place of one that has ended."""
        self.kernel.check_tidy()
        self.kernel.end()
        self.kernel = self.open(Kernel())

    @contextmanager
    def case(self, *, keeps=True):
        """Afterwards nothing is lost, the next cell works, and closing leaves nothing behind."""
        self.ledger.reset()
        for earlier in self.disk.iterdir():
            shutil.rmtree(earlier)
        shutil.copytree(self.folder / "taught", self.path)
        try:
            before = self.open(self.kernel).run("stored(lab)")
            self.kernel.warnings()
            yield
            self.ledger.is_down = False
            self.ledger.release.set()
            if keeps:
                self.kernel.expect(f"stored(lab) >= {before}")
                self.kernel.expect("lab.run('enter', {'amount': 1000}).error or True")
            self.kernel.processes()
            self.kernel.expect("lab.close(); closing.close(); True")
            self.kernel.check_tidy()
            drafts = [path.name for path in self.disk.rglob(".*.tmp") if path.is_dir()]
            check(not drafts, f"drafts were left: {drafts}")
        except BaseException:
            self.ledger.release.set()
            self.kernel.end()
            self.kernel = Kernel()
            raise

    def check_written_once(self):
        twice = [amount for amount, times in self.ledger.entries.items() if times > 1]
        check(not twice, f"{twice} reached the site more than once")
