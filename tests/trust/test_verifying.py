import json

import pytest
from kennel import Kennel, reworded, shopper
from teaching import teach

import skilllab as sl
from skilllab.sites.fulfilment import script as fulfilment

MUG = {"do": "run", "inputs": {"query": "mug", "budget": 20}}


@pytest.fixture(scope="module")
def buy(lab):
    return shopper(lab)


def statuses(report):
    return [(case.kind, case.status) for case in report.cases]


@pytest.mark.parametrize("by", ["tools", "ui"])
def test_each_demonstration_is_done_again_and_no_match_changes_nothing(lab, by):
    report = lab.verify(shopper(lab, by))
    assert report.ok, report.reason
    assert statuses(report) == [*[("demonstration", "passed")] * 2, ("no match", "passed")]
    _, run, _ = report.cases[1].findings
    assert "add_to_cart" in str(run.trace) and "Lamp" in " ".join(run.changes)
    assert "no_match" in report.cases[2].findings[1].seen
    assert report.cases[0].picture.startswith(b"\xff\xd8")
    assert "Lamp" in report._repr_html_()


def test_a_program_that_runs_well_but_chooses_otherwise_fails(lab, buy):
    report = lab.verify(reworded(buy, "lowest", "highest"))
    assert report.status == "failed"
    assert "It ends otherwise" in report.reason


def test_a_suite_takes_every_kind_of_step(lab, buy):
    steps = [
        MUG,
        {"do": "expect_state", "path": "cart", "count": 1},
        {"do": "expect_result", "path": "cart_total", "test": "equals", "value": None},
    ]
    with lab.open("market", seed=1) as page:
        steps[2]["value"] = lab.run(buy, MUG["inputs"], page=page).output["cart_total"]
    steps += [
        {"do": "fill", "name": "Budget", "text": 999},
        {"do": "fill", "name": "Search", "text": "kettle"},
        {"do": "press", "key": "Enter"},
        {"do": "wait", "text": "kettle"},
        {"do": "expect_value", "name": "Search", "equals": "kettle"},
        {"do": "expect_count", "of": "button", "containing": "Add to cart", "equals": 6},
        {"do": "click", "name": "Add to cart", "nth": 0},
        {"do": "call", "tool": "get_product", "arguments": {"product_id": "none"}, "fails": True},
        {"do": "restart"},
        {"do": "expect_value", "name": "Search", "equals": ""},
        {"do": "expect_state", "path": "cart", "contains": {"quantity": 1}},
        {"do": "expect_state", "path": "cart", "count": 2},
        {"do": "expect_text", "text": "<b>gone</b>", "absent": True},
    ]
    wish = [{"do": "expect_result", "equals": "<i>more</i>"}]
    suite = [{"name": "all", "steps": steps}, {"name": "wish", "required": False, "steps": wish}]
    skill = buy.changed(name="with-a-suite")
    report = lab.verify(skill, suite)
    assert report.ok, report.reason
    assert statuses(report)[-2:] == [("suite", "passed"), ("suite", "failed")]
    assert all(finding.seen or finding.step == "restart" for finding in report.cases[-2].findings)
    assert "<i>more" not in report._repr_html_()
    assert lab.suites[skill.name] == sl.Suite(suite)


def test_a_run_that_must_fail_and_a_state_that_must_stay_are_checked(lab, buy):
    unchanged = {"do": "expect_unchanged"}
    suite = [
        {"name": "succeeds", "steps": [MUG | {"fails": True}, unchanged]},
        {"name": "changes", "steps": [MUG, unchanged]},
    ]
    *_, succeeds, changes = lab.verify(buy.changed(name="strict"), suite).cases
    assert "It was to fail" in succeeds.reason
    assert "It changed" in changes.reason


def test_a_real_server_is_not_written_to_until_that_is_allowed(lab, start_server):
    kennel = Kennel(start_server)
    skill = kennel.teach(lab)
    by_hand = [{"do": "click", "name": "Feed", "within": "Luna"}]
    suite = [{"name": "by hand", "steps": [*by_hand, {"do": "expect_text", "text": "Luna"}]}]
    before = dict(kennel.meals)
    report = lab.verify(skill, suite)
    assert (report.status, kennel.meals) == ("unproved", before)
    assert "allow_writes=True" in report.reason
    with pytest.raises(sl.UsageError, match="unproved"):
        lab.request_publish(skill)

    report = lab.verify(skill, allow_writes=True)
    assert report.ok, report.reason
    after = before | {"Fido": 2, "Rex": 2, "Luna": 1}
    assert kennel.meals == after
    lab.approve(lab.request_publish(skill))
    assert skill in lab.published and kennel.meals == after
    lab.revoke(skill)


