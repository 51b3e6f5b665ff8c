"""Rules that pages with drawn controls call for."""

from person import Person

DIAL = """<p>Volume: <b id=level>5</b></p><span id=knob tabindex=0>◉</span>
<script>knob.onkeydown = ({key}) => {
  level.textContent = +level.textContent + ({ArrowUp: 1, ArrowDown: -1}[key] ?? 0);
};</script>"""
CALENDAR = """<button id=later>Later</button> <span class=month id=shown>January</span>
<script>let at = 0;
later.onclick = () => {
  shown.textContent = new Date(2020, ++at).toLocaleString("en", {month: "long"});
};</script>"""


def taught(lab, show, html, name, values, demonstrate):
    page, demos = show(html), []
    for value in values:
        page.goto(page.url)
        with page.record(inputs={name: value}) as recording:
            demonstrate(Person(page), value)
        demos.append(recording.demo)
    page.goto(page.url)
    return lab.synthesize(demos, name="set", save=False), page


def test_arrow_keys_taught_one_way_go_both_ways(lab, show):
    def turn_up(person, volume):
        person.click("#knob")
        person.press(*["ArrowUp"] * (volume - 5))

    skill, page = taught(lab, show, DIAL, "volume", [7, 9], turn_up)
    assert lab.run(skill, {"volume": 2}, page=page).ok
    assert page.evaluate("level.textContent") == "2"


def test_a_month_is_reached_from_wherever_the_calendar_is(lab, show):
    def go_to(person, month):
        for _ in range(month - 1):
            person.click("#later")

    skill, page = taught(lab, show, CALENDAR, "month", [3, 6, 4], go_to)
    page.click("Later")
    assert lab.run(skill, {"month": 9}, page=page).ok
    assert page.evaluate("shown.textContent") == "September"


def test_a_value_is_read_from_within_its_label(lab, show):
    page = show("<label>Last saved <output>MILK</output></label>")
    with page.record() as recording:
        recording.read("Last saved", name="title")
    page.evaluate("document.querySelector('output').value = 'TEA'")
    run = lab.run(lab.synthesize([recording.demo], name="last", save=False), page=page)
    assert run.output == {"title": "TEA"}


def test_one_demonstration_answers_a_dialog_that_quotes_the_input(lab, show):
    page = show("""<label>Name <input id=who></label><p role=status id=said></p>
    <button onclick="if (confirm(`Delete ${who.value}?`)) said.append('Deleted')">Go</button>""")
    with page.record(inputs={"name": "apple"}) as recording:
        page.fill("Name", "apple")
        page.answer_dialog(accept=True)
        page.click("Go")
    run = lab.run(lab.synthesize([recording.demo], name="drop", save=False), {"name": "pear"})
    assert run.ok, run.error
