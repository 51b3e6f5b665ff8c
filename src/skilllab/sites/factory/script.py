"""The task "build an electric motor": a solver, and demonstrations that follow it."""

from collections import Counter
from typing import TypeAlias

from skilllab.core.demo import Demo
from skilllab.core.errors import UsageError
from skilllab.core.values import Json
from skilllab.sites.scripting import Means, Page

GOAL = "Build an electric motor"
LESSONS = (1, 2, 3, 4, 5, 6)
"""Seeds that between them show every recipe, salvage, and leftovers in a tray."""
VERBS = {"smelter": "smelt", "forge": "forge", "assembler": "assemble"}

Step: TypeAlias = tuple[str, dict[str, Json]]


def solve(state: Json) -> list[Step] | None:
    """The calls that build a motor from a state, or None if there is too little to build one."""
    trays = {device: Counter(tray) for device, tray in state["trays"].items()}
    loose, steps = Counter(state["inventory"]), list[Step]()
    have = sum(trays.values(), loose)

    gears, coils = int(not have["iron_gear"]), int(have["copper_coil"] < 2)
    plates = max(2 * gears - have["iron_plate"], 0)
    iron = min(plates, have["iron_ore"] + state["deposits"]["iron_ore"])
    copper = int(coils and not have["copper_plate"])
    copper_ore = have["copper_ore"] + state["deposits"]["copper_ore"]
    if have["electric_motor"]:
        return []
    if plates - iron > have["worn_gear"] or copper > copper_ore:
        return None

    def move(tool: str, device: str, item: str, qty: int) -> None:
        if qty > 0:
            steps.append((tool, {"device": device, "item": item, "qty": qty}))
            trays[device][item] += qty if tool == "load" else -qty
            loose[item] -= qty if tool == "load" else -qty

    def make(device: str, product: str, gives: int = 1, **tray: int) -> None:
        for item, extra in (trays[device] - Counter(tray)).items():
            move("unload", device, item, extra)
        for item, missing in (Counter(tray) - trays[device]).items():
            for other in sorted(trays.keys() - {device}):
                move("unload", other, item, min(missing - loose[item], trays[other][item]))
            if loose[item] < missing:
                steps.append((f"mine_{item}", {}))
                loose[item] += 1
            move("load", device, item, missing)
        steps.append((VERBS[device], {}))
        trays[device].clear()
        loose[product] += gives

    for _ in range(iron):
        make("smelter", "iron_plate", iron_ore=1)
    for _ in range(plates - iron):
        make("forge", "iron_plate", worn_gear=1)
    if gears:
        make("forge", "iron_gear", iron_plate=2)
    if copper:
        make("smelter", "copper_plate", copper_ore=1)
    if coils:
        make("assembler", "copper_coil", 2, copper_plate=1)
    make("assembler", "electric_motor", iron_gear=1, copper_coil=2)
    return steps


def demonstrate(page: Page, by: Means = "ui") -> Demo:
    """Records the task on an open Factory page."""
    state = page.state
    steps = solve(state)
    if not steps:
        raise UsageError(f"There is no motor to be built here. Open one of the seeds {LESSONS}.")
    with page.record(GOAL, {}, f"motor-{state['seed']}") as recording:
        if by == "tools":
            page.call("get_state", {})
        for tool, arguments in steps:
            if by == "tools":
                page.call(tool, arguments)
            else:
                for _ in range(arguments.get("qty", 1)):
                    page.click(_button(tool, arguments))
    return recording.demo


def _button(tool: str, arguments: dict[str, Json]) -> str:
    way = "into" if tool == "load" else "from"
    words = f"{tool} {arguments['item']} {way} {arguments['device']}" if arguments else tool
    return words.replace("_", " ").capitalize()
