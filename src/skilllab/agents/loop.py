"""The agent's loop: ask the model, do what it asks, tell it what came of that."""

import asyncio
import time
from collections.abc import Mapping
from dataclasses import dataclass, field

from skilllab.agents.agent import Agent
from skilllab.agents.models.model import Prompt, Reply
from skilllab.agents.sight import Sight
from skilllab.agents.toolbox import Entry, Toolbox
from skilllab.browser.signal import until
from skilllab.core.chat import Message, Request, as_data
from skilllab.core.errors import Code, ModelError, StepError
from skilllab.core.gestures import FINISH, GIVE_UP
from skilllab.core.run import Run
from skilllab.core.transcript import transcript
from skilllab.core.turn import Tokens, Turn
from skilllab.core.values import Json
from skilllab.runtime import glimpses
from skilllab.runtime.attempt import Attempt
from skilllab.runtime.session import TIMEOUT_SECONDS, Session
from skilllab.runtime.world import IDLE_PATIENCE_SECONDS

FATAL: tuple[Code, ...] = ("page_closed", "browser_crashed")
USELESS_REPLIES = 3
"""So many in a row end a run."""
QUICK_REPLY_SECONDS = 0.05
"""A model that answers sooner, such as a replay, leaves no time for a picture."""
NUDGES = {
    "empty": "Your reply was empty or unreadable. Call a tool.",
    "cut_off": "Your reply was cut off, so nothing in it was done. Be brief, and call a tool.",
}
REPEATED = (
    "You have this result above. Unless you are waiting for a change, do not call {} again. "
    "Call the next function now."
)


