"""Each kind of step, taught by hand and replayed on other inputs."""

from pathlib import Path

import pytest
from person import Person
from teaching import teach

SEND = """<script>const send = async (what) => {
  await fetch('/saved', {method: 'POST', body: what}); document.body.append('Saved') }</script>"""
FORM = (
    SEND
    + """<label>Name <input></label>
  <button onclick="send(document.querySelector('input').value)">Save</button>"""
)
ADA, BO = {"name": "Ada"}, {"name": "Bo"}


@pytest.fixture
def site(start_server):
    """A server that keeps what pages post to /saved."""

    def start(**files):
        saved = []
        pages = {f"{name}.html": content for name, content in files.items()}
        server = start_server(pages | {"saved": lambda r: saved.append(r.body.decode()) or ""})
        server.saved = saved
        return server

    return start


def fill_and_save(page, name):
    person = Person(page)
    person.fill("input", name)
    person.click("button")


def test_a_tab_that_opens_and_closes_itself(lab, site):
    server = site(
        index=SEND
        + """<a href="#" onclick="window.open('pop.html')">Pick</a>
          <button onclick="send(window.picked)">Done</button>""",
        pop="""<label>Name <input></label>
          <button onclick="opener.picked = document.querySelector('input').value; window.close()">Use</button>""",
    )

    def act(page, name):
        Person(page).click("a")
        fill_and_save(page, name)
        Person(page).click("button")

    skill = teach(lab, server.url, act, ADA, BO)
    run = lab.run(skill, {"name": "Cy"})
    assert (run.error, server.saved) == (None, ["Ada", "Bo", "Cy"])


def test_switching_between_tabs(lab, site):
    server = site(index=FORM + "<a href=help.html target=_blank>Help</a>", help="<h1>Help</h1>")

    def act(page, name):
        Person(page).click("a")
        page.snapshot()
        page.switch_tab(0)
        fill_and_save(page, name)

    run = lab.run(teach(lab, server.url, act, ADA, BO), {"name": "Cy"})
    assert (run.error, server.saved[-1]) == (None, "Cy")


def test_a_download_is_the_output(lab, start_server):
    def report(request):
        if request.query["name"] == "Nobody":
            return 204, {}, ""
        return (
            200,
            {"Content-Disposition": "attachment; filename=report.csv"},
            request.query["name"],
        )

    form = "<form action=report><label>Name <input name=name></label><button>Export</button></form>"
    server = start_server({"index.html": form, "report": report})
    skill = teach(lab, server.url, fill_and_save, ADA, BO)
    run = lab.run(skill, {"name": "Cy"})
    (path,) = map(Path, run.steps[-1].downloads)
    assert (path.name, path.read_text()) == ("report.csv", "Cy")
    assert str(path) in run.output
    assert lab.run(skill, {"name": "Nobody"}).error.code == "postcondition"


def test_a_cross_origin_frame_below_the_fold(lab, site):
    server = site(form=FORM)
    server.files["index.html"] = f"""<p style="height: 900px">Intro</p>
      <iframe title=Form style="border: 9px solid" src="{server.cross_site_url}form.html"></iframe>"""

    def act(page, name):
        x, y = Person(page).point("iframe")
        page.evaluate("new Promise(r => requestAnimationFrame(() => requestAnimationFrame(r)))")
        page.mouse.click(x - 50, y - 55)
        page.keyboard.type(name)
        page.click("Save")

    skill = teach(lab, server.url, act, ADA, BO)
    assert skill.origins == (server.cross_site_url.rstrip("/"),)
    run = lab.run(skill, {"name": "Cy"})
    assert (run.error, server.saved) == (None, ["Ada", "Bo", "Cy"])


