"""The composer and saved goals, through sl.Lab, with a real browser."""

import threading

import pytest
from providers import Say, StandIn, call, finish
from stored import python

import skilllab as sl

PAGE = """<title>Depot</title><h1>Depot</h1><script>
document.modelContext.registerTool({
  name: "ship", description: "Ships boxes to a town.",
  inputSchema: {type: "object", properties: {town: {type: "string"}, boxes: {type: "integer"}}},
  execute: async (order) => {
    await fetch("/ship", {method: "POST", body: new URLSearchParams(order)});
    return {shipped: order.town};
  },
});
</script>"""


class Depot:
    """A real site. An order for the town Slow is answered only on release."""

    def __init__(self, lab, server):
        self.shipped = []
        self.stalled, self.release = threading.Event(), threading.Event()
        self.server = server({"index.html": PAGE, "ship": self.ship})
        demos = []
        for town, boxes in ("Oslo", 2), ("Rome", 5):
            inputs = {"town": town, "boxes": boxes}
            with (
                lab.open(sl.Site(self.server.url, name="depot")) as page,
                page.record(f"Ship {boxes} boxes to {town}", inputs) as recording,
            ):
                page.call("ship", inputs)
            demos.append(recording.demo)
        self.skill = lab.synthesize(demos, name="ship")

    def ship(self, request):
        self.shipped.append(request.form["town"])
        if request.form["town"] == "Slow":
            self.stalled.set()
            self.release.wait(60)
        return "done"


@pytest.fixture(scope="module")
def place(tmp_path_factory):
    from servers import Server

    with sl.Lab(tmp_path_factory.mktemp("composer") / "lab") as lab:
        depot = Depot(lab, Server)
        yield lab, depot
    depot.server.close()


@pytest.fixture
def lab(place):
    return place[0]


@pytest.fixture
def depot(place):
    depot = place[1]
    for record in depot.shipped, depot.stalled, depot.release:
        record.clear()
    yield depot
    depot.release.set()


@pytest.fixture
def composer(lab, depot):
    for slot in lab.composer:
        lab.composer.clear(slot.number)
    return lab.composer


def test_goals_are_previewed_and_dispatched_together_once(lab, composer, depot):
    composer.set(1, "Ship 3 boxes to Bern")
    composer.set(2, skill=depot.skill, inputs={"town": "Graz", "boxes": 1})
    composer.set(3, skill="ship", inputs={"town": "Linz"})
    plan = composer.plan(1)
    assert (plan.kind, plan.by, plan.inputs) == ("skill", "ship", {"town": "Bern", "boxes": 3})
    assert "ship" in plan.steps[0] and not plan.sandbox and not depot.shipped

    composer.dispatch_all()
    first, second = composer.wait(1), composer.wait(2)
    assert first.output == {"shipped": "Bern"} and second.ok and first.screenshot
    assert [slot.state for slot in composer] == ["ok", "ok", "ready", "empty"]
    assert "'boxes' is a required property" in composer[3].message
    assert composer.picture(1) == first.screenshot
    assert [slot.run for slot in composer.dispatch_all()[:2]] == [first.id, second.id]
    assert sorted(depot.shipped) == ["Bern", "Graz"]
    assert [run.id for run in lab.runs.where("3 boxes bern")] == [first.id]


def test_what_changed_after_its_preview_is_not_run(lab, composer, depot):
    composer.set(1, "Ship 3 boxes to Bern")
    plan = composer.plan(1)
    lab.skills.save(depot.skill.changed(description="Another version."))
    for start in lambda: composer.dispatch(1), lambda: composer.start(plan):
        with pytest.raises(sl.UsageError, match="has changed since this was planned"):
            start()
    lab.skills.save(depot.skill)
    assert not depot.shipped


