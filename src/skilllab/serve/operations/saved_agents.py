"""Saved agents: goals that are kept under a name, with their skill or their agent's settings."""

from typing import Annotated, Literal, TypeAlias

from skilllab.core.composing import SavedGoal
from skilllab.serve.client import Client
from skilllab.serve.consent import consented
from skilllab.serve.operation import PAGE, Limit, Offset, Reply, field, paged, reads, writes
from skilllab.serve.operations.composer import start_plan
from skilllab.serve.operations.runs import runs_of

AgentName: TypeAlias = Annotated[str, "A name from list_agents."]
RECENT = 5


@reads
def list_agents(
    client: Client,
    status: Literal["active", "archived", "all"] = "active",
    offset: Offset = 0,
    limit: Limit = PAGE,
) -> Reply:
    """Lists saved agents: goals that a person has kept, to be run again. Returns {agents: [{name,
    goal, skill, archived, runs, successes, last_run}], total, next_offset}."""
    rows = client.lab.goals.overview()
    wanted = [row for row in rows if status in ("all", "archived" if row["archived"] else "active")]
    return paged("agents", wanted, offset, limit, dict)


@reads
def get_agent(client: Client, agent: AgentName) -> Reply:
    """Reads a saved agent. Returns its goal, site, skill, inputs and settings, and its latest runs
    as {runs, total}."""
    saved = _saved(client, agent)
    brief, recent = saved.brief, runs_of(client.lab.goals.results(saved.name), 0, RECENT)
    shown = {"ui", "tools", "skills", "instructions", "max_steps", "max_tokens"}
    return {
        "name": saved.name,
        "archived": saved.archived,
        **brief.model_dump(include={"goal", "site", "skill", "inputs", "seed"}),
        "settings": brief.agent and brief.agent.model_dump(include=shown),
        "runs": recent["runs"],
        "total": recent["total"],
    }


@reads
def get_agents_overview(client: Client) -> Reply:
    """Sums up all saved agents. Returns how many are active and archived, their runs and successes,
    and the names of those that are running, never ran, or failed last time."""
    lab = client.lab
    rows = lab.goals.overview()
    active = [row for row in rows if not row["archived"]]
    ran = [row for row in active if row["last_run"]]
    briefs = [slot.brief for slot in lab.composer.slots if slot.busy and slot.brief]
    return {
        "active": len(active),
        "archived": len(rows) - len(active),
        "runs": sum(row["runs"] for row in rows),
        "successes": sum(row["successes"] for row in rows),
        "running": [brief.saved_as for brief in briefs if brief.saved_as],
        "never_ran": [row["name"] for row in active if not row["last_run"]],
        "failed_last": [r["name"] for r in ran if not lab.workspace.runs.get(r["last_run"]).ok],
    }


@writes
def dispatch_agent(client: Client, agent: AgentName) -> Reply:
    """Starts a saved agent in a free composer slot. Returns {status: running, run_id} for
    wait_for_run. On a real site a person must approve: then it may return {status: pending,
    request_id}."""
    with field("agent"):
        plan = client.lab.goals.plan(agent)
    return start_plan(client, plan)


@writes
def archive_agent(
    client: Client, agent: AgentName, archived: Annotated[bool, "False brings it back."] = True
) -> Reply:
    """Puts a saved agent aside: it keeps its runs, and cannot be run. Returns {name, archived}."""
    saved = client.lab.goals.archive(_saved(client, agent).name, archived)
    return {"name": saved.name, "archived": saved.archived}


@writes
def delete_agent(client: Client, agent: AgentName) -> Reply:
    """Asks a person to delete a saved agent. Its runs stay. Returns {deleted}, or {status: pending,
    request_id}."""
    saved = _saved(client, agent)

    def delete() -> Reply:
        client.lab.goals.delete(saved.name)
        return {"deleted": saved.name}

    notes = ("This cannot be undone. Its runs stay.", saved.brief.goal or str(saved.brief.skill))
    title = f"Delete the saved agent {saved.name}"
    return consented(client, delete, kind="delete", title=title, notes=notes)


def _saved(client: Client, name: str) -> SavedGoal:
    with field("agent"):
        return client.lab.goals[name]
