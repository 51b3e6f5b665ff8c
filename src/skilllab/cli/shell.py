"""What the commands share: options, output and exit codes."""

from __future__ import annotations

import json
import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from enum import IntEnum
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeAlias

import typer
from typer.core import TyperCommand

import skilllab as sl
from skilllab.core.errors import SkillLabError, UsageError

if TYPE_CHECKING:
    from skilllab.core.values import Json

WORKSPACE = Path("my-lab")
Workspace: TypeAlias = Annotated[
    Path,
    typer.Option("--workspace", "-w", envvar="SKILLLAB_WORKSPACE", help="The lab's folder."),
]
AsJson: TypeAlias = Annotated[
    bool, typer.Option("--json", help="Print one JSON object, and all else on standard error.")
]
Inputs: TypeAlias = Annotated[
    list[str] | None,
    typer.Option("--input", "-i", metavar="NAME=VALUE", help="One input. Repeat it for more."),
]
Login: TypeAlias = Annotated[str | None, typer.Option(help="The name of a saved login.")]
Seed: TypeAlias = Annotated[int | None, typer.Option(help="The seed of a site that takes one.")]


class Exit(IntEnum):
    DONE = 0
    FAILED = 1
    REFUSED = 2
    UNPROVED = 3
    INTERRUPTED = 130


class Command(TyperCommand):
    """With --json, words that cannot be parsed get a JSON object too."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        as_json = "--json" in args
        try:
            return super().parse_args(ctx, args)
        except typer.TyperException as error:
            if as_json:
                _say_refusal(error.format_message())
            raise


def reported(command: Callable[..., Exit | None]) -> Callable[..., None]:
    """Turns a command's outcome into an exit code, and its errors into a line."""

    @wraps(command)
    def run(**options: Any) -> None:
        before = signal.signal(signal.SIGTERM, signal.default_int_handler)
        try:
            code = command(**options) or Exit.DONE
        except (SkillLabError, KeyboardInterrupt) as error:
            code = Exit.REFUSED if isinstance(error, UsageError) else Exit.FAILED
            code = Exit.INTERRUPTED if isinstance(error, KeyboardInterrupt) else code
            message = str(error) or "Interrupted."
            typer.echo(printable(f"Error: {message}"), err=True)
            if options.get("as_json"):
                _say_refusal(message)
        finally:
            signal.signal(signal.SIGTERM, before)
        raise typer.Exit(code)

    return run


def say(as_json: bool, data: Json, *lines: str) -> None:
    from skilllab.serve.wire import sendable

    typer.echo(json.dumps(sendable(data)) if as_json else printable("\n".join(lines)))


def _say_refusal(message: str) -> None:
    say(True, {"ok": False, "error": {"message": message}})


def printable(text: str) -> str:
    """Text from a page must not steer the terminal."""
    return "".join(c if c.isprintable() or c in "\n\t\xa0" else repr(c)[1:-1] for c in text)


def existing(workspace: Path) -> sl.Lab:
    """A job that starts in the wrong folder must fail, not find an empty lab there."""
    if not (workspace.expanduser() / "workspace.json").exists():
        raise UsageError(f"There is no workspace at {workspace.absolute()}. Name one with -w.")
    return sl.Lab(workspace)


def named(pairs: list[str] | None) -> dict[str, str]:
    if bad := [pair for pair in pairs or () if "=" not in pair]:
        raise UsageError(f"{bad[0]!r} has no '='. Write it as in --input query=mug.")
    return dict(pair.split("=", 1) for pair in pairs or ())


def typed(pairs: list[str] | None) -> dict[str, Json]:
    """Where there is no schema to go by, a value is text unless it is exactly JSON."""

    def value(text: str) -> Json:
        try:
            return json.loads(text, parse_constant=str)
        except ValueError:
            return text

    return {name: value(text) for name, text in named(pairs).items()}


@contextmanager
def working(what: str) -> Iterator[None]:
    """A spinner in a terminal, and nothing in a log."""
    from rich.console import Console
    from rich.text import Text

    with Console(stderr=True).status(Text(printable(what))):
        yield
