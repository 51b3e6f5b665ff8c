"""What the composer shows and does."""

import asyncio
import json
import time
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from skilllab.core.composing import AgentSettings, Brief, Plan, Slot
from skilllab.core.errors import UsageError
from skilllab.core.values import Json
from skilllab.experiments.composer import Composer
from skilllab.runtime.background import wait
from skilllab.sites import Bundled
from skilllab.views.polling import Polled
from skilllab.widgets import wording
from skilllab.widgets.cards import jpeg_url, run_card

if TYPE_CHECKING:
    from skilllab.widgets.panel import Panel

LIBRARY_SECONDS = 2
"""Skills, sites and saved goals are listed this often, and after each action."""
AGENT = "agent"
SKILL = "skill:"


class ComposerView(Polled):
    """Its buttons act as the user. A face that an agent may control overrides them."""

    def __init__(self, composer: Composer) -> None:
        super().__init__(
            *(self.set, self.clear, self.plan, self.dispatch, self.dispatch_all, self.cancel),
            *(self.picture, self.open_run, self.save, self.load, self.run_saved),
            *(self.archive, self.delete),
        )
        self.composer = composer
        self._library: Json = None
        self._listed = 0.0

    async def topics(self) -> dict[str, Json]:
        return await asyncio.to_thread(self._topics)

    async def set(self, number: int, form: dict[str, str]) -> None:
        await self._do(self._set, number, form)

    async def clear(self, number: int) -> None:
        await self._do(self.composer.clear, number)

    async def plan(self, number: int) -> None:
        await self._do(self.composer.plan, number)

    async def dispatch(self, number: int) -> None:
        await self._do(self.composer.dispatch, number)

    async def dispatch_all(self) -> None:
        if not any(slot.waiting for slot in await asyncio.to_thread(tuple, self.composer)):
            raise UsageError("No slot has a goal that is waiting to run.")
        await self._do(self.composer.dispatch_all)

    async def cancel(self, number: int) -> None:
        await self._do(self.composer.cancel, number)

    async def picture(self, number: int) -> str | None:
        jpeg = await asyncio.to_thread(self.composer.picture, number)
        return jpeg_url(jpeg) if jpeg else None

    async def open_run(self, id: str) -> str:
        return await asyncio.to_thread(lambda: run_card(self.composer.workspace.runs.get(id)))

    async def save(self, number: int, name: str) -> None:
        await self._do(self.composer.save, number, name)

    async def load(self, name: str) -> None:
        await self._do(self.composer.load, name)

    async def run_saved(self, name: str) -> None:
        plan = await asyncio.to_thread(self.composer.goals.plan, name)
        await self._do(self.composer.start, plan)

    async def archive(self, name: str, archived: bool) -> None:
        await self._do(self.composer.goals.archive, name, archived)

    async def delete(self, name: str) -> None:
        await self._do(self.composer.goals.delete, name)

    async def _do(self, work: Callable[..., object], *given: Any, **named: Any) -> None:
        try:
            await asyncio.to_thread(work, *given, **named)
        finally:
            self._listed = 0
            await self._publish()

    def _set(self, number: int, form: dict[str, str]) -> None:
        """An agent that was set from Python keeps its settings."""
        before = self.composer[number].brief or Brief()
        if form == _form(before):
            return
        if not (form["goal"].strip() or form["by"].startswith(SKILL)):
            self.composer.clear(number)
            return
        self.composer.set(
            number,
            form["goal"],
            skill=form["by"].removeprefix(SKILL) if form["by"].startswith(SKILL) else None,
            agent=dict(before.agent or AgentSettings()) if form["by"] == AGENT else None,
            inputs=_read(
                form["inputs"], dict, 'Give the inputs as JSON, such as {"query": "mug"}.'
            ),
            site=form["site"].strip() or None,
            seed=_read(form["seed"], int, "The seed must be a whole number."),
            login=form["login"].strip() or None,
        )

    def _topics(self) -> dict[str, Json]:
        composer = self.composer
        if time.monotonic() - self._listed > LIBRARY_SECONDS:
            self._listed = time.monotonic()
            self._library = {
                "model": composer.model,
                "skills": list(composer.workspace.skills),
                "sites": [*Bundled().names, *composer.workspace.sites],
                "goals": composer.goals.overview(),
            }
        return {"slots": [*map(_slot, composer.slots)], "shelf": self._library}


def composer_panel(view: ComposerView) -> "Panel":
    from skilllab.widgets.panel import Panel

    panel = Panel(
        "composer", lambda: repr(view.composer), ["slots", "shelf"], ["board", "composer"]
    )
    wait(view.attach(panel))
    return panel


def _read(text: str, kind: type, remedy: str) -> Json:
    if not text.strip():
        return None
    with suppress(ValueError, RecursionError):
        if type(value := json.loads(text)) is kind:
            return value
    raise UsageError(remedy)


def _slot(slot: Slot) -> Json:
    brief = slot.brief or Brief()
    return {
        "number": slot.number,
        "state": slot.state,
        "busy": slot.busy,
        "message": slot.message,
        "spans": wording.spans(slot.message),
        "run": slot.run,
        "name": brief.saved_as,
        "plan": slot.plan and _plan(slot.plan),
        "form": _form(brief),
    }


def _form(brief: Brief) -> dict[str, str]:
    return {
        "goal": brief.goal,
        "by": SKILL + brief.skill if brief.skill else AGENT if brief.agent else "",
        "inputs": json.dumps(brief.inputs, ensure_ascii=False) if brief.inputs else "",
        "site": brief.site or "",
        "seed": "" if brief.seed is None else str(brief.seed),
        "login": brief.login or "",
    }


def _plan(plan: Plan) -> Json:
    return {
        "kind": plan.kind,
        "by": plan.by,
        "site": plan.site,
        "badge": "sandbox" if plan.sandbox else "read-only" if plan.read_only else "real site",
        "inputs": [[name, json.dumps(v, ensure_ascii=False)] for name, v in plan.inputs.items()],
        "steps": [wording.spans(step) for step in plan.steps],
        "cost": wording.counted(plan.tokens.total, "token") if plan.tokens.total else "",
    }
