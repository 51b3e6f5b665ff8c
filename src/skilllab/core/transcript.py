"""A demonstration as the conversation in which an agent would have done the same."""

from typing import TYPE_CHECKING

from skilllab.core.action import MARKS, READS
from skilllab.core.chat import Message, Outliner, Request, as_data, cut, function_name, task
from skilllab.core.gestures import FINISH, GESTURES
from skilllab.core.values import Json

if TYPE_CHECKING:
    from skilllab.core.demo import Demo


def transcript(demo: "Demo") -> list[Message]:
    """Pages are shown only if the demonstration used the interface."""
    outliner, read, shown = Outliner(demo.start.origin), {}, None
    pages = {at: scene.snapshot for at, scene in enumerate(demo.scenes)}
    uses_ui = any(step.kind == "action" for step in demo.steps)
    messages = [task(demo.goal or demo.name, demo.inputs)]

    def show(at: int) -> None:
        nonlocal shown
        if uses_ui and (page := pages.get(at)) and (text := outliner.show(page)) != shown:
            messages[-1], shown = messages[-1].adding(text), text

    def exchange(tool: str, arguments: dict[str, Json], result: Json, error: str | None) -> None:
        request = Request(id=f"{demo.id}-{len(messages)}", tool=tool, arguments=arguments)
        text = cut(as_data(result if error is None else {"error": error}))
        messages.append(Message(role="assistant", requests=(request,)))
        messages.append(Message(role="tool", answers=request, text=text, failed=bool(error)))

    for at, step in enumerate(demo.steps):
        show(at)
        if step.kind == "call":
            exchange(function_name(step.tool), step.arguments, step.result, step.error)
        elif step.verb not in MARKS:
            gesture = GESTURES[step.verb]
            exchange(gesture.tool.name, gesture.arguments(step, outliner), "done", step.error)
        elif step.verb in READS and step.target is not None and (page := pages.get(at)):
            read[step.value or step.label] = page.read(step.target, step.verb)
    show(len(demo.steps))
    exchange(FINISH.name, {"answer": as_data(read) if read else "Done."}, "done", None)
    return messages
