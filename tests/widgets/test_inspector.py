"""The tool inspector, in real JupyterLab."""

import json
import re

import pytest
from playwright.sync_api import expect

MARKUP = "<img src=x onerror=window.injected=1>"
SHOP = f"""<script>
  const add = (name, description, inputSchema, execute, more, options) =>
    document.modelContext
      .registerTool({{name, description, inputSchema, execute, ...more}}, options);
  add("order", "Orders a pizza", {{type: "object", required: ["name"], properties: {{
    name: {{type: "string", description: "Who it is for"}},
    slices: {{type: "integer", minimum: 1}},
    size: {{enum: ["small", "large"]}},
    hot: {{type: "boolean"}},
    extras: {{type: "array", items: {{enum: ["olives", "basil"]}}}},
    address: {{type: "object", properties: {{street: {{type: "string"}}}}}},
    notes: {{type: "array"}},
  }}}}, (input) => input);
  add("menu", {json.dumps(MARKUP)},
    {{properties: {{odd: null, odder: {{enum: 3, type: 7}}}}, required: 1}},
    () => {json.dumps(MARKUP)}, {{annotations: {{readOnlyHint: true}}}});
  add("refund", "Always fails", {{}}, () => {{ throw new Error("The till is closed") }});
  add("motto", "Says something", {{}}, () => {json.dumps(MARKUP)});
</script>"""


@pytest.fixture
def inspector(notebook, serve):
    address = serve({"index.html": SHOP})
    return notebook.run(f"page = lab.open({address!r})\npage.inspector")


def choose(inspector, name):
    inspector.locator(f".sl-item[value={name}]").click()


def press(inspector, name):
    inspector.get_by_role("button", name=name, exact=True).click()


def result(inspector):
    return inspector.locator(".sl-detail .sl-outcome")


def test_the_list_is_live_and_can_be_searched(notebook, inspector):
    count = inspector.get_by_label("Number of tools")
    expect(count).to_have_text("4")
    late = "stop = new AbortController(); add('late', 'Pizza later', {}, () => 1, {}, stop)"
    notebook.value(f"page.evaluate({late!r})")
    expect(count).to_have_text("5")
    inspector.get_by_label("Search tools").fill("PIZZA")
    expect(count).to_have_text("2 of 5")
    choose(inspector, "late")
    notebook.value("page.evaluate('stop.abort()')")
    expect(count).to_have_text("1 of 4")
    expect(inspector.get_by_text("no longer offers")).to_be_visible()


def test_a_form_from_the_schema_calls_the_tool_and_copies_as_python(notebook, inspector):
    choose(inspector, "order")
    expect(inspector).to_contain_text("Who it is for")
    for name, text in {
        "name": 'Ada "L"',
        "slices": "3",
        "street": "Elm",
        "notes": "[null]",
    }.items():
        inspector.get_by_label(name, exact=True).fill(text)
    inspector.get_by_label("size", exact=True).select_option("large")
    inspector.get_by_label("hot", exact=True).select_option("false")
    inspector.get_by_label("basil").check()
    press(inspector, "Call")
    sent = {
        "name": 'Ada "L"',
        "slices": 3,
        "size": "large",
        "hot": False,
        "extras": ["basil"],
        "address": {"street": "Elm"},
        "notes": [None],
    }
    expect(result(inspector)).to_contain_text(re.compile(r"Result[\d.]+ m?s"))
    assert json.loads(result(inspector).locator("pre").inner_text()) == sent
    press(inspector, "Copy as Python")
    assert notebook.value(notebook.copied("order")) == sent


def test_raw_json_and_errors(inspector):
    choose(inspector, "order")
    inspector.get_by_label("name", exact=True).fill("Ada")
    press(inspector, "JSON")
    raw = inspector.get_by_label("Arguments")
    assert json.loads(raw.input_value()) == {"name": "Ada"}
    raw.fill("{")
    raw.press("Enter")
    expect(raw).to_have_value("{\n")
    press(inspector, "Call")
    expect(inspector).to_contain_text("not valid JSON")
    raw.fill('{"name": "Ada", "slices": 0}')
    press(inspector, "Call")
    expect(result(inspector)).to_contain_text(re.compile("Error.*slices"))
    press(inspector, "Schema")
    expect(inspector).to_contain_text('"minimum": 1')
    press(inspector, "Form")
    expect(inspector.get_by_label("slices", exact=True)).to_have_value("0")
    choose(inspector, "refund")
    press(inspector, "Call")
    expect(result(inspector)).to_contain_text("The till is closed")


def test_the_log_has_every_caller(notebook, inspector):
    notebook.value("page.call('order', {'name': 'Ada'})")
    by_page = """document.modelContext.getTools().then((tools) =>
      document.modelContext.executeTool(tools.find((tool) => tool.name == "motto"), {}))"""
    notebook.value(f"page.evaluate({by_page!r})")
    rows = inspector.get_by_role("log").locator("details")
    expect(rows).to_contain_text(["motto()page", 'order(name="Ada")user'])
    rows.last.locator("summary").click()
    expect(rows.last.locator(".sl-outcome")).to_contain_text('"name": "Ada"')


def test_the_log_keeps_up_with_a_burst(notebook, inspector):
    notebook.value(after="for at in range(510): page.call('order', {'name': str(at)})")
    rows = inspector.get_by_role("log").locator("details")
    expect(rows.first).to_contain_text('name="509"')
    expect(rows).to_have_count(500)
    expect(rows.last).to_contain_text('name="10"')


def test_it_works_from_the_keyboard_and_markup_stays_text(notebook, inspector):
    keyboard = notebook.tab.keyboard
    inspector.get_by_label("Search tools").focus()
    notebook.type("m\t\n")
    expect(inspector.locator(".sl-detail")).to_contain_text(f"menuread-only{MARKUP}")
    for key in ("Escape", "ArrowDown", "Enter", "Enter"):
        keyboard.press(key)
    expect(result(inspector)).to_contain_text(MARKUP)
    expect(inspector.locator("img")).to_have_count(0)
    expect(notebook.cells).to_have_count(1)
