"""Real pages that do not opt in: their state is known only through read-only tools."""

import json
from urllib.parse import quote

import pytest

KIT = """<!doctype html><title>Site</title><body><script>
const start = JSON.parse(new URLSearchParams(location.search).get("start"));
const refuse = (why) => { throw new Error(why); };
const tool = (name, keys, execute, readOnlyHint = false) => document.modelContext.registerTool({
  name, description: name, execute, annotations: { readOnlyHint },
  inputSchema: { type: "object", properties: Object.fromEntries(keys.map((key) => [key, {}])) },
});
</script>"""

APOTHECARY = (
    KIT
    + """<script>
const shelf = start.shelf, pot = start.pot ?? {};
const brews = { "moss,moss": ["paste", 1], "dew": ["tonic", 2], "paste,tonic": ["salve", 1] };
const stacks = (counts) => Object.entries(counts).filter(([, n]) => n).map(([item, qty]) => ({ item, qty }));
const give = (counts, item, n) => (counts[item] = (counts[item] ?? 0) + n);
let reads = 0;
tool("inspect", [], () => (reads++, { content: [{ type: "text", text: JSON.stringify({ shelf: stacks(shelf), cauldron: { contents: stacks(pot) } }) }] }), true);
tool("add", ["ingredient"], ({ ingredient }) => {
  if (!shelf[ingredient]) return { ok: false, error: `No ${ingredient}` };
  give(shelf, ingredient, -1), give(pot, ingredient, 1);
  return { ok: true };
});
tool("pour_back", [], () => {
  for (const item in pot) give(shelf, item, pot[item]), delete pot[item];
  return { ok: true };
});
tool("brew", [], () => {
  const made = brews[stacks(pot).flatMap(({ item, qty }) => Array(qty).fill(item)).sort().join()];
  if (!made) return { ok: false, error: "That is no recipe" };
  for (const item in pot) delete pot[item];
  setTimeout(() => give(shelf, ...made), 60);
  return { ok: true };
});
</script>"""
)

LIGHTHOUSE = (
    KIT
    + """<script>
const { carried, status } = start;
const step = (name, needs, change) => {
  tool(name, [], () => (needs() || refuse("Not yet"), change(), "Done"));
  const button = document.body.appendChild(document.createElement("button"));
  button.textContent = name;
  button.onclick = async () => {
    const tools = await document.modelContext.getTools();
    await document.modelContext.executeTool(tools.find((each) => each.name === name), {});
  };
};
tool("list_carried", [], () => carried, true);
tool("get_status", [], () => status, true);
tool("get_weather", [], () => ({ wind: 4 }), true);
tool("next_tip", [], () => (window.tips = (window.tips ?? 0) + 1), true);
step("take_oil", () => true, () => carried.push("oil"));
step("fill_lamp", () => carried.includes("oil"), () => (carried.splice(carried.indexOf("oil"), 1), (status.lamp = "full")));
step("polish", () => true, () => (status.clean = true));
step("light", () => status.lamp === "full" && status.clean, () => (status.lamp = "lit"));
</script>"""
)


@pytest.fixture
def opener(lab, serve):
    def of(html):
        site = serve({"index.html": html})

        def open_at(**start):
            page = lab.open(f"{site}?start={quote(json.dumps(start))}")
            pages.append(page)
            return page

        return open_at

    pages = []
    yield of
    for page in pages:
        page.close()


def writes(run):
    return [str(step) for step in run.steps if not step.read_only]


def test_a_tray_a_list_of_records_and_a_goal_named_by_inputs(lab, opener):
    shop = opener(APOTHECARY)
    lessons = [
        (
            {"shelf": {"moss": 2, "dew": 1}},
            "salve",
            1,
            "inspect moss moss brew dew brew inspect paste tonic brew",
        ),
        (
            {"shelf": {"dew": 3}, "pot": {"moss": 1}},
            "tonic",
            3,
            "inspect dew brew pour_back dew brew dew brew",
        ),
        (
            {"shelf": {"paste": 2, "dew": 1}},
            "salve",
            2,
            "dew brew paste tonic brew tonic paste brew",
        ),
    ]
    demos = []
    for start, potion, count, script in lessons:
        page = shop(**start)
        with page.record(
            f"Stock {count} {potion}", {"potion": potion, "count": count}
        ) as recording:
            for word in script.split():
                is_tool = word in ("inspect", "brew", "pour_back")
                page.call(*((word, {}) if is_tool else ("add", {"ingredient": word})))
        demos.append(recording.demo)
        assert len(recording.demo.steps) == len(page.calls) == len(script.split())
    skill = lab.synthesize(demos, name="stock-potions")
    assert len(skill.protocols) == 5

    page = shop(shelf={"moss": 3, "tonic": 2, "salve": 1}, pot={"moss": 1, "dew": 1})
    run = lab.run(skill, {"potion": "salve", "count": 3}, page=page)
    assert run.output["reached"] == {"shelf.salve": 3}
    assert writes(run)[0] == "pour_back()"
    assert page.evaluate("[shelf.salve, shelf.dew]") == [3, 1]

    run = lab.run(skill, {"potion": "salve", "count": 1}, page=shop(shelf={"moss": 1, "dew": 5}))
    assert (writes(run), run.error.code) == ([], "no_match")
    assert "Short of 1 `shelf.moss`" in run.error.message


def test_names_and_statuses_from_several_tools_shown_by_clicks(lab, opener):
    tower = opener(LIGHTHOUSE)
    lessons = [
        ([], "empty", False, "take_oil fill_lamp polish light"),
        (["oil", "rope"], "empty", True, "fill_lamp light"),
        (["rope"], "full", False, "polish light"),
    ]
    demos = []
    for carried, lamp, clean, script in lessons:
        page = tower(carried=carried, status={"lamp": lamp, "clean": clean})
        with page.record("Light the lamp") as recording:
            for name in script.split():
                page.click(name)
        demos.append(recording.demo)
        assert [step.tool for step in recording.demo.steps] == script.split()
        assert page.evaluate("window.tips") is None
    skill = lab.synthesize(demos, name="light-lamp")

    page = tower(carried=["map"], status={"lamp": "empty", "clean": True})
    run = lab.run(skill, {}, page=page)
    assert (run.error, writes(run)) == (None, ["take_oil()", "fill_lamp()", "light()"])
    assert "get_weather" not in {step.tool for step in run.steps}


def test_a_secret_in_the_state_is_masked(lab, show):
    page = show(
        KIT
        + """<script>let saved = {};
        tool("get_account", [], () => saved, true);
        tool("save", ["password"], (given) => void (saved = given));</script>"""
    )
    with page.record() as recording:
        page.call("save", {"password": "correct horse"})
    assert lab.demos[recording.demo.name].scenes[-1].state == {
        "get_account": {"password": "«password»"}
    }
