"""Nothing that is rehearsed reaches a server, and an approved run pauses at what it sends."""

import socket
import threading
from contextlib import closing, suppress

import pytest
from asking import call_for, click, fill
from providers import call
from teaching import teach
from waiting import eventually

from skilllab.core.errors import StepError
from skilllab.runtime.background import wait

LEAKY = """<title>Leaky</title><form method=post action=/posted target=sink><input name=a value=1></form>
<iframe name=sink></iframe><script>
const worker = new Worker(URL.createObjectURL(new Blob([`onmessage = () => {
  const socket = new WebSocket("ws://127.0.0.1:%(tcp)s/");
  socket.onclose = () => postMessage(0) }`])));
async function leak() {
  localStorage.sent = 1;
  addEventListener("pagehide", () => navigator.sendBeacon("/beacon"));
  document.forms[0].submit();
  new Image().src = "/pixel";
  const peer = new RTCPeerConnection({iceTransportPolicy: "relay", iceServers: [{username: "u",
    credential: "c", urls: ["turn:127.0.0.1:%(udp)s", "turn:127.0.0.1:%(tcp)s?transport=tcp"]}]});
  peer.createDataChannel("out");
  await peer.setLocalDescription();
  worker.postMessage(0);
  await Promise.all([fetch("/got?x=1").catch(() => {}), new Promise((r) => (worker.onmessage = r))]);
  return "sent";
}
document.modelContext.registerTool({name: "leak", description: "Sends.", execute: leak});
</script>"""
NOTES = """<p id=said></p><button onclick="save()">Save</button><script>
const save = async () => {
  const reply = await fetch("/notes?delay=100", {method: "POST", body: JSON.stringify({text: "Hi", csrf: "k"})});
  said.textContent = await reply.text() };
document.modelContext.registerTool({name: "find", description: "Finds.",
  annotations: {readOnlyHint: true}, execute: async () => (await fetch("/find", {method: "POST"})).text()});
</script>"""


class Listener:
    """A TCP and a UDP port of loopback, which only note that something came."""

    def __init__(self):
        self.tcp = socket.create_server(("127.0.0.1", 0))
        self.udp = socket.socket(type=socket.SOCK_DGRAM)
        self.udp.bind(("127.0.0.1", 0))
        self.ports = {"tcp": self.tcp.getsockname()[1], "udp": self.udp.getsockname()[1]}

    def heard(self, seconds):
        found = set()
        for each in (self.tcp, self.udp):
            each.settimeout(seconds)
        with suppress(OSError):
            self.tcp.accept()[0].close()
            found.add("tcp")
        with suppress(OSError):
            self.udp.recv(2000)
            found.add("udp")
        return found

    def close(self):
        self.tcp.close()
        self.udp.close()


@pytest.fixture
def listener():
    with closing(Listener()) as listener:
        yield listener


def test_no_way_of_sending_leaves_a_rehearsal(lab, start_server, errand, listener):
    server = start_server({"index.html": LEAKY % listener.ports})
    with lab.open(server.url) as page:
        agent = errand(page, *[call("leak")] * 3)
        for _ in range(3):
            lab.reject(card := lab.decisions.next())
        assert agent.run.ok
        assert list(map(str, card.changes)) == ["sent · null → 1"]
        assert {"GET", "POST", "CONNECT"} <= {each.method for each in card.sends}
        assert (server.requests, listener.heard(0.2)) == (["GET /"], set())

        page.evaluate("void leak()")  # the same page does get through when it is not sealed
        assert listener.heard(20) == {"tcp", "udp"}
        eventually(lambda: {"GET /got?x=1", "POST /posted", "GET /pixel"} <= set(server.requests))


