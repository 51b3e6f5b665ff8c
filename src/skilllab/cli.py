"""The `skilllab` command."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from skilllab.browser.install import install_chromium
from skilllab.core.errors import SkillLabError

app = typer.Typer(
    help="Show a web task, get a checked skill, run it headless.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)


@app.command()
def setup(
    headed: Annotated[
        bool, typer.Option("--headed", help="Get a full Chromium, which can open a window.")
    ] = False,
) -> None:
    """Find Chromium, or install it."""
    with _plain_errors():
        typer.echo(f"Chromium is ready: {install_chromium(headed)}")


@app.command()
def demo(
    folder: Annotated[Path, typer.Argument(help="The workspace to fill.")] = Path("demo-lab"),
) -> None:
    """Teach a skill on the bundled shop, run it headless, and save the chart."""
    from skilllab.demo import run

    with _plain_errors():
        run(folder)


@contextmanager
def _plain_errors() -> Iterator[None]:
    try:
        yield
    except SkillLabError as error:
        typer.echo(f"Error: {error}", err=True)
        raise typer.Exit(1) from None
