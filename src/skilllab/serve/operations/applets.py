"""Writing applets: create, read, revise, test, and ask to publish."""

from functools import partial
from typing import Annotated, Literal, TypeAlias

from skilllab.applets.author import guide
from skilllab.core.applet import PARTS, Applet
from skilllab.core.values import Json
from skilllab.runtime.background import wait
from skilllab.serve.client import Client
from skilllab.serve.consent import filed
from skilllab.serve.operation import PAGE, Limit, Offset, Reply, field, paged, reads, writes
from skilllab.serve.operations.teaching import report_of
from skilllab.serve.proposals import keep_applet

Name: TypeAlias = Annotated[str, "A name from list_applets."]
Objects: TypeAlias = list[dict[str, Json]]
Part: TypeAlias = Literal["html", "css", "js", "logic", "actions", "state", "suite"]


@reads
def get_applet_guide(client: Client) -> Reply:
    """How to write an applet, a small app whose actions become tools. Read it before
    create_applet. Returns {guide}, with an example."""
    return {"guide": guide()}


@reads
def list_applets(client: Client, offset: Offset = 0, limit: Limit = PAGE) -> Reply:
    """Lists the workspace's applets. Returns each one's name, version and published version."""
    applets = list(client.lab.applets.values())
    return paged("applets", applets, offset, limit, lambda applet: _summary(client, applet))


@reads
def get_applet_source(client: Client, applet: Name, part: Part | None = None) -> Reply:
    """Reads the newest version of an applet, or of the example back-office. Returns its html, css,
    js, logic, actions, first state and suite, or one part."""
    found = _found(client, applet)
    source = found.model_dump(mode="json", include={*PARTS, "actions", "state"})
    source["suite"] = found.suite.model_dump(mode="json", exclude_defaults=True).get("cases", [])
    return _summary(client, found) | ({part: source[part]} if part else source)


@writes
def create_applet(
    client: Client,
    name: str,
    description: str = "",
    html: str = "",
    css: str = "",
    js: str = "",
    logic: str = "",
    actions: Objects | None = None,
    state: dict[str, Json] | None = None,
    suite: Objects | None = None,
) -> Reply:
    """Saves a draft applet, with fields as get_applet_guide says. An existing name is revised, as
    by revise_applet. Returns its name and version."""
    source = {"description": description, "html": html, "css": css, "js": js, "logic": logic}
    made = Applet(name, **source, **_given(actions=actions, state=state, suite=suite))
    return keep_applet(client, made, partial(_summary, client))


@writes
def revise_applet(
    client: Client,
    applet: Name,
    edits: Annotated[
        Objects | None, "Each {part, old, new}: old must stand once in html, css, js or logic."
    ] = None,
    replace: Annotated[
        dict[str, Json] | None, "Whole fields of create_applet, such as {logic, suite}."
    ] = None,
) -> Reply:
    """Saves a new draft version of an applet. Nothing published changes. Returns its version, or
    for a person's applet maybe {status: pending, request_id}."""
    found = _found(client, applet)
    with field("replace"):
        found = found.changed((), **replace or {})
    return keep_applet(client, found.changed(edits or ()), partial(_summary, client))


@writes
def run_applet_suite(client: Client, applet: Name) -> Reply:
    """Runs the newest version's suite in a browser, on a copy of its state. Returns status, each
    case with why it failed (errors give part:line:column), regressions and notes."""
    return report_of(client.lab.verify(_found(client, applet)))


@writes
def request_applet_publish(client: Client, applet: Name) -> Reply:
    """Asks a person to publish an applet whose run_applet_suite passed. Returns a
    request_id for await_action_decision."""
    edition = _found(client, applet).edition
    with field("applet"):
        request = wait(client.lab._applet_publisher.request(edition, client.name))
    return filed(client, request)


def _found(client: Client, name: str) -> Applet:
    with field("applet"):
        return client.lab._applet(name)


def _given(**fields: Json) -> dict[str, Json]:
    return {name: value for name, value in fields.items() if value is not None}


def _summary(client: Client, applet: Applet) -> Reply:
    live = client.lab._applet_publisher.publications.live(applet.name)
    return {
        "applet": applet.name,
        "description": applet.description,
        "version": applet.version,
        "published_version": live and live.version,
    }
