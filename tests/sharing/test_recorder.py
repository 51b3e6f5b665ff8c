"""Files of Chrome's Recorder, replayed in Chromium."""

import json
from pathlib import PurePath

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from shared_files import files_in

import skilllab as sl
from skilllab.sharing.recorder.flow import NEEDS, read_flow

FORM = """<title>Join</title><nav><a href="/">Basket (7)</a></nav>
<form method=post action=join>
<label>Name <input id=name name=name></label>
<label>Key <input id=k type=password name=key></label>
<label>API token <input id=t name=token></label>
<select id=plan name=plan aria-label=Plan><option value=1>Basic<option value=2>Gold</select>
<input type=checkbox id=news name=news><label for=news>Send news</label>
<input type=checkbox id=ads name=ads checked aria-label=Adverts>
<x-box></x-box><input type=hidden name=extras value=0>
<iframe srcdoc="<button onclick='parent.document.forms[0].extras.value++'>Frame extra</button>"></iframe>
<button>Join</button></form>
<script>document.querySelector("x-box").attachShadow({mode: "open"}).innerHTML =
  '<button class=more onclick="document.forms[0].extras.value++">More</button>'</script>"""
ELSEWHERE = "https://club.example/"


def click(*selectors, **fields):
    return {"type": "click", "selectors": selectors, "offsetX": 1, "offsetY": 1, **fields}


def change(value, *selectors):
    return {"type": "change", "value": value, "selectors": selectors}


def key(name):
    return [{"type": "keyDown", "key": name}, {"type": "keyUp", "key": name}]


def saved(folder, *steps, url=ELSEWHERE):
    opening = [{"type": "navigate", "url": each} for each in ("chrome://new-tab-page/", url)]
    path = folder / "flow.json"
    path.write_text(json.dumps({"title": "Join the club", "steps": [*opening, *steps]}))
    return path


def test_a_recording_becomes_a_skill_with_its_passwords_as_secrets(lab, start_server, tmp_path):
    posted = []

    def join(request):
        posted.append(request.form)
        return "<h1>Welcome aboard</h1>"

    server = start_server({"index.html": FORM, "join": join})
    path = saved(
        tmp_path,
        {"type": "waitForExpression", "expression": "fetch('/ran')"},
        {"type": "startTimespan"},
        click(["aria/Name"], ["#name"]),
        *(change("A", ["#name"]), *key("Shift"), *key("Backspace"), change("Ada", ["#name"])),
        *key("Tab"),
        *(change("hun", "#k"), change("hunter2-long", "#k"), click("text/hunter2-long", "#k")),
        change("tok-123456789", ['aria/API token[role="textbox"]']),
        *(click(["#plan"]), change("2", ["xpath///*[@id='plan']"])),
        *(
            click(['aria/[role="form"]'], ["text/Send ne"]),
            click(["#news"]),
            change("on", ["#news"]),
        ),
        *(click(["aria/Adverts"]), change("on", ["aria/Adverts"])),
        *(click(["x-box", "button"]), click(["aria/More (3)"], ["pierce/.more"])),
        click(["button"], frame=[0]),
        click(["button"], ["aria/Join"]),
        {"type": "waitForElement", "selectors": [["h1"]], "properties": {"tagName": "H1"}},
    )
    loaded = lab.load(path)
    [flow] = loaded.recordings
    assert (flow.origins, flow.secrets, server.requests) == (
        ("https://club.example",),
        ("token",),
        [],
    )
    assert [note.split(",")[1] for note in loaded.notes] == [
        *(" navigate", " waitForExpression", " startTimespan")
    ]

    demo = lab.replay(flow, server.url, inputs={"name": "Ada"})
    form = {"plan": "2", "news": "on", "extras": "3"}
    assert posted == [{"name": "Ada", "key": "hunter2-long", "token": "tok-123456789", **form}]
    assert (demo.name, set(demo.secrets)) == ("join-the-club", {"password", "token"})
    shown = f"{loaded!r}{loaded._repr_html_()}{flow.steps}{files_in(lab.demos.folder(demo.name))}"
    assert "hunter2" not in shown and "tok-123" not in shown

    skill = lab.synthesize([demo], save=False)
    run = lab.run(skill, {"name": "Bo", "password": "another-one", "token": "tok-other"})
    assert run.ok and posted[1] == {
        "name": "Bo",
        "key": "another-one",
        "token": "tok-other",
        **form,
    }
    assert "GET /ran" not in server.requests


@pytest.mark.parametrize(
    ("step", "cause"),
    [
        (click(["#gone"], ["aria/Gone"], ["no ) selector"]), "Step 3 .*#gone.*no element"),
        (click(["button"], ["aria/Delete"]), "2 elements fit"),
        (click(["#ask"]), "asks 'Sure.*answer_dialog"),
        ({"type": "navigate", "url": "javascript:alert(1)"}, "only opens a page"),
    ],
)
def test_a_replay_stops_rather_than_guess(lab, serve, tmp_path, step, cause):
    html = """<button onclick="fetch('/x')">Delete</button><button id=ask onclick="confirm('Sure?')">Delete</button>"""
    before = list(lab.demos)
    with pytest.raises(sl.RecordingError, match=cause):
        lab.replay(saved(tmp_path, step, url=serve({"index.html": html})), name="stopped")
    assert list(lab.demos) == before


def test_a_recording_follows_its_tabs_on_an_open_page(lab, show, tmp_path):
    page = show(
        """<a href="help.html" target=_blank>Help</a><button onclick="this.textContent = confirm('Sure?')">Go</button>""",
        help="<button onclick=\"this.textContent = 'Read'\">Mark</button>",
    )
    page.answer_dialog()
    steps = (
        click(["aria/Help"]),
        click(["aria/Mark"], target=f"{ELSEWHERE}help.html"),
        click(["aria/Go"]),
    )
    demo = lab.replay(saved(tmp_path, *steps), page, name="tabs")
    assert [step.verb for step in demo.steps] == ["click", "click", "switch_tab", "click", "accept"]
    assert page.evaluate("document.querySelector('button').textContent") == "true"


ANYTHING = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.sampled_from(["", "a", "Shift", "#pass", ELSEWHERE, "http://["]),
    lambda inner: st.lists(inner, max_size=2),
)
FIELDS = ("url", "selectors", "value", "key", "button", "target", "frame", "count", "operator")
STEPS = st.fixed_dictionaries(
    {"type": st.sampled_from([*NEEDS, "customStep", 3])}, optional=dict.fromkeys(FIELDS, ANYTHING)
)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(STEPS, max_size=3))
def test_any_steps_are_read_or_refused(steps):
    try:
        flow = read_flow({"steps": steps}, PurePath("flow.json"))
    except sl.StoreError as error:
        assert "flow.json" in str(error)
    else:
        assert len(flow.steps) + len(flow.skipped) <= len(steps) and repr(flow)
