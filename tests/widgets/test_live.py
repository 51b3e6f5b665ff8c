"""The live page, in real JupyterLab."""

import re

from playwright.sync_api import expect

LAMP = """<body style="background: #00f; height: 3000px">
<button id=lamp onclick="document.body.style.background = '#f00'">Red</button>"""
FIELD = "<textarea id=box rows=4></textarea>"


def test_a_click_changes_the_picture_and_the_wheel_scrolls(show):
    live = show(LAMP)
    live.shows(0, 0, 255)
    live.click("#lamp")
    live.shows(255, 0, 0)
    live.mouse.wheel(0, 400)
    live.until("scrollY == 400")


def test_double_click_right_click_and_drag(notebook, show):
    live = show("""<p id=word style="display: inline-block">alpha</p>
      <div id=card draggable=true style="width: 200px; height: 80px">Card</div>
      <div id=tray style="height: 200px" ondragover="return false" ondrop="seen.push('drop')"></div>
      <script>seen = []; ondblclick = oncontextmenu = (event) => seen.push(event.type)</script>""")
    live.mouse.dblclick(*live.point("#word"))
    live.click("#word", button="right")
    live.click("#tray")
    card, tray = live.point("#card"), live.point("#tray")
    live.mouse.move(*card)
    live.mouse.down()
    live.mouse.move(*tray, steps=8)
    live.mouse.up()
    live.until("seen.join() == 'dblclick,contextmenu,drop'")
    expect(notebook.tab.locator(".lm-Menu")).to_have_count(0)


def test_keys_reach_the_page_and_not_jupyterlab(notebook, show):
    live = show(FIELD)
    live.click("#box")
    live.keyboard.press("Escape")
    live.keyboard.type("abddii00 M?x")
    for key in ("Backspace", "Shift+Enter", "Control+s", "Control+b"):
        live.keyboard.press(key)
    live.keyboard.type("end")
    live.until("box.value == 'abddii00 M?\\nend'")
    expect(notebook.cells).to_have_count(1)
    expect(notebook.tab.locator(".jp-Dialog")).to_have_count(0)
    live.keyboard.press("Shift+Escape")
    expect(live.button("Record")).to_be_focused()


def test_paste_and_copy(notebook, show):
    live = show(FIELD)
    live.click("#box")
    notebook.tab.evaluate("navigator.clipboard.writeText('päste <b>')")
    live.keyboard.press("Control+v")
    live.keyboard.type("!")
    live.until("box.value == 'päste <b>!'")
    live.keyboard.press("Control+a")
    live.until("box.selectionStart == 0")
    live.keyboard.press("Control+x")
    live.until("box.value == ''")
    notebook.until_copied("päste <b>!")


def test_text_from_an_input_method(notebook, show):
    live = show(FIELD)
    live.click("#box")
    input_method = notebook.tab.context.new_cdp_session(notebook.tab)
    input_method.send(
        "Input.imeSetComposition", {"text": "にほ", "selectionStart": 2, "selectionEnd": 2}
    )
    live.until("box.value == 'にほ'")
    input_method.send("Input.insertText", {"text": "日本"})
    live.keyboard.insert_text("🙂")
    live.until("box.value == '日本🙂'")


def test_address_back_forward_and_reload(show):
    live = show(LAMP, green="<body style='background: #0f0'>")
    address = live.field("Address")
    home = address.input_value()
    address.fill(f"{home.rstrip('/')}/green.html")
    address.press("Enter")
    live.shows(0, 255, 0)
    expect(live.button("Forward")).to_be_disabled()
    live.button("Back").click()
    expect(address).to_have_value(home)
    live.shows(0, 0, 255)
    live.click("#lamp")
    live.shows(255, 0, 0)
    live.button("Reload").click()
    live.shows(0, 0, 255)
    live.button("Forward").click()
    expect(address).to_have_value(re.compile("green.html$"))


def test_it_keeps_up_while_a_cell_blocks(notebook, show):
    live = show(LAMP)
    lamp = live.point("#lamp")
    output = notebook.start(
        "import time\nprint('waiting')\n"
        "while not page.evaluate('scrollY'): time.sleep(0.05)\nprint('released')\n6 * 7"
    )
    expect(output).to_contain_text("waiting")
    live.mouse.click(*lamp)
    live.shows(255, 0, 0)
    assert notebook.tab.evaluate("panel.sessionContext.session.kernel.status") == "busy"
    live.mouse.wheel(0, 100)
    expect(output).to_contain_text(re.compile(r"released\s.*42", re.DOTALL))


def test_it_survives_an_interrupt_of_a_cell_that_computes(notebook, show):
    live = show(LAMP)
    lamp = live.point("#lamp")
    output = notebook.start("print('computing')\nwhile True: pass")
    expect(output).to_contain_text("computing")
    live.mouse.click(*lamp)
    live.shows(255, 0, 0)
    notebook.command("notebook:interrupt-kernel")
    expect(output).to_contain_text("KeyboardInterrupt")
    live.button("Reload").click()
    live.shows(0, 0, 255)


def test_a_second_view_shows_the_same_page_and_both_say_when_it_closes(notebook, show):
    show(LAMP)
    again = notebook.show("page")
    again.shows(0, 0, 255)
    notebook.run("page.close()")
    expect(notebook.tab.get_by_label("Browser").get_by_text("is closed")).to_have_count(2)


