"""Brings contents into a workspace: all or nothing, and never over what is there."""

from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator
from contextlib import ExitStack
from itertools import count
from pathlib import Path

from skilllab.core.applet import Applet
from skilllab.core.demo import Demo
from skilllab.core.experiment import Experiment
from skilllab.core.program.steps import UseSkill
from skilllab.core.program.tree import rewrite
from skilllab.core.protocol import Protocol
from skilllab.core.site import Start
from skilllab.core.skill import Skill
from skilllab.core.values import Json
from skilllab.sharing.contents import Contents, Kit, with_used
from skilllab.sharing.loaded import Loaded, NamedList
from skilllab.sharing.reach import Reach
from skilllab.sites import Bundled
from skilllab.store import Workspace, demos, files, protocols
from skilllab.store import shelf as shelves
from skilllab.store.run_rows import Packed

ROOM = 58
"""How much of a name is kept before a number, so that the number shows in its folder's name."""


class Intake:
    """A name that is taken by something else gets a number: `find-2`, `find-3` and so on."""

    def __init__(self, workspace: Workspace, contents: Contents) -> None:
        self._workspace = workspace
        self._contents = contents
        self._folders: dict[Path, dict[str, bytes]] = {}
        """The files of each folder that is to be made."""
        self._skills: dict[str, Skill] = {}
        """By its name in the contents, each skill as it arrives."""
        self._applets: dict[str, Applet] = {}
        """And each applet."""
        self._notes = list(contents.notes)

    def carry_out(self) -> Loaded:
        workspace, contents = self._workspace, self._contents
        len(workspace.runs)  # opening the database takes the lock too
        with workspace.writing():
            self._applets = {each.name: self._applet(each) for each in contents.applets}
            versions = defaultdict(list)
            for demo in contents.demos:
                versions[demo.name].append(demo)
            shown = [demo for each in versions.values() for demo in self._demos(each)]
            kits = {kit.skill.name: kit for kit in contents.kits}
            for skill in with_used((kit.skill for kit in contents.kits), {}):
                self._skills[skill.name] = self._skill(kits[skill.name])
            texts = list(map(self._protocol, contents.protocols))
            experiments = self._experiments()
            new_runs = self._commit(experiments)
        skills, reach = [self._skills[name] for name in kits], Reach(workspace)
        return Loaded(
            skills=NamedList(skills),
            demos=NamedList(shown),
            protocols=NamedList(texts),
            applets=NamedList(self._applets.values()),
            recordings=NamedList(contents.flows),
            experiments=[each.name for each in experiments.values()],
            runs=0 if contents.runs is None else len(contents.runs),
            origins={skill.name: reach.origins(skill) for skill in skills},
            notes=[*self._notes, *(need for skill in skills for need in reach.needs(skill))],
            license=contents.license,
            added=len(self._folders) + new_runs,
        )

    def _applet(self, applet: Applet) -> Applet:
        """Under the name of a site, it would get that site's runs."""
        workspace, shelf = self._workspace, self._workspace.applets
        taught = (skill.start.site for skill in workspace.skills.values())
        sites = {*Bundled().names, *workspace.sites, *taught}
        name, is_new = self._place(
            "applet",
            applet.name,
            shelf.folder,
            lambda n: shelf.holds(applet.changed(name=n)),
            sites,
        )
        applet = applet.changed(name=name)
        if is_new:
            packed = shelves.Packed(applet.model_dump(mode="json"), {})
            self._folders[shelf.folder(name)] = shelf.first_files(packed)
        return applet

    def _start(self, start: Start) -> Start:
        """It follows its applet."""
        applet = self._applets.get(start.site)
        return start.model_copy(update={"site": applet.name}) if applet else start

    def _skill(self, kit: Kit) -> Skill:
        shelf, skill = self._workspace.skills, kit.skill
        moved = {n: self._skills[n].name for n in skill.uses if n in self._skills}

        def follow(node: Json) -> Json:
            is_moved = isinstance(node, UseSkill) and node.skill in moved
            return node.model_copy(update={"skill": moved[node.skill]}) if is_moved else node

        def named(name: str) -> Skill:
            moved[skill.name] = name
            start = self._start(skill.start)
            if start == skill.start and all(old == new for old, new in moved.items()):
                return skill
            return skill.changed(name=name, start=start, program=rewrite(skill.program, follow))

        name, is_new = self._place(
            "skill", skill.name, shelf.folder, lambda n: shelf.holds(named(n))
        )
        kit = kit._replace(skill=named(name))
        if is_new:
            self._folders[shelf.folder(name)] = shelf.first_files(kit.pack())
        return kit.skill

    def _demos(self, versions: list[Demo]) -> list[Demo]:
        shelf = self._workspace.demos

        def named(name: str) -> list[Demo]:
            return [
                d.model_copy(update={"name": name, "start": self._start(d.start)}) for d in versions
            ]

        def has(name: str) -> bool:
            return all(map(shelf.holds, named(name)))

        name, is_new = self._place("demonstration", versions[0].name, shelf.folder, has)
        if is_new:
            self._folders[shelf.folder(name)] = shelf.first_files(*map(demos.pack, named(name)))
        return named(name)

    def _protocol(self, protocol: Protocol) -> Protocol:
        shelf = self._workspace.protocols

        def named(name: str) -> Protocol:
            return protocol.model_copy(update={"name": name})

        def has(name: str) -> bool:
            return name in shelf and shelf[name] == named(name)

        name, is_new = self._place("protocol", protocol.name, shelf.folder, has)
        if is_new:
            self._folders[shelf.folder(name)] = protocols.pack(named(name))
        return named(name)

    def _place(
        self,
        noun: str,
        wanted: str,
        folder: Callable[[str], Path],
        has: Callable[[str], bool],
        taken: Container[str] = (),
    ) -> tuple[str, bool]:
        """The first name that is free or has this value already, and whether it is free."""
        for name in _numbered(wanted):
            is_free = not (name in taken or folder(name).exists())
            if folder(name) not in self._folders and (is_free or has(name)):
                break
        self._note_name(noun, wanted, name)
        return name, is_free

    def _experiments(self) -> dict[str, Experiment]:
        """One that shares a call with a stored one is the same experiment, carried further."""
        stored, arriving = dict(self._workspace.runs.experiments()), {}
        for each in self._contents.experiments:
            name = next(n for n in _numbered(each.name) if _continues(each, stored.get(n)))
            self._note_name("experiment", each.name, name)
            stored[name] = arriving[each.name] = each.model_copy(update={"name": name})
        return arriving

    def _note_name(self, noun: str, wanted: str, name: str) -> None:
        if name != wanted:
            self._notes.append(f"The name {wanted!r} is taken, so this {noun} is {name!r}.")

    def _commit(self, experiments: dict[str, Experiment]) -> int:
        """The folders move into place just before the runs are committed, or else move back.

        Each follows those that it needs, so a kill leaves only whole things, and a rerun the rest.
        """
        rows: Iterable[Packed] = ()
        if (runs := self._contents.runs) is not None:
            from skilllab.sharing import run_table

            skills = [(kit.skill, self._skills[kit.skill.name]) for kit in self._contents.kits]
            names = {old: each.name for old, each in experiments.items()}
            rows = run_table.rows(run_table.without_gaps(run_table.renamed(runs, skills, names)))
        with files.drafting(self._workspace.path) as root, ExitStack() as undo:
            drafts = {folder: root / str(number) for number, folder in enumerate(self._folders)}
            for folder, draft in drafts.items():
                files.write_all(draft, self._folders[folder])
            with self._workspace.runs.adding(rows, experiments.values()) as added:
                for folder, draft in drafts.items():
                    folder.parent.mkdir(exist_ok=True)
                    undo.callback(_move_back, folder, draft)
                    draft.rename(folder)
            undo.pop_all()
        return added


def _move_back(folder: Path, draft: Path) -> None:
    if not draft.exists():
        folder.rename(draft)


def _numbered(name: str) -> Iterator[str]:
    yield name
    yield from (f"{name[:ROOM]}-{number}" for number in count(2))


def _continues(arriving: Experiment, stored: Experiment | None) -> bool:
    if stored is None or (arriving.arms, arriving.calls) == (stored.arms, stored.calls):
        return True
    return any(call.started == other.started for call in arriving.calls for other in stored.calls)