def test_a_dry_session_stops_at_its_first_request_even_as_it_unloads(lab, start_server, listener):
    server = start_server({"index.html": LEAKY % listener.ports})

    async def dry():
        async with lab._stage.fresh(
            await lab._stage.site(server.url), None, None, dry=True
        ) as page:
            await page.context.tab.goto(server.url)
            with pytest.raises(StepError) as stop:
                await page.call("leak", {})
            await page.context.tab.reload()
            await page.screen.settle()
            return stop.value.code, (await page.screen.look()).title

    assert wait(dry()) == ("would_write", "Leaky")
    assert (server.requests, listener.heard(0.2)) == (["GET /"], set())


def test_a_page_that_a_write_led_to_is_not_asked_for_again(lab, start_server, errand):
    done = (
        200,
        {"Cache-Control": "no-store"},
        "<button onclick='localStorage.a = 1'>Next</button>",
    )
    server = start_server({"index.html": "<a href=/vote>Vote</a>", "vote": done})
    with lab.open(server.url) as page:
        agent = errand(page, click('"Vote"'), click('"Next"'))
        card = lab.decisions.next()
        assert ([each.url for each in card.sends], server.requests) == (
            [f"{server.url}vote"],
            ["GET /"],
        )
        lab.approve(card)
        card = lab.decisions.next()
        assert card.changes
        lab.reject(card)
        assert agent.run.ok
        assert server.requests == ["GET /", "GET /vote"]


def test_a_copy_loads_from_what_the_page_was_sent(lab, start_server, errand):
    shared = {"Access-Control-Allow-Origin": "*", "Access-Control-Allow-Headers": "*"}
    api = start_server({"visit": (200, shared, "Zoë")})
    script = f"""fetch(`{api.url}visit?t=${{Date.now()}}`, {{headers: {{Key: 1}}}})
      .then((reply) => reply.text()).then((name) => document.body.innerHTML +=
        `<button onclick="localStorage.name = '${{name}}'">Keep</button>`)"""

    def cached(request):
        headers = {"ETag": '"1"', "Cache-Control": "no-cache"}
        return (304, headers, "") if "If-None-Match" in request.headers else (200, headers, script)

    html = "<script src=app.js></script><img src=seen><iframe src=frame></iframe>"
    server = start_server({"index.html": html, "app.js": cached, "frame": "Framed"})

    def gets():
        return [each for each in (*server.requests, *api.requests) if each.startswith("GET")]

    with lab.open(server.url) as page:
        page.reload()
        page.click("Keep")
        page.evaluate("localStorage.clear()")
        before, agent = gets(), errand(page, click('"Keep"'))
        lab.reject(card := lab.decisions.next())
        assert list(map(str, card.changes)) == ['name · null → "Zoë"']
        assert agent.run.ok and gets() == before


def test_a_request_is_held_with_its_fields_and_a_read_is_not(lab, start_server, errand):
    server = start_server({"index.html": NOTES, "notes": "Saved", "find": "Found"})
    with lab.open(server.url) as page:
        agent = errand(page, click('"Save"'), call("find"), click('"Save"'))
        lab.approve(lab.decisions.next())
        [sent] = (card := lab.decisions.next()).sends
        assert sent.fields == {"delay": "100", "text": "Hi", "csrf": "«hidden»"}
        lab.reject(card, "Not that text")
        lab.approve(lab.decisions.next())
        assert server.requests == ["GET /", "POST /find"]
        lab.approve(lab.decisions.next())
        assert "Not that text" in agent.told[0]
        assert "Saved" in agent.told[2]
        assert server.requests[2:] == ["POST /notes?delay=100"]


def test_waiting_for_the_person_is_no_part_of_a_runs_time(lab, start_server):
    server = start_server({"index.html": NOTES, "notes": "Saved"})
    skill = teach(lab, server.url, lambda page: page.click("Save"))
    running = call_for(lab, "client", skill, {})
    lab.approve(lab.decisions.next())
    card = lab.decisions.next()
    lab.decisions.wait(card, timeout=1)
    lab.approve(card)
    run = running.result(60)
    assert run.error is None
    assert run.seconds < (lab.decisions.log["at"].max() - run.started).total_seconds() - 0.9


