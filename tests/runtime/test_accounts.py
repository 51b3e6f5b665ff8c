"""Saved logins and secrets, on a site with a sign-on provider of its own."""

import itertools
import stat
from http.cookies import SimpleCookie
from urllib.parse import quote_plus

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from person import Person
from teaching import teach

import skilllab as sl
from skilllab.core.values import brief
from skilllab.runtime.secrets import Mask

PASSWORD = "tr0ub&dor 3/é"
SIGN_IN = """<title>Sign in</title><form method=post><label>User <input name=user></label>
  <label>Password <input name=password type=password></label><button>Sign in</button></form>"""
NOTES = """<form method=post><label>Note <input name=note></label><button>Add</button></form>"""


class Accounts:
    """The app gives a new session cookie with each note, and takes back the old one."""

    def __init__(self, start_server):
        self.sessions, self.tickets, self.notes = set(), set(), []
        self.numbers = itertools.count()
        self.app = start_server({"index.html": self.home, "enter": self.enter})
        self.provider = start_server({"login": self.login})

    def cookie(self, request, name):
        jar = SimpleCookie(request.headers.get("Cookie", ""))
        return jar[name].value if name in jar else None

    def renewed(self):
        self.sessions = {session := f"s{next(self.numbers)}"}
        return {"Set-Cookie": f"session={session}; HttpOnly"}

    def home(self, request):
        if self.cookie(request, "session") not in self.sessions:
            return 302, {"Location": f"{self.provider.cross_site_url}login"}, ""
        if not request.form:
            return NOTES
        self.notes.append(request.form["note"])
        return 200, self.renewed(), f"<p role=status>Added</p>{NOTES}"

    def enter(self, _):
        return 302, {"Location": "/", **self.renewed()}, ""

    def login(self, request):
        back = {"Location": f"{self.app.url}enter"}
        if request.form.get("password") == PASSWORD:
            self.tickets.add("t")
            return 303, back | {"Set-Cookie": "ticket=t"}, ""
        return (302, back, "") if self.cookie(request, "ticket") in self.tickets else SIGN_IN


def sign_in(page, user="ada", password=PASSWORD):
    person = Person(page)
    person.fill("[name=user]", user)
    person.fill("[name=password]", password)
    person.press("Enter")


def add_note(page, note):
    page.fill("Note", note)
    page.click("Add")


def stored(lab):
    return b"".join(path.read_bytes() for path in lab.path.rglob("*") if path.is_file())


def test_a_saved_login_is_renewed_and_then_expires(lab, start_server):
    accounts = Accounts(start_server)
    with lab.open(accounts.app.url) as page:
        sign_in(page)
        page.save_login("work")
    assert {stat.S_IMODE(path.stat().st_mode) for path in lab.path.glob("logins/*.json")} == {0o600}
    skill = teach(lab, accounts.app.url, add_note, {"note": "a"}, {"note": "b"}, login="work")

    accounts.provider.requests.clear()
    assert [lab.run(skill, {"note": note}).error for note in "cd"] == [None, None]
    assert accounts.provider.requests == []  # each run had the cookie that the last was given
    accounts.sessions.clear()
    assert lab.run(skill, {"note": "e"}).ok  # the provider still knows us

    accounts.sessions.clear()
    accounts.tickets.clear()
    run = lab.run(skill, {"note": "f"})
    assert (run.error.code, run.steps) == ("login_required", ())
    results = lab.dispatch(skill, [{"note": str(n)} for n in range(20)], concurrency=1).wait()
    assert len(results.frame) == 1
    assert accounts.notes == list("abcde")


def test_a_login_in_web_storage(lab, serve):
    url = serve(
        {"index.html": "<script>window.token = localStorage.token + sessionStorage.tab</script>"}
    )
    with lab.open(url) as page:
        page.evaluate("localStorage.token = 'a'; sessionStorage.tab = 'b'")
        page.save_login("spa")
    with lab.open(url, login="spa") as page:
        assert page.evaluate("token") == "ab"
        page.evaluate("localStorage.token = 'c'; localStorage.draft = 'mine'")
    with lab.open(url, login="spa") as page:
        assert page.evaluate("[token, localStorage.draft ?? null]") == ["cb", None]
    with pytest.raises(sl.SkillLabError, match="spa"):
        lab.open(url, login="sap")


