"""The tools that an agent has at each turn, and what a call to each does."""

from collections.abc import Awaitable, Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial

from skilllab.agents.agent import Agent
from skilllab.agents.sight import Sight
from skilllab.core.action import Action, Verb
from skilllab.core.chat import as_data, cut, function_name
from skilllab.core.demo import secret_mark
from skilllab.core.errors import StepError, ToolError
from skilllab.core.gestures import FINISH, GESTURES, GIVE_UP, LOOK, Gesture
from skilllab.core.protocol import Protocol
from skilllab.core.screen.naming import usable
from skilllab.core.skill import Skill
from skilllab.core.tool import Call, Tool
from skilllab.core.values import Json
from skilllab.core.world import Stale
from skilllab.runtime.attempt import Attempt
from skilllab.runtime.guard import Operation, Pending
from skilllab.runtime.runner import use_of
from skilllab.runtime.schemas import fault
from skilllab.runtime.session import TIMEOUT_SECONDS, Session
from skilllab.runtime.world import LiveWorld
from skilllab.trust.skills.calls import place
from skilllab.trust.skills.frozen import Frozen

DESCRIPTION_LIMIT = 2000
DONE = 'That is done. Unless the task needs more, call the function "finish" now.'
"""Without this, a small model makes the same write again and again."""
AWAIT = Tool(
    name="await_action_decision",
    description="Waits for the person's decision on a write that is pending, and gives its result.",
    input_schema={
        "type": "object",
        "properties": {"request_id": {"type": "string"}},
        "required": ["request_id"],
    },
    annotations={"readOnly": True},
)


@dataclass(frozen=True)
class Entry:
    tool: Tool
    use: Callable[[dict[str, Json]], Awaitable[str]]
    """Gives the result as the model is to read it. Raises `StepError`."""


