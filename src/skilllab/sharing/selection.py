"""Which of a workspace's values go into an export."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias, TypeVar

from skilllab.core.applet import Applet
from skilllab.core.demo import Demo
from skilllab.core.errors import UsageError
from skilllab.core.experiment import Experiment
from skilllab.core.protocol import Protocol
from skilllab.core.skill import Skill
from skilllab.sharing.contents import Contents, Kit, with_used
from skilllab.store import Workspace
from skilllab.store.publications import Publications, Suites
from skilllab.store.shelf import missing

V = TypeVar("V")
Some: TypeAlias = Iterable[V | str] | V | str | None


@dataclass(frozen=True)
class Selection:
    """With none of the five given, everything."""

    skills: Some[Skill] = None
    demos: Some[Demo] = None
    protocols: Some[Protocol] = None
    experiments: Some[Experiment] = None
    applets: Some[Applet] = None
    runs: bool = True

    def gather(self, workspace: Workspace) -> Contents:
        """In an order that does not depend on when each was made."""
        choices = self.skills, self.demos, self.protocols, self.experiments, self.applets
        everything = all(choice is None for choice in choices)

        def chosen(given: Any, kind: type[V], stored: Mapping[str, V]) -> list[V]:
            return list(stored.values()) if everything else _values(given, kind, stored)

        experiments = chosen(self.experiments, Experiment, workspace.runs.experiments())
        asked = chosen(self.skills, Skill, workspace.skills)
        skills = _by_name(with_used([*_of_arms(experiments, workspace), *asked], workspace.skills))
        demos = chosen(self.demos, Demo, workspace.demos)
        lacking = {id for skill in skills for id in skill.demos} - {demo.id for demo in demos}
        demos = list({d.id: d for d in (*workspace.demos.with_ids(lacking), *demos)}.values())
        suites = Suites(workspace)
        contents = Contents(
            kits=[Kit(s, workspace.skills.prose(s.name), suites[s.name]) for s in skills],
            demos=_as_taught(demos, skills),
            protocols=_by_name(chosen(self.protocols, Protocol, workspace.protocols)),
        )
        in_use = _applets_in_use(workspace)
        homes = {name: in_use[name] for name in contents.sites & in_use.keys()}
        applets = homes | {each.name: each for each in chosen(self.applets, Applet, in_use)}
        contents.applets = _by_name(list(applets.values()))
        if not self.runs:
            return contents
        names = {skill.name for skill in asked}, {each.name for each in experiments}
        listed = workspace.runs.table(workspace.runs.ids(), ("id", "skill", "experiment"))
        ids = [
            id
            for id, skill, experiment in listed
            if everything or (skill in names[0] if experiment is None else experiment in names[1])
        ]
        if ids:
            from skilllab.sharing import run_table

            contents.runs = run_table.read(workspace.runs, ids)
        contents.experiments = _by_name(experiments)
        return contents


def _values(given: Any, kind: type[V], stored: Mapping[str, V]) -> list[V]:
    noun = kind.__name__.lower()
    if given is None:
        return []
    is_one = isinstance(given, (str, kind)) or not isinstance(given, Iterable)
    values = []
    for each in [given] if is_one else given:
        if not isinstance(each, (str, kind)):
            raise UsageError(f"{each!r} is no {noun}. Give {noun}s or their names.")
        if isinstance(each, str) and each not in stored:
            raise missing(noun, each, list(stored))
        values.append(stored[each] if isinstance(each, str) else each)
    return values


def _applets_in_use(workspace: Workspace) -> dict[str, Applet]:
    """As for a site, a name means the published version, or else the newest."""
    published = Publications(workspace, "applet").editions()
    return dict(workspace.applets) | {each.name: Applet(**each.content) for each in published}


def _of_arms(experiments: Iterable[Experiment], workspace: Workspace) -> list[Skill]:
    """The versions that were tried, where the workspace has them."""
    tried = {pair for e in experiments for arm in e.arms.values() for pair in arm.skills.items()}
    return [
        skill
        for name, version in sorted(tried)
        for skill in workspace.skills.versions(name)
        if skill.version == version
    ]


def _as_taught(demos: list[Demo], skills: list[Skill]) -> list[Demo]:
    """In the order in which the skills learned from them, and then by name."""
    names = {demo.id: demo.name for demo in demos}
    taught = dict.fromkeys(names[id] for skill in skills for id in skill.demos if id in names)
    places = {name: place for place, name in enumerate(taught)}
    return sorted(demos, key=lambda demo: (places.get(demo.name, len(places)), demo.name))


def _by_name(values: list[Any]) -> list[Any]:
    return sorted(values, key=lambda value: value.name)
