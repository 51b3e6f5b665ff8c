"""Pages that are in another state than any demonstration saw."""

import pytest
from person import Person
from teaching import teach

SAVE = "<button onclick=\"window.saved = state(); out.textContent = 'Saved'\">%s</button><p id=out>"


@pytest.fixture
def surprise(lab, start_server):
    """Teaches on a page, and runs after a script has changed it. Gives the run and what it saved."""

    def teach_and_run(html, act, lessons, script, inputs):
        url = start_server({"index.html": html}).url
        skill = teach(lab, url, act, *lessons)
        with lab.open(url) as page:
            assert lab.run(skill, inputs, page=page).ok
        with lab.open(url) as page:
            page.evaluate(script)
            return lab.run(skill, inputs, page=page, timeout=8), page.evaluate("window.saved")

    return teach_and_run


def test_enter_does_not_take_a_longer_suggestion(surprise):
    html = """<label>City <input onkeydown="if (event.key == 'Enter') value += suffix"></label>
      <script>let suffix = ''; const state = () => document.querySelector('input').value</script>"""

    def act(page, city):
        person = Person(page)
        person.fill("input", city)
        person.press("ArrowDown", "Enter")
        person.click("button")

    lessons = [{"city": "Ely"}, {"city": "Wells"}]
    run, saved = surprise(html + SAVE % "Book", act, lessons, "suffix = ' East'", {"city": "Rye"})
    assert (run.error.code, saved) == ("postcondition", None)


def test_a_switch_that_was_on_already_is_not_saved_as_off(surprise):
    html = """<div id=alerts style="cursor: pointer" onclick="classList.toggle('on')">Alerts</div>
      <script>const state = () => alerts.className</script>"""

    def act(page):
        Person(page).click("#alerts")
        Person(page).click("button")

    run, saved = surprise(html + SAVE % "Apply", act, [{}, {}], "alerts.className = 'on'", {})
    assert (run.error.code, saved) == ("postcondition", None)


def test_a_row_that_was_ticked_already_is_not_deleted_too(surprise):
    rows = "".join(
        f"<li><input type=checkbox id={n}> <b>{n}</b>" for n in ("Ada", "Bo", "Cy", "Di")
    )
    html = f"<ul>{rows}</ul><script>const state = () => 'deleted'</script>"

    def act(page, who):
        Person(page).click(f"#{who}")
        Person(page).click("button")

    lessons = [{"who": "Bo"}, {"who": "Di"}]
    run, saved = surprise(
        html + SAVE % "Delete selected", act, lessons, "Ada.checked = true", {"who": "Cy"}
    )
    assert (run.error.code, saved) == ("ambiguous", None)


def test_the_time_of_day_in_a_message_may_differ(surprise):
    html = """<script>let time = '10:10 AM on Monday'</script><p role=status id=out></p>
      <button onclick="window.saved = out.textContent = 'Draft kept at ' + time">Save</button>"""
    run, saved = surprise(
        html, lambda page: page.click("Save"), [{}, {}], "time = '3:05 PM on Friday'", {}
    )
    assert (run.error, saved) == (None, "Draft kept at 3:05 PM on Friday")


@pytest.mark.parametrize("works", [True, False])
def test_a_message_left_by_an_earlier_save_proves_nothing(surprise, works):
    html = "<script>const state = () => 1</script>" + SAVE % "Save"
    script = "out.textContent = 'Saved';" + "document.querySelector('button').onclick = null" * (
        not works
    )
    run, saved = surprise(html, lambda page: page.click("Save"), [{}, {}], script, {})
    assert (run.ok, saved) == (works, 1 if works else None)


def test_one_input_names_the_row_and_another_its_button(lab, serve):
    rows = "".join(
        f"<li><b>{n}</b> <button onclick=\"done('pin {n}')\">Pin</button>"
        f" <button onclick=\"done('open {n}')\">Open</button>"
        for n in ("Ada", "Bo", "Cy", "Di")
    )
    script = "const done = what => { window.saved = what; out.textContent = 'Done' }"
    url = serve({"index.html": f"<ul>{rows}</ul><p id=out><script>{script}</script>"})
    demos = []
    for who, how in ("Ada", "pin"), ("Bo", "open"):
        inputs = {"who": who, "how": how}
        with lab.open(url) as page, page.record(f"Find {who} and {how} it", inputs) as recording:
            page.click(how.title(), within=who)
        demos.append(recording.demo)
    skill = lab.synthesize(demos, "pin-or-open")
    with lab.open(url) as page:
        assert lab.run(skill, {"who": "Di", "how": "pin"}, page=page).ok
        assert page.evaluate("saved") == "pin Di"
        assert lab.run(skill, {"who": "D", "how": "pin"}, page=page).error.code == "no_match"


def test_a_field_is_chosen_by_its_kind_and_not_by_its_place(lab, serve):
    kinds = {"text": "<input>", "textarea": "<textarea></textarea>"}
    script = "addEventListener('click', e => { window.saved = e.target.type; out.append('Done') })"

    def form(*order):
        fields = "".join(f"<div>{kinds[kind]}</div>" for kind in order)
        return f"<main>{fields}</main><p id=out><script>{script}</script>"

    url = serve({"index.html": form("text", "textarea"), "turned.html": form("textarea", "text")})

    def act(page, kind):
        Person(page).click("input" if kind == "text" else kind)

    skill = teach(lab, url, act, {"kind": "text"}, {"kind": "textarea"})
    with lab.open(url) as page:
        page.goto("/turned.html")
        assert lab.run(skill, {"kind": "text"}, page=page).ok
        assert page.evaluate("saved") == "text"