@dataclass
class Loop:
    """One agent at work within one attempt."""

    agent: Agent
    attempt: Attempt
    homes: Mapping[str, str]
    granted: tuple[str, ...]
    turns: list[Turn] = field(default_factory=list)
    _messages: list[Message] = field(default_factory=list)
    _latest: tuple[str, Json, str] | None = None
    """The last call that succeeded, with its result."""
    _lost: float = 0
    """Seconds spent on a provider that never answered."""

    async def pursue(self, session: Session, goal: Message) -> Json:
        """The agent's answer. Raises `StepError` if it ends without one."""
        agent, attempt = self.agent, self.attempt
        sight = Sight(agent, attempt, session)
        toolbox = Toolbox(agent, attempt, session, sight, self.homes, self.granted)
        examples = [
            message for demo in agent.examples for message in transcript(attempt.mask(demo))
        ]
        self._messages = [*examples, goal]
        if agent.tools and not (agent.ui or agent.skills):  # it has nothing else to begin with
            await until(session.changed, lambda: session.tools, IDLE_PATIENCE_SECONDS)
        while True:
            self._check_limits()
            await self._show(sight)
            entries = toolbox.entries()
            reply = await self._ask(session, entries)
            said = reply.message
            if reply.ending != "complete":
                self._try_again(reply)
            elif not said.requests:
                return said.text.strip()
            elif len(said.requests) == 1 and _ends(said.requests[0]):
                return _answer(said.requests[0])
            else:
                self._check_room(0)
                self._messages.append(said)
                for request in said.requests:
                    self._messages.append(await self._do(request, entries, toolbox))

    def reported(self, run: Run) -> Run:
        """The run with the model's part in it. Time lost to the provider's faults is left out."""
        told = {
            "model": self.agent.model.name,
            "replayed": self.agent.model.replayed,
            "turns": self.attempt.mask(tuple(self.turns)),
            "tokens": self.tokens,
            "seconds": run.seconds - self._lost - sum(turn.waited for turn in self.turns),
        }
        return run.model_copy(update=told)

    @property
    def tokens(self) -> Tokens:
        return Tokens.sum(turn.tokens for turn in self.turns)

    async def _show(self, sight: Sight) -> None:
        """Adds to the last message what has become of the page."""
        world = self.attempt.world("agent", TIMEOUT_SECONDS)
        try:
            news = await sight.news(world)
        except StepError as error:
            self._messages[-1] = self._messages[-1].adding(as_data({"error": self._told(error)}))
        else:
            self._messages[-1] = self._messages[-1].adding(*news)

    async def _ask(self, session: Session, entries: dict[str, Entry]) -> Reply:
        tools = (*(entry.tool for entry in entries.values()), FINISH, GIVE_UP)
        system = self.agent.system(
            protocols=any(tool.is_protocol for tool in tools), secrets=bool(self.granted)
        )
        prompt = Prompt(
            system=self.attempt.mask(system), messages=tuple(self._messages), tools=tools
        )
        began = time.perf_counter()
        picturing = asyncio.create_task(_picture_meanwhile(session))
        try:
            reply = await self.agent.model.reply(prompt)
        except (ModelError, asyncio.CancelledError) as error:
            if isinstance(error, ModelError) or error.__cause__:
                self._lost = time.perf_counter() - began
            raise
        finally:
            picturing.cancel()
        turn = Turn(
            text=reply.message.text,
            calls=tuple(map(str, self.attempt.mask(reply.message.requests))),
            first_step=len(self.attempt.steps),
            ending=reply.ending,
            tokens=reply.tokens,
            usage=reply.usage,
            seconds=reply.seconds,
            waited=reply.waited,
        )
        self.turns.append(turn)
        if session.activity:
            session.activity.latest = "; ".join(turn.calls)
            session.changed.emit()
        return reply

    async def _do(self, request: Request, entries: dict[str, Entry], toolbox: Toolbox) -> Message:
        try:
            if request.broken:
                problem = f"The arguments are not a JSON object: {request.broken}"
            elif request.tool in (FINISH.name, GIVE_UP.name):
                problem = f"Call {request.tool} alone, with its argument, once you have seen all."
            elif not (entry := entries.get(request.tool) or toolbox.entries().get(request.tool)):
                problem = f"There is no tool {request.tool}. There are: {', '.join(entries)}."
            else:
                result = await entry.use(request.arguments)
                is_repeat = self._latest == (latest := (request.tool, request.arguments, result))
                self._latest = latest
                is_idle = is_repeat and (entry.tool.read_only or entry.tool.is_protocol)
                return Message(
                    role="tool",
                    answers=request,
                    text=REPEATED.format(request.tool) if is_idle else result,
                )
        except StepError as error:
            problem = self._told(error)
        turn = self.turns[-1]
        self.turns[-1] = turn.model_copy(update={"errors": (*turn.errors, problem)})
        text = toolbox.data({"error": problem})
        return Message(role="tool", answers=request, text=text, failed=True)

    def _told(self, error: StepError) -> str:
        """What the model is told of an error, after which it may try something else."""
        if error.code in FATAL:
            raise error
        if self.attempt.bounds:
            self.attempt.bounds.refused = None
        message: str = self.attempt.mask(error.message)
        return message

    def _try_again(self, reply: Reply) -> None:
        name = self.agent.model.name
        if reply.ending == "blocked":
            raise ModelError("model_blocked", f"{name} blocked its reply: {reply.reason}")
        last = [turn.ending for turn in self.turns[-USELESS_REPLIES:]]
        if len(last) == USELESS_REPLIES and "complete" not in last:
            how = "cut off. Let it write more" if reply.ending == "cut_off" else "empty"
            raise ModelError("model_error", f"{name}'s replies keep coming {how}.")
        self._messages.append(Message(role="user", text=NUDGES[reply.ending]))

    def _check_room(self, wanted: int) -> None:
        most = self.agent.max_steps
        if sum(len(turn.calls) or 1 for turn in self.turns) + wanted > most:
            raise StepError("limit", f"The agent needs more than its max_steps of {most}.")

    def _check_limits(self) -> None:
        self._check_room(1)
        most, tokens = self.agent.max_tokens, self.tokens
        if most is None:
            return
        if tokens.total is None:
            raise StepError("limit", "The provider gave no total of tokens to hold to max_tokens.")
        if tokens.total >= most:
            message = f"The agent used {tokens.total:,} tokens, and its max_tokens is {most:,}."
            raise StepError("limit", message)


async def _picture_meanwhile(session: Session) -> None:
    """The page is idle while the model thinks, so the run's pictures cost it no time."""
    await asyncio.sleep(QUICK_REPLY_SECONDS)
    await glimpses.picture(session)


def _ends(request: Request) -> bool:
    has_answer = "answer" in request.arguments
    return request.tool == GIVE_UP.name or (request.tool == FINISH.name and has_answer)


def _answer(request: Request) -> Json:
    if request.tool == GIVE_UP.name:
        raise StepError("gave_up", str(request.arguments.get("reason") or "It gave no reason."))
    return request.arguments["answer"]
