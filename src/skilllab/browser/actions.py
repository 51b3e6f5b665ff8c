"""Carries out an Action. Scripts, skills and agents all come this way."""

from contextlib import suppress

from skilllab.browser.element import Element
from skilllab.browser.fields import Field
from skilllab.browser.input import landed
from skilllab.browser.keys import chord
from skilllab.browser.prompts import Blocked
from skilllab.browser.protocol import Gone
from skilllab.browser.screen import Screen
from skilllab.browser.signal import until
from skilllab.core.action import Action
from skilllab.core.errors import StepError
from skilllab.core.values import Json

CHOOSER_SECONDS = 2
MOST_SCROLLS = 200
DRAG_STEPS = 4


async def perform(screen: Screen, action: Action) -> None:
    """Raises `Stale`, having done nothing, if the page has moved on since the last look."""
    try:
        await _perform(screen, action)
    finally:
        screen.unsettle()


async def _perform(screen: Screen, action: Action) -> None:
    context, value = screen.context, action.value
    target = Field(screen, action.target, action.label)
    match action.verb:
        case "click":
            await _click_holding(target, chord(value) if value else [])
        case "double_click":
            await target.click(count=2)
        case "right_click":
            await target.click("right")
        case "hover":
            await landed(context.mouse.jump(*await target.aim()))
        case "fill":
            await target.fill(_as_text(value))
        case "select":
            await target.select([_as_text(each) for each in _as_list(value)])
        case "check":
            await target.check(bool(value))
        case "press":
            if action.target is not None:
                await target.focus()
            await context.keyboard.press(value)
        case "drag":
            await _drag(target, action)
        case "scroll" if value:
            await _scroll_to(screen, action.target, value)
        case "upload":
            if not await until(context.changed, lambda: context.prompts.chooser, CHOOSER_SECONDS):
                raise StepError("target_missing", "The page did not ask for a file.")
            context.prompts.choose([str(path) for path in _as_list(value)])
        case "accept" | "dismiss":
            text = None if value is None else _as_text(value)
            context.prompts.answer(action.verb == "accept", text)
        case "goto":
            await context.tab.goto(value)
        case "back" | "forward":
            await context.tab.go(-1 if action.verb == "back" else 1)
        case "reload":
            await context.tab.reload()
        case "switch_tab":
            if value not in range(len(context.tabs)):
                raise StepError("target_missing", f"There is no tab {value}, counting from 0.")
            context.bring_forward(context.tabs[value])
        case "close_tab":
            await context.close_tab()


async def scroll_on(screen: Screen, ref: int | None, edge: str | None = None) -> bool:
    """Scrolls a box, or the page, down or to an edge. Says whether there was further to go."""
    screen.unsettle()
    tab = screen.context.tab
    frame = tab.main if ref is None else tab.frame_of(ref)
    with suppress(Gone, Blocked):
        if frame and await frame.run("scrollOn", ref, edge):
            await screen.settle()
            return True
    return False


async def _scroll_to(screen: Screen, ref: int | None, edge: str) -> None:
    for _ in range(MOST_SCROLLS):
        if not await scroll_on(screen, ref, edge):
            return
    raise StepError("limit", f"The page still grew after {MOST_SCROLLS} scrolls to its {edge}.")


async def _click_holding(target: Element, modifiers: list[str]) -> None:
    keyboard = target.context.keyboard
    held, keyboard.held = keyboard.held, {keyboard.named(name).key for name in modifiers}
    try:
        await target.click()
    finally:
        keyboard.held = held


async def _drag(source: Element, action: Action) -> None:
    mouse = source.context.mouse
    x, y = await source.aim(pressing=True)
    mouse.jump(x, y)
    await landed(mouse.down())
    try:
        await source.confirm_press()
        if action.onto is None:
            await mouse.move(x + action.value[0], y + action.value[1], DRAG_STEPS)
        else:
            await mouse.move(x + 6, y + 6)  # far enough for the drag to begin
            onto = Element(source.screen, action.onto, "The place to drop it")
            await mouse.move(*await onto.on_screen(await onto.ask("middleOf")), DRAG_STEPS)
    except BaseException:
        mouse.x, mouse.y = x, y  # put it back where it was
        raise
    finally:
        await landed(mouse.up())


def _as_list(value: Json) -> list[Json]:
    return value if isinstance(value, list) else [value]


def _as_text(value: Json) -> str:
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)
