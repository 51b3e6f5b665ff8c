"""A run as a row of flat columns, a trace and a screenshot."""

import json
from pathlib import Path
from typing import Any, NamedTuple

from skilllab.core.experiment import batch_of, row_of
from skilllab.core.run import Run
from skilllab.store import files

KINDS = ("input", "output", "thinking", "cached")
OF_TRIAL = ("experiment", "task", "task_version", "arm", "arm_version", "given", "goal", "remark")
COLUMNS = {
    "id": "TEXT NOT NULL UNIQUE",
    **dict.fromkeys(("skill", "version", "site", "model", "error", "cause"), "TEXT"),
    **dict.fromkeys(("success", "crashed", "wrote", "seed", "repeat"), "INTEGER"),
    **dict.fromkeys(("step", "steps", "turns"), "INTEGER"),
    **dict.fromkeys(("tokens", *(f"{kind}_tokens" for kind in KINDS)), "INTEGER"),
    **dict.fromkeys(("started", "seconds", "model_seconds", "browser_seconds"), "REAL"),
    **dict.fromkeys((*OF_TRIAL, "message", "inputs", "output"), "TEXT"),
}
UNTIMED = ("outcome_unknown", "setup_error", "worker_lost")
"""The causes of runs that never began, or whose end nobody saw."""


class Packed(NamedTuple):
    fields: dict[str, Any]
    """By the names in `COLUMNS`. They overrule the trace, so a run is renamed here alone."""
    trace: str
    screenshot: bytes | None

    @property
    def place(self) -> tuple[str, str] | None:
        """The batch and row of an experiment's run."""
        if (experiment := self.fields.get("experiment")) is None:
            return None
        names = ("task", "task_version", "arm", "arm_version", "seed", "repeat")
        return batch_of(experiment), row_of(*map(self.fields.get, names))


def pack(run: Run) -> Packed:
    error, trial = run.error, run.trial
    trace = run.model_dump(mode="json", exclude={"screenshot"})
    cause = trial.cause if trial else error and error.code
    thinking = sum(turn.seconds for turn in run.turns)
    times = {
        "seconds": run.seconds,
        "model_seconds": thinking,
        "browser_seconds": max(run.seconds - thinking, 0),
    }
    fields = {
        **{name: trace[name] for name in ("id", "skill", "version", "site", "model")},
        "goal": _storable(run.goal),
        **{name: json.dumps(trace.pop(name)) for name in ("inputs", "output")},
        **{f"{kind}_tokens": getattr(run.tokens, kind) for kind in KINDS},
        **({} if cause in UNTIMED else times),
        "tokens": run.tokens.total,
        "seed": run.seed if abs(run.seed or 0) < 2**63 else None,  # the trace has any seed in full
        "started": run.started.timestamp(),
        "steps": len(run.steps),
        "turns": len(run.turns),
        "wrote": run.wrote,
        "success": trial.success if trial else run.ok,
        "crashed": bool(trial and trial.crashed),
        "cause": cause,
    }
    if error:
        fields |= {"error": error.code, "step": error.step, "message": _storable(error.message)}
    if trial:
        fields |= {name: _storable(getattr(trial, name)) for name in OF_TRIAL}
        fields["repeat"] = trial.repeat
    return Packed(fields, json.dumps(trace), run.screenshot)


def unpack(packed: Packed, path: Path) -> Run:
    """`path` is the file to blame if the run is malformed."""
    fields = packed.fields
    try:
        whole = json.loads(packed.trace) | {name: fields[name] for name in ("skill", "version")}
        whole |= {name: json.loads(fields[name]) for name in ("inputs", "output")}
        if whole.get("trial"):
            whole["trial"]["experiment"] = fields["experiment"]
    except (ValueError, TypeError) as error:
        raise files.refusal(path, f"At run {fields['id']}: {error}") from None
    return files.validate(Run, whole, path).model_copy(update={"screenshot": packed.screenshot})


def _storable(text: str) -> str:
    return text.encode(errors="replace").decode()
