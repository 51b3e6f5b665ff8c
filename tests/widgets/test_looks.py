"""What cards say in a narrow pane, and what the live page does after a mishap."""

import pytest
from playwright.sync_api import expect

MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def recorded(lab, pytestconfig):
    lab.load(pytestconfig.rootpath / "datasets" / "local-model")
    return lab.results("market")


@pytest.fixture
def card(viewer):
    """Shows a value's card, 360 pixels wide."""
    tab = viewer.new_page(viewport={"width": 360, "height": 800})

    def card(value):
        tab.set_content(value._repr_html_())
        assert tab.evaluate("document.documentElement.scrollWidth <= innerWidth")
        return tab.locator(".sl-card")

    yield card
    tab.close()


def test_results_show_a_row_for_each_arm(recorded, card):
    row = card(recorded).get_by_role("row").filter(has_text="skill as a tool")
    expect(row.get_by_role("cell")).to_have_text(["skill as a tool", "8 of 8", "22.0 s", "2,589"])
    expect(card(recorded.where(arm="none"))).to_contain_text("0 of 0 ok")


def test_a_trace_tells_each_call_and_error_once(recorded, card):
    run = recorded.where(arm="tools").runs[0]
    failed = [step for step in run.steps if step.error]
    text = card(run).inner_text()
    assert text.count(failed[0].tool) == text.count(failed[0].error) == len(failed)
    expect(card(recorded.where(arm="skill as a tool").runs[0])).to_contain_text("buy-cheapest(")


def test_rows_in_an_output_are_a_table(recorded, card):
    rows = [{"name": MARKUP, "items": [at]} for at in range(60)]
    for output in (rows, {"total": 60, "found": rows}):
        shown = card(recorded.runs[0].model_copy(update={"output": output}))
        expect(shown.get_by_role("row").nth(1).get_by_role("cell")).to_have_text([MARKUP, "[0]"])
        expect(shown).to_contain_text("The first 50 of 60 rows")


def test_a_recording_can_be_saved_after_its_page_has_been_lost(notebook, show):
    live = show("<button onclick='this.textContent = `Done`'>Go</button>")
    live.record("Press it")
    notebook.value(after="page.click('Go')")
    expect(live.steps).to_have_count(1)
    notebook.value(after="sl.runtime.background.wait(page.session.context.close())")
    expect(live.button("Reload")).to_be_disabled()
    assert notebook.value(f"len({live.stop()}.steps)") == 1
    expect(live.button("Record")).to_be_disabled()


def test_a_widget_that_loads_too_slowly_for_anywidget_still_works(notebook, show):
    notebook.tab.evaluate("""() => {
      window.usualTimeout = AbortSignal.timeout;
      AbortSignal.timeout = () => {
        const late = new AbortController();
        queueMicrotask(() => late.abort());
        return late.signal;
      };
    }""")
    try:
        live = show("<body style='background: blue' onclick='this.style.background = `red`'>Lamp")
    finally:
        notebook.tab.evaluate("() => { AbortSignal.timeout = usualTimeout }")
    live.click("body")
    live.shows(255, 0, 0)
    live.record("Ask Python for something")
    live.button("Discard").click()
