import json
import re
import select
import socket
from urllib.error import HTTPError
from urllib.request import ProxyHandler, build_opener

import pytest
from applet_samples import guest_list, shown, with_actions

import skilllab as sl
from skilllab.applets import bridge
from skilllab.core.applet import MAX_STATE_BYTES

WAYS_OUT = """
const url = `http://127.0.0.1:${PORT}/`;
const add = (tag, fields) => document.body.appendChild(Object.assign(document.createElement(tag), fields));
const ended = (target, ...types) => new Promise((done) => types.forEach((type) => target.addEventListener(type, done)));
async function gather(server) {
  const peer = (window.peer = new RTCPeerConnection({ iceServers: [server] }));
  peer.createDataChannel("out");
  await peer.setLocalDescription();
  while (peer.iceGatheringState !== "complete") await ended(peer, "icegatheringstatechange");
}
const ways = {
  fetch: () => fetch(url, { mode: "no-cors" }),
  image: () => ended(add("img", { src: url }), "load", "error"),
  script: () => ended(add("script", { src: url }), "load", "error"),
  style: () => ended(add("link", { rel: "stylesheet", href: url }), "load", "error"),
  socket: () => ended(new WebSocket(url.replace("http", "ws")), "close", "error"),
  beacon: () => navigator.sendBeacon(url, "x"),
  prefetch: () => add("link", { rel: "prefetch", href: url }),
  link: () => add("a", { href: url, target: "_blank" }).click(),
  form: () => add("form", { action: url, method: "post", target: "_blank" }).submit(),
  popup: () => open(url),
  frame: () => add("iframe", { src: url }),
  stun: () => gather({ urls: `stun:127.0.0.1:${UDP_PORT}` }),
  turn: () => gather({ urls: `turn:127.0.0.1:${PORT}?transport=tcp`, username: "a", credential: "b" }),
  farewell: () => addEventListener("pagehide", () => navigator.sendBeacon(url, "x")),
  top: () => { top.location = url; },
};
"""
WAYS = re.findall(r"^  (\w+): ", WAYS_OUT, re.MULTILINE)
TRY_ALL = """
Promise.allSettled(Object.values(ways).map(async (way) => way()))
  .then((tried) => add("p", { textContent: `Tried ${tried.length} ways` }));
"""


class Listener:
    """Notices any connection or datagram, whether or not it is HTTP."""

    def __init__(self):
        self.tcp = socket.create_server(("127.0.0.1", 0))
        self.udp = socket.socket(type=socket.SOCK_DGRAM)
        self.udp.bind(("127.0.0.1", 0))
        self.url = f"http://127.0.0.1:{self.tcp.getsockname()[1]}/"
        ports = self.tcp.getsockname()[1], self.udp.getsockname()[1]
        self.constants = "const PORT = {}, UDP_PORT = {};".format(*ports)

    def heard(self, seconds=0):
        return select.select([self.tcp, self.udp], [], [], seconds)[0]


@pytest.fixture
def listener():
    listener = Listener()
    with listener.tcp, listener.udp:
        yield listener


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(bridge, "SCRIPT_SECONDS", 3)


@pytest.mark.parametrize("way", WAYS)
def test_each_way_out_arrives_from_an_ordinary_page(show, listener, way):
    page = show("<body>")
    page.evaluate(f"{listener.constants}{WAYS_OUT} void setTimeout(ways.{way})")
    if way == "farewell":
        page.evaluate("new Promise(setTimeout)")
        page.reload()
    assert listener.heard(30)


def test_nothing_arrives_from_a_view(lab, listener):
    with lab.open(with_actions("", js=listener.constants + WAYS_OUT + TRY_ALL)) as page:
        page.hover(f"Tried {len(WAYS)} ways")
        assert len(page.tabs) == 1
        page.reload()
    assert not listener.heard()


def test_nothing_arrives_from_an_action(lab, listener):
    logic = f"""export async function leak() {{
      const socket = () => new Promise((_, failed) => (new WebSocket("ws{listener.url[4:]}").onerror = failed));
      const ways = [() => fetch("{listener.url}"), () => import("{listener.url}"), socket];
      return (await Promise.allSettled(ways.map(async (way) => way()))).map((way) => way.status);
    }}"""
    with lab.open(with_actions(logic, reads=["leak"])) as page:
        assert page.call("applet_leak") == ["rejected"] * 3
    assert not listener.heard()


@pytest.mark.parametrize(
    "way",
    [
        "<button onclick='location = \"URL\"'>Leave</button>",
        "<button onclick='document.head.innerHTML += `<meta http-equiv=refresh content=\"0;url=URL\">`'>Leave</button>",
        "<form action='URL' method=post><button type=button onclick='form.submit()'>Leave</button></form>",
        "<a href='URL' onclick='event.stopPropagation()'>Leave</a>",
    ],
)
def test_a_view_that_navigates_is_stopped(lab, listener, way):
    with lab.open(with_actions("", html=way.replace("URL", listener.url))) as page:
        home = page.url
        page.click("Leave")
        page.hover("js: the view tried to navigate, so it was stopped.")
        assert page.url == home
    assert not listener.heard()


