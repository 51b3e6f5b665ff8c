"""Commands that offer the lab to agents, and the way back in for a person."""

import sys
import time
import webbrowser
from contextlib import suppress
from typing import Annotated

import typer

import skilllab as sl
from skilllab.cli.shell import WORKSPACE, AsJson, Workspace, existing, printable, say
from skilllab.core.errors import UsageError


def serve(
    port: Annotated[int | None, typer.Option(help="By default, any free one.")] = None,
    browse: Annotated[bool, typer.Option("--open", help="Open it in your browser.")] = False,
    workspace: Workspace = WORKSPACE,
    as_json: AsJson = False,
) -> None:
    """Serve the console on localhost, until Ctrl+C.

    It shows the library, runs, composer and decisions, and offers the lab as WebMCP tools.
    """
    with sl.Lab(workspace) as lab, suppress(KeyboardInterrupt):
        url = lab.serve(port).url
        say(as_json, {"ok": True, "url": url}, f"The console of {lab.path.name} is at {url}")
        if browse:
            webbrowser.open(url)
        while True:
            time.sleep(3600)


def mcp(workspace: Workspace = WORKSPACE) -> None:
    """Serve the lab's tools and skills over MCP, on stdio.

    For Gemini CLI: gemini mcp add skilllab skilllab mcp --workspace /path/to/my-lab
    """
    with sl.Lab(workspace) as lab, suppress(KeyboardInterrupt):
        lab.serve_mcp()


def reset_passkey(workspace: Workspace = WORKSPACE) -> None:
    """Forget the enrolled passkeys, after losing one.

    It needs a terminal, asks you to confirm, and is written to the audit log.
    """
    from skilllab.trust.passkeys import reset_passkeys

    with existing(workspace) as lab:
        if not lab.decisions.passkeys:
            return typer.echo(f"{lab.path.name} has no passkey.")
        if not sys.stdin.isatty():
            raise UsageError("Passkeys are reset by a person, in a terminal. Run this in one.")
        typer.echo("Until another passkey is enrolled, a notebook's button will approve.")
        if typer.prompt(f"Type the workspace's name, {lab.path.name}, to go on") != lab.path.name:
            raise UsageError("That is not its name. Nothing was changed.")
        names = ", ".join(reset_passkeys(lab.workspace))
    return typer.echo(printable(f"Forgot: {names}. Enrol another in a notebook: lab.decisions"))
