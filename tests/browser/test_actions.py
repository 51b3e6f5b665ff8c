import pytest

import skilllab as sl

LOG = """<script>const log = [];
const note = (what) => log.push(event.isTrusted ? what : "untrusted " + what)</script>"""


def test_a_click_waits_for_its_target_to_show_and_to_be_enabled(show):
    page = show(f"""{LOG}<body><script>
      setTimeout(() => document.body.innerHTML = '<button disabled onclick="note(1)">Go</button>', 700);
      setTimeout(() => document.querySelector('button').disabled = false, 1300)</script>""")
    page.click("Go")
    assert page.evaluate("log") == [1]


@pytest.mark.parametrize(
    ("html", "code", "words"),
    [
        ("<button>Stop</button>", "target_missing", "Stop"),
        ("<button disabled>Go</button>", "target_unavailable", "disabled"),
        ("<button>Go</button><button>Go</button>", "ambiguous", "2 elements"),
        (
            "<button>Go</button><p style='position: fixed; inset: 0; margin: 0'>Cookies",
            "target_unavailable",
            "Cookies",
        ),
    ],
)
def test_a_click_stops_rather_than_guesses(show, html, code, words):
    page = show(f"{LOG}<body onclick='note(1)'>{html}")
    with pytest.raises(sl.StepError, match=words) as raised:
        page.click("Go")
    assert raised.value.code == code
    assert page.evaluate("log") == []


def test_a_press_is_kept_from_what_slips_under_the_pointer(show):
    page = show(f"""{LOG}<button onpointerover="trap.hidden = false" onclick="note('go')">Go</button>
      <button id=trap hidden onclick="note('trap')" style="position: fixed; inset: 0; width: 99%">Delete</button>""")
    with pytest.raises(sl.StepError, match="covered"):
        page.click("Go")
    assert page.evaluate("log") == []


def test_a_row_is_clicked_beside_the_button_in_its_middle(show):
    page = show(f"""{LOG}<div role=option aria-label=Row style="text-align: center" onclick="note('row')">
      <button onclick="note('delete'); event.stopPropagation()">Delete</button></div>""")
    page.click("Row")
    assert page.evaluate("log") == ["row"]


def test_a_target_under_a_sticky_bar_or_out_of_sight_is_scrolled_to(show):
    page = show(f"""{LOG}<p style="height: 590px; margin: 0"></p><button onclick="note(1)">A</button>
      <p style="height: 2000px"></p><button onclick="note(2)">B</button><p style="height: 500px"></p>
      <nav style="position: fixed; inset: auto 0 0; height: 80px">Bar</nav>""")
    page.click("A")
    page.click("B")
    assert page.evaluate("log") == [1, 2]


@pytest.mark.parametrize(
    ("field", "text"),
    [
        ("<input aria-label=F value=old>", "It's “5 €” 🙂"),
        ("<input aria-label=F value=old>", ""),
        ("<input aria-label=F value=old>", "x"),
        ("<input aria-label=F type=number value=9>", "12.5"),
        ("<input aria-label=F type=email>", "a@b.example"),
        ("<input aria-label=F type=date>", "2027-03-09"),
        ("<input aria-label=F type=range>", "73"),
        ("<textarea aria-label=F>old</textarea>", "one\ntwo\n"),
        ("<div aria-label=F contenteditable>old <b>text</b></div>", "new text"),
    ],
)
def test_fill_replaces_what_a_field_holds(show, field, text):
    page = show(field)
    page.fill("F", text)
    assert (
        page.evaluate("(f => f.value ?? f.innerText)(document.querySelector('[aria-label]'))")
        == text
    )


def test_fill_types_key_by_key_where_a_field_hears_only_keys(show):
    page = show("""<input aria-label=Pin value="9-9"><script>let digits = "99";
      const field = document.querySelector('input'), draw = () => field.value = [...digits].join('-');
      field.oninput = draw;
      field.onkeydown = event => {
        event.preventDefault();
        digits = event.key === 'Backspace' ? digits.slice(0, -1) : digits + event.key; draw() }</script>""")
    page.fill("Pin", "123")
    assert page.evaluate("digits") == "123"


@pytest.mark.parametrize(
    ("field", "text", "words"),
    [
        ("<input aria-label=F maxlength=3>", "abcdef", "did not take"),
        ("<input aria-label=F>", "a\nb", "one line"),
        ("<input aria-label=F type=date>", "9 March", "cannot be set"),
        ("<input aria-label=F type=range max=10>", "11", "cannot be set"),
        ("<input aria-label=F type=number>", "-1x5", "did not take"),
        (
            "<input aria-label=F oninput=\"value = value.replace('.', '')\">",
            "12.50",
            "did not take",
        ),
    ],
)
def test_fill_stops_when_the_field_cannot_hold_the_text(show, field, text, words):
    with pytest.raises(sl.StepError, match=words):
        show(field).fill("F", text)


def test_select_and_check(show):
    page = show(f"""{LOG}<select aria-label=Size onchange="note(value)">
      <option>S<option disabled>M<option>L<option>XL</select>
      <label><input type=checkbox checked onchange="note(checked)"> Gift</label>""")
    page.select("Size", "XL")
    for state in (True, False, False):
        page.check("Gift", state)
    assert page.evaluate("log") == ["XL", False]
    with pytest.raises(sl.StepError, match="no one option") as raised:
        page.select("Size", "M")
    assert raised.value.candidates == ("S", "L", "XL")


