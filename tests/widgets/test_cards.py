"""Values as cards, and widgets where there is no JupyterLab."""

import subprocess
import sys

import nbformat
import pytest
from nbclient import NotebookClient
from nbconvert import HTMLExporter
from playwright.sync_api import expect

MARKUP = "<img src=x onerror=alert(1)> $1 or $2"
LESSON = """
def teach(seed, query):
    with lab.open("market", seed=seed) as shop, shop.record(inputs={"query": query}) as rec:
        found = shop.call("search_products", {"query": query, "sort": "price_low"})
        shop.call("add_to_cart", {"product_id": found["products"][0]["id"]})
    return rec.demo
"""


@pytest.fixture
def card(viewer):
    """Shows a value's card in a browser."""
    tab = viewer.new_page()

    def card(value):
        tab.set_content(value._repr_html_())
        expect(tab.locator("img[src=x]")).to_have_count(0)
        return tab.locator(".sl-card")

    yield card
    tab.close()


def test_tools_and_calls(lab, serve, card):
    html = f"""<script>document.modelContext.registerTool({{
      name: "echo", description: {MARKUP!r}, annotations: {{readOnlyHint: true}},
      inputSchema: {{properties: {{text: {{type: "string"}}, odd: true}}, required: ["text"]}},
      execute: (input) => input.text }})</script>"""
    with lab.open(serve({"index.html": html})) as page:
        page.call("echo", {"text": MARKUP})
        expect(card(page.tools)).to_contain_text(f"1 tool echo(text, odd) read-only {MARKUP}")
        expect(card(page.tools[0])).to_contain_text("text string odd any value, optional")
        expect(card(page.calls[0]).locator("pre")).to_have_text(MARKUP)


def test_a_demonstration_its_skill_and_runs(lab, serve, card):
    files = {
        "index.html": """<label>Title <input id=box></label><p id=said></p>
          <button onclick="said.textContent = 'Saved'">Save note</button>"""
    }
    address, demos = serve(files), []
    for title in (MARKUP, "tea"):
        with lab.open(address) as page, page.record(f"Save {title}", {"title": title}) as rec:
            page.fill("Title", title)
            page.click("Save note")
        demos.append(rec.demo)
    film = card(demos[0])
    expect(film.locator("figcaption")).to_contain_text([MARKUP, "Save note", "At the end"])
    widths = "(images) => Promise.all(images.map((i) => i.decode().then(() => i.naturalWidth > 0)))"
    assert film.locator("img").evaluate_all(widths) == [True] * 3

    skill = lab.synthesize(demos, name="carded-note")
    expect(card(skill).locator("mark")).to_contain_text(["<img src=x", "tea"])
    expect(card(skill).locator(".sl-line")).to_contain_text(["with title", "Save note"])
    expect(card(lab.run(skill, {"title": MARKUP})).locator("[data-badge=ok]")).to_be_visible()

    files["index.html"] = files["index.html"].replace("Save note", "Delete note")
    run = lab.run(skill, {"title": MARKUP})
    failure = card(run)
    expect(failure).to_contain_text("target_missing at step 2")
    expect(failure).to_contain_text(f"Closest{run.error.candidates[0]}")
    expect(failure.get_by_alt_text("The page when the run stopped")).to_be_visible()


def test_a_question_is_answered_in_the_card(notebook):
    demos = "[teach(1, 'mug'), teach(2, 'lamp')]"
    notebook.value(after=f"{LESSON}\nskill = lab.synthesize({demos}, name='asked')")
    choices = notebook.value("skill.questions[0].choices")
    wanted = notebook.value("sl.synthesis.answer(skill, skill.questions[0], 1).version")
    stale, output = notebook.run("skill"), notebook.run("skill")
    buttons = output.locator(".sl-question").first.get_by_role("button")
    expect(buttons).to_have_count(len(choices))
    buttons.nth(1).press("Enter")
    expect(output).to_contain_text('lab.skills["asked"]')
    expect(output.locator(".sl-head")).to_contain_text(wanted)
    stale.get_by_role("button").first.click()
    expect(stale).to_contain_text("has changed")
    assert notebook.value("lab.skills['asked'].version") == wanted


def test_prices_are_not_taken_for_a_formula(notebook):
    tool = f"sl.Tool(name='t', description={MARKUP!r}, input_schema={{}})"
    output = notebook.run(f"{tool}")
    formula = notebook.run("from IPython.display import HTML\nHTML('$1 or $2')")
    expect(formula.locator("mjx-container")).to_be_visible()
    expect(output.locator(".sl-lead")).to_have_text(MARKUP)


def test_an_export_has_pictures_and_a_rerun_has_the_same_output(tmp_path):
    opening = "import skilllab as sl\npage = sl.Lab('lab').open('market', seed=1)\npage"
    cells = map(nbformat.v4.new_code_cell, (opening, "page.view", "page.inspector"))
    book = nbformat.v4.new_notebook(cells=list(cells))
    NotebookClient(book, store_widget_state=False).execute(cwd=str(tmp_path))
    html, _ = HTMLExporter().from_notebook_node(book)
    assert html.count('src="data:image/jpeg;base64,') == 2
    assert "search_products" in html

    nbformat.write(book, tmp_path / "saved.ipynb")
    nbval = [sys.executable, "-m", "pytest", "--nbval", "--nbval-current-env", "saved.ipynb"]
    rerun = subprocess.run(nbval, cwd=tmp_path, capture_output=True, text=True)
    assert "3 passed" in rerun.stdout, rerun.stdout
