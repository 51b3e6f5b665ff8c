"""Runs: stored ones, and those under way."""

from contextlib import suppress
from typing import Annotated, Literal, TypeAlias

from pydantic import Field

from skilllab.core.composing import Slot
from skilllab.core.demo import Step
from skilllab.core.run import Run
from skilllab.core.values import Json, brief
from skilllab.experiments import Job, Results
from skilllab.experiments.job import JobTimeout
from skilllab.serve.client import Client
from skilllab.serve.operation import (
    PAGE,
    FieldError,
    Limit,
    Offset,
    Reply,
    field,
    paged,
    reads,
    writes,
)

LONGEST_WAIT = 45
RunId: TypeAlias = Annotated[str, "From a dispatch, or from list_runs."]
Seconds: TypeAlias = Annotated[float, Field(ge=0, le=LONGEST_WAIT)]
RESULT_LIMIT = 1500
OUTPUT_LIMIT = 50_000
"""In characters of JSON. What is longer comes as text that is cut short."""


@reads
def list_runs(
    client: Client,
    skill: str | None = None,
    outcome: Literal["ok", "failed"] | None = None,
    dispatch: Annotated[str | None, "The run_id that dispatch_skill gave."] = None,
    offset: Offset = 0,
    limit: Limit = PAGE,
) -> Reply:
    """Lists finished runs, newest first. Returns {runs: [{run_id, skill, site, goal, success,
    cause, seconds, tokens, started}], total, next_offset}."""
    results = client.lab.runs if dispatch is None else _of_dispatch(client, dispatch)
    success = None if outcome is None else outcome == "ok"
    return runs_of(_chosen(results, skill=skill, success=success), offset, limit)


@reads
def search_runs(
    client: Client,
    goal: Annotated[str, Field(min_length=1), "Words that must all occur."],
    offset: Offset = 0,
    limit: Limit = PAGE,
) -> Reply:
    """Finds finished runs by their goal, newest first. Returns {runs: [{run_id, skill, goal,
    success, cause}], total, next_offset}."""
    return runs_of(client.lab.runs.where(goal), offset, limit)


@reads
def get_run(client: Client, run_id: RunId, offset: Offset = 0, limit: Limit = PAGE) -> Reply:
    """Reads a finished run. Returns its skill, inputs, ok, output, error, seconds and tokens, and a
    page of its steps as {steps, total, next_offset}."""
    runs = _ended(client, run_id).runs
    if len(runs) > 1:
        raise FieldError("run_id", f"that dispatch made {len(runs)} runs. Find one with list_runs.")
    run = runs[0]
    about = run.model_dump(mode="json", include={"skill", "version", "site", "seed", "started"})
    spent = {"seconds": round(run.seconds, 3), "tokens": run.tokens.total}
    steps = paged("steps", run.steps, offset, limit, step_of)
    return outcome_of(run, OUTPUT_LIMIT) | about | spent | steps


@reads
def get_run_statistics(
    client: Client,
    by: Literal["skill", "version", "site", "experiment", "arm"] = "skill",
    skill: str | None = None,
    experiment: str | None = None,
    offset: Offset = 0,
    limit: Limit = PAGE,
) -> Reply:
    """Sums up finished runs. Returns {groups, total, next_offset}: for each group, its runs, its
    rate of success with a 95% interval, its latency and its tokens."""
    results = _chosen(client.lab.runs, skill=skill, experiment=experiment)
    return paged("groups", results.summary(by).to_dicts(), offset, limit, dict)


