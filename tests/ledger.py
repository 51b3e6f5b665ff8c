"""A small application with its data on the server, as a user would bring."""

import threading

import skilllab as sl

PAGE = """<title>Ledger</title><p>%d entries</p><script>
document.modelContext.registerTool({
  name: "enter",
  description: "Enters an amount.",
  inputSchema: {type: "object", properties: {amount: {type: "integer"}}, required: ["amount"]},
  execute: async (entry) => {
    await fetch("/enter", {method: "POST", body: new URLSearchParams(entry)});
    return {entered: entry.amount};
  },
});
</script>"""


class Ledger:
    """The amount `slow` is entered at once, and answered on release."""

    def __init__(self, start_server, slow=None, **options):
        self.entries, self.ever, self.slow = [], [], slow
        self.stalled, self.release = threading.Event(), threading.Event()
        files = {
            "index.html": lambda _: PAGE % len(self.entries),
            "enter": self.enter,
            "entries": lambda _: str(self.entries),
            "reset": lambda _: self.entries.clear() or "done",
        }
        self.site = sl.Site(start_server(files).url, name="ledger", **options)

    def enter(self, request):
        self.entries.append(amount := int(request.form["amount"]))
        self.ever.append(amount)
        if amount == self.slow and not self.stalled.is_set():
            self.stalled.set()
            self.release.wait(60)
        return "done"


def ledger_task(site, **options):
    """Its functions are local, so they reach a worker as those of a cell do."""

    def setup(page, seed):
        page.evaluate("fetch('/reset').then((reply) => reply.ok)")
        return f"Enter {seed}", {"amount": seed}

    def check(page, seed):
        return page.evaluate("fetch('/entries').then((reply) => reply.json())") == [seed]

    return sl.Task("ledger", site, setup, check, **options)


def entering():
    return lambda page, inputs: page.call("enter", inputs)


def taught(lab, ledger):
    demos = []
    for amount in (901, 902):
        with lab.open(ledger.site) as page, page.record(inputs={"amount": amount}) as recording:
            page.call("enter", {"amount": amount})
        demos.append(recording.demo)
    ledger.ever.clear()
    return lab.synthesize(demos, name="enter-amount")
