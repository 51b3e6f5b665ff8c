"""The `skilllab` command. The lab is imported only once a command runs, so help is quick."""

import typer

from skilllab.cli import running, serving, sharing, starting, teaching
from skilllab.cli.shell import Command, reported

app = typer.Typer(
    help="Show a web task, get a checked skill, run it headless.",
    epilog="Exit codes: 0 done; 1 failed; 2 refused as written, with nothing run; 3 unproved; "
    "130 interrupted.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)

for command in (
    *(starting.setup, starting.lab, starting.demo, teaching.record, teaching.skills),
    *(running.run, teaching.verify, sharing.export, sharing.load),
    *(serving.serve, serving.mcp, serving.reset_passkey),
):
    passing_on = {"allow_extra_args": True, "ignore_unknown_options": True}
    settings = passing_on if command is starting.lab else {}
    app.command(cls=Command, context_settings=settings)(reported(command))
