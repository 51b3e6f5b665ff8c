"""The lab as a whole, the console, and a person's decisions."""

from typing import Annotated, Literal

from pydantic import Field

from skilllab.runtime.background import wait
from skilllab.serve import bulletin
from skilllab.serve.client import Client
from skilllab.serve.operation import Reply, field, reads, writes
from skilllab.serve.operations.runs import LONGEST_WAIT, Seconds
from skilllab.sites import Bundled


@reads
def get_status(client: Client) -> Reply:
    """Describes this skilllab workspace. Returns its name, its sites, how many skills, protocols,
    demonstrations, saved agents and runs it has, the published skills, the composer's model, and
    how many requests wait for a person."""
    lab = client.lab
    return {
        "workspace": lab.path.name,
        "sites": [*Bundled().names, *lab.workspace.sites, *lab.applets],
        "skills": len(lab.skills),
        "protocols": len(lab.protocols),
        "demonstrations": len(lab.demos),
        "saved_agents": len(lab.goals),
        "runs": len(lab.workspace.runs),
        "published": [each.skill.name for each in client.publisher.live()],
        "model": lab.composer.model,
        "pending_requests": len(wait(client.desk.pending())),
    }


@writes
def go_to_view(
    client: Client, view: Literal["library", "runs", "composer", "decisions", "tools"]
) -> Reply:
    """Turns any open skilllab console to a view, for the person who watches. Returns {view}."""
    bulletin.post(client.lab.workspace, "view", view, client.name)
    return {"view": view}


@writes
def show_notice(client: Client, text: Annotated[str, Field(min_length=1, max_length=500)]) -> Reply:
    """Shows a line of plain text, marked as yours, in any open skilllab console. Returns {text}."""
    bulletin.post(client.lab.workspace, "notice", text, client.name)
    return {"text": text}


@reads
def await_action_decision(
    client: Client,
    request_id: Annotated[str, "From a reply whose status is pending."],
    seconds: Seconds = LONGEST_WAIT,
) -> Reply:
    """Waits for a person to decide on a request. Returns {status: done, result}; {status: rejected,
    failed or withdrawn, reason}; or {status: pending}, and then call it again."""
    with field("request_id"):
        return wait(client.desk.wait(request_id, seconds)).answer
