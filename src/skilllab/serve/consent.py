"""Work that a tool asks for, and that waits for a person."""

from collections.abc import Callable
from typing import Any

from skilllab.core.decision import Request
from skilllab.core.errors import UsageError
from skilllab.core.skill import Skill
from skilllab.runtime.background import wait
from skilllab.serve.client import Client
from skilllab.serve.operation import Reply
from skilllab.serve.wire import on_own_thread, sendable
from skilllab.trust.skills.frozen import Frozen


def consented(client: Client, work: Callable[[], Reply], **card: Any) -> Reply:
    """Shows a card with these fields of a `Request`, and does the work once it is approved."""
    page = client.page.id if client.page else None
    request = Request(caller=client.name, page=page, **card)
    ask, until = (client.desk.ask, client.wait) if client.waits else (client.desk.leave, wait)
    reply: Reply = until(ask(request, lambda: on_own_thread(lambda: sendable(work()))))
    return reply


def filed(client: Client, request: Request) -> Reply:
    """Where a request that is already at the desk stands."""
    return wait(client.desk.get(request.id)).answer


def frozen(client: Client, skill: Skill) -> Frozen:
    return Frozen.of(skill, client.lab.skills, navigates=False)


def dispatched(
    client: Client,
    work: Callable[[], Reply],
    skill: Skill,
    *,
    sandbox: bool,
    title: str,
    notes: tuple[str, ...],
    arguments: Reply,
) -> Reply:
    """Starts a skill's runs: at once if nothing real is touched, or else once a person agrees."""
    shown = frozen(client, skill)
    if sandbox and not shown.powers:
        return work()

    def as_shown() -> Reply:
        if frozen(client, client.lab.skills[skill.name]) != shown:
            raise UsageError(f"{skill.name} has changed since this was asked. Dispatch it again.")
        return work()

    effect = "It only reads." if skill.read_only else "It will write, and will not ask again."
    doubt = ("No demonstration bears this skill out.",) * skill.unverified
    return consented(
        client,
        as_shown,
        kind="dispatch",
        title=title,
        site=skill.start.site,
        arguments=arguments,
        notes=(effect, *doubt, *shown.powers, *notes, *steps_of(shown)),
    )


def steps_of(shown: Frozen) -> list[str]:
    """Lines for a card."""
    return ["\n".join((f"{each.name}:", *each.step_lines())) for each in shown.all]


def whereabouts(address: str | None, login: str | None) -> tuple[str, ...]:
    """Lines for a card."""
    return (f"It starts at {address}.",) * bool(address) + (
        f"It is signed in with the login {login!r}.",
    ) * bool(login)
