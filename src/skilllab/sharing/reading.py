"""Tells what a file, folder or address holds, and reads it. Nothing in it is run."""

import os
import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from pathlib import Path, PurePath
from typing import TypeVar
from urllib.parse import urlsplit

from skilllab.core.applet import Applet
from skilllab.core.demo import Demo
from skilllab.core.errors import StoreError, UsageError
from skilllab.core.experiment import Experiment
from skilllab.core.skill_md import slug
from skilllab.core.values import Value
from skilllab.sharing import bundle, manifest
from skilllab.sharing.bundle import Bundle, Folder, Remote, Zip
from skilllab.sharing.contents import Contents, Kit, checked, with_used
from skilllab.sharing.recorder.flow import read_flow
from skilllab.store import files, protocols, skill_md
from skilllab.store.demos import Demos, scenes_of
from skilllab.store.skills import Skills

V = TypeVar("V", bound=Value)
OWN = {skill_md.FILE, Skills.file, manifest.SUITE, "versions", "scripts", "references", "assets"}
ACCEPTED = "Give a dataset's folder or zip, a SKILL.md or its folder, or a Chrome Recorder file."


def read(
    source: str | os.PathLike[str], skills: Collection[str] | None = None, *, demos: bool = True
) -> Contents:
    """With `skills`, just those, the skills that they run and, if wanted, their `demos`."""
    found = _open(source)
    if isinstance(found, Contents):
        return found if skills is None else _only(found, skills, str(source))
    if (dataset := Dataset.among(found)) is None:
        contents = _skill_folders(found)
        return contents if skills is None else _only(contents, skills, str(found.place))
    return dataset.whole() if skills is None else dataset.part(skills, demos)


def listing(path: Path) -> manifest.Manifest | None:
    """The manifest, if this is a dataset."""
    dataset = Dataset.among(found) if isinstance(found := _open(path), Bundle) else None
    return dataset.manifest if dataset else None


def _open(source: str | os.PathLike[str]) -> Bundle | Contents:
    if isinstance(source, str) and source.lower().startswith(("http://", "https://")):
        return _fetch(source)
    path = Path(source).expanduser()
    with files.accessing(path):
        if not path.exists():
            raise UsageError(f"There is no file or folder {path}. {ACCEPTED}")
        if path.is_dir():
            return Folder(path)
        if not path.is_file():
            raise UsageError(f"{path} is not a plain file. {ACCEPTED}")
        if path.name == manifest.FILE:
            return Folder(path.absolute().parent)
        if path.name == Skills.file:
            return Folder(path.absolute().parent, OWN.__contains__)
        with path.open("rb") as file:
            if file.read(2) == b"PK" or path.suffix.lower() == ".zip":
                return Zip(path, path)
        bundle.check_size(path.name, path.stat().st_size, path)
        return _around(path) if _is_page(path.name) else _single(path.read_bytes(), path)


def _around(page: Path) -> Folder:
    """A folder that is not named for the skill, such as Downloads, holds other things too."""
    folder = page.absolute().parent
    header, body = skill_md.parse(skill_md.decode(page.read_bytes(), page), page)
    if header.get("name") == folder.name:
        return Folder(folder)
    mentioned = set(re.findall(r"(?<![\w/.-])(?:\./)?([\w-]+(?=/\w)|[\w-]+\.\w+)", body))
    return Folder(folder, (OWN | mentioned | {page.name}).__contains__)


def _fetch(url: str) -> Bundle | Contents:
    try:
        address, place = urlsplit(url), bundle.place_of(url)
    except ValueError as error:
        raise UsageError(f"The address is not valid: {error}.") from None
    if address.path.endswith("/"):
        return _fetch(address._replace(path=address.path + manifest.FILE).geturl())
    content = bundle.download(url, bundle.MAX_DOWNLOAD_BYTES)
    if content.startswith(b"PK") or place.suffix == ".zip":
        return Zip(content, place)
    bundle.check_size(place.name, len(content), place)
    if place.name == manifest.FILE:
        listed = manifest.read_manifest(content, place).files
        sizes = {name: each.size for name, each in listed.items()}
        return Remote(url, sizes | {manifest.FILE: len(content)})
    return _single(content, place)


