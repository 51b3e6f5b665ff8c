"""Commands for getting started."""

import os
import shutil
import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated

import typer

from skilllab.cli.shell import AsJson, say

PACKAGE = Path(__file__).parents[1]
FIRST_LESSON = Path("notebooks/01-quickstart.ipynb")


def setup(
    headed: Annotated[
        bool, typer.Option("--headed", help="Get a full Chromium, which can open a window.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Find Chromium, or install it."""
    from skilllab.browser.install import install_chromium

    found = install_chromium(headed)
    say(as_json, {"ok": True, "chromium": str(found)}, f"Chromium is ready: {found}")


def lab(
    context: typer.Context,
    folder: Annotated[Path, typer.Option(help="Where JupyterLab starts.")] = Path(),
) -> None:
    """Open JupyterLab on the tutorials.

    They are copied into skilllab-tutorials/, and your changes there are kept. The address is on
    localhost, where passkeys work. Other options, such as --no-browser or --port, go to JupyterLab.
    """
    from skilllab.store import files

    folder = folder.expanduser().resolve()
    with files.accessing(folder):
        lesson = (_tutorials_in(folder) / FIRST_LESSON).relative_to(folder)
        os.chdir(folder)
    options = [
        "--ip=localhost",
        f"--LabApp.default_url=/lab/tree/{lesson.as_posix()}",
        "--ServerApp.use_redirect_file=False",
        *["--allow-root"] * (os.geteuid() == 0),
    ]
    given = {argument.partition("=")[0] for argument in context.args}
    options = [option for option in options if option.partition("=")[0] not in given]
    os.execv(sys.executable, [sys.executable, "-m", "jupyterlab", *options, *context.args])


def demo(
    folder: Annotated[Path, typer.Argument(help="The workspace to fill.")] = Path("demo-lab"),
    as_json: AsJson = False,
) -> None:
    """Teach a skill on the bundled shop, run it, and plot it."""
    from skilllab.demo import run

    with redirect_stdout(sys.stderr if as_json else sys.stdout):
        outcome = run(folder)
    if as_json:
        say(as_json, {"ok": True} | outcome)


def _tutorials_in(folder: Path) -> Path:
    """A wheel has them in the package, and a checkout beside src/."""
    source = PACKAGE / "tutorials" if (PACKAGE / "tutorials").exists() else PACKAGE.parents[1]
    if source == folder:
        return source

    def copy_if_new(original: str, copy: str) -> None:
        if not Path(copy).exists():
            shutil.copyfile(original, copy)

    target = folder / "skilllab-tutorials"
    left_out = shutil.ignore_patterns(".*", "__pycache__", "*-lab", "conftest.py")
    for part in ("notebooks", "datasets"):
        shutil.copytree(
            source / part,
            target / part,
            ignore=left_out,
            copy_function=copy_if_new,
            dirs_exist_ok=True,
        )
    return target