def test_a_skill_that_only_reads_is_proved_on_a_real_site(lab, start_server):
    site = Kennel(start_server).url + "tools.html"
    assert lab.verify(teach(lab, site, lambda page: page.call("list_dogs"))).ok


def test_inputs_that_were_never_declared_are_those_of_each_demonstration(lab, start_server):
    kennel, demos = Kennel(start_server), []
    with lab.open(sl.Site(kennel.url + "tools.html", "kennel-tools", sandbox=True)) as page:
        for dog in ("Skye", "Fido"):
            with page.record() as recording:
                page.call("feed", {"id": dog})
            demos.append(recording.demo)
    report = lab.verify(lab.synthesize(demos, name="feed-by-tool"))
    assert report.ok, report.reason
    assert (kennel.meals["Skye"], kennel.meals["Fido"]) == (2, 2)


def test_a_start_that_cannot_be_rebuilt_is_unproved(lab, serve):
    html = """<button onclick="next.hidden = false">Begin</button>
    <div id=next hidden><button onclick="this.after('Finished')">Finish</button></div>"""
    with lab.open(sl.Site(serve({"index.html": html}), "wizard", sandbox=True)) as page:
        page.click("Begin")
        with page.record() as recording:
            page.click("Finish")
    report = lab.verify(lab.synthesize([recording.demo], name="finish"))
    assert report.status == "unproved"
    assert "start cannot be rebuilt" in report.reason and "Finish" in report.reason


def test_missing_demonstrations_prove_nothing(lab, buy):
    assert lab.verify(buy.changed(name="orphan", demos=("gone",))).status == "unproved"
    assert lab.verify(buy.changed(name="bare", demos=())).status == "unproved"


def test_fulfilments_data_is_the_same_after_verifying(lab):
    with lab.open("fulfilment", seed=fulfilment.LESSON_SEED) as page:
        demos = [fulfilment.demonstrate(page, *each, by="tools") for each in fulfilment.LESSONS]
        before = page.state
        report = lab.verify(lab.synthesize(demos, name="fulfil"))
        assert report.ok, report.reason
        assert statuses(report)[-1] == ("no match", "passed")
        page.reload()
        assert page.state == before


def test_a_suite_that_is_edited_into_nonsense_names_its_file(lab, buy):
    skill = buy.changed(name="broken-suite")
    lab.suites[skill.name] = []
    bare = {"format": 1, "cases": [{"name": "bare", "steps": [MUG]}]}
    lab.suites.path(skill.name).write_text(json.dumps(bare))
    with pytest.raises(sl.StoreError, match=r"suite\.json.*no assertion"):
        lab.verify(skill)


def test_djangos_data_is_the_same_after_verifying(lab, admin):
    def rename(page, name, email):
        page.click(name)
        page.fill("Email:", email)
        page.click("Save")

    names = [name for (name,) in admin.sql("select name from crm_customer order by id desc")]
    lessons = [{"name": name, "email": f"{at}@example.org"} for at, name in enumerate(names[:2])]
    skill = teach(lab, f"{admin.url}crm/customer/", rename, *lessons, login="clerk")
    admin.sql("update crm_customer set email = 'old@example.org'")
    tables = [name for (name,) in admin.sql("select name from sqlite_master where type = 'table'")]
    before = [admin.sql(f"select * from {table}") for table in tables]
    report = lab.verify(skill)
    assert statuses(report) == [*[("demonstration", "unproved")] * 2, ("no match", "passed")]
    assert [admin.sql(f"select * from {table}") for table in tables] == before

    report = lab.verify(skill, allow_writes=True)
    assert report.ok, report.reason
    assert {"0@example.org", "1@example.org"} < {email for _, email, *_ in admin.customers()}


def test_a_skill_that_writes_before_it_finds_no_match_fails(lab, buy):
    program = buy.program.model_dump(mode="json")
    lamp = {"kind": "const", "value": lab.run(buy, MUG["inputs"]).steps[-1].arguments["product_id"]}
    eager = {"kind": "call", "tool": "add_to_cart", "arguments": {"product_id": lamp}}
    report = lab.verify(buy.edited(program | {"steps": [eager, *program["steps"]]}))
    assert report.cases[-1].kind == "no match" and "It changed" in report.cases[-1].reason


def test_without_the_opt_in_a_run_is_held_to_the_demonstrations_choices(lab, start_server):
    kennel = Kennel(start_server)
    skill = kennel.teach(lab, sl.Site(kennel.url, "kennel-forms", sandbox=True))
    assert lab.verify(skill).ok
    muddled = lab.verify(skill.changed(examples=({"dog": "Luna"}, {"dog": "Rex"})))
    assert not muddled.ok and "which the demonstration did not" in muddled.reason


