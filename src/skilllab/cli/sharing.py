"""Commands that write and read datasets."""

from pathlib import Path
from typing import Annotated

import typer

import skilllab as sl
from skilllab.cli.shell import (
    WORKSPACE,
    AsJson,
    Inputs,
    Login,
    Workspace,
    existing,
    say,
    typed,
    working,
)
from skilllab.core.errors import UsageError

Names = Annotated[list[str] | None, typer.Option(help="Only this one. Repeat it for more.")]


def export(
    path: Annotated[Path, typer.Argument(help="A folder, or a name that ends in .zip.")],
    skill: Names = None,
    experiment: Names = None,
    runs: Annotated[bool, typer.Option(help="Include the runs.")] = True,
    private: Annotated[
        bool, typer.Option("--private", help="Include what signed-in pages showed.")
    ] = False,
    license: Annotated[str, typer.Option(help="Such as CC-BY-4.0.")] = "UNLICENSED",
    title: Annotated[str, typer.Option(help="For the dataset's card.")] = "",
    workspace: Workspace = WORKSPACE,
    as_json: AsJson = False,
) -> None:
    """Write skills, demonstrations and runs as a dataset. Secrets and logins never leave."""
    with existing(workspace) as lab, working(f"Exporting to {path}"):
        exported = lab.export(
            path,
            skills=skill or None,
            experiments=experiment or None,
            runs=runs,
            private=private,
            license=license,
            title=title,
        )
    say(as_json, {"ok": True} | exported.to_json(), repr(exported)[1:-1])


def load(
    source: Annotated[str, typer.Argument(help="A path or an address.")],
    skill: Names = None,
    replay: Annotated[
        bool,
        typer.Option("--replay", help="Do a Chrome recording's steps, for real, and save them."),
    ] = False,
    site: Annotated[str | None, typer.Option(help="Replay it on this site instead.")] = None,
    inputs: Inputs = None,
    login: Login = None,
    workspace: Workspace = WORKSPACE,
    as_json: AsJson = False,
) -> None:
    """Load a dataset, a SKILL.md or a Chrome recording.

    It adds all or nothing, and overwrites nothing. Skills arrive unpublished and unverified.
    """
    if not replay and (site or inputs or login):
        raise UsageError("--site, --input and --login go with --replay.")
    with sl.Lab(workspace) as lab:
        if replay:
            with working(f"Replaying {source}"):
                demo = lab.replay(source, site, inputs=typed(inputs), login=login)
            told = {"ok": True, "demos": [demo.name]}
            return say(as_json, told, f"Saved the demonstration {demo.name}.")
        with working(f"Loading {source}"):
            loaded = lab.load(source, skills=skill or None)
    unsaved = ["A recording is saved only once it has run: add --replay."] * bool(loaded.recordings)
    return say(as_json, {"ok": True} | loaded.to_json(), repr(loaded)[1:-1], *unsaved)
