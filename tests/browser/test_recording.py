import pytest
from person import Person

import skilllab as sl


@pytest.fixture
def steps_of(show):
    """Records what a function of a Person does on a page, and gives the steps in words."""

    def record(html, act, **files):
        page = show(html, **files)
        with page.record() as recording:
            act(Person(page))
        return [str(step) for step in recording.demo.steps]

    return record


FORM = """<form onsubmit="event.preventDefault()"><label>Town <input id=town></label>
<label>Notes <textarea id=notes></textarea></label> <button id=save>Save</button></form>"""


def test_corrections_tabs_and_focusing_clicks_fold_away(steps_of):
    def act(person):
        person.fill("#town", "Wrong")
        person.press("ControlOrMeta+a", "Backspace", *"Yrk", "ArrowLeft", "ArrowLeft", "o", "Tab")
        person.page.keyboard.type("one\ntwo 東京")
        person.click("#town")
        person.press("End", "!")
        person.click("#save")

    assert steps_of(FORM, act) == [
        'fill textbox "Town" "York!"',
        'fill textbox "Notes" "one\\ntwo 東京"',
        'click button "Save"',
    ]


def test_enter_in_a_field_is_one_press_and_on_a_button_a_click(steps_of):
    def act(person):
        person.fill("#town", "Ely")
        person.press("Enter", "Tab", "Tab", "Enter", "Control+k")

    assert steps_of(FORM, act) == [
        'fill textbox "Town" "Ely"',
        'press textbox "Town" "Enter"',
        'click button "Save"',
        'press button "Save" "ControlOrMeta+k"',
    ]


def test_a_mask_is_recorded_as_what_was_typed(steps_of):
    html = """<input aria-label=Card oninput="value = value.replace(/\\D/g, '').replace(/(..)(?=.)/g, '$1 ')">"""
    assert steps_of(html, lambda p: p.fill("input", "123456")) == ['fill textbox "Card" "123456"']


def test_controls_are_recorded_as_states(steps_of):
    html = """<label id=a><input type=checkbox checked> Gift</label>
    <label id=b><input type=checkbox hidden> Hidden box</label>
    <div id=c role=switch aria-checked=false onclick="this.ariaChecked = true">Dark</div>
    <label><input id=d type=radio checked> Post</label>
    <label id=e for=size>Size</label><select id=size><option>Small<option>Medium<option>Large</select>"""

    def act(person):
        for selector in ("#a", "#a", "#a", "#b", "#c", "#d", "#e"):
            person.click(selector)
        person.press("ArrowDown", "ArrowDown")

    assert steps_of(html, act) == [
        'check checkbox "Gift" false',
        'check checkbox "Hidden box" true',
        'check switch "Dark" true',
        'check radio "Post" true',
        'select select "Size" "Large"',
    ]


def test_double_and_right_clicks(steps_of):
    html = "<p id=a>Folder</p><button onclick='n.value++'>More</button><output id=n>0</output>"

    def act(person):
        person.click("#a", click_count=2)
        person.click("#a", button="right")
        person.click("button", click_count=2)

    verbs = [step.split(' "')[0] for step in steps_of(html, act)]
    assert [verb.split()[0] for verb in verbs] == ["double", "right", "click", "click"]


def test_only_hovers_that_reveal_the_target_are_steps(steps_of):
    html = """<style>ul { display: none; margin: 0 } div:hover > ul { display: block }</style>
    <p id=idle>Welcome</p><div><span id=file>File</span><ul><li><div><span id=more>Share</span>
    <ul><li><button>Mail</button></ul></div></ul></div>"""

    def act(person):
        for selector in ("#idle", "#file", "#more"):
            person.hover(selector)
        person.click("button")

    steps = steps_of(html, act)
    assert [step.split()[0] for step in steps] == ["hover", "hover", "click"]
    assert '"File"' in steps[0] and '"Share"' in steps[1]


