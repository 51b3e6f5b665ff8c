"""The board and the composer, in real JupyterLab."""

import re
import threading

import pytest
from playwright.sync_api import expect
from providers import Say, StandIn, finish

MARKUP = "<img src=x onerror=alert(1)>"
PAGE = """<title>Paint shop</title><h1>Paint shop</h1><script>
document.modelContext.registerTool({
  name: "paint", description: "Paints the wall.",
  inputSchema: {type: "object", properties: {colour: {type: "string"}}},
  execute: async ({colour}) => {
    if (!CSS.supports("color", colour)) throw new Error(`No such colour: ${colour}`);
    document.documentElement.style.background = colour;
    await fetch("/dry");
    return {painted: colour};
  },
});
</script>"""
TEACH = """
demos = []
for colour in "teal", "pink":
    with lab.open(sl.Site({url!r}, name="paint-shop", sandbox=True)) as shop:
        with shop.record(f"Paint the wall {{colour}}", {{"colour": colour}}) as recording:
            shop.call("paint", {{"colour": colour}})
    demos.append(recording.demo)
paint = lab.synthesize(demos, name="paint")
"""
IS_RED = """(image) => {
  const context = new OffscreenCanvas(1, 1).getContext("2d");
  if (image.naturalWidth) context.drawImage(image, 9, image.naturalHeight - 9, 1, 1, 0, 0, 1, 1);
  const [red, green] = context.getImageData(0, 0, 1, 1).data;
  return red > 240 && green < 16;
}"""


@pytest.fixture
def drying(notebook, serve):
    """The kernel has a skill that paints. Its runs end only while this event is set."""
    dry = threading.Event()
    dry.set()
    url = serve({"index.html": PAGE, "dry": lambda _: str(dry.wait(60))})
    notebook.value(after=TEACH.format(url=url))
    dry.clear()
    yield dry
    dry.set()


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def shows_red(notebook, image):
    expect(image).to_be_visible()
    notebook.tab.wait_for_function(IS_RED, arg=image.element_handle())


def test_a_job_is_watched_and_its_runs_are_opened(notebook, drying):
    rows = [{"colour": colour} for colour in (MARKUP, "red", "red", *["blue"] * 14)]
    board = notebook.run(f"job = lab.dispatch(paint, {rows}, concurrency=2, progress=False)\njob")
    notebook.start("_ = job.wait()")
    expect(board).to_contain_text("1 of 17 · 1 failed")
    tiles = board.get_by_role("region", name="Now running").get_by_role("img")
    expect(tiles).to_have_count(2)
    shows_red(notebook, tiles.first)
    drying.set()
    expect(board).to_contain_text("17 of 17 · 16 ok · 1 failed")
    expect(tiles).to_have_count(0)

    runs, opened = board.locator("tbody tr"), board.get_by_role("region", name="Chosen run")
    expect(board).to_contain_text("1\N{EN DASH}15 of 17")
    button(board, "Older runs").click()
    expect(runs).to_have_count(2)
    runs.first.click()
    expect(opened).to_contain_text('colour="red"')
    shows_red(notebook, opened.get_by_role("img").last)
    board.get_by_label("Failures only").check()
    expect(runs).to_have_count(1)
    expect(runs).to_contain_text(MARKUP)
    runs.get_by_role("button").press("Enter")
    expect(opened).to_contain_text(f"No such colour: {MARKUP}")
    board.get_by_label("Search runs").fill("blue")
    expect(runs).to_have_text("No run matches.")


def test_a_job_is_cancelled_from_its_board(notebook, drying):
    board = notebook.run(
        "lab.board(lab.dispatch(paint, [{'colour': 'red'}] * 9, concurrency=1, progress=False))"
    )
    button(board, "Cancel").click()
    expect(board).to_contain_text("stopping")
    drying.set()
    expect(board).to_contain_text("8 of 9 rows not run")


def test_goals_are_planned_dispatched_watched_and_saved(notebook, drying, start_server):
    url = StandIn(start_server, "openai", [Say(f"1. Look at {MARKUP}"), finish("White")]).url
    notebook.value(after=f"lab.composer.use(sl.OpenAICompatible('stand-in', '{url}v1'))")
    composer = notebook.run("lab.composer")
    slots = [composer.get_by_role("region", name=f"Slot {n}") for n in (1, 2, 3, 4)]
    goals = [slot.get_by_label("Goal", exact=True) for slot in slots]
    goals[0].fill("Paint the wall red")
    goals[0].press("Enter")
    expect(slots[0].get_by_role("list", name="Plan")).to_contain_text("paint")
    goals[1].fill("What colour is it?")
    slots[1].get_by_text("Settings").click()
    slots[1].get_by_label("Site").fill("paint-shop")
    button(slots[1], "Plan").click()
    expect(slots[1].get_by_role("list", name="Plan")).to_have_text(f"1. Look at {MARKUP}")
    notebook.value(after="lab.composer.set(4, 'Paint the wall green')")
    expect(goals[3]).to_have_value("Paint the wall green")
    goals[2].fill("Paint the wall blue")

    button(composer, "Dispatch all").click()
    shows_red(notebook, slots[0].get_by_role("img"))
    button(slots[2], "Cancel").click()
    states = composer.locator(".sl-slot .sl-badge[role=status]")
    expect(states).to_have_text(["running", "ok", "cancelled", "running"])
    drying.set()
    expect(states).to_have_text(["ok", "ok", "cancelled", "ok"])
    button(slots[1], "Open run").click()
    expect(composer.get_by_role("region", name="Chosen run")).to_contain_text("White")

    button(slots[0], "Save as…").click()
    notebook.type(MARKUP)
    button(slots[0], "Save").click()
    saved = composer.get_by_role("listitem", name=MARKUP)
    button(saved, "Run").click()
    expect(saved).to_contain_text("1 of 1 run ok")
    button(saved, "Archive").click()
    composer.get_by_text(re.compile(r"Archived \(1\)")).click()
    button(saved, "Delete").click()
    button(saved, "Delete for good").click()
    expect(composer.get_by_text("Saved goals")).to_be_hidden()
    assert notebook.value("list(lab.goals)") == []
