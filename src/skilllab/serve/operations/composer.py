"""The composer's four slots."""

from collections.abc import Callable
from typing import Annotated, Literal, TypeAlias

from pydantic import Field

from skilllab.core.composing import Plan, Slot
from skilllab.core.values import Json
from skilllab.serve.client import Client
from skilllab.serve.consent import consented, dispatched, whereabouts
from skilllab.serve.operation import FieldError, Reply, field, reads, writes
from skilllab.serve.operations.runs import LONGEST_WAIT, Seconds, wait_for_run

Number: TypeAlias = Literal[1, 2, 3, 4]
Goal: TypeAlias = Annotated[str, Field(min_length=1), "The task, in a sentence."]
SiteName: TypeAlias = Annotated[str | None, "Needed if no skill fits the goal."]


@reads
def get_composer(client: Client) -> Reply:
    """Reads the composer, whose four slots each hold a goal to plan and run. Returns {model, slots:
    [{slot, state, goal, run_id, message}]}."""
    composer = client.lab.composer
    return {"model": composer.model, "slots": list(map(_slot_of, composer.slots))}


@writes
def set_slot_goal(
    client: Client,
    slot: Number,
    goal: Goal,
    site: SiteName = None,
    skill: Annotated[str | None, "Use this skill, whatever the goal's wording."] = None,
    inputs: dict[str, Json] | None = None,
) -> Reply:
    """Gives a composer slot its goal, and runs nothing. Returns {slot, state, goal}. Go on with
    plan_slot or dispatch_slot."""
    composer = client.lab.composer
    if composer[slot].busy:
        raise FieldError("slot", f"slot {slot} is busy. Wait, cancel its run, or take another.")
    if skill is not None:
        with field("skill"):
            skill = client.lab.skills[skill].name
    with field("goal"):
        return _slot_of(composer.set(slot, goal, site=site, skill=skill, inputs=inputs))


@writes
def plan_slot(client: Client, slot: Number) -> Reply:
    """Plans a composer slot's goal, and runs nothing: the skill that fits, or else steps that the
    model proposes. Returns {kind, by, site, sandbox, inputs, steps}, or {status: pending,
    request_id} if a real site must be opened."""
    composer = client.lab.composer
    with field("slot"):
        plan = composer.plan(slot, propose=False)
    if plan.kind == "skill":
        return _plan_of(plan)

    def propose() -> Reply:
        if composer[slot].brief != plan.brief:
            raise FieldError("slot", "its goal has changed since this was asked. Plan it again.")
        return _plan_of(composer.plan(slot))

    notes = (f"The page is shown to {plan.by}, and nothing is done on it.",)
    return _for_agent(client, propose, plan, f"Plan: {plan.brief.goal}", notes)


@reads
def get_slot_plan(client: Client, slot: Number) -> Reply:
    """Previews the plan that plan_slot made for a composer slot. Returns {kind, by, site, sandbox,
    inputs, steps}."""
    if (plan := client.lab.composer[slot].plan) is None:
        raise FieldError("slot", f"slot {slot} has no plan. Call plan_slot first.")
    return _plan_of(plan)


@writes
def dispatch_slot(client: Client, slot: Number) -> Reply:
    """Starts a composer slot's goal, as it was planned if it was. Returns {status: running, run_id}
    for wait_for_run. On a real site a person must approve: then it may return {status: pending,
    request_id}."""
    composer = client.lab.composer
    now = composer[slot]
    if now.state == "running":
        return _started(now)
    with field("slot"):
        previewed = now.plan if now.state == "planned" else None
        plan = previewed or composer.plan(slot, propose=False)
    return start_plan(client, plan, slot)


@writes
def run_goal(
    client: Client, goal: Goal, site: SiteName = None, seconds: Seconds = LONGEST_WAIT
) -> Reply:
    """Goes from a goal to its result in one call: plans it, runs it in a free composer slot, and
    waits. Returns {status, run_id, runs: [{ok, output, error}]}. On a real site a person must
    approve: it returns {status: pending, request_id}, or {status: running, run_id}."""
    with field("goal"):
        plan = client.lab.composer.prepare(goal, site=site)
    started = start_plan(client, plan)
    if started["status"] == "pending" or not plan.sandbox:  # the time went on the decision
        return started
    return wait_for_run.function(client, started["run_id"], seconds)


def start_plan(client: Client, plan: Plan, slot: int | None = None) -> Reply:
    """A card shows all that a skill will do. What an agent will write, only its later cards can."""
    composer = client.lab.composer
    title = f"Run {plan.by}{plan.brief.goal and f': {plan.brief.goal}'}"

    def start() -> Reply:
        asker = client.name if plan.kind == "agent" else None
        return _started(composer.start(plan, slot, asker=asker))

    if plan.kind == "agent":
        notes = ("You will be asked again before each write.", *plan.steps)
        return _for_agent(client, start, plan, title, notes)
    skill = client.lab.skills[plan.by]
    return dispatched(
        client,
        start,
        skill,
        sandbox=plan.sandbox,
        title=title,
        notes=whereabouts(plan.address, plan.brief.login or skill.start.login),
        arguments=plan.inputs,
    )


def _for_agent(
    client: Client, work: Callable[[], Reply], plan: Plan, title: str, notes: tuple[str, ...]
) -> Reply:
    if plan.sandbox:
        return work()
    return consented(
        client,
        work,
        kind="dispatch",
        title=title,
        site=plan.site,
        notes=(*whereabouts(plan.address, plan.brief.login), *notes),
        arguments=plan.inputs,
    )


def _started(slot: Slot) -> Reply:
    return {"status": "running", "run_id": slot.run, "slot": slot.number}


def _slot_of(slot: Slot) -> Reply:
    asked = slot.brief.model_dump(include={"goal", "skill", "site", "inputs"}) if slot.brief else {}
    told = asked | {"run_id": slot.run, "message": slot.message}
    return {"slot": slot.number, "state": slot.state} | {k: v for k, v in told.items() if v}


def _plan_of(plan: Plan) -> Reply:
    return plan.model_dump(include={"kind", "by", "site", "sandbox", "inputs", "steps"})