def test_another_process_sees_a_run_and_cancels_it(lab, composer, depot):
    composer.set(4, "Ship 1 boxes to Slow")
    running = composer.dispatch(4)
    assert depot.stalled.wait(30) and composer.wait(4, timeout=0) is None
    assert composer.set(4, "Ship 1 boxes to Slow").run == composer.dispatch(4).run == running.run
    with pytest.raises(sl.UsageError, match="Slot 4 is busy"):
        composer.set(4, "Ship 1 boxes to Bern")
    code = "import sys, skilllab as sl; c = sl.Lab(sys.argv[1]).composer; print(c[4]); c.cancel(4)"
    assert python(code, lab.path).communicate()[0] == "<Slot 4 running: Ship 1 boxes to Slow>\n"
    assert composer.wait(running).error.code == "stopped" and composer[4].state == "cancelled"
    assert depot.shipped == ["Slow"]


def test_a_slot_whose_process_died_says_that_it_may_have_written(lab, composer, depot):
    composer.set(2, "Ship 1 boxes to Slow")
    code = "import sys, skilllab as sl; sl.Lab(sys.argv[1]).composer.dispatch(2); input()"
    with python(code, lab.path) as other:
        assert depot.stalled.wait(60) and composer[2].state == "running"
        other.kill()
    composer.set(2, "Ship 1 boxes to Slow")
    assert composer.dispatch_all()[1].state == "unknown"
    for again in (composer.dispatch, composer.plan):
        with pytest.raises(sl.UsageError, match="may have written"):
            again(2)
    assert composer.clear(2).state == "empty" and depot.shipped == ["Slow"]


def test_a_process_that_exits_stops_its_run_and_stores_it(lab, composer, depot):
    composer.set(2, "Ship 1 boxes to Slow")
    code = "import sys, skilllab as sl; sl.Lab(sys.argv[1]).composer.dispatch(2); input()"
    other = python(code, lab.path)
    assert depot.stalled.wait(60)
    other.communicate("\n")
    assert composer[2].state == "cancelled" and composer.wait(2).error.code == "stopped"


def test_a_model_proposes_steps_and_its_agent_waits_for_approval(
    lab, composer, depot, start_server
):
    script = [Say("Sure:\n1) Call ship for Bern\n2) Report"), call("ship", town="Bern"), finish()]
    stand_in = StandIn(start_server, "openai", script)
    composer.use(stand_in.model)
    composer.set(1, "Get something to Bern")
    plan = composer.plan(1)
    assert (plan.kind, plan.site, plan.tokens.total) == ("agent", "depot", 127)
    assert plan.steps == ("1. Call ship for Bern", "2. Report")
    assert "Ships boxes to a town" in stand_in.heard[0].text and not stand_in.heard[0].tools

    composer.dispatch(1)
    request = asked(lab, composer, 1)
    assert not depot.shipped and "Call ship for Bern" in stand_in.heard[1].text
    approve_to_the_end(lab, composer, 1, request)
    assert composer[1].state == "ok" and depot.shipped == ["Bern"]


def test_a_skill_that_a_tool_dispatches_waits_for_approval(lab, composer, depot):
    slot = composer.start(composer.prepare("Ship 3 boxes to Bern"), asker="client")
    lab.reject(asked(lab, composer, slot.number), "Not today")
    assert not composer.wait(slot).ok and not depot.shipped

    slot = composer.start(composer.prepare("Ship 3 boxes to Bern"), asker="client")
    asked(lab, composer, slot.number)
    composer.cancel(slot.number)
    assert composer.wait(slot).error.code == "stopped" and not depot.shipped
    assert not lab.decisions.pending


def asked(lab, composer, number):
    while not (pending := lab.decisions.pending):
        assert composer.wait(number, timeout=0.05) is None, composer[number].message
    return pending[0]


def approve_to_the_end(lab, composer, number, request):
    lab.approve(request)
    while composer.wait(number, timeout=0.05) is None:
        for request in lab.decisions.pending:
            lab.approve(request)