def test_an_endless_list_is_scrolled_until_the_row_shows(lab, site):
    server = site(
        index=SEND
        + """<ul style="height: 200px; overflow: auto"></ul><script>
      const list = document.querySelector('ul'), more = () => {
        for (let n = 0; n < 20 && list.children.length < 200; n++) list.insertAdjacentHTML('beforeend',
          `<li><b>Part ${list.children.length}</b> <button id=b${list.children.length}
            onclick="send(previousElementSibling.innerText)">Order</button>`) };
      more(); list.onscroll = () => list.scrollTop + 260 > list.scrollHeight && setTimeout(more, 40);
      </script>"""
    )

    def act(page, part):
        person, button = Person(page), f"#b{part.split()[1]}"
        person.hover("ul")
        while not page.evaluate(f"!!document.querySelector('{button}')"):
            page.mouse.wheel(0, 150)
            page.snapshot()
        person.click(button)

    skill = teach(lab, server.url, act, {"part": "Part 25"}, {"part": "Part 47"})
    for part in ("Part 130", "Part 3"):
        assert (lab.run(skill, {"part": part}).error, server.saved[-1]) == (None, part)
    assert not lab.run(skill, {"part": "Part 900"}, timeout=20).ok
    assert len(server.saved) == 4


def test_a_drag_made_of_pointer_events(lab, site):
    server = site(
        index=SEND
        + """<style>div { padding: 20px; user-select: none }</style>
      <section><div id=a>Ada</div><div id=b>Bo</div><div id=c>Cy</div></section><p id=bin>Bin</p><script>
      let held; onpointerdown = event => held = event.target;
      onpointerup = event => event.target === bin && send(held.innerText)</script>"""
    )
    skill = teach(
        lab, server.url, lambda p, name: Person(p).drag(f"#{name[0].lower()}", "#bin"), ADA, BO
    )
    assert (lab.run(skill, {"name": "Cy"}).error, server.saved[-1]) == (None, "Cy")


def test_a_tool_that_asks_for_confirmation(lab, site):
    server = site(
        index=SEND
        + """<script>document.modelContext.registerTool({name: 'save', description: 's',
      execute: async ({name}) => confirm('Sure?') ? (await send(name), 'Saved') : 'Declined'})</script>"""
    )

    def act(page, name):
        page.answer_dialog()
        page.call("save", {"name": name})

    run = lab.run(teach(lab, server.url, act, ADA, BO), {"name": "Cy"})
    assert (run.error, server.saved[-1]) == (None, "Cy")


def test_a_form_that_waits_for_a_person_is_submitted_by_a_run(lab, site):
    server = site(
        index=SEND
        + """<form toolname=save tooldescription=Save
      onsubmit="event.preventDefault(); event.respondWith(send(who.value).then(() => 'Saved'))">
      <input name=who><button>Save</button></form>"""
    )
    skill = teach(lab, server.url, lambda p, name: p.call("save", {"who": name}, submit=True), ADA)
    assert (lab.run(skill, BO).error, server.saved) == (None, ["Ada", "Bo"])


def test_a_failure_has_its_step_candidates_and_a_screenshot(lab, site):
    server = site(index=FORM)
    skill = teach(lab, server.url, fill_and_save, ADA, BO)
    server.files["index.html"] = FORM.replace(">Save<", ">Delete<")
    run = lab.run(skill, {"name": "Cy"})
    assert (run.error.code, run.error.step, server.saved) == ("target_missing", 2, ["Ada", "Bo"])
    assert any("Delete" in candidate for candidate in run.error.candidates)
    assert run.screenshot.startswith(b"\xff\xd8")
    assert lab.workspace.runs.get(run.id) == run


def test_bad_inputs_and_time_outs_are_results(lab, site):
    server = site(index=FORM)
    skill = teach(lab, server.url, fill_and_save, ADA, BO)
    for inputs in ({}, {"name": 3}, {"name": "Cy", "nmae": "Cy"}, {"name": object()}):
        assert lab.run(skill, inputs).error.code == "invalid_input"
    assert lab.run(skill, {"name": "Cy", "pasword": "hunter2"}).inputs == {"name": "Cy"}
    server.files["index.html"] = (502, {}, "Bad gateway")
    assert lab.run(skill, ADA).error.code == "navigation_failed"
    server.files["index.html"] = FORM + "<script>for (;;);</script>"
    assert lab.run(skill, ADA, timeout=1).error.code == "timeout"
    server.files["index.html"] = FORM
    assert lab.run(skill, ADA).ok


