"""Asks a lab's desk for things, as the gate and the lab's tools do."""

from skilllab.core.decision import Request
from skilllab.runtime.background import submit, wait


def write(title="ship(order=1)", **fields):
    return Request(**{"title": title, "caller": "agent", "site": "shop", "run": "run-1"} | fields)


class Asker:
    """Notes the title of each request that is carried out."""

    def __init__(self, lab):
        self.lab = lab
        self.done = []
        lab._desk.register("publish", self._do)

    async def _do(self, request):
        self.done.append(request.title)
        return {"did": request.title}

    def ask(self, request):
        """Starts a held write, and gives the future of the caller's answer."""
        return submit(self.lab._desk.ask(request, lambda: self._do(request)))

    def pending(self, request):
        """The same, once the request waits for a person."""
        answer = self.ask(request)
        desk = self.lab._desk
        assert request in wait(desk.until(desk.pending, lambda found: request in found, 30))
        return answer

    def publish(self, title="Publish a skill"):
        return wait(self.lab._desk.open(write(title, kind="publish", run=None)))
