import json
import threading

import pytest

import skilllab as sl

KIT = """<script>
const tool = (name, execute, more = {}, options = {}) =>
  document.modelContext.registerTool({name, description: name, execute, ...more}, options);
</script>"""


def tools(script):
    return f"{KIT}<script>{script}</script>"


def names(page):
    return [tool.name for tool in page.tools]


def test_tools_come_and_go(show):
    page = show(
        tools("""const first = new AbortController();
        tool("first", () => { first.abort(); setTimeout(() => tool("second", () => 2), 80) },
             {annotations: {readOnlyHint: true}}, {signal: first.signal})""")
    )
    assert [(tool.name, tool.read_only) for tool in page.tools] == [("first", True)]
    assert page.call("first") is None
    assert page.call("second") == 2
    assert names(page) == ["second"]


@pytest.mark.parametrize(
    ("source", "value"),
    [
        ("'plain'", "plain"),
        ("({a: [1, null]})", {"a": [1, None]}),
        ("({content: [{type: 'text', text: '{\"a\": 1}'}]})", {"a": 1}),
        ("({content: [{type: 'text', text: '12'}]})", "12"),
        ("({content: [{type: 'text', text: 'a'}, {type: 'text', text: '[1]'}]})", ["a", [1]]),
        ("({content: [{type: 'text', text: 'a'}], structuredContent: {b: 2}})", {"b": 2}),
        ("({content: 'a post', title: 't'})", {"content": "a post", "title": "t"}),
        ("'half \\ud83d'", "half ?"),
    ],
)
def test_result_shapes(show, source, value):
    result = show(tools(f"tool('get', () => {source})")).call("get")
    assert result == value or (isinstance(value, str) and result.startswith("half "))


@pytest.mark.parametrize(
    "body",
    [
        "throw new Error('Out of stock')",
        "throw 'Out of stock'",
        "return Promise.reject(new RangeError('Out of stock'))",
        "return {content: [{type: 'text', text: 'Out of stock'}], isError: true}",
    ],
)
def test_errors_keep_their_message(show, body):
    with pytest.raises(sl.ToolError, match=r"buy: .*Out of stock$"):
        show(tools(f"tool('buy', () => {{ {body} }})")).call("buy")


def test_arguments_are_checked_before_the_tool_runs(show):
    schema = {
        "type": "object",
        "properties": {"lines": {"items": {"properties": {"count": {"type": "integer"}}}}},
        "required": ["lines"],
    }
    page = show(tools(f"tool('add', () => window.ran = 1, {{inputSchema: {json.dumps(schema)}}})"))
    with pytest.raises(sl.ToolError, match=r"lines\[0\]\.count"):
        page.call("add", {"lines": [{"count": "two"}]})
    with pytest.raises(sl.ToolError, match="'lines' is a required"):
        page.call("add")
    with pytest.raises(sl.ToolError, match="only JSON"):
        page.call("add", {"lines": {1, 2}})
    assert page.evaluate("window.ran") is None


def test_a_schema_that_is_nonsense_or_points_elsewhere_is_not_followed(lab, start_server):
    server = start_server({})
    server.files["index.html"] = tools(f"""
        tool('odd', () => 1, {{inputSchema: {{type: 'banana'}}}});
        tool('far', () => 2, {{inputSchema: {{$ref: '{server.url}schema.json'}}}})""")
    with lab.open(server.url) as page:
        assert (page.call("odd"), page.call("far")) == (1, 2)
    assert "GET /schema.json" not in server.requests


def test_a_missing_tool_lists_the_closest(show):
    with pytest.raises(sl.ToolError, match="It has search"):
        show(tools("tool('search', () => 1)")).call("serch")


def test_a_time_out_cancels_the_tool(show):
    page = show(
        tools("""let cancelled; const told = new Promise(resolve => cancelled = resolve);
        tool('hang', (_, {signal}) => new Promise(() => signal.onabort = () => cancelled(true)))""")
    )
    with pytest.raises(sl.ToolError, match="cancelled") as raised:
        page.call("hang", timeout=3)
    assert raised.value.code == "timeout"
    assert page.evaluate("told")


