"""A local Dask cluster of two worker processes."""

import os
import signal
import subprocess
import sys
import threading
from pathlib import Path

import psutil
import pytest
from applet_samples import guest_list
from distributed import Client
from ledger import Ledger, entering, ledger_task, taught
from providers import StandIn, finish

import skilllab as sl
from skilllab.sites.market import script

TESTS = Path(__file__).parents[1]


@pytest.fixture(scope="module")
def cluster():
    """A client, and its workers' processes. Nothing restarts them behind the tests' back."""
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    workers = []
    with Client(n_workers=0, **options) as client:
        yield client, workers
    for worker in workers:
        worker.kill()
        worker.wait()


@pytest.fixture
def client(cluster, tmp_path):
    """With new workers for those that earlier tests have killed."""
    client, workers = cluster
    workers[:] = [worker for worker in workers if worker.poll() is None]
    command = [sys.executable, "-m", "distributed.cli.dask_worker", client.scheduler.address]
    command += ["--no-nanny", "--no-dashboard", "--nthreads=1", "--host=127.0.0.1"]
    for _ in range(2 - len(workers)):
        workers.append(subprocess.Popen([*command, f"--local-directory={tmp_path}"], cwd=TESTS))
    client.wait_for_workers(2)
    return client


def browsers(client):
    workers = map(psutil.Process, client.run(os.getpid).values())
    return [worker.children() for worker in workers]


def test_with_a_worker_killed_midway_outcomes_equal_those_in_process(
    tmp_path, client, start_server
):
    mark, here = tmp_path / "killed", os.getpid()

    def first_listed(page, inputs, seed):
        if seed == 102 and os.getpid() != here and not mark.exists():
            mark.touch()
            os.kill(os.getpid(), signal.SIGKILL)
        wanted = {"query": inputs["query"], "sort": "price_low" if seed % 2 else "featured"}
        found = page.call("search_products", wanted)["products"]
        return page.call("add_to_cart", {"product_id": found[0]["id"]})

    with sl.Lab(tmp_path / "lab") as lab:
        with lab.open("market", seed=1) as page:
            skill = lab.synthesize([script.demonstrate(page, *each) for each in script.LESSONS])
        agent = sl.Agent(StandIn(start_server, "openai", [finish()]).model)
        given = (sl.tasks.get("market"), {"skill": skill, "own": first_listed}, range(100, 105))
        far = lab.experiment(*given, name="far", client=client).wait()
        near = lab.experiment(*given, name="near").wait()
        columns = ("arm", "seed", "success", "cause", "output")
        assert far.frame.select(columns).rows() == near.frame.select(columns).rows()
        assert mark.exists() and far.frame["success"].sum() == 7 and len(lab.runs) == 20

        paced = lab.experiment(given[0], {"a": agent}, [1], client=client, requests_per_minute=600)
        assert paced.wait().frame.select("cause", "tokens").rows() == [("wrong", 127)]
        rows = [{"query": "lamp", "budget": budget} for budget in (1, 40)]
        dispatched = lab.dispatch(skill, rows, client=client).wait()
        assert dispatched.frame["error"].to_list() == ["no_match", None]
        assert max(map(len, browsers(client))) == 1
    assert not any(browsers(client))


@pytest.mark.parametrize("way", ["dispatch", "experiment"])
def test_a_write_that_was_lost_with_its_worker_is_unknown(lab, client, start_server, way):
    ledger = Ledger(start_server, slow=1)
    skill = taught(lab, ledger)

    def start():
        if way == "experiment":
            return lab.experiment(
                ledger_task(ledger.site), {"a": entering()}, range(3), client=client
            )
        rows = [{"amount": amount} for amount in range(3)]
        return lab.dispatch(skill, rows, client=client, concurrency=1)

    job = start()
    assert ledger.stalled.wait(120)
    (busy,) = (worker for worker, keys in client.processing().items() if keys)
    os.kill(client.run(os.getpid)[busy], signal.SIGKILL)
    assert job.wait().frame["error"].to_list() == [None, "outcome_unknown", None]
    ledger.release.set()
    assert "may have written" in repr(start().wait()) and ledger.ever == [0, 1, 2]


def test_an_applet_goes_to_the_workers(lab, client):
    applet = guest_list(lab)
    with lab.open(applet) as page, page.record(inputs={"name": "Cy"}) as recording:
        page.call("applet_invite", {"name": "Cy"})
    skill = lab.synthesize([recording.demo], save=False)
    task = sl.Task(
        "invite",
        applet.name,
        lambda: ("Invite Di", {"name": "Di"}),
        lambda page: "Di" in str(page.call("applet_guests")),
    )
    assert lab.experiment(task, {"a": skill}, [5], client=client).wait().frame["success"].all()
    assert lab.dispatch(skill, [{"name": "Di"}], seed=5, client=client).wait().runs[0].ok
    with pytest.raises(sl.UsageError, match="Give a seed"):
        lab.dispatch(skill, [{"name": "Di"}], client=client)


def test_what_cannot_work_there_is_refused_at_once(lab, client, start_server):
    lock, task = threading.Lock(), ledger_task(Ledger(start_server).site)
    with pytest.raises(sl.UsageError, match="cannot be sent"):
        lab.experiment(task, {"a": lambda page: lock.locked()}, [1], client=client)
    agent = sl.Agent(StandIn(start_server, "openai", [finish()]).model)
    with pytest.raises(sl.UsageError, match="Approvals do not reach"):
        lab.experiment(task, {"a": agent}, [1], client=client)
