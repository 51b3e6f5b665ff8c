"""The library of skills and protocols."""

from functools import partial
from pathlib import PurePath
from typing import Annotated, Literal, TypeAlias

from pydantic import Field

from skilllab.core.protocol import Protocol
from skilllab.core.skill import Skill
from skilllab.core.values import Json
from skilllab.runtime.background import wait
from skilllab.runtime.session import TIMEOUT_SECONDS
from skilllab.serve.catalog import skill_page
from skilllab.serve.client import Client
from skilllab.serve.consent import consented, dispatched, frozen, whereabouts
from skilllab.serve.dispatches import Dispatch
from skilllab.serve.operation import (
    PAGE,
    FieldError,
    Limit,
    Name,
    Offset,
    Reply,
    check_inputs,
    field,
    paged,
    reads,
    writes,
)
from skilllab.serve.proposals import PROPOSED, keep_protocol, keep_skill, written
from skilllab.sharing.library import Library, Offer
from skilllab.store import protocols, skill_md
from skilllab.store.shelf import missing

SkillName: TypeAlias = Annotated[str, "A name from list_skills."]
MAX_ROWS = 500
"""A person must be able to read them on a card."""


@reads
def list_skills(
    client: Client, site: str | None = None, offset: Offset = 0, limit: Limit = PAGE
) -> Reply:
    """Lists the lab's skills (programs that do a task on a website) and protocols (procedures in
    words). Returns {skills: [{name, kind, description, site, published, runs, successes}], total,
    next_offset}."""
    offers = Library(client.lab.workspace).entries()
    return _listing(client, [each for each in offers if site in (None, each.site)], offset, limit)


@reads
def search_skills(
    client: Client,
    query: Annotated[str, Field(min_length=1), "Words for the task."],
    offset: Offset = 0,
    limit: Limit = PAGE,
) -> Reply:
    """Finds skills and protocols by the words in their name, description and site, best first.
    Returns {skills: [{name, kind, description, site, published}], total, next_offset}."""
    words = [word for word in query.split() if len(word) > 2] or query.split()
    scored = [
        (score, offer)
        for offer in Library(client.lab.workspace).entries()
        if (score := sum(map(offer.fits, words)))
    ]
    scored.sort(key=lambda pair: -pair[0])
    return _listing(client, [offer for _, offer in scored], offset, limit)


@reads
def get_skill(
    client: Client,
    skill: SkillName,
    program: Annotated[bool, "Include the program as JSON."] = False,
) -> Reply:
    """Reads one skill. Returns its description, site, version, input_schema, steps in words, open
    questions, demos, and the tool that it is published as. For a protocol, returns its text."""
    found = stored(client, skill)
    if isinstance(found, Protocol):
        return protocol_of(found)
    source = {"program": found.program.model_dump(mode="json")} if program else {}
    return skill_of(client, found) | source


@reads
def get_skill_markdown(client: Client, skill: SkillName) -> Reply:
    """Reads the SKILL.md of a skill or protocol, which is enough to do its task by hand. Returns
    {name, markdown}."""
    found = stored(client, skill)
    if isinstance(found, Skill):
        return {"name": found.name, "markdown": skill_page(client.lab.workspace, found.name)}
    return {"name": found.name, "markdown": protocols.pack(found)[skill_md.FILE].decode()}


@writes
def create_skill(
    client: Client,
    name: Name,
    text: Annotated[
        str,
        Field(min_length=1, max_length=100_000),
        "A protocol's procedure or whole SKILL.md; or a program's task, with inputs in {braces}.",
    ],
    description: Annotated[str, Field(max_length=1024), "When to use it."] = "",
    kind: Literal["protocol", "program"] = "protocol",
    site: Annotated[str | None, "For a program."] = None,
) -> Reply:
    """Makes an unpublished skill from text: a protocol, kept as written, or an unverified program,
    which the composer's model drafts for a site. Returns it as get_skill does, or {status:
    pending, request_id} if that replaces a person's or opens a real site."""
    lab = client.lab
    if kind == "protocol":
        return keep_protocol(client, _protocol(name, text, description), protocol_of)
    if site is None:
        raise FieldError("site", "a program needs one. get_status lists the sites.")
    with field("site"):
        place = wait(client.stage.site(site))
    with field("kind"):
        model = lab.composer.model_client()

    def draft() -> Reply:
        with lab.open(site) as page:
            drafted = lab.draft(text, page, name, model=model, save=False)
        drafted = drafted.changed(description=description or drafted.description)
        return keep_skill(client, written(client, drafted), partial(skill_of, client))

    if place.sandbox:
        return draft()
    notes = (f"It opens {place.url} and shows the page to {model.name}.", text)
    title = f"Draft the skill {name}"
    return consented(client, draft, kind="draft", title=title, site=place.name, notes=notes)