def test_frames_offer_tools_until_they_go(lab, start_server):
    server = start_server({"near.html": tools("tool('near', () => 1)")})
    server.files["far.html"] = tools("tool('far', () => 2)")
    server.files["index.html"] = f"""<iframe src="near.html"></iframe>
        <iframe allow="tools" src="{server.cross_site_url}far.html"></iframe>"""
    with lab.open(server.url) as page:
        assert (page.call("near"), page.call("far")) == (1, 2)
        assert page.tools[0].frame.endswith("far.html")
        page.evaluate("document.querySelectorAll('iframe').forEach(frame => frame.remove())")
        assert names(page) == []


def test_a_name_that_two_frames_offer_is_not_guessed(show):
    page = show("<iframe src=a.html></iframe>" * 2, a=tools("tool('pay', () => 1)"))
    with pytest.raises(sl.ToolError, match="several frames"):
        page.call("pay")


FORM = """<form toolname="book" tooldescription="Book" %s>
  <input name="who" required> <input name="note"> <button>Book</button></form>
  <script>document.forms[0].onsubmit = event => {
    event.preventDefault();
    event.respondWith(Promise.resolve(Object.fromEntries(new FormData(event.target))));
  }</script>"""


def test_one_call_of_a_form_does_not_leak_into_the_next(show):
    page = show(FORM % "toolautosubmit")
    assert page.tools[0].form
    assert page.call("book", {"who": "Ada", "note": "nuts"}) == {"who": "Ada", "note": "nuts"}
    assert page.call("book", {"who": "Bo"}) == {"who": "Bo", "note": ""}


def test_a_form_that_waits_for_a_person(show):
    page = show(FORM % "")
    with pytest.raises(sl.ToolError, match="waits for a person"):
        page.call("book", {"who": "Ada"}, timeout=3)
    assert page.call("book", {"who": "Bo"}, submit=True)["who"] == "Bo"


def test_a_form_that_navigates_answers_from_the_new_page(show):
    page = show(
        '<form toolname="go" tooldescription="Go" toolautosubmit action="next.html"><button>',
        next='<script type="application/ld+json">{"text": "Hi"}</script>'
        + tools("tool('b', () => 1)"),
    )
    assert page.call("go") == [{"text": "Hi"}]
    assert names(page) == ["b"]


def test_the_next_call_does_not_reach_a_page_that_is_about_to_leave(show):
    page = show(
        tools("""tool('where', () => 'old');
        tool('leave', () => { setTimeout(() => location = 'next.html', 100); return 'left' })"""),
        next=tools("tool('where', () => 'new')"),
    )
    assert page.call("leave") == "left"
    assert page.call("where") == "new"


def test_a_tool_whose_data_is_late_is_waited_for(show):
    page = show(
        tools("""let data; setTimeout(() => data = [1], 900);
        tool('list', () => { if (!data) throw Error('Data not loaded'); return data })""")
    )
    assert page.call("list") == [1]


def test_a_call_that_is_cut_off_by_closing_the_page_ends(show):
    page = show(tools("tool('hang', () => new Promise(() => window.began = true))"))
    closer = threading.Thread(
        target=lambda: (
            page.evaluate("new Promise(r => setInterval(() => window.began && r(), 5))"),
            page.close(),
        )
    )
    closer.start()
    with pytest.raises(sl.StepError, match="closed"):
        page.call("hang")
    closer.join()


def test_calls_by_any_caller_are_logged(show):
    page = show(tools("tool('echo', input => input)"))
    page.call("echo", {"n": 1})
    page.evaluate("""(async () => {
      const [tool] = await document.modelContext.getTools();
      await document.modelContext.executeTool(tool, {n: 2})})()""")
    assert [(c.caller, c.result) for c in page.calls] == [("user", {"n": 1}), ("page", {"n": 2})]


def test_an_init_script_adds_tools_to_any_site(lab, serve):
    script = "document.modelContext.registerTool({name: 't', description: 't', execute: () => 7})"
    with lab.open(sl.Site(serve({"index.html": "Hi"}), name="plain", init_script=script)) as page:
        page.reload()
        assert page.call("t") == 7


def test_many_tools_and_big_results(show):
    page = show(tools("for (let n = 0; n < 300; n++) tool('t' + n, () => ({x: 'é'.repeat(3e6)}))"))
    assert len(page.call("t299")["x"]) == 3_000_000
    assert len(page.tools) == 300
