"""What a tool has made. A client may redo its own, and replaces a person's only with leave."""

import difflib
from collections.abc import Callable, Iterable

from skilllab.core.applet import Applet
from skilllab.core.errors import UsageError
from skilllab.core.program.expressions import Input
from skilllab.core.program.steps import Act, CallTool
from skilllab.core.program.tree import flatten, walk
from skilllab.core.protocol import Protocol
from skilllab.core.skill import Skill
from skilllab.core.skill_md import slug
from skilllab.core.turn import Authorship, Tokens
from skilllab.runtime.background import wait
from skilllab.serve.client import Client
from skilllab.serve.consent import consented, frozen
from skilllab.serve.operation import FieldError, Reply, field

PROPOSED = "proposed"
"""The key in a protocol's header that keeps it from being a tool until a person agrees."""
NOTE = "Proposed through the lab's tools."
WRITTEN = "Its program was not learned from the demonstrations, but written for the client."


def is_draft(client: Client, skill: Skill) -> bool:
    """Whether a tool made it, and nobody has come to rely on it."""
    lab = client.lab
    if not is_noted(skill, NOTE):
        return False
    if not client.may_see(skill.start, skill.origins):
        return False
    is_used = any(skill.name in other.uses for other in lab.skills.values())
    if is_used or skill.name in client.publisher.publications:
        return False
    is_sandbox = wait(client.stage.site_of(skill.start)).sandbox
    return is_sandbox or not lab.workspace.runs.ids(skill=skill.name)


def is_noted(made: Skill | Applet, note: str) -> bool:
    return made.authorship is not None and note in made.authorship.notes


def written(client: Client, skill: Skill) -> Skill:
    """A client's own program. Masking knows a secret only whole, so nothing may be made of one."""
    handed: list[object] = []
    for step in flatten(skill.program.steps):
        if isinstance(step, CallTool):
            handed += step.arguments.values()
        elif isinstance(step, Act):
            handed.append(step.value)
    nodes = list(walk(skill.program))
    for name in skill.secrets:
        if nodes.count(Input(name=name)) > handed.count(Input(name=name)):
            raise UsageError(
                f"{name} is a secret. Use it only whole, as a tool's argument or a field's value."
            )
    return _noted(client, skill, WRITTEN)


def check_name(client: Client, name: str, noun: str) -> None:
    """A new thing must not take the name of one of another kind, which it would hide."""
    lab = client.lab
    shelves = {"skill": lab.skills, "protocol": lab.protocols, "applet": lab.applets}
    if name in shelves.pop(noun):
        return
    taken: dict[str, Iterable[str]] = dict(shelves)
    if noun == "applet":  # runs on that site would go to the applet
        taken["site"] = [each.start.site for each in lab.skills.values()]
    for other, names in taken.items():
        if slug(name) in map(slug, names):
            raise FieldError("name", f"one of the {other}s is named {name!r}. Choose another name.")


def keep_skill(client: Client, skill: Skill, show: Callable[[Skill], Reply]) -> Reply:
    check_name(client, skill.name, "skill")
    skill = _noted(client, skill, NOTE)

    def save() -> Reply:
        with field("name"):
            return show(client.lab.skills.save(skill))

    old = client.lab.skills.get(skill.name)
    if old is None or old.version == skill.version or is_draft(client, old):
        return save()
    now, new = frozen(client, old).text, frozen(client, skill).text
    return _replacing(client, save, f"the skill {skill.name}", now, new, skill.start.site)


def keep_protocol(client: Client, protocol: Protocol, show: Callable[[Protocol], Reply]) -> Reply:
    check_name(client, protocol.name, "protocol")
    protocols = client.lab.protocols
    old = protocols.get(protocol.name)
    if old is None or PROPOSED in old.extra:
        return show(protocols.save(protocol.model_copy(update={"extra": {PROPOSED: client.name}})))

    def save() -> Reply:
        return show(protocols.save(protocol))

    return _replacing(client, save, f"the protocol {old.name}", _text(old), _text(protocol))


def keep_applet(client: Client, applet: Applet, show: Callable[[Applet], Reply]) -> Reply:
    """The note names the version, so an edit by a person makes the applet theirs."""
    check_name(client, applet.name, "applet")
    client.lab._applet_publisher.hosting.check(applet)
    by = _author(client).model_copy(update={"notes": (NOTE, applet.version)})

    def save() -> Reply:
        return show(client.lab.revise_applet(applet, authorship=by))

    old = client.lab.applets.get(applet.name)
    if old is None or old.version == applet.version or is_noted(old, old.version):
        return save()
    title, diff = f"Revise the applet {old.name}", applet.edition.diff(old.edition)
    notes = ("The client may then go on revising it. Nothing that is published changes.",)
    return consented(
        client, save, kind="replace", title=title, site=old.name, notes=notes, diff=diff
    )


def publish_protocol(client: Client, protocol: Protocol) -> Reply:
    """Saves it as the card showed it, whatever a client has written since."""
    extra = {key: value for key, value in protocol.extra.items() if key != PROPOSED}

    def publish() -> Reply:
        client.lab.protocols.save(protocol.model_copy(update={"extra": extra}))
        return {"published": protocol.name}

    return consented(
        client,
        publish,
        kind="publish protocol",
        title=f"Publish the protocol {protocol.name}",
        notes=(f"Every client of this lab will be offered it as {protocol.tool_name}.",),
        diff=_diff("", _text(protocol)),
    )


def _author(client: Client) -> Authorship:
    return Authorship(model=f"An outside {client.name}", tokens=Tokens())


def _noted(client: Client, skill: Skill, note: str) -> Skill:
    by = skill.authorship or _author(client)
    return skill.changed(authorship=by.model_copy(update={"notes": (*by.notes, note)}))


def _replacing(
    client: Client, save: Callable[[], Reply], what: str, old: str, new: str, site: str = ""
) -> Reply:
    title = f"Replace {what}"
    return consented(client, save, kind="replace", title=title, site=site, diff=_diff(old, new))


def _text(protocol: Protocol) -> str:
    return f"{protocol.summary}\n\n{protocol.text}"


def _diff(old: str, new: str) -> str:
    lines = difflib.unified_diff(old.splitlines(), new.splitlines(), "now", "proposed", lineterm="")
    return "\n".join(lines)
