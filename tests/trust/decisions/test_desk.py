"""Requests, decisions and leases, in one process and in several."""

import asyncio
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from desks import Asker, write

import skilllab as sl
from skilllab.core.decision import Change
from skilllab.runtime.background import submit, wait
from skilllab.store import leases
from skilllab.trust import desk

OTHER_PROCESS = """
import sys
import skilllab as sl
from desks import Asker, write
from skilllab.runtime.background import wait

asker = Asker(sl.Lab(sys.argv[1]))
print("ready", flush=True)
input()
answers = [asker.ask(write(f"write {at}")) for at in range(int(sys.argv[2]))]
for answer in answers:
    answer.exception()
print(len(asker.done))
"""


@pytest.fixture
def other_processes(lab):
    """Starts processes that ask for their writes all at once."""
    started = []

    def start(*writes):
        for count in writes:
            command = [sys.executable, "-c", OTHER_PROCESS, lab.path, str(count)]
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
            started.append(subprocess.Popen(command, cwd=Path(__file__).parents[2], **pipes))
        assert all(process.stdout.readline() == "ready\n" for process in started)
        for process in started:
            print(file=process.stdin, flush=True)
        return started

    yield start
    for process in started:
        with process:
            process.kill()


def events(lab):
    return lab.decisions.log.select("event", "by").rows()


def test_a_write_happens_only_once_approved_and_all_of_it_is_logged(lab, asker):
    answer = asker.pending(request := write())
    assert (lab.decisions.pending, asker.done) == ([request], [])
    assert lab.approve(request).result == answer.result() == {"did": "ship(order=1)"}
    assert events(lab) == [
        ("asked", "agent"),
        ("approved", "python"),
        ("running", ""),
        ("done", ""),
    ]
    assert set(lab.decisions.log["digest"]) == {request.digest}


def test_the_reason_of_a_rejection_reaches_the_caller(lab, asker):
    answer = asker.pending(request := write())
    lab.reject(request.id, "That order is on hold")
    with pytest.raises(sl.StepError, match="That order is on hold") as raised:
        answer.result()
    with pytest.raises(sl.UsageError, match="already rejected"):
        lab.approve(request)
    assert (raised.value.code, asker.done) == ("rejected", [])


