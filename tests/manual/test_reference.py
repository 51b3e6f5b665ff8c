"""What the manual says of names, commands and other pages, against the real ones."""

import inspect
import json
import re
import shlex
from typing import get_args

import pytest
import typer
from manual.pages import DOCS, ROOT, blocks, prose
from tutorials import TUTORIALS

import skilllab as sl
from skilllab.cli import app
from skilllab.controls import Keyboard, Mouse
from skilllab.core.errors import Code
from skilllab.recording import Recording
from skilllab.serve.operations import OPERATIONS
from skilllab.views.decisions import Decisions

PAGES = [*DOCS, *sorted(ROOT.glob("*.md"))]
COMMANDS = typer.main.get_command(app).commands
WHOLE = {
    "sl.tasks": sl.tasks,
    "sl": sl,
    "lab.decisions": Decisions,
    "lab": sl.Lab,
    "page.mouse": Mouse,
    "page.keyboard": Keyboard,
    "page": sl.Page,
    "rec": Recording,
}
"""Those of which api.md lists every member."""
VALUES = [sl.Demo, sl.Skill, sl.Run, sl.Job, sl.Results, sl.Report, sl.Request, sl.Decision]
VALUES += [sl.Tool, sl.Call, sl.Action, sl.Protocol, sl.Task]
OWNERS = WHOLE | {kind.__name__.lower(): kind for kind in VALUES}
INTERNAL = {"lab.workspace", "page.session"}


def members(owner):
    """The public names of a module or a class, with those that its instances are given."""
    if inspect.ismodule(owner):
        return set(owner.__all__)
    source = "".join(
        inspect.getsource(kind) for kind in owner.__mro__ if kind.__module__.startswith("skilllab")
    )
    declared = [name for kind in owner.__mro__ for name in inspect.get_annotations(kind)]
    names = [*dir(owner), *declared, *re.findall(r"self\.(\w+)(?=[\w\s.,:|\[\]]* = )", source)]
    return {name for name in names if not name.startswith("_")}


def signature(function):
    if inspect.isclass(function):  # Pydantic changes a class's own signature on first use
        function = function.__new__ if function is sl.Lab else function.__init__
    parameters = [
        each.replace(annotation=each.empty)
        for each in inspect.signature(function).parameters.values()
        if each.name not in ("self", "cls")
    ]
    return str(inspect.Signature(parameters)).replace("'", '"')


def test_the_api_page_has_every_public_name_as_it_is():
    listed = set()
    spans = re.findall(r"`([a-z_.]+)\.(\w+)(\(.*?\))?`", prose(ROOT / "docs/api.md"))
    for owner, name, arguments in [span for span in spans if span[0] in OWNERS]:
        listed.add(f"{owner}.{name}")
        assert name in members(OWNERS[owner]), f"There is no {owner}.{name}."
        found = getattr(OWNERS[owner], name, None)
        if arguments or inspect.isfunction(found):
            assert f"{name}{arguments}" == f"{name}{signature(found)}"
    public = {f"{owner}.{name}" for owner in WHOLE for name in members(WHOLE[owner])}
    assert public - listed - INTERNAL - set(WHOLE) == set()


def test_every_error_code_is_explained():
    assert set(get_args(Code)) <= set(re.findall(r"`(\w+)`", prose(ROOT / "docs/errors.md")))


def test_every_tool_is_listed_with_its_arguments():
    rows = re.findall(r"^\|.*?\| (`.+?`) \|(.*)\|$", prose(ROOT / "docs/operations.md"), re.M)
    listed = {}
    for tools, words in rows:
        arguments = re.findall(r"`(\w+\??)`", words.replace("*paged*", "`offset?` `limit?`"))
        listed |= {tool: set(arguments) for tool in re.findall(r"`(\w+)`", tools)}
    schemas = {name: operation.input_schema for name, operation in OPERATIONS.items()}
    assert listed == {
        tool: {name + "?" * (name not in each.get("required", ())) for name in each["properties"]}
        for tool, each in schemas.items()
    }


def test_every_command_is_listed_with_options_that_it_has():
    rows = dict(
        re.findall(r"^\| `(?!skilllab)([a-z-]+)(.*?)` \|", prose(ROOT / "docs/cli.md"), re.M)
    )
    assert set(rows) == set(COMMANDS)
    for name, usage in rows.items():
        options = {option for parameter in COMMANDS[name].params for option in parameter.opts}
        assert set(re.findall(r"(?<!\w)-[\w-]+", usage)) <= options, name


def command_lines(page):
    shell = "\n".join(each.text for each in blocks(page) if each.language in ("sh", "cron"))
    return [*shell.splitlines(), *re.findall(r"`([^`\n]+)`", prose(page))]


def test_every_command_line_is_one_that_exists():
    targets = re.findall(r"^(\w+):", (ROOT / "Makefile").read_text(), re.M)
    lines = "\n".join(line for page in PAGES for line in command_lines(page))
    assert set(re.findall(r"^make (\w+)", lines, re.M)) <= set(targets)
    for script in re.findall(r"^(?:\S*/)?python ((?:benchmarks|datasets|tests)/\S+)", lines, re.M):
        assert (ROOT / script).exists()
    calls = re.findall(r"(?:^|bin/)skilllab ([a-z-]+)([^\[\n]*)$", lines, re.M)
    assert calls
    for name, words in calls:
        command, arguments = COMMANDS[name], shlex.split(words, comments=True)
        if arguments:  # without any, the text only names the command
            command.make_context(name, arguments)


def anchors(page):
    headings = re.findall(r"^#+ (.+)$", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def words_of(path):
    if path.suffix == ".md":
        return prose(path)
    cells = json.loads(path.read_text("utf-8"))["cells"]
    return "\n".join("".join(cell["source"]) for cell in cells if cell["cell_type"] == "markdown")


@pytest.mark.parametrize("path", [*PAGES, *TUTORIALS], ids=lambda path: path.stem)
def test_links_lead_somewhere(path):
    for link in re.findall(r"\]\((?!https?:)(.+?)\)", words_of(path)):
        file, _, anchor = link.partition("#")
        target = path.parent / file if file else path
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


def test_the_readme_leads_to_every_page():
    linked = re.findall(r"\(docs/([\w-]+\.md)", prose(ROOT / "README.md"))
    assert {page.name for page in DOCS} == set(linked)
