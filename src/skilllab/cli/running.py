"""The command that runs a skill, once or over a table."""

import tempfile
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Any

import typer

from skilllab.cli.shell import (
    WORKSPACE,
    AsJson,
    Exit,
    Inputs,
    Login,
    Seed,
    Workspace,
    existing,
    named,
    say,
    typed,
    working,
)
from skilllab.core.errors import UsageError
from skilllab.core.values import Json, brief, digest
from skilllab.experiments import Results
from skilllab.experiments.rows import read_rows
from skilllab.lab import Lab
from skilllab.runtime.session import TIMEOUT_SECONDS
from skilllab.store import files

FAILURES_SHOWN = 20
TOLD = {"id", "inputs", "output", "error", "rollback", "seconds"}


def run(
    skill: Annotated[str, typer.Argument(help="A skill's name; or, with no table, a goal.")],
    table: Annotated[
        Path | None,
        typer.Argument(help="CSV, TSV, Excel, JSON Lines or Parquet, with a row for each run."),
    ] = None,
    inputs: Inputs = None,
    resume: Annotated[
        bool, typer.Option("--resume", help="Do only what this table's last batch left undone.")
    ] = False,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="Save the results as .csv, .tsv, .jsonl or .parquet."),
    ] = None,
    concurrency: Annotated[int, typer.Option(help="Runs at a time.")] = 4,
    timeout: Annotated[float, typer.Option(help="Seconds for each run.")] = TIMEOUT_SECONDS,
    login: Login = None,
    seed: Seed = None,
    workspace: Workspace = WORKSPACE,
    as_json: AsJson = False,
) -> Exit:
    """Run a skill headless: once, or for each row of a table.

    Each call is a new batch, which does every row, unless --resume is given. It exits with 0 only
    if every row succeeded. Give a secret as SKILLLAB_SECRET_<NAME> in the environment.
    """
    if table and inputs:
        raise UsageError("Give either a table or --input.")
    if resume and not table:
        raise UsageError("--resume is for a table. Give the same one as before.")
    if output:
        _check_output(output, table)
    settings: dict[str, Any] = {"timeout": timeout, "login": login, "seed": seed}
    with existing(workspace) as lab:
        if table:
            results, total, code = _batch(lab, skill, table, resume, concurrency, settings)
        else:
            with working(f"Running {skill}"):
                done = lab.run(skill, _inputs(lab, skill, inputs), **settings)
            results, total, code = Results(lab.workspace.runs, {0: done.id}), 1, Exit.DONE
        if output:
            results.save(output)
        is_ok = _report(results, total, as_json)
    return Exit.DONE if is_ok else code or Exit.FAILED


def _batch(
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


def _inputs(lab: Lab, skill: str, pairs: list[str] | None) -> dict[str, Json]:
    """Read as the cells of a table would be."""
    if skill not in lab.skills:
        return typed(pairs)
    import polars as pl

    from skilllab.experiments.tables import read_frame

    schema, given = lab.skills[skill].input_schema, named(pairs)
    if strangers := given.keys() - schema["properties"].keys():
        takes = ", ".join(schema["properties"]) or "none"
        raise UsageError(f"{skill} has no input {min(strangers)!r}. It takes: {takes}.")
    if lacking := set(schema["required"]) - {*given, *lab.skills[skill].secrets}:
        raise UsageError(f"{skill} needs an input. Give it as in --input {min(lacking)}=VALUE.")
    return next(iter(read_frame(pl.DataFrame([given]), schema, "--input")), {})


def _check_output(output: Path, table: Path | None) -> None:
    """A place or a name that will not do must be refused before anything is run."""
    import polars as pl

    from skilllab.experiments.tables import write_table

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


def _report(results: Results, total: int, as_json: bool) -> bool:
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
        lines.append(f"  row {row} {brief(run.inputs)}: {run.error}")
        lines += [f"    {run.rollback}"] * bool(run.rollback and run.rollback.sent)
    lines += [f"  and {len(failed) - FAILURES_SHOWN} more"] * (len(failed) > FAILURES_SHOWN)
    if total == good == 1:
        lines.append(brief(results.runs[0].output, 100_000))
    say(False, None, *lines)
    return good == total
