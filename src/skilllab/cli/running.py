"""The command that runs a skill, once or over a table."""

from pathlib import Path
from typing import Annotated, Any

import typer

import skilllab as sl
from skilllab.cli.shell import (
    WORKSPACE,
    AsJson,
    Exit,
    Inputs,
    Login,
    Seed,
    Workspace,
    existing,
    working,
)
from skilllab.core.errors import UsageError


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
    timeout: Annotated[float | None, typer.Option(help="Seconds for each run.")] = None,
    login: Login = None,
    seed: Seed = None,
    workspace: Workspace = WORKSPACE,
    as_json: AsJson = False,
) -> Exit:
    """Run a skill headless: once, or for each row of a table.

    Each call is a new batch, which does every row, unless --resume is given. It exits with 0 only
    if every row succeeded. Give a secret as SKILLLAB_SECRET_<NAME> in the environment.
    """
    from skilllab.cli.batches import check_output, inputs_for, report, run_table
    from skilllab.runtime.session import TIMEOUT_SECONDS

    if table and inputs:
        raise UsageError("Give either a table or --input.")
    if resume and not table:
        raise UsageError("--resume is for a table. Give the same one as before.")
    if output:
        check_output(output, table)
    timeout = TIMEOUT_SECONDS if timeout is None else timeout
    settings: dict[str, Any] = {"timeout": timeout, "login": login, "seed": seed}
    with existing(workspace) as lab:
        if table:
            results, total, code = run_table(lab, skill, table, resume, concurrency, settings)
        else:
            with working(f"Running {skill}"):
                done = lab.run(skill, inputs_for(lab, skill, inputs), **settings)
            results, total, code = sl.Results(lab.workspace.runs, {0: done.id}), 1, Exit.DONE
        if output:
            results.save(output)
        is_ok = report(results, total, as_json)
    return Exit.DONE if is_ok else code or Exit.FAILED