def _single(content: bytes, path: PurePath) -> Contents:
    opening = content.removeprefix(b"\xef\xbb\xbf").lstrip()[:3]
    if opening == b"---" or path.suffix.lower() == ".md":
        folder = path.parent if _is_page(path.name) else path.with_suffix("")
        return Contents(protocols=[protocols.unpack({skill_md.FILE: content}, folder)])
    if opening.startswith(b"{") or path.suffix.lower() == ".json":
        files.check_depth(data := files.parse_json(content, path), path)
        if isinstance(data, dict) and "steps" in data and "format" not in data:
            flow = read_flow(data, path)
            return Contents(flows=[flow], notes=list(flow.skipped))
    raise StoreError(f"{path} is nothing that skilllab loads. {ACCEPTED}")


def _is_page(name: str) -> bool:
    return name.lower() == skill_md.FILE.lower()


def _skill_folders(found: Bundle) -> Contents:
    """Each outermost folder with a SKILL.md: a skill if it has a program, or else a protocol."""
    pages = {n.removesuffix(PurePath(n).name): n for n in found.names if _is_page(PurePath(n).name)}
    if not pages:
        raise StoreError(f"{found.place} has no manifest.json and no SKILL.md. {ACCEPTED}")
    if pages.get("") and any(name.endswith("/workspace.json") for name in found.names):
        raise UsageError(f"{found.place} holds a workspace too. Give the path of its SKILL.md.")
    contents = Contents()
    for prefix, names in sorted(_grouped(found.names, pages).items()):
        folder = found.place / prefix

        def part(name: str, prefix: str = prefix) -> bytes:
            return found.read(pages[prefix] if name == skill_md.FILE else prefix + name)

        names = [skill_md.FILE, *(name for name in names if not _is_page(name))]
        if Skills.file in names and b'"program"' in part(Skills.file):
            contents.kits.append(Kit.unpack(names, part, folder))
            continue
        protocol = protocols.unpack({name: part(name) for name in names}, folder)
        contents.protocols.append(protocol)
        if slug(protocol.name) != protocol.name:
            contents.notes.append(f"{protocol.name!r} is kept in the folder {slug(protocol.name)}.")
    return contents


def _grouped(names: Iterable[str], prefixes: Collection[str]) -> dict[str, list[str]]:
    """Under the shortest prefix that each name has, the rest of it."""
    groups = defaultdict(list)
    for name in names:
        cuts = (0, *(at + 1 for at, sign in enumerate(name) if sign == "/"))
        if (cut := next((cut for cut in cuts if name[:cut] in prefixes), None)) is not None:
            groups[name[:cut]].append(name[cut:])
    return groups


def _only(contents: Contents, names: Collection[str], source: str) -> Contents:
    kits = {kit.skill.name: kit for kit in contents.kits}
    texts = {protocol.name: protocol for protocol in contents.protocols}
    if unknown := [name for name in names if name not in kits and name not in texts]:
        raise UsageError(f"{source} has no skill {unknown[0]!r}. It has {[*kits, *texts][:20]}.")
    skills = {name: kit.skill for name, kit in kits.items()}
    wanted = with_used((skills[name] for name in names if name in skills), skills)
    return Contents(
        kits=[kits[skill.name] for skill in wanted],
        protocols=[texts[name] for name in names if name in texts],
        license=contents.license,
    )