def test_the_view_comes_back_after_the_browser_reloads(notebook, show):
    notebook.restart()  # or else the widgets of every earlier test are restored too
    notebook.open_lab()
    live = show(LAMP)
    notebook.reload()
    expect(live.output).to_contain_text("Record")  # a failure quotes what JupyterLab shows instead
    live.shows(0, 0, 255)
    live.click("#lamp")
    live.shows(255, 0, 0)


def test_select_lists(show):
    live = show("""<select id=size><option>Small<option disabled>Medium
      <optgroup label=Big><option>&lt;b&gt;Large<option>Huge</select>""")
    live.click("#size")
    options = live.output.get_by_role("option")
    expect(options).to_have_text(["Small", "Medium", "<b>Large", "Huge"])
    options.nth(3).click()
    live.until("size.value == 'Huge'")
    expect(options).to_have_count(0)
    live.click("#size")
    expect(options.nth(3)).to_be_focused()
    live.keyboard.press("ArrowUp")
    live.keyboard.press("Enter")
    live.until("size.value == '<b>Large'")
    expect(live.output.locator(".sl-keys")).to_be_focused()


def test_date_fields(show):
    live = show("<input id=day type=date value=2030-01-05>")
    live.mouse.click(*live.point("#day", across=0.92))
    expect(live.field("Value")).to_have_value("2030-01-05")
    live.field("Value").fill("2031-12-24")
    live.button("Set").click()
    live.until("day.value == '2031-12-24'")


def test_dialogs(show):
    live = show(
        """<button onclick="said = [confirm('<i>Sure?</i>'), prompt('Name?', 'Ada')]">?</button>"""
    )
    live.click("button")
    dialog = live.output.get_by_role("alertdialog")
    expect(dialog).to_contain_text("<i>Sure?</i>")
    live.button("Cancel").click()
    expect(live.field("Answer")).to_have_value("Ada")
    live.field("Answer").fill("Grace")
    live.keyboard.press("Enter")
    expect(dialog).to_have_count(0)
    assert live.evaluate("said") == [False, "Grace"]


def test_file_choosers(show, tmp_path):
    live = show("<input id=file type=file>")
    big = tmp_path / "big.txt"
    big.write_bytes(b"." * 11_000_000 + b"end")
    live.click("#file")
    live.field("From this computer").set_input_files(big)
    live.until("file.files[0]?.name == 'big.txt'")
    assert live.evaluate("file.files[0].slice(11e6).text()") == "end"

    near = tmp_path / "near.txt"
    live.click("#file")
    live.field("Or a path where the kernel runs").fill(str(near))
    live.button("Use path").click()
    expect(live.output).to_contain_text("There is no file")
    near.write_text("hello")
    live.button("Use path").click()
    live.until("file.files[0].name == 'near.txt'")

    live.click("#file")
    live.button("Cancel").click()
    expect(live.output.get_by_role("dialog")).to_have_count(0)


def test_downloads_can_be_saved_on_the_viewers_machine(notebook, show):
    live = show("""<a id=get download=rows.csv>Get</a>
      <script>get.href = URL.createObjectURL(new Blob(["a,b\\n".repeat(400000)]))</script>""")
    live.click("#get")
    with notebook.tab.expect_download() as download:
        live.button("rows.csv").click()
    assert download.value.suggested_filename == "rows.csv"
    assert download.value.path().read_text() == "a,b\n" * 400_000


def test_tabs(show):
    live = show(
        f"<title>First</title>{LAMP}<a href=green.html target=_blank>More</a>",
        green="<title>Second</title><body style='background: #0f0'>",
    )
    live.click("a")
    live.shows(0, 255, 0)
    live.button("First").click()
    live.shows(0, 0, 255)
    live.button("Second").click()
    live.shows(0, 255, 0)
    live.button("Close tab").click()
    live.shows(0, 0, 255)
    expect(live.button("First")).to_have_count(0)


def test_resizing_and_the_cursor(show):
    live = show(f"{LAMP}<a href=#>Link</a>")
    live.button("Page size").click()
    live.button("Phone").click()
    expect(live.canvas).to_have_attribute("width", "390")
    assert live.evaluate("innerWidth") == 390
    live.click("#lamp")
    live.shows(255, 0, 0)
    live.mouse.move(*live.point("a"))
    expect(live.canvas).to_have_css("cursor", "pointer")


def test_the_inspector_can_be_put_away_and_the_page_fill_the_screen(notebook, show):
    live = show(LAMP)
    narrow = live.canvas.bounding_box()["width"]
    live.button("Tool inspector").click()
    expect(live.field("Search tools")).to_be_hidden()
    assert live.canvas.bounding_box()["width"] > narrow
    live.button("Full screen").click()
    expect(live.output.locator(":fullscreen")).to_be_visible()
    live.button("Full screen").click()
    expect(live.output.locator(":fullscreen")).to_have_count(0)


def test_a_view_says_when_its_kernel_has_gone(notebook, show):
    live = show(LAMP)
    notebook.tab.evaluate("panel.sessionContext.restartKernel()")
    notebook.open_lab()
    live.canvas.hover(force=True)
    expect(live.output.get_by_role("alert")).to_contain_text("Run this cell again")
