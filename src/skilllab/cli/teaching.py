"""Commands that record, learn, list and verify."""

from __future__ import annotations

import json
import os
import sys
import threading
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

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
    say,
    typed,
    working,
)
from skilllab.core.errors import RecordingError, SetupError, UsageError

if TYPE_CHECKING:
    from skilllab.core.values import Json


def record(
    site: Annotated[str, typer.Argument(help="An address, or the name of a site.")],
    goal: Annotated[str, typer.Option(help="The task, in a sentence.")] = "",
    inputs: Inputs = None,
    name: Annotated[str | None, typer.Option(help="A name for the demonstration.")] = None,
    login: Login = None,
    seed: Seed = None,
    workspace: Workspace = WORKSPACE,
    as_json: AsJson = False,
) -> None:
    """Record a demonstration in a browser window.

    Do the task there, then close the window or press Enter here. Learn a skill from two or three
    with: skilllab skills NAME --from DEMO --from DEMO
    """
    from skilllab.runtime.background import wait

    given = typed(inputs)
    if sys.platform == "linux" and not os.environ.keys() & {"DISPLAY", "WAYLAND_DISPLAY"}:
        raise SetupError("There is no screen for a window. Record in a notebook: `skilllab lab`.")
    with sl.Lab(workspace) as lab, lab.open(site, seed=seed, login=login, headed=True) as page:
        recording = wait(page.session.start_recording(goal, given, name, "person"))
        typer.echo("Recording. Do the task, then close the window or press Enter.", err=True)
        _until_done(page)
        if not recording.steps:
            raise RecordingError("Nothing was done on the page, so nothing was saved.")
        demo = wait(page.session.stop_recording())
    steps = list(map(str, demo.steps))
    told = {"ok": True, "demo": demo.name, "steps": steps}
    say(as_json, told, f"Saved the demonstration {demo.name}:", *(f"  {step}" for step in steps))


def skills(
    name: Annotated[str | None, typer.Argument(help="The skill to show, or to learn.")] = None,
    demos: Annotated[
        list[str] | None,
        typer.Option("--from", metavar="DEMO", help="Learn it from this. Repeat it for more."),
    ] = None,
    workspace: Workspace = WORKSPACE,
    as_json: AsJson = False,
) -> None:
    """List the skills, show one, or learn one."""
    from skilllab.serve.operations.skills import get_skill, get_skill_markdown, list_skills

    if demos and not name:
        raise UsageError("Give the skill a name, as in: skilllab skills NAME --from DEMO")
    with existing(workspace) as lab:
        client = lab._client("user")
        if name is None:
            rows = list_skills.function(client, limit=sys.maxsize)["skills"]
            return say(as_json, {"ok": True, "skills": rows}, *_table(rows))
        if demos:
            with working(f"Learning {name}"):
                lab.synthesize(demos, name)
        page = get_skill_markdown.function(client, name)
        return say(
            as_json, {"ok": True} | get_skill.function(client, name) | page, page["markdown"]
        )


def verify(
    skill: Annotated[str, typer.Argument(help="The name of a skill or an applet.")],
    suite: Annotated[
        Path | None,
        typer.Option(exists=True, dir_okay=False, help="A JSON file of cases, kept as its suite."),
    ] = None,
    allow_writes: Annotated[
        bool, typer.Option("--allow-writes", help="Let the cases change a real site's data.")
    ] = False,
    workspace: Workspace = WORKSPACE,
    as_json: AsJson = False,
) -> Exit:
    """Check that a skill works, without writing to a real server.

    It tries the demonstrations, a case with no match, and the suite.
    It exits with 0 if the report passed, 1 if it failed, and 3 if it is unproved.
    """
    from skilllab.serve.operations.teaching import report_of

    cases = suite and _cases(suite)
    with existing(workspace) as lab, working(f"Verifying {skill}"):
        report = lab.verify(skill, cases, allow_writes=allow_writes)
    lines = (f"{report.name}: {report.status}", *(f"  {each}" for each in report.cases))
    say(as_json, {"ok": report.ok} | report_of(report), *lines, *report.notes)
    return {"passed": Exit.DONE, "failed": Exit.FAILED, "unproved": Exit.UNPROVED}[report.status]


def _until_done(page: sl.Page) -> None:
    entered = threading.Event()

    def listen() -> None:
        if sys.stdin.readline():
            entered.set()

    threading.Thread(target=listen, daemon=True).start()
    while not (page.session.closed or entered.wait(0.1)):
        pass


def _cases(path: Path) -> Json:
    from skilllab.store import files

    try:
        cases = json.loads(files.read(path))
    except (ValueError, RecursionError) as error:
        raise UsageError(f"{path} is not JSON: {error}.") from None
    if isinstance(cases, dict):  # as a workspace stores it
        cases.pop("format", None)
    return cases


def _table(rows: list[Json]) -> list[str]:
    if not rows:
        return ["There is no skill yet. See skilllab record --help, or skilllab load --help."]
    cells = [("NAME", "SITE", "RUNS OK", "PUBLISHED", "DESCRIPTION")] + [
        (
            row["name"],
            row["site"] or "(protocol)",
            f"{row['successes']}/{row['runs']}",
            "yes" if row["published"] else "no",
            " ".join(row["description"].split())[:70],
        )
        for row in rows
    ]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return ["  ".join(map(str.ljust, line, widths)).rstrip() for line in cells]