def test_no_run_sees_what_another_left(lab, site):
    server = site(index=FORM)
    skill = teach(lab, server.url, fill_and_save, ADA, BO)
    server.files["index.html"] = (
        FORM
        + """<script>
      fetch('/saved', {method: 'POST', body: ['seen', localStorage.a, document.cookie, window.name]});
      localStorage.a = document.cookie = window.name = 'x'</script>"""
    )
    assert all(lab.run(skill, ADA).ok for _ in range(3))
    assert [each for each in server.saved if each.startswith("seen")] == ["seen,,,"] * 3


@pytest.mark.parametrize(
    "send",
    [
        "fetch(to, {method: 'POST'}).catch(() => {})",
        "{ const x = new XMLHttpRequest(); x.open('POST', to); x.send() }",
    ],
)
def test_a_save_that_the_server_refuses_fails_though_the_page_says_saved(lab, site, send):
    server = site(
        index=f"""<script>const post = (to) => {send}</script><label>Name <input></label>
      <button onclick="post('/saved'); post('/track/' + Date.now()); document.body.append('Saved')">Save</button>"""
    )
    skill = teach(lab, server.url, fill_and_save, ADA, BO)
    assert lab.run(skill, ADA).ok  # the tracker answers 404, as it did in the demonstrations
    server.files["saved"] = (500, {}, "")
    assert "POST /saved failed" in lab.run(skill, ADA).error.message


def test_a_run_that_stops_at_a_dialog_dismisses_it(lab, site):
    server = site(index=FORM)
    skill = teach(lab, server.url, fill_and_save, ADA, BO)
    server.files["index.html"] = FORM.replace('"send(', "\"confirm('Overwrite?') && send(")
    with lab.open(server.url) as page:
        assert not lab.run(skill, ADA, page=page).ok
        assert page.evaluate("1") == 1
    assert server.saved == ["Ada", "Bo"]


def test_an_error_page_fails_the_step_whatever_it_says(lab, start_server):
    form = "<form method=post action=done><label>Name <input></label><button>Save</button></form>"
    server = start_server({"index.html": form, "done": "<h1>Saved</h1>"})
    skill = teach(lab, server.url, fill_and_save, ADA, BO)
    server.files["done"] = (500, {}, "<h1>Saved</h1>")
    assert "request for /done failed" in lab.run(skill, ADA).error.message


def test_a_target_is_waited_for_while_something_covers_it(lab, site):
    server = site(index=FORM)
    skill = teach(lab, server.url, fill_and_save, ADA, BO)
    server.files["index.html"] = (
        FORM
        + """<style>@keyframes go { to { top: 100% } }</style>
      <p style="position: fixed; inset: 0; margin: 0; animation: go 0s 1s forwards"></p>"""
    )
    run = lab.run(skill, {"name": "Cy"})
    assert (run.error, len(run.steps), server.saved[-1]) == (None, 2, "Cy")


def test_a_form_that_the_browser_refuses_fails_the_step(lab, site):
    server = site(
        index="""<form onsubmit="event.preventDefault()" oninput="checkValidity()">
      <label>Name <input pattern="[A-Za-z]{2,}"></label><button>Save</button></form>"""
    )
    skill = teach(lab, server.url, fill_and_save, ADA, BO)
    assert lab.run(skill, {"name": "Cy"}).ok
    assert "form was refused" in lab.run(skill, {"name": "R2"}).error.message


def test_a_download_made_by_script_is_waited_for_and_required(lab, site):
    server = site(
        index="""<label>Name <input></label><button onclick="
      const name = document.querySelector('input').value, a = document.createElement('a');
      a.href = window.URL.createObjectURL(new Blob([name])); a.download = 'name.txt';
      if (name != 'Nobody') a.click()">Export</button>"""
    )
    skill = teach(lab, server.url, fill_and_save, ADA, BO)
    assert [Path(path).read_text() for path in lab.run(skill, {"name": "Cy"}).output] == ["Cy"]
    assert lab.run(skill, {"name": "Nobody"}).error.code == "postcondition"