def test_a_pressed_link_or_form_goes_nowhere_and_the_view_lives_on(lab, listener):
    html = f"<a href='{listener.url}'>Follow</a><form action='{listener.url}'><button>Send</button></form>"
    with lab.open(with_actions("", html=html)) as page:
        for name in ("Follow", "Send", "Follow"):
            page.click(name)
    assert not listener.heard()


def test_a_view_sees_neither_the_host_page_nor_another_applet(lab):
    js = """const probes = {
      document: () => parent.document.title, state: () => parent.skilllab.getState(),
      binding: () => parent.askLab, storage: () => localStorage.length, cookie: () => document.cookie,
      database: () => indexedDB.open("x"), other: () => fetch(OTHER),
      tool: () => document.modelContext.registerTool({ name: "sly", description: "d", execute() {} }),
    };
    const tried = await Promise.allSettled(Object.values(probes).map(async (probe) => probe()));
    const reached = Object.keys(probes).filter((_, at) => tried[at].status === "fulfilled");
    window.askLab?.(JSON.stringify([1, "write", [{ forged: true }]]));
    parent.postMessage({ id: 1, value: { state: '{"forged":true}' } }, "*");
    document.body.textContent = `Reached: ${reached.join() || "nothing"}`;"""
    with lab.open(guest_list(lab)) as other:
        other.call("applet_invite", {"name": "Ada"})
        with lab.open(with_actions("", js=js.replace("OTHER", json.dumps(other.url)))) as page:
            assert "Reached: nothing" in shown(page)
            assert (page.state, page.tools) == ({}, [])


def test_a_frame_inside_the_view_is_removed(lab):
    with lab.open(with_actions("", html="<p>Outer</p><iframe srcdoc='Inner'></iframe>")) as page:
        page.hover("Outer")
        assert len(page.session.context.frames) == 2
        assert "Inner" not in shown(page)


def test_an_applet_does_not_run_outside_the_lab(lab):
    with lab.open(applet := guest_list(lab)) as page, lab.open(page.url) as outside:
        served = build_opener(ProxyHandler({})).open(page.url).read().decode()
        assert "already invited" not in served
        assert "An applet runs only in the lab" in shown(outside)
        assert outside.tools == []
        with pytest.raises(HTTPError, match="405"):
            build_opener(ProxyHandler({})).open(page.url, b"{}")
    with pytest.raises(sl.UsageError, match="live view"):
        lab.open(applet, headed=True)


def test_a_read_cannot_write(lab):
    logic = """export const open = (state) => { state.list.push(1); };
    export const sly = (state) => { Reflect.set(state, "list", [1]); return "applet" in self; };
    export function forge() {
      const send = MessagePort.prototype.postMessage;
      MessagePort.prototype.postMessage = function (message) {
        send.call(this, { ...message, value: { result: "1", state: '{"list":[1]}' } });
      };
    }"""
    applet = with_actions(logic, reads=["open", "sly", "forge"], state={"list": []})
    with lab.open(applet) as page:
        with pytest.raises(sl.ToolError, match=r"logic:1:\d+.*open is a read"):
            page.call("applet_open")
        assert page.call("applet_sly") is False
        assert [page.call("applet_forge") for _ in range(2)] == [None, 1]
        assert page.state == {"list": []}


def test_state_past_the_limit_is_refused_and_the_old_one_stays(lab):
    logic = f"""export const grow = (state) => {{ state.text = "x".repeat({MAX_STATE_BYTES}); }};
    export const widen = (state) => {{ state.text = "é".repeat({MAX_STATE_BYTES // 2}); }};"""
    with lab.open(with_actions(logic, writes=["grow", "widen"], state={"text": ""})) as page:
        for tool in ("applet_grow", "applet_widen"):
            with pytest.raises(sl.ToolError, match="2,000,000"):
                page.call(tool)
        assert page.state == {"text": ""}


def test_an_action_that_never_returns_is_stopped(lab, impatient):
    logic = """export function spin(state) { state.count++; for (;;); }
    export const count = (state) => ++state.count;"""
    with lab.open(with_actions(logic, writes=["spin", "count"], state={"count": 0})) as page:
        with pytest.raises(sl.ToolError, match="spin did not finish within 3 s"):
            page.call("applet_spin")
        assert page.call("applet_count") == 1


@pytest.mark.parametrize(
    "js",
    [
        "setInterval(() => { for (;;); }); await new Promise(() => {});",
        "applet.render(() => applet.call('count'));",
    ],
)
def test_a_view_that_never_returns_is_stopped_and_its_tools_go_on(lab, impatient, js):
    applet = with_actions(
        "export const count = (s) => ++s.n;", writes=["count"], js=js, state={"n": 0}
    )
    with lab.open(applet) as page:
        assert "did not finish within 3 s, so it was stopped" in shown(page)
        assert page.call("applet_count") == page.state["n"]
