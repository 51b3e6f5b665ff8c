"""The whole job with the mouse and the keyboard: record, synthesize, run."""

from playwright.sync_api import expect

NOTES = """
<label>Title <input id=heading></label> <button id=save>Save</button> <button id=help>Help</button>
<p><label for=last>Last saved</label> <output id=last>nothing</output></p> <p id=state></p>
<script>
  save.onclick = () => { last.value = heading.value.toUpperCase(); state.textContent = "Noted" };
  help.onclick = () => { help.textContent = "No help here" };
</script>"""


def test_steps_show_as_they_happen_and_can_be_marked_and_deleted(notebook, show):
    live = show(NOTES)
    live.record("Save a note called milk", title="milk")
    live.click("#help")
    expect(live.steps).to_contain_text(["Help"])
    live.click("#heading")
    live.keyboard.type("milk")
    live.click("#save")
    expect(live.steps).to_contain_text(["Help", '"milk"', "Save"])
    live.button("Delete step 1").click()
    expect(live.steps).to_have_count(2)

    live.button("Check this").click()
    live.click("#state")
    expect(live.steps.last).to_contain_text("Noted")
    live.button("Read this value").click()
    live.field("Output name").fill("stored")
    live.click("#last")
    expect(live.steps).to_have_count(4)
    demo = live.stop()

    assert notebook.value(f"[step.verb for step in {demo}.steps]") == [
        "fill",
        "click",
        "expect",
        "read",
    ]
    assert notebook.value(f"{demo}.made_by") == "person"
    run = f"lab.run(lab.synthesize([{demo}], name='save-note'), {{'title': 'tea'}})"
    outcome = notebook.value("[str(run.error), run.output]", after=f"run = {run}")
    assert outcome == ["None", {"stored": "TEA"}]


def test_recording_and_marking_need_no_mouse(notebook, show):
    live = show(NOTES)
    live.button("Record").press("Enter")
    live.keyboard.type("Read the last note\n")
    expect(live.output.locator(".sl-keys")).to_be_focused()
    notebook.type("\teggs\t\n")
    live.until("last.value == 'EGGS'")
    live.button("Read this value").press("Enter")
    notebook.type("stored\tLast saved\n")
    expect(live.steps.last).to_contain_text("stored")
    live.keyboard.press("Shift+Escape")
    expect(live.button("Stop")).to_be_focused()
    assert notebook.value(f"{live.stop()}.goal") == "Read the last note"


def test_an_empty_recording_is_refused_and_a_discarded_one_leaves_nothing(notebook, show):
    live = show(NOTES)
    before = notebook.value("len(lab.demos)")
    live.record("Nothing")
    live.button("Stop").click()
    expect(live.output.locator(".sl-live > .sl-notice")).to_contain_text("Record")
    live.record("Never mind")
    live.click("#help")
    expect(live.steps).to_have_count(1)
    live.button("Discard").click()
    expect(live.button("Record")).to_be_visible()
    assert notebook.value("len(lab.demos)") == before


def test_a_password_is_never_shown(notebook, show):
    live = show("<label>Password <input id=word type=password></label><button>Sign in</button>")
    live.record("Sign in with plum-7-Tree", password="plum-7-Tree")
    live.click("#word")
    live.keyboard.type("plum-7-Tree")
    live.click("button")
    expect(live.steps).to_contain_text(["«password»", "Sign in"])
    assert "plum-7" not in live.output.inner_html()
    assert notebook.value(f"{live.stop()}.secrets") == ["password"]


def test_an_input_can_be_declared_secret(notebook, show):
    live = show("<label>Member <input id=member></label><button>Look up</button>")
    live.button("Record").click()
    live.button("Add input").click()
    notebook.type("member\t7731904\t \n")
    expect(live.button("Stop")).to_be_visible()
    live.click("#member")
    live.keyboard.type("7731904")
    live.click("button")
    expect(live.steps).to_contain_text(["«member»", "Look up"])
    demo = live.stop()
    assert notebook.value(f"[{demo}.secrets, {demo}.inputs]") == [["member"], {}]