@dataclass
class Toolbox:
    agent: Agent
    attempt: Attempt
    session: Session
    sight: Sight
    homes: Mapping[str, str]
    """The address at which each skill starts, by its name."""
    granted: tuple[str, ...]
    """The secrets that the model may use by their marks."""
    _has_waited: bool = False

    def entries(self) -> dict[str, Entry]:
        """By the name that the model knows. No page's tool displaces one of the lab's."""
        found: dict[str, Entry] = {}
        entries = list(self._entries())
        tools = self.attempt.mask([entry.tool for entry in entries])
        for entry, tool in zip(entries, tools, strict=True):
            name = function_name(tool.name)
            while name in found or name in (FINISH.name, GIVE_UP.name):
                name = function_name(f"page_{name}")
            told = {"name": name, "description": tool.description[:DESCRIPTION_LIMIT]}
            found[name] = Entry(tool.model_copy(update=told), partial(self._use, entry))
        return found

    def data(self, value: Json) -> str:
        """Masked again as text, since a secret can be a key."""
        return cut(self.attempt.mask(as_data(self.attempt.mask(value))))

    def _entries(self) -> Iterator[Entry]:
        agent, context = self.agent, self.session.context
        for protocol in agent.protocols:
            tool = Tool(
                name=protocol.tool_name,
                description=protocol.summary,
                input_schema=protocol.input_schema,
            )
            yield Entry(tool, partial(self._load, protocol))
        for skill in agent.skills:
            yield Entry(tool := _as_tool(skill), _checked(tool, partial(self._run, skill)))
        if self._has_waited:
            yield Entry(AWAIT, _checked(AWAIT, self._await))
        if agent.ui:
            yield Entry(LOOK, _checked(LOOK, self._look))
        answers = dict.fromkeys(("accept", "dismiss"), bool(context.prompts.dialog))
        tabs = dict.fromkeys(("switch_tab", "close_tab"), agent.ui and len(context.tabs) > 1)
        applies = {**answers, **tabs, "upload": agent.ui and bool(context.prompts.chooser)}
        for verb, gesture in GESTURES.items():
            if applies.get(verb, agent.ui):
                yield Entry(gesture.tool, _checked(gesture.tool, partial(self._act, gesture)))
        own = {protocol.tool_name for protocol in agent.protocols}
        offered = {tool.name: tool for tool in reversed(self.session.tools)}
        for name, tool in sorted(offered.items()) if agent.tools and self.sight.may_look else ():
            is_allowed = isinstance(agent.tools, bool) or name in agent.tools
            if is_allowed and not (name in own and tool.is_protocol):
                yield Entry(tool, partial(self._call, tool))

    async def _use(self, entry: Entry, arguments: dict[str, Json]) -> str:
        try:
            return await entry.use(arguments)
        except Pending as pending:
            return self.data(pending.answer)
        finally:
            self._has_waited |= bool(self.attempt.oversight.pending)

    async def _await(self, arguments: dict[str, Json]) -> str:
        guard = self.attempt.oversight.guard
        assert guard
        return self.data(await guard.outcome(arguments["request_id"]))

    async def _operate(self, perform: Callable[[LiveWorld], Awaitable[Json]], late: str) -> Json:
        """One call or action, under a time limit that leaves out any wait for the person."""

        async def bounded(world: LiveWorld) -> Json:
            try:
                async with self.attempt.clock.timeout(TIMEOUT_SECONDS):
                    return await perform(world)
            except TimeoutError:
                raise StepError("timeout", late) from None

        return await self.attempt.oversight.operate(Operation(bounded), self._world())

    async def _load(self, protocol: Protocol, _: dict[str, Json]) -> str:
        call = Call(
            tool=protocol.tool_name,
            arguments={},
            result=protocol.text,
            caller="agent",
            read_only=True,
        )
        self._world().steps.append(call)
        return self._procedure(protocol.text, list(protocol.tools))

    async def _call(self, tool: Tool, arguments: dict[str, Json]) -> str:
        result = await self._operate(
            lambda world: world.call(tool.name, self._revealed(arguments)),
            f"{tool.name} may have acted, but took more than {TIMEOUT_SECONDS:g} s.",
        )
        if tool.is_protocol and isinstance(result, str):
            return self._procedure(result, tool.needs)
        return self.data(result) + f"\n{DONE}" * (not tool.read_only)

    def _procedure(self, text: str, needs: list[str]) -> str:
        at_hand = self.entries()
        missing = [name for name in needs if function_name(name) not in at_hand]
        note = f"\n\nThese tools are not available now: {', '.join(missing)}." * bool(missing)
        return cut(self.attempt.mask(text + note))

    async def _run(self, skill: Skill, arguments: dict[str, Json]) -> str:
        home, oversight = self.homes[skill.name], self.attempt.oversight
        if place(self.session.context.tab.main.url) != place(home) and not oversight.pending:
            going = self.attempt.world("user", TIMEOUT_SECONDS)  # the user gave this address
            await going.look()
            await going.act(Action(verb="goto", value=home))
        secrets = {name: self.attempt.inputs[name] for name in skill.secrets}
        use, world = use_of(skill, arguments | secrets, self.attempt.order), self._world()
        try:
            output = await oversight.operate(use, world)
        except Pending:
            raise
        except StepError as error:
            done = "; ".join(str(self.attempt.mask(s)) for s in world.steps if not s.error)
            so_far = f"Done so far: {done or 'nothing'}."
            if world.steps and oversight.journal.is_undone:
                so_far = "What it had done was undone."
            message = f"Stopped at step {error.step}: {error.message} {so_far}"
            raise StepError(error.code, message) from None
        return f"{self.data(output)}\n{DONE}"

    async def _look(self, arguments: dict[str, Json]) -> str:
        return await self.sight.outline(self._world(), max(int(arguments.get("part", 1)), 1))

    async def _act(self, gesture: Gesture, arguments: dict[str, Json]) -> str:
        typed: tuple[Verb, ...] = ("fill", "accept")
        arguments = self._revealed(arguments) if gesture.verb in typed else arguments
        action = gesture.action(arguments, self.sight.outliner)
        late = "The page did not come to rest after it."
        return self.data(await self._operate(partial(self._do, action), late))

    async def _do(self, action: Action, world: LiveWorld) -> Json:
        page = await world.look()
        for ref in {action.target, action.onto}:
            if ref is not None:
                self.sight.check_unchanged(page, ref)
        if action.target is not None and action.verb not in ("scroll", "hover"):
            usable(page.node(action.target))
        if action.verb == "press" and action.target is None:
            action = action.model_copy(update={"target": page.focus})
        if action.verb == "scroll":
            action = action.model_copy(update={"value": "end"})
        try:
            done = await world.act(action)
        except Stale:
            raise StepError("target_missing", "The page changed first. Nothing was done.") from None
        return {"downloaded": list(done.downloads)} if done.downloads else "done"

    def _world(self) -> LiveWorld:
        return self.attempt.world("agent", TIMEOUT_SECONDS)

    def _revealed(self, value: Json) -> Json:
        """With the value of each granted secret in place of its mark."""
        if isinstance(value, dict):
            return {key: self._revealed(part) for key, part in value.items()}
        if isinstance(value, list):
            return list(map(self._revealed, value))
        name = next((name for name in self.granted if value == secret_mark(name)), None)
        return self.attempt.inputs[name] if name else value


def _checked(
    tool: Tool, use: Callable[[dict[str, Json]], Awaitable[str]]
) -> Callable[[dict[str, Json]], Awaitable[str]]:
    """The gate checks the arguments of a page's tools, and this those of the lab's."""

    async def checked(arguments: dict[str, Json]) -> str:
        given = {name: value for name, value in arguments.items() if value is not None}
        if problem := fault(tool.input_schema, given):
            raise ToolError(tool.name, problem, "invalid_input")
        return await use(given)

    return checked


def _as_tool(skill: Skill) -> Tool:
    name = skill.name if function_name(skill.name) == skill.name else skill.slug
    return Frozen(skill=skill).tool.model_copy(update={"name": name})
