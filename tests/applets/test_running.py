import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from applet_samples import GUESTS, fresh_name, guest_list, publish, shown, with_actions
from asking import Errand, click, fill
from providers import call

import skilllab as sl
from skilllab.core.applet import MAX_SOURCE_BYTES, MAX_STATE_BYTES


def invite(page, name):
    return page.call("applet_invite", {"name": name})


def teach(lab, page):
    demos = []
    for name in ("Cy", "Di"):
        with page.record(f"Invite {name}", {"name": name}) as recording:
            page.fill("Guest", name)
            page.click("Invite")
        demos.append(recording.demo)
    return lab.synthesize(demos, name=fresh_name())


def test_its_actions_are_native_tools_while_it_is_open(lab):
    with lab.open(guest_list(lab)) as page:
        assert {tool.name: tool.read_only for tool in page.tools} == {
            "applet_guests": True,
            "applet_invite": False,
        }
        native = "document.modelContext"
        call = f"{native}.getTools().then(([, tool]) => {native}.executeTool(tool, INPUT))"
        assert page.evaluate(call.replace("INPUT", "{name: '<b>Ada</b>'}")) == '{"count":1}'
        assert "<b>Ada</b>" in shown(page)
        with pytest.raises(sl.SkillLabError):  # the browser checks no input, so the lab does
            page.evaluate(call.replace("INPUT", "{name: 7}"))
        page.fill("Guest", "<b>Ada</b>")
        page.click("Invite")
        assert "is already invited" in shown(page)
        assert page.state == {"guests": ["<b>Ada</b>"]}
    assert page.session.tools == []


def test_the_state_outlives_reloads_restarts_and_versions_and_drafts_get_a_copy(tmp_path):
    with sl.Lab(tmp_path) as lab:
        first = guest_list(lab, suite=GUESTS["suite"][:1])
        with lab.open(first) as draft:
            invite(draft, "Draft")
            draft.reload()
            assert draft.state == {"guests": ["Draft"]}
        page = lab.open(publish(lab, first))
        assert page.state == {"guests": []}
        invite(page, "Ada")
        page.reload()
        assert "Ada" in shown(page)
    with sl.Lab(tmp_path) as lab:
        page = lab.open(first.name)
        second = lab.revise_applet(first.name, state={"guests": [], "venue": "Hall"})
        for copy in (lab.open(second), lab.open(first, sandbox=True)):
            assert invite(copy, "Bo") == {"count": 2}
        assert lab.open(first, seed=1).state == {"guests": []}
        publish(lab, second)
        with pytest.raises(sl.ToolError, match="no longer published"):
            invite(page, "Cy")
        assert lab.applet_state(first) == {"guests": ["Ada"]}
        page.reload()
        invite(page, "Cy")
        assert lab.applet_state(first) == {"guests": ["Ada", "Cy"], "venue": "Hall"}
        assert lab.applets.versions(first.name) == [first, second]


def test_pages_share_the_kept_state_and_lose_no_write(lab):
    applet = publish(lab, guest_list(lab, suite=GUESTS["suite"][:1]))
    with lab.open(applet) as one, lab.open(applet) as two, ThreadPoolExecutor(4) as pool:
        names = [f"Guest {number}" for number in range(12)]
        list(pool.map(invite, [one, two] * 6, names))
        assert sorted(one.state["guests"]) == sorted(names)
        invite(two, "Last")
        assert "Last" in shown(one)
        before = one.state
        invite(one, "Undone")
        one.restore(before)
        invite(two, "Theirs")
        with pytest.raises(sl.SkillLabError, match="Another page has written"):
            one.restore(before)
    assert lab.applet_state(applet)["guests"][-2:] == ["Last", "Theirs"]


def test_a_skill_runs_on_the_kept_state_and_is_verified_and_measured_on_copies(lab):
    applet = guest_list(lab, suite=GUESTS["suite"][:1])
    with lab.open(applet) as page:
        skill = teach(lab, page)
    publish(lab, applet)
    assert lab.run(skill, {"name": "Ada"}).ok
    report = lab.verify(skill)
    assert report.ok, report.reason
    task = sl.Task(
        fresh_name(),
        applet,
        lambda seed: (f"Invite No {seed}", {"name": f"No {seed}"}, f"No {seed}"),
        lambda page, expected: page.state == {"guests": [expected]},
    )
    results = lab.experiment(task, arms={"skill": skill}, seeds=[5, 6]).wait()
    assert results.frame["success"].to_list() == [True, True]
    assert lab.applet_state(applet) == {"guests": ["Ada"]}