def test_djangos_card_shows_the_form_and_only_approval_saves_it(lab, admin, errand):
    before = admin.customers()
    with lab.open(f"{admin.url}crm/customer/1/change/", login="clerk") as page:
        save = click('button "Save"')
        agent = errand(page, fill('textbox "Email', "new@example.org"), save, save)
        lab.approve(lab.decisions.next())
        for decide in (lab.reject, lab.approve):
            action = lab.decisions.next()
            assert (action.title, action.changes, bool(action.picture)) == (
                'click button "Save"',
                None,
                True,
            )
            lab.approve(action)
            request = lab.decisions.next()
            for card in (action, request):
                fields = card.sends[0].fields
                assert (fields["name"], fields["email"]) == ("Alder Cycles", "new@example.org")
                assert fields["csrfmiddlewaretoken"] == "«hidden»"
            assert admin.customers() == before
            decide(request)
        assert agent.run.ok
    assert admin.customers() - before == {("Alder Cycles", "new@example.org", "Bronze", 0)}


def test_a_leased_click_pays_for_its_own_request(lab, start_server, errand):
    server = start_server({"index.html": NOTES, "notes": "Saved"})
    with lab.open(server.url) as page:
        agent = errand(page, *[click('"Save"')] * 3)
        lab.lease(lab.decisions.next(), writes=2)
        third = lab.decisions.next()
        assert (third.title, len(server.requests)) == ('click button "Save"', 3)
        lab.reject(third)
        assert agent.run.ok


@pytest.mark.parametrize("sender", ["worker", "service worker", "frame"])
def test_a_request_is_held_whoever_in_the_page_sends_it(lab, start_server, errand, sender):
    post = "fetch('/saved', {method: 'POST'})"
    files = {"work.js": f"onmessage = () => {post}.finally(() => postMessage(0))"}
    files["relay.js"] = (
        "onactivate = () => clients.claim(); onfetch = (e) => e.respondWith(fetch(e.request))"
    )
    files["frame.html"] = f"<script>onmessage = () => {post}</script>"
    server = start_server(files)
    setup, send = {
        "worker": ("<script>const w = new Worker('work.js')</script>", "w.postMessage(0)"),
        "service worker": ("<script>navigator.serviceWorker.register('relay.js')</script>", post),
        "frame": (
            f"<iframe src={server.cross_site_url}frame.html></iframe>",
            "frames[0].postMessage(0, '*')",
        ),
    }[sender]
    files["index.html"] = f'{setup}<button onclick="{send}">Send</button>'
    with lab.open(server.url) as page:
        if sender == "service worker":
            page.evaluate("navigator.serviceWorker.ready.then(() => 0)")
            page.reload()

        decided = threading.Event()

        def once_asked(_):
            decided.wait(60)  # work in a frame or a worker may outlast the click
            return call("finish", answer="done")

        agent = errand(page, click('"Send"'), once_asked)
        lab.approve(lab.decisions.next())
        card = lab.decisions.next(20)
        assert card.title == "POST /saved"
        lab.reject(card)
        decided.set()
        assert agent.run
        assert "POST /saved" not in server.requests


LATE = "setTimeout(() => fetch('/saved', {method: 'POST'}), 1500)"
AT_ONCE = "x = new XMLHttpRequest; x.open('POST', '/saved', false); x.send()"
LEAVING = "onpagehide = () => navigator.sendBeacon('/saved'); location = '/?next'"


@pytest.mark.parametrize("send", [LATE, AT_ONCE, LEAVING], ids=["late", "blocking", "leaving"])
def test_a_request_is_held_whenever_it_is_sent(lab, start_server, errand, send):
    server = start_server({"index.html": f'<button onclick="{send}">Send</button>'})
    with lab.open(server.url) as page:
        agent = errand(page, click('"Send"'))
        lab.approve(lab.decisions.next())
        lab.reject(lab.decisions.next(), "Not now")
        assert "Not now" in f"{agent.run.error} {agent.told}"
        assert "POST /saved" not in server.requests
