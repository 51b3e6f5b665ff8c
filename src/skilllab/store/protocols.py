"""Protocols: Agent Skills folders that hold no program."""

import shutil
import uuid
import warnings
from collections.abc import Iterator, Mapping
from functools import lru_cache
from pathlib import Path, PurePath

from skilllab.core.errors import StoreError, UsageError
from skilllab.core.protocol import NEEDS, Protocol
from skilllab.core.skill_md import document, slug
from skilllab.store import files, skill_md
from skilllab.store.shelf import Lock, missing


def pack(protocol: Protocol) -> dict[str, bytes]:
    """The files of its folder."""
    header = {**protocol.extra, "name": protocol.name, "description": protocol.summary}
    header |= {NEEDS: list(protocol.tools)} if protocol.tools else {}
    page = document(header, protocol.text).encode(errors="backslashreplace")
    return {**protocol.files, skill_md.FILE: page}


def unpack(content: Mapping[str, bytes], folder: PurePath) -> Protocol:
    beside = {part: content[part] for part in sorted(content) if part != skill_md.FILE}
    return _of_page(content[skill_md.FILE], folder).model_copy(update={"files": beside})


@lru_cache(maxsize=4096)  # reading YAML is most of the cost of a listing
def _of_page(page: bytes, folder: PurePath) -> Protocol:
    """A missing name is taken from the folder, and a missing body from the description."""
    path = folder / skill_md.FILE
    header, body = skill_md.parse(skill_md.decode(page, path), path)
    name, summary, tools = (header.pop(key, "") for key in ("name", "description", NEEDS))
    if not (isinstance(summary, str) and summary.strip()):
        raise files.refusal(path, "Its frontmatter has no description")
    try:
        return Protocol(
            name if isinstance(name, str) and slug(name) else folder.name,
            summary.strip(),
            body if body.strip() else summary.strip(),
            map(str, tools) if isinstance(tools, list) else (),
            extra=header,
        )
    except UsageError as error:
        raise files.refusal(path, str(error)) from None


class Protocols(Mapping[str, Protocol]):
    """As the disk has them now. Edit a folder's files to change one."""

    noun = "protocol"

    def __init__(self, root: Path, writing: Lock) -> None:
        self._root = root
        self._writing = writing

    def save(self, protocol: Protocol) -> Protocol:
        """Writes its files over those of the same name."""
        folder = self.folder(protocol.name)
        parts = {files.inner_path(part, folder): each for part, each in pack(protocol).items()}
        with self._writing():
            for part, content in parts.items():
                files.write(folder / part, content)
        return protocol

    def delete(self, name: str) -> None:
        with self._writing(), files.accessing(self._root):
            if name not in self:
                raise missing(self.noun, name, list(self))
            shutil.rmtree(self.folder(name).rename(self._root / f".{uuid.uuid4().hex}.tmp"))

    def folder(self, name: str) -> Path:
        return self._root / (slug(name) or files.file_name(name))

    def __getitem__(self, name: str) -> Protocol:
        if name not in self:
            raise missing(self.noun, name, list(self))
        folder = self.folder(name)
        paths = (path for path in folder.rglob("*") if path.is_file())
        return unpack({p.relative_to(folder).as_posix(): files.read(p) for p in paths}, folder)

    def __contains__(self, name: object) -> bool:
        return isinstance(name, str) and (self.folder(name) / skill_md.FILE).exists()

    def __iter__(self) -> Iterator[str]:
        for path in sorted(self._root.glob(f"[!.]*/{skill_md.FILE}")):
            try:
                name = unpack({skill_md.FILE: files.read(path)}, path.parent).name
            except StoreError as error:
                warnings.warn(f"A protocol is left out. {error}", stacklevel=2)
            else:
                yield name if self.folder(name) == path.parent else path.parent.name

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __repr__(self) -> str:
        return f"<Protocols {list(self)}>"
