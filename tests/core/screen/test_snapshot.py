import random

import pytest

import skilllab as sl
from skilllab.core.screen import Snapshot, by_name

ROWS = "".join(f"<tr><td>Item {n}<td><input value={n}><td><button>Go</button>" for n in range(700))
LONG = f"""<style>.shut tbody, tr:hover button {{ display: none }}</style>
<p id=note></p><main><table>{ROWS}</table></main>"""
EDITS = [
    "note.textContent = 'Note ' + N",
    "rows[N].remove()",
    "rows[N].cells[0].firstChild.data = 'Renamed'",
    "rows[N].hidden = true",
    "rows[N].querySelector('input').value = 'typed'",
    "rows[N].after(rows[0])",
    "rows[N].before(rows[N + 1].cloneNode(true))",
    "document.querySelector('main').classList.toggle('shut')",
    "document.querySelector('main').classList.remove('shut')",
]


def test_it_keeps_what_shows_and_nothing_else(show):
    page = show("""<p>A <b>bo</b>ld word</p><p hidden>gone</p><p style="visibility: hidden">too</p>
    <div style="height: 0; overflow: hidden">folded</div><div style="display: contents">kept</div>
    <details><summary>More</summary>shut</details><label>Pin <input type=password value=s3cret>""")
    snapshot = page.snapshot()
    assert snapshot.tree[0].text == "A bold word kept More Pin"
    assert "s3cret" not in snapshot.model_dump_json()
    assert Snapshot.model_validate_json(snapshot.model_dump_json()) == snapshot


def test_equal_means_shows_the_same(show):
    page = show("<ul><li>One</ul><input type=checkbox>")
    first = page.snapshot()
    page.evaluate("document.body.innerHTML = document.body.innerHTML")
    assert page.snapshot() == first
    page.evaluate("document.querySelector('input').checked = true")
    assert page.snapshot() != first


def test_a_long_page_read_in_parts_equals_one_read_whole(show):
    page, dice = show(LONG), random.Random(1)
    for edit in EDITS:
        before = page.snapshot()
        code = edit.replace("N]", f"{dice.randrange(600)}]").replace("N +", "9 +")
        page.evaluate(f"{{ const rows = document.querySelector('table').rows, N = 1; {code} }}")
        in_parts = page.snapshot()
        page.evaluate("document.documentElement.lang += 'x'")  # may restyle anything
        assert in_parts == page.snapshot(), edit
        assert in_parts != before, edit


def test_tables_cards_and_terms_are_records(show):
    page = show("""<table><tr><th>Name<th>Owed<tr><td>Ada<td>$5<tr><td>Bo<td>$7</table>
    <div><div class=card><h3>Mug</h3><span class=price>$9</span></div>
    <div class=card><h3>Pot</h3><span class=price>$12</span></div></div>
    <dl><dt>Fees<dd>$1<dt>Total<dd>$3</dl>""")
    lasts = [records[-1] for records in page.snapshot().records()]
    for wanted in (
        {"Name": "Bo", "Owed": "$7"},
        {"heading": "Pot", "price": "$12"},
        {"text": "Total", "definition": "$3"},
    ):
        assert any(wanted.items() <= record.items() for record in lasts), wanted


def test_the_outline_marks_the_target(show):
    snapshot = show("<ul><li>Ada <button>Edit</button><li>Bo <button>Edit</button></ul>").snapshot()
    ref = by_name(snapshot, "Edit", "click", within="Bo")
    assert snapshot.describe(ref) == 'button "Edit" in row "Bo"'
    assert snapshot.outline(ref).endswith(f'- button "Edit" [ref={ref}] <- target')


def test_a_label_names_the_value_to_read(show):
    snapshot = show("<dl><dt>Fees<dd>$1<dt>Total:<dd><b>$3</b></dl>").snapshot()
    assert snapshot.text(by_name(snapshot, "Total", "read")) == "$3"


@pytest.mark.parametrize(
    ("name", "code", "mention"),
    [
        ("Edit", "ambiguous", "within="),
        ("Sve", "target_missing", 'button "Save"'),
        ("Save", "target_unavailable", "disabled"),
        ("Back", "target_unavailable", "behind a dialog"),
    ],
)
def test_a_name_that_does_not_settle_it_is_refused(show, name, code, mention):
    page = show("""<button>Back</button><dialog><button>Edit</button><button>Edit</button>
    <button disabled>Save</button></dialog><script>document.querySelector("dialog").showModal()</script>""")
    with pytest.raises(sl.SkillLabError, match=mention) as caught:
        by_name(page.snapshot(), name, "click")
    assert caught.value.code == code
