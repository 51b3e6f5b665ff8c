"""Writes contents as a dataset."""

import os
from dataclasses import dataclass
from pathlib import Path

from skilllab.core.applet import Applet
from skilllab.core.errors import StoreError, UsageError
from skilllab.core.experiment import Experiment
from skilllab.core.skill_md import slug
from skilllab.core.values import Json, card
from skilllab.sharing import bundle, manifest
from skilllab.sharing.cleaning import Cleaning
from skilllab.sharing.contents import Contents
from skilllab.sharing.loaded import tally
from skilllab.sharing.manifest import (
    Checksum,
    DemoEntry,
    Entry,
    Manifest,
    ProtocolEntry,
    SkillEntry,
)
from skilllab.sharing.readme import readme
from skilllab.store import demos, files, protocols
from skilllab.store.demos import Demos
from skilllab.store.skills import GENERATED, Skills


@dataclass(frozen=True, repr=False)
class Exported(os.PathLike[str]):
    """It also stands for its path, so `lab.load` takes it."""

    path: Path
    manifest: Manifest

    @property
    def files(self) -> list[str]:
        return sorted((manifest.FILE, *self.manifest.files))

    def to_json(self) -> dict[str, Json]:
        return {"path": str(self.path), **self.manifest.model_dump(mode="json", exclude={"files"})}

    def __fspath__(self) -> str:
        return str(self.path)

    def _repr_html_(self) -> str | None:
        return card(self)

    def __repr__(self) -> str:
        lines = [f"Includes: {line}" for line in self.manifest.includes]
        lines += [f"Left out: {line}" for line in self.manifest.left_out]
        head = f"{self.path.name}: {tally(self.manifest.counts)}"
        return "<Exported {}>".format("\n  ".join((head, *lines)))


def export(path: Path, gathered: Contents, cleaning: Cleaning, about: dict[str, str]) -> Exported:
    """`about` gives the title, the licence and the note."""
    layout = Layout(contents := cleaning(gathered))
    sites = sorted(contents.sites)
    listed = Manifest(
        kind="skilllab-dataset",
        title=about["title"] or f"Skills{' for ' * bool(sites)}{', '.join(sites[:5])}",
        license=about["license"],
        note=about["note"],
        skills=tuple(layout.skills),
        demos=tuple(layout.demos),
        protocols=tuple(layout.protocols),
        applets=tuple(layout.applets),
        experiments=tuple(layout.experiments),
        runs=0 if contents.runs is None else len(contents.runs),
        includes=tuple(cleaning.included(contents)),
        left_out=tuple(cleaning.left_out),
    )
    if not any(listed.counts.values()):
        raise UsageError("There is nothing to export. Record a demonstration, or choose more.")
    content = layout.files | {manifest.CARD: readme(listed, contents).encode(errors="replace")}
    checksums = {name: Checksum.of(content[name]) for name in sorted(content)}
    listed = listed.model_copy(update={"files": checksums})
    content[manifest.FILE] = files.encode(listed.model_dump(mode="json"))
    bundle.check_limits({name: len(each) for name, each in content.items()}, path)
    for name, each in content.items():
        bundle.check_size(files.inner_path(name, path), len(each), path)
    if path.suffix.lower() == ".zip":
        bundle.write_zip(path, content)
    else:
        _write_over(path, content)
    return Exported(path, listed)


class Layout:
    """The files of a dataset, and the manifest's entry for each value."""

    def __init__(self, contents: Contents) -> None:
        self.files: dict[str, bytes] = {}
        self._taken: set[str] = set()
        tallies = {}
        if contents.runs is not None:
            from skilllab.sharing import run_table

            self.files[manifest.RUNS] = run_table.encode(contents.runs)
            tallies = run_table.tallies(contents.runs, "skill", "version")
        self.skills: list[SkillEntry] = []
        for kit in contents.kits:
            skill, (fields, parts) = kit.skill, kit.pack()
            if not kit.prose:
                del parts[GENERATED]
            successes, runs = tallies.get((skill.name, skill.version), (0, 0))
            entry = SkillEntry(
                name=skill.name,
                path=self._add(f"skills/{skill.slug}", parts | {Skills.file: files.encode(fields)}),
                version=skill.version,
                description=skill.description,
                site=skill.start.site,
                origins=(skill.start.origin, *skill.origins),
                runs=runs,
                successes=successes,
            )
            self.skills.append(entry)
        self.demos: list[DemoEntry] = []
        newest = {demo.name: demo for demo in contents.demos}
        for demo in contents.demos:
            fields, parts = demos.pack(demo)
            name = demo.name if newest[demo.name] is demo else f"{demo.name}-{demo.id}"
            parts[Demos.file] = files.encode(fields)
            shown = DemoEntry(
                name=demo.name,
                path=self._add(f"demos/{files.file_name(name)}", parts),
                id=demo.id,
                site=demo.start.site,
                made_by=demo.made_by,
                steps=len(demo.steps),
                frames=sum(scene.frame is not None for scene in demo.scenes),
                page_text=any(scene.snapshot for scene in demo.scenes),
            )
            self.demos.append(shown)
        self.protocols = [
            ProtocolEntry(
                name=p.name,
                description=p.summary,
                path=self._add(f"protocols/{slug(p.name)}", protocols.pack(p)),
            )
            for p in contents.protocols
        ]
        self.applets = [self._add_file("applets", each) for each in contents.applets]
        self.experiments = [self._add_file("experiments", each) for each in contents.experiments]

    def _add_file(self, folder: str, value: Applet | Experiment) -> Entry:
        path = f"{folder}/{files.file_name(value.name)}.json"
        self.files[path] = files.encode(value.model_dump(mode="json"))
        return Entry(name=value.name, path=path)

    def _add(self, folder: str, parts: dict[str, bytes]) -> str:
        if folder in self._taken:
            raise UsageError(f"Two of the chosen values would share {folder}. Rename one.")
        self._taken.add(folder)
        self.files |= {f"{folder}/{name}": content for name, content in parts.items()}
        return folder


def _write_over(root: Path, content: dict[str, bytes]) -> None:
    """Replaces or removes only what an earlier export wrote and nobody has changed since."""
    if root.is_file():
        raise UsageError(f"{root} is a file. Name a folder, or a file that ends in .zip.")
    listing = root / manifest.FILE
    earlier = manifest.read_manifest(files.read(listing), listing).files if listing.exists() else {}
    changed = dict(content)
    for name in sorted({*content, *earlier} - {manifest.FILE}):
        if not (root / name).exists():
            continue
        if (there := files.read(root / name)) == content.get(name):
            del changed[name]
        elif name not in earlier or not manifest.matches(there, earlier[name]):
            raise StoreError(
                f"{root / name} is not as an export left it, and would be lost. "
                "Move it away, or export to another folder."
            )
    bundle.write_folder(root, changed, earlier.keys() - content.keys())