@writes
def dispatch_skill(
    client: Client,
    skill: SkillName,
    inputs: Annotated[dict[str, Json] | None, "For one run; see its input_schema."] = None,
    rows: Annotated[
        list[dict[str, Json]] | None, Field(min_length=1, max_length=MAX_ROWS), "For many runs."
    ] = None,
    seed: int | None = None,
    key: Annotated[str | None, "A new key repeats rows that were done on a real site."] = None,
) -> Reply:
    """Starts a skill in a fresh page for each set of inputs. Returns {status: running, run_id} for
    wait_for_run. On a real site a person must approve: then it may return {status: pending,
    request_id}."""
    found = program_named(client, skill)
    if inputs is not None and rows is not None:
        raise FieldError("rows", "give either inputs or rows.")
    table, schema = rows or [inputs or {}], frozen(client, found).tool.input_schema
    for at, row in enumerate(table):
        check_inputs(schema, row, f"rows.{at}." if rows else "inputs.")
    order = wait(client.stage.order(found.start, TIMEOUT_SECONDS, seed, None, None, None))

    def start() -> Reply:
        job = client.lab.dispatch(found, table, seed=seed, key=key, progress=False)
        Dispatch(client.lab.workspace, job.id).follow(job)
        return {"status": "running", "run_id": job.id, "total": job.total}

    return dispatched(
        client,
        start,
        found,
        sandbox=order.site.sandbox,
        title=f"Run {found.name}{f' {len(table)} times' * (len(table) > 1)}",
        notes=whereabouts(order.url, order.login),
        arguments={f"run {at}": row for at, row in enumerate(table, 1)} if rows else table[0],
    )


@writes
def delete_skill(client: Client, skill: SkillName) -> Reply:
    """Asks a person to delete a skill or protocol with all its versions, and to revoke its tool.
    Returns {deleted}, or {status: pending, request_id}."""
    lab, found = client.lab, stored(client, skill)

    def delete() -> Reply:
        if isinstance(found, Protocol):
            lab.protocols.delete(found.name)
        else:
            wait(client.publisher.revoke(found.name, client.name))
            lab.skills.delete(found.name)
        return {"deleted": found.name}

    if isinstance(found, Protocol):
        title, site, about = f"Delete the protocol {found.name}", "", found.summary
    else:
        title, site, about = f"Delete the skill {found.name}", found.start.site, found.description
    notes = ("Every version goes, and any published tool with it. This cannot be undone.", about)
    return consented(client, delete, kind="delete", title=title, site=site, notes=notes)


def stored(client: Client, name: str) -> Skill | Protocol:
    lab = client.lab
    with field("skill"):
        if name not in lab.skills and name in lab.protocols and not client.page:
            return lab.protocols[name]
        if (skill := lab.skills.get(name)) and client.may_see(skill.start, skill.origins):
            return skill
        visible = [s.name for s in lab.skills.values() if client.may_see(s.start, s.origins)]
        raise missing("skill", name, visible)


def program_named(client: Client, name: str) -> Skill:
    if isinstance(found := stored(client, name), Protocol):
        raise FieldError("skill", f"{name} is a protocol: words to follow, with no program.")
    return found


def skill_of(client: Client, skill: Skill) -> Reply:
    live = {each.skill.name: each for each in client.publisher.live()}.get(skill.name)
    return {
        "name": skill.name,
        "kind": "program",
        "description": skill.description,
        "site": skill.start.site,
        "version": skill.version,
        "read_only": skill.read_only,
        "unverified": skill.unverified,
        "input_schema": frozen(client, skill).tool.input_schema,
        "steps": skill.step_lines(),
        "questions": [
            each.model_dump(include={"id", "text", "choices"}) for each in skill.questions
        ],
        "demos": client.lab.demos.names_of(skill.demos),
        "published": live and {"tool": live.tool.name, "version": live.skill.version},
    }


def protocol_of(protocol: Protocol) -> Reply:
    return {
        "name": protocol.name,
        "kind": "protocol",
        "description": protocol.summary,
        "text": protocol.text,
        "published": None if PROPOSED in protocol.extra else {"tool": protocol.tool_name},
    }


def _listing(client: Client, offers: list[Offer], offset: int, limit: int) -> Reply:
    live = {each.skill.name for each in client.publisher.live()}

    def outline(offer: Offer) -> Reply:
        is_published = (
            offer.name in live
            if offer.site
            else PROPOSED not in client.lab.protocols[offer.name].extra
        )
        kind = "program" if offer.site else "protocol"
        told = offer.model_dump(include={"name", "description", "site", "runs", "successes"})
        return told | {"kind": kind, "published": is_published}

    return paged("skills", offers, offset, limit, outline)


def _protocol(name: str, text: str, description: str) -> Protocol:
    if skill_md.FRONTMATTER.match(text):
        with field("text"):
            page = protocols.unpack({skill_md.FILE: text.encode()}, PurePath())
        text, description = page.text, description or page.summary
    if not text.strip():
        raise FieldError("text", "it is blank.")
    with field("name"):
        return Protocol(name, description.strip() or text.strip().splitlines()[0][:200], text)