@reads
def wait_for_run(client: Client, run_id: RunId, seconds: Seconds = LONGEST_WAIT) -> Reply:
    """Waits for a dispatch to end. Returns {status: running, ok, failed or cancelled, finished,
    total, runs: [{run_id, inputs, ok, output, error}]}, with the first 20 runs. If it is still
    running, call again."""
    if job := client.jobs.get(run_id):
        with suppress(JobTimeout):
            job.wait(seconds)
        return _progress(job)
    if slot := _running_slot(client, run_id):
        with field("run_id"):
            if client.lab.composer.wait(slot, seconds) is None:
                return _under_way(client, slot)
    results = _ended(client, run_id)
    if results.runs[0].id != run_id:
        note = "Another process dispatched this, so there may be more runs to come."
        return _summed(run_id, results, "unknown") | {"notes": [note]}
    error = results.runs[0].error
    status = "ok" if not error else "cancelled" if error.code == "stopped" else "failed"
    return _summed(run_id, results, status)


@writes
def cancel_run(client: Client, run_id: RunId) -> Reply:
    """Cancels a dispatch. A composer's run is stopped; of a skill's rows, those under way finish.
    Returns {cancelled}, which is false if it had ended. wait_for_run then tells what was done."""
    if job := client.jobs.get(run_id):
        if was_running := not job.done:
            job.cancel()
        return {"run_id": run_id, "cancelled": was_running}
    if slot := _running_slot(client, run_id):
        client.lab.composer.cancel(slot.number)
        return {"run_id": run_id, "cancelled": True}
    if _ended(client, run_id).runs[0].id != run_id:
        raise FieldError("run_id", "another process dispatched this, and only that can cancel it.")
    return {"run_id": run_id, "cancelled": False}


def runs_of(results: Results, offset: int, limit: int) -> Reply:
    rows = iter(results.page(offset, limit))

    def outline(_: int) -> Reply:
        row = next(rows)
        return {"run_id": row.pop("id")} | {k: v for k, v in row.items() if v is not None}

    return paged("runs", range(len(results)), offset, limit, outline)


def outcome_of(run: Run, limit: int = RESULT_LIMIT) -> Reply:
    told = run.model_dump(mode="json", include={"inputs", "error", "rollback"}, exclude_none=True)
    return {"run_id": run.id, "ok": run.ok, "output": _within(run.output, limit)} | told


def step_of(step: Step) -> Reply:
    if step.kind == "call":
        result = _within(step.result, RESULT_LIMIT)
        told = {"tool": step.tool, "arguments": step.arguments, "result": result}
    else:
        told = {"action": str(step)}
    return told | ({"error": step.error} if step.error else {})


def _within(data: Json, limit: int) -> Json:
    text = brief(data, limit)
    return text if text.endswith("…") else data


def _chosen(results: Results, **columns: Json) -> Results:
    return results.where(**{name: value for name, value in columns.items() if value is not None})


def _running_slot(client: Client, run_id: str) -> Slot | None:
    return next((s for s in client.lab.composer.slots if s.busy and s.run == run_id), None)


def _of_dispatch(client: Client, id: str) -> Results:
    if job := client.jobs.get(id):
        return job.results
    store = client.lab.workspace.runs
    return Results(store, dict(enumerate(store.ids(id=id) or store.ids(job=id))))


def _ended(client: Client, run_id: str) -> Results:
    if results := _of_dispatch(client, run_id):
        return results
    raise FieldError("run_id", f"no finished run has the id {run_id!r}. See wait_for_run.")


def _under_way(client: Client, slot: Slot) -> Reply:
    latest = client.lab.composer[slot.number].message
    counts = {"finished": 0, "total": 1, "runs": [], "notes": [latest] * bool(latest)}
    return {"status": "running", "run_id": slot.run, **counts}


def _progress(job: Job) -> Reply:
    is_done, results = job.done, job.results
    if not is_done:
        status = "running"
    elif job.failures or job.crashes:
        status = "failed"
    else:
        status = "ok" if len(results) == job.total else "cancelled"
    counts = {"total": job.total, "failed": job.failures + job.crashes, "notes": job.notes}
    return _summed(job.id, results, status) | counts


def _summed(run_id: str, results: Results, status: str) -> Reply:
    counts = {"finished": len(results), "total": len(results)}
    runs = list(map(outcome_of, results.runs[:PAGE]))
    return {"status": status, "run_id": run_id, **counts, "runs": runs}
