"""The tools by which a model uses a page's interface and ends its work."""

from dataclasses import dataclass

from skilllab.core.action import Action, Verb
from skilllab.core.chat import Outliner
from skilllab.core.errors import StepError
from skilllab.core.tool import Tool
from skilllab.core.values import Json

TEXT, NUMBER = {"type": "string"}, {"type": "integer"}


def tool_taking(name: str, description: str, **arguments: Json) -> Tool:
    """An argument whose name ends in an underscore is optional."""
    schema = {
        "type": "object",
        "properties": {key.removesuffix("_"): accepts for key, accepts in arguments.items()},
        "required": [key for key in arguments if not key.endswith("_")],
    }
    return Tool(name=name, description=description, input_schema=schema)


FINISH = tool_taking("finish", "End the task, once it is done, with your answer.", answer=TEXT)
GIVE_UP = tool_taking("give_up", "End the task because it cannot be done.", reason=TEXT)
LOOK = tool_taking("ui_look", "Show the page again, or another part of a long one.", part_=NUMBER)


@dataclass(frozen=True)
class Gesture:
    """A verb as a tool. `ref` and `onto` name elements, and any other argument is its value."""

    verb: Verb
    tool: Tool

    @property
    def value_name(self) -> str:
        return next((n for n in self.tool.input_schema["properties"] if n not in ENDS), "")

    def action(self, arguments: dict[str, Json], outliner: Outliner) -> Action:
        refs = {}
        for name in ENDS.keys() & self.tool.input_schema["properties"].keys() & arguments.keys():
            if (ref := outliner.ref(arguments[name])) is None:
                raise StepError("target_missing", f"No element has the ref {arguments[name]}.")
            refs[ENDS[name]] = ref
        return Action(verb=self.verb, value=arguments.get(self.value_name), **refs)

    def arguments(self, action: Action, outliner: Outliner) -> dict[str, Json]:
        ends = {name: getattr(action, field) for name, field in ENDS.items()}
        given = {name: outliner.number(ref) for name, ref in ends.items() if ref is not None}
        if action.value is not None:
            given[self.value_name] = action.value
        return {key: v for key, v in given.items() if key in self.tool.input_schema["properties"]}


ENDS = {"ref": "target", "onto": "onto"}


def _gesture(verb: Verb, description: str, **arguments: Json) -> tuple[Verb, Gesture]:
    return verb, Gesture(verb, tool_taking(f"ui_{verb}", description, **arguments))


GESTURES = dict(
    (
        _gesture("click", "Click an element, holding any keys.", ref=NUMBER, keys_=TEXT),
        _gesture("double_click", "Double-click an element.", ref=NUMBER),
        _gesture("right_click", "Right-click an element.", ref=NUMBER),
        _gesture("hover", "Point at an element.", ref=NUMBER),
        _gesture("fill", "Replace a field's text.", ref=NUMBER, text=TEXT),
        _gesture("select", "Choose an option by its label.", ref=NUMBER, option=TEXT),
        _gesture("check", "Set a checkbox or radio.", ref=NUMBER, checked={"type": "boolean"}),
        _gesture("press", "Press a key, such as Enter or Control+a.", key=TEXT, ref_=NUMBER),
        _gesture("drag", "Drag an element onto another.", ref=NUMBER, onto=NUMBER),
        _gesture("scroll", "Scroll a list or the page to its end, to load more.", ref_=NUMBER),
        _gesture("goto", "Go to a path or address of this site.", url=TEXT),
        _gesture("back", "Go back."),
        _gesture("forward", "Go forward."),
        _gesture("reload", "Reload the page."),
        _gesture("upload", "Give the open file chooser a file that you were given.", path=TEXT),
        _gesture("accept", "Accept the open dialog, with any text it asks for.", text_=TEXT),
        _gesture("dismiss", "Dismiss the open dialog."),
        _gesture("switch_tab", "Bring a tab to the front, counting from 0.", index=NUMBER),
        _gesture("close_tab", "Close the tab in front."),
    )
)
