"""Runs that neither a skill nor an agent decides: a literal replay, and the user's function."""

import copy
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from pydantic_core import to_jsonable_python

from skilllab.core.action import Action
from skilllab.core.demo import Demo, secret_mark
from skilllab.core.errors import StepError
from skilllab.core.screen import Snapshot
from skilllab.core.screen.labels import called
from skilllab.core.screen.naming import closest, missing, usable
from skilllab.core.screen.tree import Node
from skilllab.core.tool import Caller
from skilllab.core.values import Json
from skilllab.experiments.callbacks import Callback, explained
from skilllab.runtime.attempt import Attempt, Order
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
    """The steps that the function makes through its page are the run's."""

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

    @property
    def input_schema(self) -> dict[str, Json]:
        return {}

    async def perform(self, session: Session) -> Json:
        lent = copy.copy(session)
        vars(lent)["world"] = self._lent_world
        try:
            output = await self._function.run({**self._facts, "page": self._page_of(lent)})
            return to_jsonable_python(output, fallback=repr)
        except StepError:
            raise
        except Exception as error:
            raise StepError("crashed", explained(error)) from None
        finally:
            self._is_over = True

    def _lent_world(self, caller: Caller, timeout: float, *_: object, **__: object) -> LiveWorld:
        if self._is_over:  # a thread cannot be stopped, so one that is late is shut out
            raise StepError("timeout", "The run is over.")
        return self.world(caller, timeout)
