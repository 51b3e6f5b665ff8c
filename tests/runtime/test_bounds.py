import json
import os

import pytest
from teaching import teach

import skilllab as sl
from skilllab.runtime.bounds import Bounds

FORM = (
    """<form action=done.html><label>Name <input name=name></label><button>Save</button></form>"""
)
DONE = "<h1>Saved</h1>"


def fill_and_save(page, name):
    page.fill("Name", name)
    page.click("Save")


@pytest.mark.parametrize("way", ["form", "tab", "redirect"])
def test_a_skill_sends_nothing_to_an_origin_that_it_was_not_shown(lab, start_server, way):
    home, other = (
        start_server({"index.html": FORM, "done.html": DONE}),
        start_server({"done.html": DONE}),
    )
    skill = teach(lab, home.url, fill_and_save, {"name": "Ada"})
    if way == "redirect":
        home.files["done.html"] = (302, {"Location": f"{other.url}done.html"}, "")
    else:
        target = " target=_blank" * (way == "tab")
        home.files["index.html"] = FORM.replace("done.html", f"{other.url}done.html{target}")
    run = lab.run(skill, {"name": "Bo"})
    assert (run.error.code, other.requests) == ("origin_refused", [])


def test_a_declared_origin_may_be_visited(lab, start_server):
    other = start_server({"done.html": DONE})
    home = start_server({"index.html": FORM, "done.html": DONE})
    site = sl.Site(home.url, name="declares", origins=[other.url])
    skill = teach(lab, site, fill_and_save, {"name": "Ada"})
    home.files["index.html"] = FORM.replace("done.html", f"{other.url}done.html")
    assert lab.run(skill, {"name": "Bo"}).ok
    assert other.requests[0] == "GET /done.html?name=Bo"


@pytest.mark.parametrize(
    "address", ["file:///etc/hostname", "javascript://%0aalert(1)", "chrome://version"]
)
def test_an_input_cannot_lead_off_the_web(lab, serve, address):
    url = serve({"index.html": "Home", "a.html": DONE, "b.html": DONE})
    skill = teach(lab, url, lambda page, to: page.goto(to), {"to": "/a.html"}, {"to": "/b.html"})
    assert lab.run(skill, {"to": address}).error.code == "origin_refused"


def test_a_skill_does_not_act_on_a_page_of_another_site(lab, serve):
    skill = teach(
        lab,
        sl.Site(serve({"index.html": FORM, "done.html": DONE}), name="mine"),
        fill_and_save,
        {"name": "Ada"},
    )
    with lab.open(serve({"index.html": FORM})) as page:
        assert lab.run(skill, {"name": "Bo"}, page=page).error.code == "origin_refused"
        assert page.evaluate("document.querySelector('input').value") == ""


def test_a_jupyter_server_is_out_of_reach(lab, start_server, tmp_path, monkeypatch):
    server = start_server({"index.html": FORM, "done.html": DONE})
    skill = teach(lab, server.url, fill_and_save, {"name": "Ada"})
    monkeypatch.setenv("JUPYTER_RUNTIME_DIR", str(tmp_path))
    (tmp_path / "jpserver-1.json").write_text(json.dumps({"port": server.port, "pid": os.getpid()}))
    server.requests.clear()
    assert (lab.run(skill, {"name": "Bo"}).error.code, server.requests) == ("origin_refused", [])


def test_a_skill_follows_its_site_and_can_be_remapped(lab, start_server):
    staging, moved, production = (
        start_server({"index.html": FORM, "done.html": DONE}) for _ in range(3)
    )
    skill = teach(lab, sl.Site(staging.url, name="crm"), fill_and_save, {"name": "Ada"})
    assert lab.run(skill, {"name": "Bo"}, origins={staging.url: production.url}).ok
    lab.open(sl.Site(moved.url, name="crm")).close()
    assert lab.run(skill, {"name": "Cy"}).ok
    saved = [[r for r in each.requests if "name=" in r] for each in (staging, production, moved)]
    assert saved == [[f"GET /done.html?name={name}"] for name in ("Ada", "Bo", "Cy")]


def test_only_files_that_are_inputs_are_uploaded(lab, serve, tmp_path):
    first, second = tmp_path / "a.txt", tmp_path / "b.txt"
    for path in (first, second):
        path.write_text(path.name)
    url = serve(
        {
            "index.html": """<label>File <input type=file
      onchange="files[0].text().then(text => document.body.append('Got ' + text))"></label>"""
        }
    )

    def act(page, file):
        page.click("File")
        page.choose_files([file])

    skill = teach(lab, url, act, {"file": str(first)})
    with lab.open(url) as page:
        assert lab.run(skill, {"file": str(second)}, page=page).ok
        assert "Got b.txt" in page.evaluate("document.body.innerText")
    program = skill.program.model_dump()
    program["steps"][-1]["value"] = {"kind": "const", "value": str(first)}
    with pytest.raises(sl.ProgramError, match="given as inputs"):
        skill.edited(program)
    with pytest.raises(sl.StepError, match="not given as an input"):
        Bounds([], {}, {"files": [str(second)]}).check_files([str(second), str(first)])


def test_a_file_that_is_chosen_before_the_click_is_a_step_too(lab, serve, tmp_path):
    for name in ("a.txt", "b.txt"):
        (tmp_path / name).write_text(name)
    url = serve({"index.html": "<label>File <input type=file id=field></label>"})

    def act(page, file):
        page.choose_files([file])
        page.click("File")

    skill = teach(lab, url, act, {"file": str(tmp_path / "a.txt")})
    with lab.open(url) as page:
        run = lab.run(skill, {"file": str(tmp_path / "b.txt")}, page=page)
        assert run.ok and [step.verb for step in run.steps] == ["click", "upload"]
        assert page.evaluate("field.files[0].text()") == "b.txt"


def test_a_download_belongs_to_its_own_step_however_fast_the_next_comes(lab, serve):
    page_text = "<a href=a.csv download>Get</a><label>Note <input></label>"
    url = serve({"index.html": page_text, "a.csv": "a,b"})
    with lab.open(url) as page, page.record("Get it") as recording:
        for note in "abc":
            page.click("Get")
            page.fill("Note", note)
    assert [len(step.downloads) for step in recording.demo.steps] == [1, 0] * 3