PLANNER = """<label>Task <input id=task></label><label>Due <input id=due></label>
<label><input type=checkbox id=urgent> Urgent</label><ul id=list></ul>
<button onclick="add({title: task.value, due: due.value, urgent: urgent.checked})">Add</button>
<script>function add(task) { localStorage[task.title] = JSON.stringify(task);
  list.innerHTML += `<li>${task.title}` }
document.modelContext.registerTool({name: "add", description: "Adds.", execute: add})</script>"""
TASKS = {"title": "Sow", "due": "2027-03-01"}, {"title": "Reap", "due": "2027-09-02"}
LONG_AGO = {"kind": "const", "value": "1999-01-01"}


def by_tool(page, **task):
    page.call("add", task | {"urgent": True})


def by_hand(page, title, due):
    page.fill("Task", title)
    page.fill("Due", due)
    page.click("Urgent")
    page.click("Add")


MISTAKES = {
    by_tool: [
        lambda steps: steps[0]["arguments"].pop("urgent"),
        lambda steps: steps[0]["arguments"].update(due=LONG_AGO),
        lambda steps: steps.append(steps[-1]),
    ],
    by_hand: [
        lambda steps: steps.pop(2),
        lambda steps: steps[1].update(value=LONG_AGO),
        lambda steps: steps.append(steps[-1]),
    ],
}


@pytest.mark.parametrize("act", MISTAKES)
def test_a_value_left_out_another_date_and_a_write_made_twice_all_fail(lab, serve, act):
    skill = teach(lab, serve({"index.html": PLANNER}), act, *TASKS)
    skill = skill.changed(demos=skill.demos[:1], examples=skill.examples[:1])
    assert lab.verify(skill).ok
    for make_mistake in MISTAKES[act]:
        program = skill.program.model_dump(mode="json")
        make_mistake(program["steps"])
        report = lab.verify(skill.edited(program))
        assert report.status == "failed" and "compare with the demonstration" in report.reason


def test_a_site_in_browser_storage_is_proved_without_a_sandbox(lab, serve):
    html = """<label>Note <input id=note></label><button onclick="add()">Add</button><ul id=list></ul>
    <script>const notes = JSON.parse(localStorage.notes ?? "[]");
    const draw = () => list.innerHTML = notes.map((text) => `<li class=note>${text}`).join("");
    function add() { notes.push(note.value); localStorage.notes = JSON.stringify(notes); draw() }
    draw()</script>"""

    def add(page, note):
        page.fill("Note", note)
        page.click("Add")

    skill = teach(lab, serve({"index.html": html}), add, {"note": "Milk"}, {"note": "Bread"})
    steps = [
        {"do": "run", "inputs": {"note": "Eggs"}},
        {"do": "restart"},
        {"do": "expect_state", "path": "notes", "equals": ["Eggs"]},
        {"do": "expect_count", "of": ".note", "equals": 1},
    ]
    report = lab.verify(skill, [{"name": "kept", "steps": steps}])
    assert report.ok, report.reason
    assert [case.kind for case in report.cases] == ["demonstration", "demonstration", "suite"]


def test_a_save_that_comes_late_is_not_taken_as_proved(lab, start_server):
    save = "setTimeout(() => fetch('/save', {method: 'POST'}), 1500)"
    server = start_server({"index.html": f'<label>Note <input oninput="{save}"></label>'})
    skill = teach(lab, server.url, lambda page, note: page.fill("Note", note), {"note": "Hi"})
    server.requests.clear()
    report = lab.verify(skill)
    assert (report.status, server.requests) == ("unproved", ["GET /"])
    assert "POST" in report.reason


@pytest.mark.parametrize(("title", "status"), [("${q.value}", "passed"), ("bestseller", "failed")])
def test_no_match_tells_a_site_that_matches_anything_from_one_that_falls_back(
    lab, serve, title, status
):
    html = f"""<label>Search <input id=q onchange="find()"></label><h2 id=head></h2><ul id=list></ul><p id=said></p>
    <script>const find = () => head.append(q.value) ?? (list.innerHTML = ["Ash", "Cork", "Linen"].map((style) =>
      `<li><span>${{style}} ${{q.value[0] == "z" ? `{title}` : q.value}}</span>
      <button onclick="said.append('Opened')">Open</button>`
    ).join(""))</script>"""

    def first(page, query):
        page.fill("Search", query)
        page.keyboard.press("Enter")
        page.click("Open", within=f"Ash {query}")

    skill = teach(lab, serve({"index.html": html}), first, {"query": "mug"}, {"query": "lamp"})
    report = lab.verify(skill)
    assert (report.cases[-1].kind, report.status) == ("no match", status)
