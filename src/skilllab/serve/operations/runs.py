"""Runs: stored ones, and those under way."""

from typing import Annotated, Literal, TypeAlias

from pydantic import Field

from skilllab.core.composing import Slot
from skilllab.core.demo import Step
from skilllab.core.run import Run
from skilllab.core.values import Json, brief
from skilllab.experiments import Results
from skilllab.serve.client import Client
from skilllab.serve.dispatches import Dispatch, Progress, Status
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
    if (dispatch := Dispatch(client.lab.workspace, run_id)).exists:
        return _told(client, run_id, dispatch.wait(seconds))
    if slot := _running_slot(client, run_id):
        with field("run_id"):
            if client.lab.composer.wait(slot, seconds) is None:
                latest = client.lab.composer[slot.number].message
                return _told(client, run_id, Progress(total=1, notes=(latest,) * bool(latest)))
    error = _ended(client, run_id).runs[0].error
    status: Status = "ok" if not error else "cancelled" if error.code == "stopped" else "failed"
    return _told(client, run_id, Progress(status=status, total=1, runs=(run_id,)))


@writes
def cancel_run(client: Client, run_id: RunId) -> Reply:
    """Cancels a dispatch. A composer's run is stopped; of a skill's rows, those under way finish.
    Returns {cancelled}, which is false if it had ended. wait_for_run then tells what was done."""
    if (dispatch := Dispatch(client.lab.workspace, run_id)).exists:
        return {"run_id": run_id, "cancelled": dispatch.cancel()}
    if slot := _running_slot(client, run_id):
        client.lab.composer.cancel(slot.number)
        return {"run_id": run_id, "cancelled": True}
    _ended(client, run_id)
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
    store, dispatch = client.lab.workspace.runs, Dispatch(client.lab.workspace, id)
    ids = dispatch.wait(0).runs if dispatch.exists else store.ids(id=id)
    return Results(store, dict(enumerate(ids)))


def _ended(client: Client, run_id: str) -> Results:
    if results := _of_dispatch(client, run_id):
        return results
    raise FieldError("run_id", f"no finished run has the id {run_id!r}. See wait_for_run.")


def _told(client: Client, run_id: str, progress: Progress) -> Reply:
    runs = [outcome_of(client.lab.workspace.runs.get(id)) for id in progress.runs[:PAGE]]
    counts = {"run_id": run_id, "finished": len(progress.runs), "runs": runs}
    return progress.model_dump(mode="json") | counts
