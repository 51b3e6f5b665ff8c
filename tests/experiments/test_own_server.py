"""Experiments on a user's server, whose data outlives each browser context."""

import threading

import pytest
from ledger import Ledger, entering, ledger_task, taught
from providers import StandIn, call, finish
from stored import python

import skilllab as sl

EXPERIMENT = """
import sys
import skilllab as sl
from ledger import entering, ledger_task
with sl.Lab(sys.argv[1]) as lab:
    site = sl.Site(sys.argv[2], name="ledger", sandbox=sys.argv[3] == "True")
    print(lab.experiment(ledger_task(site), {"a": entering()}, range(4), name="killed").wait())
"""


@pytest.mark.parametrize("sandbox", [False, True])
def test_runs_go_one_at_a_time_even_from_two_jobs(lab, start_server, sandbox):
    task = ledger_task(Ledger(start_server, sandbox=sandbox).site)
    names = [f"{sandbox} {number}" for number in range(2)]
    jobs = [lab.experiment(task, {"a": entering()}, range(3), name=name) for name in names]
    assert [job.wait().frame["success"].sum() for job in jobs] == [3, 3]


def test_a_pool_has_a_run_on_each_server_and_a_skill_follows(lab, start_server):
    ledgers = [Ledger(start_server) for _ in range(2)]
    home = Ledger(start_server)
    skill, both = taught(lab, home), threading.Barrier(2)
    task = ledger_task([ledger.site for ledger in ledgers])
    task = sl.Task(
        "pool", task.pool, task.setup.function, task.check.function, lambda: both.wait(60)
    )
    results = lab.experiment(task, {"skill": skill}, range(4)).wait()
    assert results.frame["success"].to_list() == [True] * 4
    assert [len(ledger.ever) for ledger in (*ledgers, home)] == [2, 2, 0]
    assert lab.workspace.sites["ledger"].url == home.site.url
    with pytest.raises(sl.UsageError, match="twice"):
        lab.experiment(ledger_task([home.site] * 2), {"skill": skill}, [1])


def test_a_set_up_without_a_page_is_done_before_the_page_opens(lab, start_server):
    ledger = Ledger(start_server)

    def setup(seed):
        ledger.entries[:] = [0] * seed
        return "Count the entries"

    task = sl.Task("count", ledger.site, setup, lambda seed, answer: answer == f"{seed} entries")
    read = {"read": lambda page: page.evaluate("document.body.innerText")}
    assert lab.experiment(task, read, [2, 3]).wait().frame["success"].to_list() == [True, True]


@pytest.mark.parametrize(("sandbox", "ever"), [(False, [0, 1, 2, 3]), (True, [0, 1, 1, 2, 3])])
def test_after_a_kill_only_what_is_left_and_safe_is_run(tmp_path, start_server, sandbox, ever):
    ledger = Ledger(start_server, slow=1, sandbox=sandbox)
    with python(EXPERIMENT, tmp_path, ledger.site.url, sandbox) as killed:
        assert ledger.stalled.wait(60)
        killed.kill()
    ledger.release.set()
    with sl.Lab(tmp_path) as lab:
        for _ in range(2):
            task = ledger_task(ledger.site)
            results = lab.experiment(task, {"a": entering()}, range(4), name="killed").wait()
        causes = [None, None if sandbox else "outcome_unknown", None, None]
        assert results.frame["cause"].to_list() == causes and len(lab.runs) == 4
    assert ledger.ever == ever and ("may have written" in repr(results)) != sandbox


def test_it_says_beforehand_that_an_agent_will_wait(tmp_path, start_server, capsys):
    ledger = Ledger(start_server)
    model = StandIn(start_server, "openai", [call("enter", amount=7), finish()]).model
    with sl.Lab(tmp_path) as lab:
        job = lab.experiment(ledger_task(ledger.site), {"agent": sl.Agent(model)}, [7])
        assert "will wait for your approval" in capsys.readouterr().err
        request = lab.decisions.next()
        assert not ledger.ever and not job.done
        lab.lease(request)
        assert job.wait().frame["success"].all()


def test_a_password_among_the_inputs_is_not_stored(lab, start_server):
    def setup():
        return "Sign in with correct-horse", {"password": "correct-horse"}

    def check(inputs):
        raise ValueError(inputs["password"])

    task = sl.Task("secret", Ledger(start_server).site, setup, check)
    (run,) = lab.experiment(task, {"a": lambda page, inputs: inputs}, [1]).wait()
    assert run.trial.goal == "Sign in with «password»" and "horse" not in run.model_dump_json()


FORM = """<title>Names</title>%s<label>Name <input></label> <output></output>
<button onclick="note('first')">Save</button> <button onclick="note('second')">Save</button>
<script>
const note = (which) => document.querySelector("output").textContent =
  `${localStorage.user} saved ${document.querySelector("label input").value} by the ${which}`;
</script>"""


def test_a_literal_replay_starts_where_it_was_taught_with_the_tasks_login(lab, start_server):
    server = start_server({"index.html": "<p>Home</p>", "form": FORM % ""})
    with lab.open(site := sl.Site(server.url, name="names")) as page:
        page.evaluate("localStorage.user = 'clerk'")
        page.save_login("names")
        page.goto("/form")
        with page.record() as recording:
            page.fill("Name", "Ada")
            page.click("Save", nth=1)
    server.files["form"] = FORM % "<button>Help</button><input aria-label=Other type=checkbox>"

    def check(page, expected):
        shown = page.evaluate("document.querySelector('output').textContent")
        return shown == f"clerk saved {expected} by the second"

    def setup(seed):
        return "Save the name", {}, ["Ada", "Bob"][seed]

    task = sl.Task("names", site, setup, check, login="names", isolated=True)
    results = lab.experiment(task, {"literal": recording.demo}, range(2)).wait()
    assert results.frame["cause"].to_list() == [None, "wrong"]


def test_closing_the_lab_cuts_a_run_off_and_still_tears_down(tmp_path, start_server):
    ledger, torn = Ledger(start_server, slow=1), threading.Event()
    plain = ledger_task(ledger.site)
    task = sl.Task(
        "ledger", ledger.site, plain.setup.function, plain.check.function, lambda: torn.set()
    )
    with sl.Lab(tmp_path) as lab:
        lab.experiment(task, {"a": entering()}, [1])
        assert ledger.stalled.wait(60)
    ledger.release.set()
    assert torn.is_set()
    with sl.Lab(tmp_path) as lab:
        (run,) = lab.experiment(task, {"a": entering()}, [1]).wait()
    assert run.trial.cause == "outcome_unknown" and ledger.ever == [1]
