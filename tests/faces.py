"""A taught workspace, and the lab's faces as their clients meet them."""

import json
import shutil
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters
from playwright.sync_api import expect
from servers import Server

import skilllab as sl
from skilllab.sites.market import script
from skilllab.trust import desk

SKILLLAB = str(Path(sys.executable).with_name("skilllab"))
LAMP = {"query": "lamp", "budget": 45}
GUESTBOOK = """<title>Guests</title><script>
document.modelContext.registerTool({
  name: "sign", description: "Signs the guest book.",
  inputSchema: {type: "object", properties: {guest: {type: "string"}}, required: ["guest"]},
  async execute({guest}) {
    const reply = await fetch("sign", {method: "POST", body: new URLSearchParams({guest})});
    if (!reply.ok) throw new Error("Not welcome.");
    return {signed: guest};
  }});
</script>"""
NATIVE_CALL = """async ([name, input]) => {
  const tool = (await document.modelContext.getTools()).find((each) => each.name === name);
  return document.modelContext.executeTool(tool, input);
}"""


class Guestbook(Server):
    """A real site: what is signed stays signed. `hook` hears each guest first."""

    def __init__(self):
        super().__init__({"index.html": GUESTBOOK, "sign": self._sign})
        self.reset()

    def reset(self):
        self.guests, self.requests, self.hook = [], [], lambda guest: None

    def _sign(self, request):
        if refusal := self.hook(request.form["guest"]):
            return refusal
        self.guests.append(request.form["guest"])
        return "{}"


@pytest.fixture(scope="session")
def taught(tmp_path_factory):
    """A workspace with "buy" on Market and "sign" on a guest book, and that book's server."""
    book, folder = Guestbook(), tmp_path_factory.mktemp("taught") / "lab"
    with sl.Lab(folder) as lab:
        for query, budget in script.LESSONS:
            with lab.open("market", seed=1) as page:
                script.demonstrate(page, query, budget, by="tools")
        lab.synthesize(["cheapest-mug", "cheapest-lamp"], "buy")
        for guest in ("Ada", "Bo"):
            with lab.open(sl.Site(book.url, "guests")) as page:
                recording = page.record(f"Sign in {guest}", {"guest": guest}, guest.lower())
                with recording:
                    page.call("sign", {"guest": guest})
        lab.synthesize(["ada", "bo"], "sign")
    yield folder, book
    book.close()


@pytest.fixture
def book(taught):
    taught[1].reset()
    return taught[1]


@pytest.fixture
def lab(taught, tmp_path, monkeypatch):
    """A copy of it, whose calls hardly wait for a decision."""
    monkeypatch.setattr(desk, "WAIT_SECONDS", 0.05)
    monkeypatch.delenv("GEMINI_API_KEY", raising=False)
    monkeypatch.delenv("GOOGLE_API_KEY", raising=False)
    with sl.Lab(shutil.copytree(taught[0], tmp_path / "lab")) as lab:
        yield lab


def publish(lab, name):
    assert lab.verify(name).ok
    assert lab.approve(lab.request_publish(name)).status == "done"


def settled(call, reply):
    """What became of a pending reply that a person has decided on."""
    id = reply["request_id"]
    while reply.get("status") == "pending":
        reply = call("await_action_decision", request_id=id)
    return reply


class ConsoleTab:
    """The console in a browser. Calling it calls a tool, through the browser's own API."""

    def __init__(self, browser, url, **options):
        self.tab = tab = browser.new_context(**options).new_page()
        self.errors, self.called = [], set()
        tab.on("pageerror", lambda error: self.errors.append(error.stack))
        tab.on("console", lambda said: said.type == "error" and self.errors.append(said.text))
        tab.goto(url)
        self.badge = tab.locator(".sl-count")
        expect(self.badge).to_contain_text("tools")

    def __call__(self, tool, /, **arguments):
        self.called.add(tool)
        return json.loads(self.tab.evaluate(NATIVE_CALL, [tool, arguments]))

    @property
    def tools(self):
        listing = "async () => (await document.modelContext.getTools()).map((tool) => tool.name)"
        return set(self.tab.evaluate(listing))

    def view(self, title):
        self.tab.get_by_role("navigation").get_by_role("link", name=title).click()
        return self.tab.locator(f"main > div > section[aria-label={title}]")


class Mcp:
    """The official client, on `skilllab mcp` in a subprocess."""

    def __init__(self, portal, client, heard):
        self.portal, self.client, self.heard = portal, client, heard

    def __call__(self, tool, /, **arguments):
        result = self.portal.call(self.client.call_tool, tool, arguments)
        assert json.loads(result.content[0].text) == result.structured_content
        assert result.is_error == ("isError" in result.structured_content)
        return result.structured_content

    @property
    def tools(self):
        return {tool.name: tool for tool in self.portal.call(self.client.list_tools).tools}


@contextmanager
def mcp(lab, mode="auto"):
    heard = []

    async def hear(message):
        heard.append(getattr(message, "method", message))

    server = StdioServerParameters(command=SKILLLAB, args=["mcp", "--workspace", str(lab.path)])
    with start_blocking_portal() as portal:
        opening = Client(server, mode=mode, message_handler=hear)
        with portal.wrap_async_context_manager(opening) as client:
            yield Mcp(portal, client, heard)
