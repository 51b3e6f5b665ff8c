"""The element of a live page that a recorded step means."""

import re
from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from skilllab.browser.frame import Frame
from skilllab.browser.tab import Tab
from skilllab.core.screen import Snapshot
from skilllab.core.screen.naming import innermost, missing, only
from skilllab.core.screen.tree import CONTROLS, Node
from skilllab.core.world import Stale
from skilllab.sharing.recorder.flow import FlowStep

ARIA = re.compile(r"""aria/(?P<name>.*?)(?:\[role=["']?(?P<role>[\w-]+)["']?\])?""", re.DOTALL)
ROLES = {"select": "combobox", "img": "image", "": "generic"}
"""What Chrome calls the roles that a snapshot names otherwise."""


class Control(NamedTuple):
    """As `controlAt` in selectors.js tells it."""

    ref: int
    shown: bool
    field: str | None
    checked: bool | None
    radio: bool
    by_label: bool
    option: str | None


@dataclass(frozen=True)
class Search:
    tab: Tab
    page: Snapshot
    step: FlowStep

    async def control(self) -> Control:
        """By the first selector that finds exactly one. None ever takes the first of several."""
        rivals: list[Node] = []
        async for found in self._alternatives():
            answers = [await frame.run("controlAt", ref, self.step.value) for frame, ref in found]
            if None in answers:
                raise Stale
            controls = {
                control.ref: control
                for control in (Control(**answer) for answer in answers)
                if control.shown and self.page.has(control.ref)
            }
            if len(controls) == 1:
                return controls.popitem()[1]
            rivals = rivals or list(map(self.page.node, controls))
        if rivals:
            only(rivals, "its selectors")
        raise missing("element that its selectors find", ())

    async def count(self) -> int:
        """How many elements show and are as the step describes."""
        async for found in self._alternatives():
            wanted = self.step.attributes, self.step.properties
            if count := sum([await frame.run("countLike", [ref], *wanted) for frame, ref in found]):
                return int(count)
        return 0

    async def _alternatives(self) -> AsyncIterator[list[tuple[Frame, int]]]:
        """What each selector finds, in the frames that lie as deep as the step's."""
        frames = [each for each in self.tab.frames.values() if _depth(each) == len(self.step.frame)]
        for chain in sorted(filter(None, self.step.selectors or ()), key=_names_nothing):
            yield [(frame, ref) for frame in frames for ref in await self._follow(frame, chain)]

    async def _follow(self, frame: Frame, chain: Sequence[str]) -> list[int]:
        refs: list[int] | None = None
        for part in chain:
            if aria := ARIA.fullmatch(part):
                refs = self._named(frame, " ".join(aria["name"].split()), aria["role"], refs)
            else:
                refs = await frame.run("selectAll", part, refs)
        return refs or []

    def _named(
        self, frame: Frame, name: str, role: str | None, scopes: list[int] | None
    ) -> list[int]:
        around = [self.page.node(ref) for ref in scopes or () if self.page.has(ref)]
        nodes = [
            node
            for node in self.page.tree
            if node.tag
            and (scopes is None or any(node in outer and node is not outer for outer in around))
            and role in (None, node.role, ROLES.get(node.role))
            and self.tab.frame_of(node.ref) is frame
        ]
        if name:
            by_text = [node for node in nodes if node.role in CONTROLS and node.text == name]
            nodes = [node for node in nodes if node.name == name]
            nodes = [node for node in nodes if node.role in CONTROLS] or by_text or innermost(nodes)
        return [node.ref for node in nodes]


def _depth(frame: Frame) -> int:
    return 1 + _depth(frame.parent) if frame.parent else 0


def _names_nothing(chain: Sequence[str]) -> bool:
    """A bare role often stands for something around the target, so it is tried last."""
    return chain[-1].startswith("aria/[")
