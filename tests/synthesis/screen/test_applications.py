"""Habits of real applications: bulk actions, drawn selects and logins in IndexedDB."""

import pytest
from person import Person
from teaching import teach

import skilllab as sl

NAMES = ("Ada", "Bo", "Cy", "Di")
ROWS = "".join(f"<tr><td><input type=checkbox id={n}><td>{n}<td>Member" for n in NAMES)
SAVES = "<button onclick=\"window.saved = true; out.textContent = 'Done'\">%s</button><p id=out>"


def tick_and_press(page, who):
    Person(page).click(f"#{who}")
    Person(page).click("button")


@pytest.mark.parametrize(("button", "goes_on"), [("Send mail", False), ("Save", True)])
def test_a_bulk_action_leaves_out_rows_that_were_ticked_already(lab, serve, button, goes_on):
    html = f"<table><tr><th><input type=checkbox><th>Name<th>Role{ROWS}</table>{SAVES % button}"
    url = serve({"index.html": "<ul><li><input type=checkbox checked> Active only</ul>" + html})
    skill = teach(lab, url, tick_and_press, {"who": "Bo"}, {"who": "Di"})
    assert lab.run(skill, {"who": "Cy"}).ok
    with lab.open(url) as page:
        page.evaluate("Ada.checked = true")
        run = lab.run(skill, {"who": "Cy"}, page=page)
        assert (run.ok, page.evaluate("'saved' in window")) == (goes_on, goes_on)


def test_a_toolbar_that_comes_back_does_not_prove_that_a_row_went(lab, serve):
    html = f"""<p id=bar>Sort by name</p><table onchange="bar.textContent = ''">{ROWS}</table>
      <button onclick="bar.textContent = 'Sort by name';
        document.querySelector(':checked:not(#Cy)')?.closest('tr').remove()">Archive</button>"""
    skill = teach(lab, serve({"index.html": html}), tick_and_press, {"who": "Bo"}, {"who": "Di"})
    assert lab.run(skill, {"who": "Ada"}).ok
    assert lab.run(skill, {"who": "Cy"}).error.code == "postcondition"


def test_a_drawn_select_with_no_label_goes_by_its_text(lab, serve):
    html = "".join(
        f"<div><div role=combobox onclick=\"out.textContent = '{name} opened'\">{name}</div>"
        "<p>None yet</div>"
        for name in ("Milestone", "Labels")
    )
    url = serve({"index.html": html + "<p id=out>"})
    skill = teach(lab, url, lambda page: Person(page).click("div + div > div"), {}, {})
    assert 'Click combobox "Labels".' in skill.protocol
    assert not skill.questions


def test_a_login_keeps_indexeddb(lab, serve):
    html = """<script>
      const opening = indexedDB.open("auth");
      opening.onupgradeneeded = () => opening.result.createObjectStore("users");
      const opened = new Promise((done) => (opening.onsuccess = done));
      const ask = async (use) => {
        await opened;
        const change = opening.result.transaction("users", "readwrite");
        const request = use(change.objectStore("users"));
        return new Promise((done) => (change.oncomplete = () => done(request.result)));
      };
      const user = ask((users) => users.get("me"));
    </script>"""
    url = serve({"index.html": html})
    with lab.open(url) as page:
        page.evaluate("ask((users) => users.put({name: 'Ada'}, 'me'))")
        page.save_login("indexed")
    with lab.open(url, login="indexed") as page:
        assert page.evaluate("user") == {"name": "Ada"}
        page.evaluate("ask((users) => users.clear())")
        page.reload()
        assert page.evaluate("user") is None
    with lab.open(url, login="indexed") as page:
        assert page.evaluate("user") == {"name": "Ada"}


def test_a_connection_that_dies_is_neither_a_success_nor_a_lesson(lab, start_server):
    def send(page, word):
        page.fill("Word", word)
        page.click("Send")

    def reply(request):
        if request.form["word"] == "lost":
            raise ConnectionError
        return "<p>12</p>"

    form = "<form method=post action=sent><label>Word <input name=word></label><button>Send"
    url = start_server({"index.html": form, "sent": reply}).url
    run = lab.run(teach(lab, url, send, {"word": "kept"}), {"word": "lost"})
    assert "could not be loaded" in run.error.message
    with pytest.raises(sl.SkillLabError, match="no page could be loaded"):
        teach(lab, url, send, {"word": "lost"})


@pytest.mark.parametrize(
    "holder",
    ["<table><tbody id=found></table>", "<div id=found class=results></div>"],
    ids=["rows", "cards"],
)
def test_the_one_result_of_a_search_is_not_deleted_under_another_name(lab, serve, holder):
    row = "<tr><td>${name}<td>Member<td>%s" if "table" in holder else "<div><b>${name}</b>%s</div>"
    button = """<button onclick="drop('${name}')">Delete</button>"""
    html = f"""<label>Find <input oninput="draw(value)"></label>{holder}<p id=out></p><script>
      const names = ["Ada", "Bo", "Cy", "Cy Two", "Di Two"];
      const draw = (query) => found.innerHTML = names.filter((name) => name.includes(query))
        .map((name) => `{row % button}`).join("");
      const drop = (name) => {{ window.deleted = name; out.textContent = "Deleted" }};
    </script>"""

    def act(page, who):
        page.fill("Find", who)
        page.click("Delete")

    url = serve({"index.html": html})
    skill = teach(lab, url, act, {"who": "Ada"}, {"who": "Bo"})
    for who, deleted in [("Cy", "Cy"), ("Di", None)]:
        with lab.open(url) as page:
            run = lab.run(skill, {"who": who}, page=page, timeout=20)
            assert (run.ok, page.evaluate("window.deleted")) == (bool(deleted), deleted)


def test_a_dialog_s_select_may_draw_its_list_outside_it(lab, serve):
    html = """<div role=dialog aria-modal=true>
        <div id=size role=combobox aria-label=Size onclick="sizes.hidden = false">None</div></div>
      <ul id=sizes role=listbox hidden onclick="size.textContent = event.target.textContent">
        <li role=option>Small<li role=option>Medium<li role=option>Large</ul><button>Behind</button>"""

    def act(page, size):
        page.click("Size")
        page.click(size)

    url = serve({"index.html": html})
    skill = teach(lab, url, act, {"size": "Large"}, {"size": "Small"})
    with lab.open(url) as page:
        assert lab.run(skill, {"size": "Medium"}, page=page).ok
        assert page.evaluate("size.textContent") == "Medium"
        with pytest.raises(sl.StepError, match="behind a dialog"):
            page.click("Behind")


def test_the_one_result_may_have_its_name_among_other_words(lab, serve):
    html = """<label>Find <input oninput="draw(value)"></label><ul id=found></ul><script>
      const names = ["1. Ada", "2. Bo", "13. Cy", "4. Diana", "5. Eve Two"];
      const draw = (query) => found.innerHTML = names.filter((name) => name.includes(query))
        .map((name) => `<li><b>${name}</b> <button onclick="parentNode.remove()">Delete</button>`);
    </script>"""

    def act(page, who):
        page.fill("Find", who)
        page.click("Delete")

    skill = teach(lab, serve({"index.html": html}), act, {"who": "Ada"}, {"who": "Bo"})
    assert lab.run(skill, {"who": "Cy"}).ok
    for part in ("Di", "Eve"):
        assert lab.run(skill, {"who": part}).error.code == "no_match"
