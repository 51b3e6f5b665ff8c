"""What a dataset holds, as values; and those values as files."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import TYPE_CHECKING, NamedTuple

from skilllab.core.applet import Applet
from skilllab.core.demo import Demo
from skilllab.core.experiment import Experiment
from skilllab.core.protocol import Protocol
from skilllab.core.skill import Skill
from skilllab.core.suite import Suite
from skilllab.core.values import Json
from skilllab.sharing.manifest import SUITE
from skilllab.sharing.recorder.flow import Flow
from skilllab.store import files, skill_md, skills
from skilllab.store.shelf import Packed
from skilllab.store.skills import GENERATED, Prose, Skills

if TYPE_CHECKING:
    import polars as pl


class Kit(NamedTuple):
    """A skill with what belongs in its folder."""

    skill: Skill
    prose: Prose | None = None
    suite: Suite = Suite.model_construct()

    def pack(self) -> Packed:
        fields, parts = skills.pack(self.skill, self.prose)
        if self.suite.cases:
            parts[SUITE] = files.encode(self.suite.model_dump(mode="json", exclude_defaults=True))
        return Packed(fields, parts)

    @classmethod
    def unpack(
        cls, names: Collection[str], read: Callable[[str], bytes], folder: PurePath
    ) -> "Kit":
        """From a folder that has a program, and files of these names."""

        def text(name: str) -> str:
            return skill_md.decode(read(name), folder / name)

        fields = checked(read(Skills.file), folder / Skills.file)
        fields.pop("created", None)  # as a workspace's own folder has
        kit = cls(skill := files.validate(Skill, fields, folder / Skills.file))
        if skill_md.FILE in names:
            prose = Prose(
                text(GENERATED) if GENERATED in names else skill.markdown, text(skill_md.FILE)
            )
            if prose.edited != prose.base:
                skill_md.parse(prose.base, folder / GENERATED)
                kit = kit._replace(prose=prose)
        if SUITE in names:
            suite = files.validate(Suite, checked(read(SUITE), folder / SUITE), folder / SUITE)
            kit = kit._replace(suite=suite)
        return kit


@dataclass
class Contents:
    kits: list[Kit] = field(default_factory=list)
    demos: list[Demo] = field(default_factory=list)
    """Of several with one name, the last is the newest."""
    protocols: list[Protocol] = field(default_factory=list)
    applets: list[Applet] = field(default_factory=list)
    experiments: list[Experiment] = field(default_factory=list)
    runs: "pl.DataFrame | None" = None
    flows: list[Flow] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    license: str | None = None

    @property
    def sites(self) -> set[str]:
        """The names of those on which its skills and demonstrations start."""
        return {demo.start.site for demo in self.demos} | {k.skill.start.site for k in self.kits}


def checked(content: bytes, path: PurePath) -> dict[str, Json]:
    """The fields of a file from elsewhere."""
    fields = files.decode(content, path)
    files.check_depth(fields, path)
    return fields


def with_used(chosen: Iterable[Skill], others: Mapping[str, Skill]) -> list[Skill]:
    """These skills and all that they run, each after those that it runs."""
    given = {skill.name: skill for skill in chosen}
    ordered: dict[str, Skill] = {}
    seen: set[str] = set()
    pending = [(name, False) for name in reversed(given)]
    while pending:
        name, is_ready = pending.pop()
        if is_ready:
            ordered[name] = given[name]
        elif name not in seen and (name in given or name in others):
            seen.add(name)
            given[name] = skill = given.get(name) or others[name]
            pending += [(name, True), *((used, False) for used in skill.uses)]
    return list(ordered.values())