def test_a_call_that_waited_in_vain_gives_an_id_whose_result_comes_later(lab, asker, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(desk, "WAIT_SECONDS", 0.05)
        told = asker.ask(write()).result()
    assert (told["status"], asker.done) == ("pending", [])
    later = submit(lab._desk.wait(told["request_id"]))
    lab.approve(told["request_id"])
    assert later.result().answer["result"] == {"did": "ship(order=1)"}


def test_an_approval_is_used_once(lab, asker):
    request = asker.publish()
    with ThreadPoolExecutor(8) as threads:
        tries = [threads.submit(lab.approve, request) for _ in range(8)]
    assert sum(each.exception() is None for each in tries) == 1
    with pytest.raises(sl.UsageError, match="no unused approval"):
        wait(lab._desk.carry_out(request.id, lambda: asker._do(request)))
    assert asker.done == ["Publish a skill"]

    asker.pending(first := write())
    lab.approve(first)
    asker.pending(write())  # the same write again must ask again
    assert asker.done == ["Publish a skill", "ship(order=1)"]


def test_a_request_that_was_altered_is_not_the_one_that_is_approved(lab, asker):
    forged = asker.publish().model_copy(update={"title": "Something harmless"})
    with pytest.raises(sl.UsageError, match="not the request"):
        lab.approve(forged)
    assert asker.done == []


def test_a_request_to_publish_is_filed_once_and_outlives_the_lab(lab, asker):
    request = asker.publish()
    assert asker.publish() == request
    lab.close()
    with sl.Lab(lab.path) as reopened:
        assert Asker(reopened).lab.approve(reopened.decisions.next()).status == "done"


def test_a_handlers_failure_is_raised_and_spends_the_request(lab, asker):
    async def refuse(_):
        raise sl.UsageError("It was edited.")

    lab._desk.register("publish", refuse)
    with pytest.raises(sl.UsageError, match="It was edited"):
        lab.approve(request := asker.publish())
    assert (lab.decisions[request].status, lab.decisions.pending) == ("failed", [])


def test_approved_work_can_ask_again(lab):
    async def work():
        await lab._desk.permit(write("POST /orders"))
        return "sent"

    answer = submit(lab._desk.ask(write("click Save"), work))
    assert lab.approve(lab.decisions.next()).status == "running"
    lab.approve(lab.decisions.next())
    assert answer.result() == "sent"


def test_approving_waits_for_its_work_though_another_request_is_pending(lab, asker):
    submit(lab._desk.ask(slow := write(), lambda: asyncio.sleep(0.3)))
    lab.decisions.next()
    asker.pending(write())
    assert lab.approve(slow).status == "done"


def test_a_caller_that_gives_up_takes_its_request_back(lab, asker):
    asker.pending(request := write()).cancel()
    assert lab.decisions.wait(request).status == "withdrawn"


def test_closing_the_lab_in_the_middle_of_work_claims_no_success(lab):
    submit(lab._desk.ask(request := write(), asyncio.Event().wait))
    submit(lab._authority.approve(lab.decisions.next().id, "python"))
    wait(lab._desk.until(lambda: lab._desk.get(request.id), lambda now: now.status == "running"))
    lab.close()
    assert lab.decisions[request].reason == "It was stopped. It may be partly done."


def test_a_killed_process_leaves_nothing_to_approve(lab, other_processes):
    (process,) = other_processes(1)
    request = lab.decisions.next()
    process.kill()
    process.wait()
    with pytest.raises(sl.UsageError, match="process that held it has ended"):
        lab.approve(request)


def test_a_lease_covers_so_many_writes_of_one_run_on_one_site(lab, asker):
    asker.pending(first := write("1"))
    lab.lease(first, writes=3)
    asker.pending(write("another run", run="run-2"))
    asker.pending(write("another site", site="bank"))
    asker.pending(write("another kind", kind="delete"))
    asker.ask(write("2")).result()
    asker.ask(write("3")).result()
    asker.pending(write("4"))
    assert (asker.done, lab.decisions.leases) == (["1", "2", "3"], [])


@pytest.mark.parametrize("ending", ["revoked", "expired", "the run ends"])
def test_a_lease_ends(lab, asker, ending, monkeypatch):
    asker.pending(first := write("1"))
    lab.lease(first, writes=3, minutes=5)
    (lease,) = lab.decisions.leases
    if ending == "revoked":
        lab.decisions.revoke(lease)
    elif ending == "expired":
        later = time.time() + 301
        monkeypatch.setattr(leases.time, "time", lambda: later)
    else:
        wait(lab._desk.end_leases("run-1"))
    asker.pending(write("2"))
    assert asker.done == ["1"]


@pytest.mark.parametrize("granted", ["before", "while they wait"])
def test_fifty_writes_from_two_processes_spend_a_lease_of_three(lab, other_processes, granted):
    if granted == "before":
        lab._desk.leases.grant(write(), 3, 5, "python")
    processes = other_processes(25, 25)
    everything = wait(
        lab._desk.until(
            lambda: lab._desk.read(lab._desk.ledger.events),
            lambda log: sum(each.event == "asked" for each in log) == 50,
        )
    )
    if granted == "while they wait":
        lab.lease(everything[0].request, writes=3)
    assert len(lab.decisions.pending) == 47
    for request in lab.decisions.pending:
        lab.reject(request)
    assert sum(int(process.stdout.read()) for process in processes) == 3
    assert events(lab).count(("approved", "lease")) == 3


@pytest.mark.parametrize(
    "terms",
    [{"writes": 0}, {"writes": 2.5}, {"writes": 10**6}, {"minutes": 0}, {"minutes": float("nan")}],
)
def test_a_lease_has_bounds(lab, asker, terms):
    asker.pending(request := write())
    with pytest.raises(sl.UsageError, match="A lease"):
        lab.lease(request, **terms)
    assert lab.decisions.pending == [request]


def test_only_writes_are_leased(lab, asker):
    with pytest.raises(sl.UsageError, match="Only a run's writes"):
        lab.lease(asker.publish())


def test_a_flood_of_requests_is_refused_and_holds_nobody_else_up(lab, asker, monkeypatch):
    monkeypatch.setattr(desk, "PENDING_LIMIT", 2)
    for _ in range(2):
        asker.pending(write(caller="page"))
    assert asker.ask(write(caller="page")).exception().code == "limit"
    assert asker.ask(write(arguments={"text": "x" * 10**7})).exception().code == "limit"
    asker.pending(write(caller="agent"))


def test_hostile_text_is_stored_whole_and_shown_as_text(lab, asker):
    text = "<img src=x onerror=alert(1)>\u202e \ud83d"
    change = Change(record=text, field=text, before=None, after=[text, "x" * 50_000 + "the end"])
    asker.pending(request := write(text, arguments={text: text}, changes=(change,), notes=(text,)))
    card = request._repr_html_()
    assert "<img" not in card
    assert "\u202e" not in card
    assert "the end" in card
    assert card.encode()
    assert lab.approve(request).status == "done"


def test_misuse_is_explained(lab):
    with pytest.raises(sl.UsageError, match="No request has the id"):
        lab.approve("nonsense")
    with pytest.raises(sl.UsageError, match=r"lab\.decisions\.pending"):
        lab.approve(None)
    with pytest.raises(sl.UsageError, match="Nothing asked"):
        lab.decisions.next(timeout=0)
    assert lab.decisions.log.is_empty()
    (lab.path / "decisions.sqlite").write_text("not a database" * 100)
    with pytest.raises(sl.StoreError, match=r"decisions\.sqlite"):
        lab.approve("nonsense")