def test_a_list_that_the_view_draws_from_its_state_is_taught_by_hand(lab):
    logic = """export const fine = (state, { at }) => { state.loans[at].fined = true; };
    export const seed = (random) => ({ loans: ["Emma", "Dune", "Kim", "Walden", "Beloved"].map(
      (title, at) => ({ title, late: at !== 2 && (at === 3 || random() < 0.5), fined: false })) });"""
    js = """applet.render(({ loans }) => rows.innerHTML = loans.map((loan, at) => `<tr><td>${loan.title}
      <td>${loan.late ? "Late" : "On time"}<td>${loan.fined ? "Fined" : "None"}
      <td><button onclick="applet.call('fine', {at: ${at}})">Fine</button>`).join(""));"""
    html = "<table><thead><tr><th>Title<th>Status<th>Fee<th></thead><tbody id=rows></table>"
    applet, demos = with_actions(logic, writes=["fine"], js=js, html=html, state={"loans": []}), []
    for seed in (2, 3):
        with lab.open(applet, seed=seed) as page, page.record("Fine each late loan") as recording:
            for loan in filter(lambda loan: loan["late"], page.state["loans"]):
                page.click("Fine", within=loan["title"])
        demos.append(recording.demo)
    with lab.open(applet, seed=9) as page:
        assert lab.run(lab.synthesize(demos, name=fresh_name()), page=page).ok
        assert all(loan["late"] == loan["fined"] for loan in page.state["loans"])
    with lab.open(applet) as page:
        assert page.state == {"loans": []}  # test data is for seeded pages


def test_a_failed_case_tells_of_a_refusal_that_the_view_did_not_catch(lab):
    js = GUESTS["js"].replace(".value", ".valu")
    report = lab.verify(guest_list(lab, js=js, suite=GUESTS["suite"][:1]))
    assert "'name' is a required property" in report.reason


def test_an_agents_write_is_rehearsed_on_a_copy_of_the_kept_state(lab, start_server):
    stamped = GUESTS["logic"].replace("  return", "  state.stamp = Math.random();\n  return")
    applet = publish(lab, guest_list(lab, logic=stamped, suite=GUESTS["suite"][:1]))
    with lab.open(applet) as page:
        invite(page, "Ada")
        steps = call("applet_invite", name="Bo"), fill("Guest", "Cy"), click('"Invite"')
        errand = Errand(lab, start_server, page, *steps)
        for name in ("Bo", "Cy"):
            while name not in str((request := lab.decisions.next(60)).changes):
                lab.approve(request)
            assert name not in lab.applet_state(applet)["guests"]
            lab.approve(request)
        assert errand.run.ok
    assert lab.applet_state(applet)["guests"] == ["Ada", "Bo", "Cy"]


def test_a_write_that_fails_changes_nothing(lab):
    logic = """export function half(state) { state.total = 1; throw new Error("No."); }
    export function lossy(state) { state.total = 0 / 0; }"""
    with lab.open(with_actions(logic, writes=["half", "lossy"], state={"total": 0})) as page:
        with pytest.raises(sl.ToolError, match=r"^applet_half: No\.$"):
            page.call("applet_half")
        with pytest.raises(sl.ToolError, match="holds NaN at total"):
            page.call("applet_lossy")
        assert page.state == {"total": 0}


def test_a_view_can_import_its_logic(lab):
    js = "import { twice } from 'logic'; document.body.textContent = `Sum ${twice(21)} 🙂`;"
    with lab.open(with_actions("export const twice = (n) => 2 * n;", js=js)) as page:
        assert "Sum 42 🙂" in shown(page)


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"name": "../up"}, "cannot name an applet"),
        ({"name": "market"}, "A site is named market"),
        ({"js": "x" * MAX_SOURCE_BYTES}, "the limit is 1,000,000"),
        ({"state": {"text": "x" * MAX_STATE_BYTES}}, "the limit is 2,000,000"),
        ({"state": {"set": {1}}}, "only JSON"),
        ({"script": ""}, "At script"),
        ({"actions": [{"name": "a b", "description": "d"}]}, r"At actions\[0\].name"),
        ({"actions": [{"name": "a", "description": "d"}] * 2}, "a is taken"),
        (
            {
                "actions": [
                    {
                        "name": "a",
                        "description": "d",
                        "input_schema": {"type": "object", "required": 1},
                    }
                ]
            },
            r"At actions\[0\].input_schema: required",
        ),
        ({"suite": [{"name": "idle", "steps": [{"do": "restart"}]}]}, "has no assertion"),
    ],
)
def test_a_bad_applet_is_refused_with_the_place_and_not_stored(lab, fields, message):
    stored = list(lab.applets)
    with pytest.raises(sl.UsageError, match=message):
        lab.create_applet(**{"name": fresh_name()} | fields)
    assert list(lab.applets) == stored


def test_a_damaged_state_file_is_named_and_left_alone(lab):
    applet = publish(lab, guest_list(lab, suite=GUESTS["suite"][:1]))
    path = lab.applets.path(applet.name).with_name("state.json")
    path.write_text(json.dumps({"format": 1, "state": {"guests": ["Ada"]}})[:-3])
    with pytest.raises(sl.StoreError, match=r"state\.json is not valid"):
        lab.open(applet)
    assert "Ada" in path.read_text()