def test_a_password_is_a_secret_input_and_is_stored_nowhere(lab, serve, monkeypatch):
    def welcome(request):
        given = request.query["password"]
        return (
            f"<h1>Welcome</h1><p>You typed {given}"
            if given == PASSWORD
            else f"<p role=alert>Wrong: {given}"
        )

    url = serve(
        {"index.html": SIGN_IN.replace("method=post", "action=welcome"), "welcome": welcome}
    )
    inputs = {"user": "ada", "key": PASSWORD}
    with lab.open(url) as page, page.record(f"Sign in with {PASSWORD}", inputs) as recording:
        sign_in(page)
    demo = recording.demo
    assert (demo.goal, demo.inputs, demo.secrets) == (
        "Sign in with «key»",
        {"user": "ada"},
        ("key",),
    )
    assert demo.scenes[0].frame and demo.scenes[-1].frame is None
    skill = lab.synthesize([demo], name="sign-in")

    assert "secret" in lab.run(skill, {"user": "bo"}).error.message
    runs = [
        lab.run(skill, inputs),
        lab.run(skill, {"user": "bo", "key": "hunter2hunter2"}),
    ]
    monkeypatch.setenv("SKILLLAB_SECRET_KEY", PASSWORD)
    runs.append(lab.run(skill, {"user": "bo"}))
    monkeypatch.delenv("SKILLLAB_SECRET_KEY")
    monkeypatch.setitem(lab.secrets, "key", PASSWORD)
    runs += lab.dispatch(skill, [{"user": "cy"}]).wait().runs
    assert [run.ok for run in runs] == [True, False, True, True]
    assert runs[1].screenshot is None
    everything = stored(lab) + "".join(run.model_dump_json() for run in runs).encode()
    for form in (PASSWORD, quote_plus(PASSWORD), "tr0ub", "hunter2"):
        assert form.encode() not in everything


def test_codes_tool_arguments_and_declared_secrets(lab, show):
    page = show("""<input aria-label=Code autocomplete=one-time-code><input aria-label=Reference>
      <script>document.modelContext.registerTool({name: 'login', description: 'l', execute: input => input})</script>""")
    with page.record(inputs={"reference": "RF-99-quagga"}, secrets=["reference"]) as recording:
        page.fill("Code", "918273645509")
        page.fill("Reference", "RF-99-quagga")
        assert page.call("login", {"password": "open-barley"}) == {"password": "open-barley"}
    assert set(recording.demo.secrets) == {"code", "reference", "password"}
    assert page.calls[-1].result == {"password": "«password»"}
    assert not [each for each in (b"918273645509", b"quagga", b"barley") if each in stored(lab)]


@settings(derandomize=True, max_examples=200)
@given(st.text(st.characters(categories=["L", "N", "P", "S"], exclude_characters="«»"), min_size=8))
def test_no_usual_form_of_a_secret_survives_the_mask(secret):
    mask = Mask({secret: "key"})
    assert mask(f"«a {secret} b»") == "«a «key» b»"
    assert mask({"to": [f"/?p={quote_plus(secret)}"]}) == {"to": ["/?p=«key»"]}
    assert "«key»" in mask(brief(secret))


def test_a_short_secret_is_masked_only_as_a_whole_word():
    assert Mask({"cat": "key"})("cat, catalogue, /cat/?p=cat") == "«key», catalogue, /cat/?p=«key»"


def test_a_code_typed_across_boxes_is_one_secret(lab, serve):
    boxes = "".join(
        f"<input maxlength=1 aria-label='Digit {n}' autocomplete=one-time-code>"
        for n in range(1, 5)
    )
    url = serve(
        {
            "index.html": f"""<form oninput="event.target.nextElementSibling.focus()"
      onsubmit="event.preventDefault(); window.got = [...elements].map(e => e.value).join(''); document.body.append('Thanks')">
      {boxes}<button>Verify</button></form>"""
        }
    )

    def act(page, code):
        Person(page).fill("input", code)
        Person(page).click("button")

    skill = teach(lab, url, act, {"code": "7395"})
    demo = lab.demos[-1]
    assert [step.value for step in demo.steps] == ["«code»", None]
    assert [(s.snapshot.tree.having("value"), s.frame) for s in demo.scenes[1:]] == [([], None)] * 2
    with lab.open(url) as page:
        assert lab.run(skill, {"code": "2648"}, page=page).ok
        assert page.evaluate("got") == "2648"


def test_no_picture_is_kept_of_a_password_that_is_shown(show):
    page = show(
        "<input aria-label=Password type=password><button onclick=\"previousSibling.type = 'text'\">Show</button>"
    )
    with page.record() as recording:
        page.fill("Password", PASSWORD)
        page.click("Show")
    assert [scene.frame is None for scene in recording.demo.scenes] == [False, False, True]


def test_a_password_typed_before_recording_is_masked_however_the_page_splits_it(lab, show):
    page = show(
        "<form action=next.html><input aria-label=Password name=p type=password></form>",
        next="<p>It is <b>Early</b>bi<i>rdwatcher42</i>, mind</p><button>Finish</button>",
    )
    page.fill("Password", "Earlybirdwatcher42")
    page.press("Enter")
    with page.record() as recording:
        page.click("Finish")
    assert recording.demo.start.path == "/next.html?p=«password»"
    assert "It is «password», mind" in "".join(recording.demo.scenes[0].snapshot.columns["texts"])
    assert b"rdwatcher42" not in stored(lab)