class Dataset:
    """Only files that the manifest lists are read, and each is held to its checksum."""

    def __init__(self, found: Bundle, prefix: str) -> None:
        self._found = found
        self._prefix = prefix
        self.place = found.place / prefix
        listing = found.read(prefix + manifest.FILE)
        self.manifest = manifest.read_manifest(listing, self.place / manifest.FILE)
        entries = (*self.manifest.skills, *self.manifest.protocols)
        self._folders = _grouped(self.manifest.files, {f"{entry.path}/" for entry in entries})
        self._unread = set(self.manifest.files)

    @classmethod
    def among(cls, found: Bundle) -> "Dataset | None":
        """A zip of a dataset's folder has that one folder at its top."""
        if any(map(_is_page, found.names)):
            return None
        if manifest.FILE in found.names:
            return cls(found, "")
        prefixes = sorted(
            name.removesuffix(manifest.FILE)
            for name in found.names
            if name.partition("/")[2] == manifest.FILE
            and name.replace(manifest.FILE, skill_md.FILE) not in found.names
        )
        if len(prefixes) > 1:
            raise UsageError(f"{found.place} holds several datasets. Load one: {prefixes[:20]}.")
        only_ours = (n == manifest.RUNS or n.endswith(f"/{Demos.file}") for n in found.names)
        if not prefixes and manifest.CARD in found.names and any(only_ours):
            raise files.refusal(found.place, f"It lacks {manifest.FILE}")
        return cls(found, prefixes[0]) if prefixes else None

    def read(self, name: str) -> bytes:
        if name not in self.manifest.files:
            raise files.refusal(self.place, f"The manifest has no checksum for {name}")
        content = self._found.read(self._prefix + name)
        if not manifest.matches(content, self.manifest.files[name]):
            why = f"{name} does not match its checksum, so it was changed or cut off after export"
            raise files.refusal(self.place, why)
        self._unread.discard(name)
        return content

    def kit(self, entry: manifest.Entry) -> Kit:
        names, folder = self._folders[f"{entry.path}/"], self.place / entry.path
        return Kit.unpack(names, lambda name: self.read(f"{entry.path}/{name}"), folder)

    def _procedures(self) -> Contents:
        listed = self.manifest
        kinds = listed.skills, listed.demos, listed.protocols, listed.applets, listed.experiments
        for entries in kinds:
            if len({entry.path for entry in entries}) < len(entries):
                raise files.refusal(self.place / manifest.FILE, "It lists a path twice")
        contents = Contents(kits=list(map(self.kit, listed.skills)), license=listed.license)
        for entry in listed.protocols:
            names = {skill_md.FILE, *self._folders[f"{entry.path}/"]}
            parts = {name: self.read(f"{entry.path}/{name}") for name in names}
            contents.protocols.append(protocols.unpack(parts, self.place / entry.path))
        return contents

    def part(self, skills: Collection[str], demos: bool) -> Contents:
        contents = _only(self._procedures(), skills, str(self.place))
        ids = {id for kit in contents.kits for id in kit.skill.demos if demos}
        contents.demos = [self._demo(entry) for entry in self.manifest.demos if entry.id in ids]
        homes = (entry for entry in self.manifest.applets if entry.name in contents.sites)
        contents.applets = [self._value(Applet, entry) for entry in homes]
        return contents

    def whole(self) -> Contents:
        contents, listed = self._procedures(), self.manifest
        contents.demos = list(map(self._demo, listed.demos))
        contents.applets = [self._value(Applet, entry) for entry in listed.applets]
        contents.experiments = [self._value(Experiment, entry) for entry in listed.experiments]
        if manifest.RUNS in listed.files:
            from skilllab.sharing import run_table

            contents.runs = run_table.decode(self.read(manifest.RUNS), self.place / manifest.RUNS)
        for name in sorted(self._unread):
            self.read(name)
        return contents

    def _value(self, kind: type[V], entry: manifest.Entry) -> V:
        path = self.place / entry.path
        return files.validate(kind, checked(self.read(entry.path), path), path)

    def _demo(self, entry: manifest.Entry) -> Demo:
        parts: dict[str, bytes] = {}

        def part(name: str) -> bytes:
            if name not in parts:
                parts[name] = self.read(f"{entry.path}/{name}")
                if name.endswith(".json"):
                    checked(parts[name], self.place / entry.path / name)
            return parts[name]

        path = self.place / entry.path / Demos.file
        fields = files.decode(part(Demos.file), path)
        demo = files.validate(Demo, {**fields, "scenes": ()}, path)
        return demo.model_copy(update={"scenes": scenes_of(fields, path, part)})
