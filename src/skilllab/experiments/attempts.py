"""Runs that neither a skill nor an agent decides: a literal replay, and the user's function."""

import asyncio
import copy
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from pydantic_core import to_jsonable_python

from skilllab.browser.signal import Signal
from skilllab.core.action import Action
from skilllab.core.demo import Demo, secret_mark
from skilllab.core.errors import SetupError, StepError, StoreError
from skilllab.core.run import Run
from skilllab.core.screen import Snapshot
from skilllab.core.screen.labels import called
from skilllab.core.screen.naming import closest, missing, usable
from skilllab.core.screen.tree import Node
from skilllab.core.tool import Caller
from skilllab.core.turn import Tokens, Turn
from skilllab.core.values import Json
from skilllab.experiments.callbacks import Callback, explained
from skilllab.runtime.attempt import Attempt
from skilllab.runtime.bounds import Bounds
from skilllab.runtime.order import Order
from skilllab.runtime.secrets import secret_arguments
from skilllab.runtime.session import Session
from skilllab.runtime.world import LiveWorld


class LiteralReplay(Attempt):
    """Repeats a demonstration: the same arguments, and the elements of the same names."""

    def __init__(self, order: Order, demo: Demo) -> None:
        super().__init__(order, demo.name, demo.id, {}, demo.secrets, demo.origins)
        self._demo = demo

    @property
    def input_schema(self) -> dict[str, Json]:
        return {}

    async def perform(self, session: Session) -> Json:
        world, output = self.world("skill", self.order.timeout), None
        await self.arrive(world)
        for at, step in enumerate(self._demo.steps):
            if step.error:
                continue
            if step.kind == "call":
                output = await world.call(step.tool, self._revealed(step.arguments))
            else:
                await world.do(partial(self._again, step, at))
        return output

    def _again(self, action: Action, at: int, page: Snapshot) -> Action:
        scenes = self._demo.scenes
        then = scenes[at].snapshot if scenes else None
        target, onto = (
            None if ref is None else _counterpart(then, ref, page, action.label)
            for ref in (action.target, action.onto)
        )
        value = self._revealed(action.value)
        return Action(verb=action.verb, target=target, onto=onto, value=value)

    def _revealed(self, value: Json) -> Json:
        if isinstance(value, dict):
            return {key: self._revealed(part) for key, part in value.items()}
        return next((self.inputs[n] for n in self.secrets if value == secret_mark(n)), value)


def _counterpart(then: Snapshot | None, ref: int, now: Snapshot, label: str) -> int:
    """The element of the same kind and name, and at the same place among such."""
    if then is None or not then.has(ref):
        raise missing(label, ())
    old = then.node(ref)

    def namesakes(page: Snapshot) -> list[Node]:
        kin = (node for node in page.tree if (node.tag, node.role) == (old.tag, old.role))
        return [node for node in kin if called(node) == called(old)]

    place, found = [node.ref for node in namesakes(then)].index(ref), namesakes(now)
    if place >= len(found):
        raise missing(label, closest((n for n in now.tree if n.role == old.role), called(old)))
    return usable(found[place]).ref


class FunctionAttempt(Attempt):
    """What the function does through its page is the run's: steps, and skills and agents run."""

    def __init__(
        self,
        order: Order,
        name: str,
        function: Callback,
        facts: Mapping[str, Json],
        page_of: Callable[[Session], Any],
    ) -> None:
        inputs = facts["inputs"] if function.wants("inputs") else {}
        secrets = secret_arguments(None, inputs).keys() & inputs
        super().__init__(order, name, "", inputs, secrets, ())
        self._function = function
        self._facts = facts
        self._page_of = page_of
        self._is_over = False
        self._inner: list[Run] = []
        self._turns: list[Turn] = []

    @property
    def input_schema(self) -> dict[str, Json]:
        return {}

    async def perform(self, session: Session) -> Json:
        lent = copy.copy(session)
        vars(lent)["world"] = self._lent_world
        lent.running, lent.ran, lent.activity = asyncio.Lock(), Signal(), None
        lent.ran.connect(self._take_in)
        try:
            output = await self._function.run({**self._facts, "page": self._page_of(lent)})
            answer = to_jsonable_python(
                output.output if isinstance(output, Run) else output, fallback=repr
            )
        except (StepError, SetupError, StoreError):
            raise
        except Exception as error:
            raise StepError("crashed", explained(error)) from None
        finally:
            self._is_over = True
            if lent.activity:
                lent.activity.stop()
        last = self._inner[-1] if self._inner else None
        if last and last.error and (output is last or last.error.code == "model_error"):
            raise StepError(last.error.code, last.error.message)
        return answer

    async def completed(self, run: Run) -> Run:
        models = sorted({inner.model for inner in self._inner if inner.model})
        told = {
            "model": ", ".join(models) or None,
            "replayed": any(inner.replayed for inner in self._inner),
            "turns": tuple(self._turns),
            "tokens": Tokens.sum(inner.tokens for inner in self._inner),
            "seconds": run.seconds - sum(turn.waited for turn in self._turns),
        }
        return run.model_copy(update=told)

    def _take_in(self, inner: Run) -> None:
        before = len(self.steps) - len(inner.steps)
        self._inner.append(inner)
        self._turns += [
            turn.model_copy(update={"first_step": before + turn.first_step}) for turn in inner.turns
        ]

    def _lent_world(
        self, caller: Caller, timeout: float, bounds: Bounds | None = None, *, submit: bool = False
    ) -> LiveWorld:
        """With bounds, it is for a run within this one."""
        if self._is_over or self.session is None:  # a thread cannot be stopped, so it is shut out
            raise StepError("timeout", "The run is over.")
        if bounds is None:
            return self.world(caller, timeout)
        self._worlds.append(world := self.session.world(caller, timeout, bounds, submit=submit))
        return world
