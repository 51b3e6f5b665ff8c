"""The work of `skilllab run`: reading its inputs, resuming a table, and saying how it went."""

import tempfile
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import polars as pl
import typer

from skilllab.cli.shell import Exit, named, say, typed
from skilllab.core.errors import UsageError
from skilllab.core.values import Json, brief, digest
from skilllab.experiments import Results
from skilllab.experiments.rows import read_rows
from skilllab.experiments.tables import read_frame, write_table
from skilllab.lab import Lab
from skilllab.store import files

FAILURES_SHOWN = 20
TOLD = {"id", "inputs", "output", "error", "rollback", "seconds"}


def run_table(
    lab: Lab, name: str, table: Path, resume: bool, concurrency: int, settings: dict[str, Any]
) -> tuple[Results, int, Exit]:
    skill = lab.skills[name]
    rows = read_rows(table, skill.input_schema)
    which = [skill.name, str(table.expanduser().resolve()), settings["login"], settings["seed"]]
    last = lab.path / "batches" / f"{digest(which)}.json"
    if resume and not last.exists():
        raise UsageError(
            f"{skill.name} has no earlier batch of {table} with this login and seed. "
            "Leave out --resume to start one."
        )
    key = files.read_fields(last).get("key") if resume else datetime.now(UTC).isoformat()
    job = lab.dispatch(skill, rows, concurrency=concurrency, key=str(key), **settings)
    files.write(last, files.encode({"key": key}))  # a call that was refused leaves the old one
    try:
        return job.wait(), job.total, Exit.DONE
    except KeyboardInterrupt:
        typer.echo("Letting the runs under way finish. Go on later with --resume.", err=True)
        job.cancel()
        return job.wait(), job.total, Exit.INTERRUPTED


def inputs_for(lab: Lab, skill: str, pairs: list[str] | None) -> dict[str, Json]:
    """Read as the cells of a table would be."""
    if skill not in lab.skills:
        return typed(pairs)
    schema, given = lab.skills[skill].input_schema, named(pairs)
    if strangers := given.keys() - schema["properties"].keys():
        takes = ", ".join(schema["properties"]) or "none"
        raise UsageError(f"{skill} has no input {min(strangers)!r}. It takes: {takes}.")
    if lacking := set(schema["required"]) - {*given, *lab.skills[skill].secrets}:
        raise UsageError(f"{skill} needs an input. Give it as in --input {min(lacking)}=VALUE.")
    return next(iter(read_frame(pl.DataFrame([given]), schema, "--input")), {})


def check_output(output: Path, table: Path | None) -> None:
    """A place or a name that will not do must be refused before anything is run."""
    output = output.expanduser().resolve()
    if output.is_dir() or (table and output == table.expanduser().resolve()):
        raise UsageError("--output would overwrite the table or a folder. Give another name.")
    nearest = next(folder for folder in output.parents if folder.exists())
    try:
        with tempfile.TemporaryDirectory(dir=nearest) as folder:
            write_table(pl.DataFrame(), Path(folder, output.name))
    except OSError as error:
        raise UsageError(f"--output cannot be written in {nearest}: {error.strerror}.") from None
    except UsageError as error:
        raise UsageError(str(error).removeprefix(f"{folder}/")) from None


def report(results: Results, total: int, as_json: bool) -> bool:
    """Says how the runs went, and whether all succeeded."""
    frame = results.frame
    failed = frame.filter(~frame["success"].fill_null(False)).select("row", "id").rows()
    good, left = len(frame) - len(failed), total - len(frame)
    if as_json:
        runs = [
            {"row": row, "ok": run.ok} | run.model_dump(mode="json", include=TOLD)
            for row, run in zip(frame["row"], results.runs, strict=True)
        ]
        counts = {"total": total, "succeeded": good, "failed": len(failed), "not_run": left}
        say(True, {"ok": good == total, **counts, "notes": results.notes, "runs": runs})
        return good == total
    lines = [f"{good} of {total} ok" + f", {left} not run" * bool(left)]
    for row, id in failed[:FAILURES_SHOWN]:
        run = results.runs[id]
        lines.append(f"  row {row} of the results, {brief(run.inputs)}: {run.error}")
        lines += [f"    {run.rollback}"] * bool(run.rollback and run.rollback.sent)
    lines += [f"  and {len(failed) - FAILURES_SHOWN} more"] * (len(failed) > FAILURES_SHOWN)
    if total == good == 1:
        lines.append(brief(results.runs[0].output, 100_000))
    say(False, None, *lines)
    return good == total