def test_a_page_that_polls_and_animates_forever_still_settles(show):
    page = show(f"""{LOG}<b>0</b><button onclick="note(1); poll()">Go</button><script>
      const poll = async () => {{ await fetch('?delay=30'); setTimeout(poll, 50) }};
      const spin = () => {{ document.querySelector('b').textContent++; requestAnimationFrame(spin) }};
      poll(); spin(); setInterval(() => fetch('?delay=200'), 100)</script>""")
    page.click("Go")
    page.click("Go")
    assert page.evaluate("log") == [1, 1]


@pytest.mark.parametrize(
    "later",
    [
        "setTimeout(done, 800)",
        "fetch('?delay=300').then(r => r.text()).then(() => setTimeout(done, 100))",
        "{ const x = new XMLHttpRequest(); x.open('GET', '?delay=300'); x.onload = done; x.send() }",
        "requestAnimationFrame(() => requestAnimationFrame(done))",
    ],
)
def test_an_action_ends_when_what_it_set_off_has(show, later):
    page = show(f"""<script>const done = () => window.isDone = true</script>
      <button onclick="{later}">Go</button>""")
    page.click("Go")
    assert page.evaluate("window.isDone")


def test_a_dialog_blocks_the_page_until_it_is_answered(show):
    page = show("<button onclick=\"window.said = prompt('Who?', 'Bo')\">Ask</button>")
    page.click("Ask")
    with pytest.raises(sl.StepError, match="answer_dialog"):
        page.evaluate("1")
    page.answer_dialog()
    assert page.evaluate("said") == "Bo"
    page.answer_dialog(text="Ada")
    page.click("Ask")
    assert page.evaluate("said") == "Ada"


def test_history_and_tabs(show):
    page = show("<a href=b.html>Same</a> <a href=b.html target=_blank>New</a>", b="<p>B</p>")
    home = page.url
    page.click("Same")
    page.back()
    assert page.url == home
    with pytest.raises(sl.StepError, match="no page to go back"):
        page.back()
    page.click("New")
    assert (page.url, page.tabs) == (f"{home}b.html", [home, f"{home}b.html"])
    page.close_tab()
    assert page.tabs == [home]


def test_evaluate(show):
    page = show("<script>let own = 2</script>")
    assert page.evaluate("Promise.resolve({a: [own]})") == {"a": [2]}
    assert page.evaluate("const b = 3; b * own") == 6
    assert page.evaluate("async ({n}) => n + 1", {"n": 1}) == 2
    assert page.evaluate("function () { return 1 }") == 1
    with pytest.raises(sl.SkillLabError, match="nope is not defined"):
        page.evaluate("nope")


def test_keyboard_and_mouse_take_playwrights_arguments(show):
    page = show("""<input autofocus><script>const log = [];
      onkeydown = e => log.push([e.key, e.code, e.shiftKey].join());
      ondblclick = oncontextmenu = e => log.push(e.type)</script>""")
    page.keyboard.press("Shift+KeyA")
    page.keyboard.type("b+", delay=1)
    page.keyboard.insert_text("ç")
    page.mouse.dblclick(300, 300)
    page.mouse.click(300, 300, button="right")
    assert page.evaluate("log") == [
        *("Shift,ShiftLeft,true", "A,KeyA,true", "b,KeyB,false", "+,Equal,false"),
        *("dblclick", "contextmenu"),
    ]
    assert page.evaluate("document.querySelector('input').value") == "Ab+ç"
    with pytest.raises(sl.UsageError, match="Unknown key"):
        page.keyboard.press("Return")


def test_a_field_that_asks_for_the_focus_has_it_before_keys_are_typed(show):
    page = show("""<body><script>document.modelContext.registerTool({name: "ask", description: "Asks.",
      execute() { document.body.innerHTML = "<input autofocus>" }})</script>""")
    for _ in range(5):
        page.reload()
        page.call("ask")
        page.keyboard.type("ab")
        assert page.evaluate("document.querySelector('input').value") == "ab"


def test_a_worker_runs_and_its_reply_is_waited_for(show):
    page = show("""<button onclick="worker.postMessage(1)">Go</button><script>
      const worker = new Worker(URL.createObjectURL(new Blob(['postMessage(0); onmessage = () => postMessage(2)'])));
      const started = new Promise(resolve => worker.onmessage = event => resolve(window.got = event.data))</script>""")
    assert page.evaluate("started") == 0
    page.click("Go")
    assert page.evaluate("got") == 2


def test_a_row_that_is_reused_as_the_pointer_arrives_is_found_again(show):
    row = "<li><b>%s</b> <button onclick='note(previousElementSibling.innerText)'>Delete</button>"
    page = show(f"""{LOG}<ul>{row % "Ada"}{row % "Bo"}</ul><script>
      addEventListener('pointerover', () => {{
        const [a, b] = document.querySelectorAll('b'); [a.innerText, b.innerText] = ['Bo', 'Ada'] }}, {{once: true}})</script>""")
    page.click("Delete", within="Ada")
    assert page.evaluate("log") == ["Ada"]