def test_planning_can_be_cancelled(composer, depot, start_server):
    def cancel_and_stall(_):
        composer.cancel(1)
        depot.release.wait(60)
        return Say("1. Too late")

    composer.set(
        1, "Anything", agent=sl.Agent(StandIn(start_server, "openai", [cancel_and_stall]).model)
    )
    with pytest.raises(sl.UsageError, match="Planning was cancelled"):
        composer.plan(1)
    assert composer[1].state == "ready"
    depot.release.set()


def test_a_saved_goal_is_run_again_archived_and_deleted(lab, composer, depot):
    lab.goals.save("weekly", "Ship 2 boxes to Bern")
    first = lab.goals.run("weekly")
    second = composer.wait(composer.dispatch(composer.load("weekly").number))
    assert [run.id for run in lab.goals.results("weekly")] == [first.id, second.id]
    assert lab.goals.archive("weekly").archived
    with pytest.raises(sl.UsageError, match="archived"):
        lab.goals.run("weekly")
    [row] = lab.goals.overview()
    assert (row["runs"], row["successes"], row["last_run"]) == (2, 2, second.id)
    lab.goals.archive("weekly", False)
    assert lab.goals.plan("weekly").by == "ship"
    lab.goals.delete("weekly")
    assert not lab.goals and lab.runs.runs[first.id].ok and depot.shipped == ["Bern"] * 2


def test_a_saved_agent_runs_in_another_process_and_keeps_no_key(lab, depot, start_server):
    keys = {"api_key": "key-for-tests", "extra_headers": {"X-Key": "key-for-tests"}}
    stand_in = StandIn(start_server, "openai", [finish("seen")], temperature=0.25, **keys)
    agent = sl.Agent(
        stand_in.model, protocols=[depot.skill], instructions="Be brief.", name="clerk"
    )
    lab.goals.save("look", "Look around", agent=agent)
    code = "import sys, skilllab as sl; print(sl.Lab(sys.argv[1]).goals.run('look'))"
    assert python(code, lab.path).communicate()[0] == '<Run clerk ok: "seen">\n'
    [heard] = stand_in.heard
    assert (
        heard.body["temperature"] == 0.25
        and "Be brief." in heard.text
        and "skill_ship" in heard.tools
    )
    assert all(b"key-for-tests" not in file.read_bytes() for file in lab.path.rglob("*.json"))
    lab.goals.delete("look")


def test_no_waiting_goal_is_overwritten_to_make_room(composer):
    for slot in composer:
        composer.set(slot.number, f"Ship {slot.number} boxes to Bern")
    with pytest.raises(sl.UsageError, match="Every slot is busy or holds a goal"):
        composer.start(composer.prepare("Ship 9 boxes to Graz"))


def test_a_damaged_slot_costs_only_its_own_goal(lab, composer):
    composer.set(2, "Ship 1 boxes to Bern")
    (lab.path / "composer" / "1.json").write_text("{")
    assert "is not valid" in composer[1].message and composer[2].state == "ready"
    assert composer.set(1, "Ship 1 boxes to Graz").state == "ready"


@pytest.mark.parametrize(
    ("number", "goal", "settings", "words"),
    [
        (5, "Ship", {}, "no slot 5"),
        (1, " ", {}, "Give a goal"),
        (1, "x" * 10_001, {}, "Keep it to 10,000"),
        (1, "Ship", {"skil": "ship"}, "no setting 'skil'"),
        (1, "Ship", {"seed": "soon"}, "seed"),
        (1, "Ship", {"inputs": {"password": "hunter2"}}, "password is a secret"),
        (1, "Sign in with open-sesame", {}, "door is a secret"),
    ],
    ids=range(7),
)
def test_misuse_is_refused_and_stores_nothing(
    lab, composer, monkeypatch, number, goal, settings, words
):
    monkeypatch.setitem(lab.secrets, "door", "open-sesame")
    with pytest.raises(sl.UsageError, match=words):
        composer.set(number, goal, **settings)
    assert composer[1].state == "empty"