def test_scrolling_is_a_step_only_where_it_brings_the_target(steps_of):
    html = """<div id=box style="height: 99px; overflow: auto" onscroll="ok.disabled = false">
    <p style="height: 900px">Terms</p></div> <button id=no>No</button> <button id=ok %s>Agree</button>"""

    def act(person):
        person.hover("#box")
        person.page.mouse.wheel(0, 200)
        person.page.evaluate("new Promise(r => setInterval(() => box.scrollTop && r(), 5))")
        person.click("#ok")

    assert [step.split()[0] for step in steps_of(html % "", act)] == ["click"]
    assert [step.split()[0] for step in steps_of(html % "disabled", act)] == ["scroll", "click"]


def test_navigation_dialogs_and_evaluate(steps_of):
    def act(person):
        person.page.evaluate("document.querySelector('button').click(); scrollTo(0, 500)")
        person.page.goto("/next.html")
        person.click("button")
        person.page.answer_dialog(text="Ada")
        person.page.back()

    steps = steps_of(
        "<button>A</button>", act, next="<button onclick=\"prompt('Who?')\">Ask</button>"
    )
    assert steps == [
        'goto "/next.html"',
        'click button "Ask"',
        'accept alertdialog "Who?" "Ada"',
        "back",
    ]


def test_a_form_that_a_tool_fills_is_recorded_once(steps_of):
    html = """<form toolname=book tooldescription=Book toolautosubmit
      onsubmit="event.preventDefault(); event.respondWith(Promise.resolve('ok'))">
      <input name=who><button>Go</button></form>"""
    assert steps_of(html, lambda p: p.page.call("book", {"who": "Ada"})) == ['book(who="Ada")']


def test_a_click_that_calls_a_tool_is_that_call_and_nested_calls_are_not_steps(steps_of):
    html = """<input aria-label=Find><button onclick="use('find', {q: document.querySelector('input').value})">Go</button>
    <script>const context = document.modelContext;
    const use = async (name, input) =>
      context.executeTool((await context.getTools()).find(t => t.name === name), input);
    context.registerTool({name: 'log', description: 'l', execute: () => 1});
    context.registerTool({name: 'find', description: 'f', execute: () => use('log', {})});</script>"""

    def act(person):
        person.fill("input", "mug")
        person.click("button")

    assert steps_of(html, act) == ['find(q="mug")']


def test_each_step_keeps_the_screen_records_and_outline(lab, show):
    page = show(
        "<ul>" + "".join(f"<li><b>{n}</b> <button id={n}>Pay</button>" for n in "xyz") + "</ul>"
    )
    with page.record(goal="Pay y") as recording:
        Person(page).click("#y")
    demo = lab.demos[recording.demo.name]
    assert demo == recording.demo
    before, target = demo.scenes[0], demo.steps[0].target
    assert before.frame.startswith(b"\xff\xd8")
    assert [record["text"] for record in before.snapshot.records()[0]] == [
        "x Pay",
        "y Pay",
        "z Pay",
    ]
    assert str(target) in before.snapshot.outline(target)
    assert len(demo.scenes) == 2


def test_marks_and_deleting_a_stray_step(show):
    page = show("<dl><dt>Total<dd>$12</dl><p>Paid</p><button>Oops</button>")
    with page.record() as recording:
        page.click("Oops")
        assert recording.read("Total", name="total") == "$12"
        recording.expect("Paid")
        recording.delete(0)
    assert [(s.verb, s.value) for s in recording.demo.steps] == [
        ("read", "total"),
        ("expect", "Paid"),
    ]


def test_an_empty_recording_is_refused(lab, show):
    page, before = show("Hi"), len(lab.demos)
    with pytest.raises(sl.RecordingError, match="Record button"), page.record():
        page.evaluate("1")
    assert len(lab.demos) == before


def test_names_make_versions_and_unnamed_recordings_stay_distinct(lab, show):
    page, before = show("<button>A</button>"), len(lab.demos)
    for name in ("again", "again", None, None):
        with page.record(goal="Press A", name=name):
            page.click("A")
    assert len(lab.demos) == before + 3
    assert len(lab.demos.versions("again")) == 2