def test_what_is_done_in_the_views_own_pop_ups_is_taught_too(notebook, show, tmp_path):
    live = show("""
      <label>Size <select id=size><option>Small<option>Large<option>Huge</select></label>
      <label>Day <input id=day type=date></label> <label>Plan <input id=plan type=file></label>
      <button onclick="if (confirm('Sure?')) done.append('Booked')">Book</button><p id=done>""")
    for name in ("first.txt", "second.txt"):
        (tmp_path / name).write_text(name)
    live.record("Book", size="Large", day="2031-12-24", plan=tmp_path / "first.txt")
    live.click("#size")
    live.output.get_by_role("option", name="Large").click()
    expect(live.steps.last).to_contain_text("Large")
    live.mouse.click(*live.point("#day", across=0.92))
    live.field("Value").fill("2031-12-24")
    live.button("Set").click()
    expect(live.steps.last).to_contain_text("2031-12-24")
    live.click("#plan")
    live.field("Or a path where the kernel runs").fill(str(tmp_path / "first.txt"))
    live.button("Use path").click()
    expect(live.output.get_by_role("dialog")).to_have_count(0)
    live.click("button")
    live.button("OK").click()
    expect(live.steps.last).to_contain_text("accept")
    skill = f"lab.synthesize([{live.stop()}], name='book')"

    inputs = {"size": "Huge", "day": "2032-03-04", "plan": str(tmp_path / "second.txt")}
    rerun = f"page.reload(); run = lab.run({skill}, {inputs}, page=page)"
    assert notebook.value("str(run.error)", after=rerun) == "None"
    filled = live.evaluate("[size.value, day.value, plan.files[0].name, done.textContent]")
    assert filled == ["Huge", "2032-03-04", "second.txt", "Booked"]


def test_a_login_is_saved_under_a_name(notebook, show):
    live = show("<button onclick=\"document.cookie = 'who=ada'\">Sign in</button>")
    live.click("button")
    live.until("document.cookie")
    live.button("Save login").click()
    live.keyboard.type("ada-at-work\n")
    expect(live.output).to_contain_text('login="ada-at-work"')
    opening = "other = lab.open(page.url, login='ada-at-work')"
    assert (
        notebook.value("[other.evaluate('document.cookie'), other.close()][0]", opening)
        == "who=ada"
    )


def test_two_demonstrations_in_the_widget_give_a_working_skill(notebook):
    demos = []
    for seed, query in enumerate(("mug", "lamp"), 1):
        live = notebook.show(f"lab.open('market', seed={seed})")
        live.record(f"Add the first {query}", query=query)
        live.click("input[type=search]")
        live.keyboard.type(query)
        expect(live.steps).to_contain_text([f'search_productsquery="{query}"'])
        live.click("#products .add")
        expect(live.steps).to_contain_text(["search_products", "add_to_cart"])
        live.output.locator(".sl-item[value=get_cart]").click()
        live.button("Call").click()
        expect(live.output.locator(".sl-detail .sl-outcome")).to_contain_text(
            query, ignore_case=True
        )
        expect(live.steps).to_have_count(3)
        demos.append(live.stop())
        notebook.value(after="page.close()")

    card = notebook.run(f"skill = lab.synthesize([{', '.join(demos)}], name='add-first')\nskill")
    expect(card.locator("mark")).to_contain_text(["mug", "lamp"])
    card = notebook.run(
        "page = lab.open('market', seed=3)\nlab.run(skill, {'query': 'vase'}, page=page)"
    )
    expect(card.locator("[data-badge=ok]")).to_be_visible()
    cart = notebook.value("[line['name'] for line in page.state['cart']]")
    found = notebook.value("page.call('search_products', {'query': 'vase'})['products']")
    assert cart == [found[0]["name"]]
