"""What stays behind of values that were made while somebody was signed in."""

import re
from collections.abc import Iterable, Iterator

from skilllab.core.action import MARKS
from skilllab.core.demo import Demo, Scene, Step
from skilllab.core.screen import Snapshot
from skilllab.core.screen.traits import kind_of_trait
from skilllab.core.screen.tree import BUTTONS
from skilllab.core.skill import Comparison, Skill
from skilllab.core.values import Json, scalars
from skilllab.sharing.scrub import Scrub

WITHHELD = "«withheld»"
SURROUNDINGS = ("near", "row", "after", "titled", "href", "source")
"""The kinds of hint that quote the page around a target."""
RUN = ("id", "skill", "version", "site", "sandbox", "seed", "started", "seconds", "tokens")
STEP = ("kind", "tool", "verb", "caller", "read_only", "seconds")
TURN = ("first_step", "ending", "tokens", "usage", "seconds", "waited")
SIGN_OUT = re.compile(r"(sign|log)[ -]?(out|off)|abmelden|(se )?déconne\w+|cerrar sesión", re.I)


def is_private(demo: Demo) -> bool:
    pages = (scene.snapshot for scene in demo.scenes if scene.snapshot)
    return bool(demo.signed_in or demo.start.login or demo.secrets or any(map(_signs_out, pages)))


def _signs_out(page: Snapshot) -> bool:
    tree = page.tree
    buttons = tree.places(tree.roles, BUTTONS, range(len(tree)))
    return any(SIGN_OUT.fullmatch(tree[at].name) for at in buttons)


def bare_demo(demo: Demo) -> Demo:
    """What was done, without what the pages showed."""
    return demo.model_copy(
        update={
            "start": demo.start.model_copy(update={"state": None}),
            "steps": tuple(map(_bare_step, demo.steps)),
            "scenes": (),
            "end_state": None,
            "signed_in": True,
        }
    )


def bare_skill(skill: Skill) -> Skill:
    """It does the same, without the notes and hints that quote the pages around its targets."""
    return skill.changed(
        program=_unquoted(skill.program.model_dump()),
        start=skill.start.model_copy(update={"state": None}),
        comparison=Comparison(),
        authorship=skill.authorship and skill.authorship.model_copy(update={"notes": ()}),
    )


def _unquoted(node: Json) -> Json:
    if isinstance(node, list | tuple):
        return [_unquoted(each) for each in node]
    if not isinstance(node, dict) or node.get("kind") == "const":
        return node
    bare = {key: _unquoted(value) for key, value in node.items()}
    if isinstance(node.get("evidence"), str):
        bare["evidence"] = ""
    if isinstance(node.get("hints"), tuple):
        bare["hints"] = [hint for hint in node["hints"] if kind_of_trait(hint) not in SURROUNDINGS]
    return bare


def bare_run(run: dict[str, Json]) -> dict[str, Json]:
    """A run's trace as JSON, with just its verdict, its measures and the kinds of its steps."""
    bare = _only(run, (*RUN, "goal", "model", "replayed")) | {
        "steps": [
            _only(step, STEP) | ({"arguments": {}} if step["kind"] == "call" else {})
            for step in run["steps"]
        ],
        "turns": [_only(turn, TURN) for turn in run["turns"]],
        "trial": run["trial"] and run["trial"] | {"remark": ""},
        "signed_in": True,
    }
    for name in ("error", "taken_over"):
        bare[name] = run[name] and _only(run[name], ("code", "step")) | {"message": WITHHELD}
    return bare


def _only(fields: dict[str, Json], names: Iterable[str]) -> dict[str, Json]:
    return {name: fields[name] for name in names if name in fields}


def _bare_step(step: Step) -> Step:
    gone: dict[str, Json] = {"error": step.error and WITHHELD}
    if step.kind == "call":
        return step.model_copy(update=gone | {"result": None, "navigated_to": None})
    gone |= {"label": "", "downloads": (), "failures": ()}
    return step.model_copy(update=gone | ({"value": None} if step.verb in MARKS else {}))


def uploads(steps: Iterable[Step]) -> Iterator[str]:
    """The local files that these steps gave to a page or got from it."""
    for step in steps:
        if step.kind == "action":
            yield from step.downloads
            yield from map(str, scalars(step.value)) if step.verb == "upload" else ()


def scrubbed_demo(demo: Demo, scrub: Scrub) -> Demo:
    """A picture goes if its page, or the one before, showed something that was taken out."""
    fields = scrub(demo.model_dump(mode="json", exclude={"scenes"}))
    scenes, showed = [], False
    for scene in demo.scenes:
        page = scene.snapshot and Snapshot(**scrub(scrub.mask(scene.snapshot).model_dump()))
        shows = _legible(page) != _legible(scene.snapshot)
        frame = None if shows or showed else scene.frame
        scenes.append(Scene(snapshot=page, frame=frame, state=scrub(scene.state)))
        showed = shows
    return Demo.model_validate(fields).model_copy(update={"scenes": tuple(scenes)})


def _legible(page: Snapshot | None) -> list[Json]:
    columns = page.columns if page else {"texts": [], "props": []}
    return [*columns["texts"], *(props and props.get("value") for props in columns["props"])]
