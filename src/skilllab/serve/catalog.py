"""What the workspace offers to clients now: published tools, and Agent Skills folders."""

import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import NamedTuple

from skilllab.core.protocol import PREFIX, Protocol, tool_name
from skilllab.core.skill_md import slug
from skilllab.core.values import Json, brief
from skilllab.serve.client import Client
from skilllab.serve.operation import FieldError, Reply, check_inputs
from skilllab.serve.proposals import PROPOSED
from skilllab.serve.wire import sparing
from skilllab.store import Workspace, protocols, skill_md, skills
from skilllab.trust.skills.frozen import Frozen
from skilllab.trust.skills.publisher import SkillPublisher

OF_TOOLS = ("published", "protocols")
OF_FOLDERS = ("skills", "protocols")
"""The parts of a workspace from which each comes."""


class SkillTool:
    def __init__(self, published: Frozen) -> None:
        self._published = published
        tool, site = published.tool, published.skill.start.site
        self.name, self.input_schema, self.read_only = tool.name, tool.input_schema, tool.read_only
        self.description = (
            f"{tool.description} Runs in a fresh page of {site}. Returns {{status: done, result}}, "
            "or {status: pending, request_id} while a person decides."
        )

    def __call__(self, client: Client, arguments: Json) -> Reply:
        check_inputs(self.input_schema, arguments)
        told = client.wait(client.published.run(self._published, arguments, client.name, client.id))
        is_note = isinstance(told, dict) and {"status", "request_id"} <= told.keys()
        return dict(told) if is_note else {"status": "done", "result": told}


@dataclass(frozen=True)
class ProtocolTool:
    protocol: Protocol
    read_only = True

    @property
    def name(self) -> str:
        return self.protocol.tool_name

    @property
    def description(self) -> str:
        return f"{self.protocol.summary} Returns the procedure as {{text}}, for you to follow."

    @property
    def input_schema(self) -> dict[str, Json]:
        return self.protocol.input_schema

    def __call__(self, client: Client, arguments: Json) -> Reply:
        if arguments:
            raise FieldError("arguments", f"it takes none, and was given {brief(arguments)}.")
        return {"text": self.protocol.text}


class Folder(NamedTuple):
    name: str
    files: tuple[tuple[str, bytes], ...]


def published_tools(client: Client) -> Mapping[str, SkillTool | ProtocolTool]:
    """Each published skill with its protocols, and each protocol that a person has let in."""
    workspace = client.lab.workspace
    return _tools(client.publisher, workspace, stamp(workspace, *OF_TOOLS))


@lru_cache(maxsize=1)
def _tools(
    publisher: SkillPublisher, workspace: Workspace, _: object
) -> Mapping[str, SkillTool | ProtocolTool]:
    live, stored = publisher.live(), workspace.protocols.values()
    offered = [protocol for protocol in stored if PROPOSED not in protocol.extra]
    offered += [protocol for each in live for protocol in each.skill.protocols]
    tools: list[SkillTool | ProtocolTool] = [*map(SkillTool, live), *map(ProtocolTool, offered)]
    return {tool.name: tool for tool in tools}


def skill_page(workspace: Workspace, name: str) -> str:
    """A skill's SKILL.md, with whatever a person has written into it."""
    packed = skills.pack(workspace.skills[name], workspace.skills.prose(name))
    return packed.parts[skill_md.FILE].decode()


def folders(workspace: Workspace) -> tuple[Folder, ...]:
    return _folders(workspace, stamp(workspace, *OF_FOLDERS))


def stamp(workspace: Workspace, *kinds: str) -> frozenset[object]:
    """Changes whenever one of these kinds of folder does, at the cost of no reading."""
    found = set()
    for kind in kinds:
        for folder in _entries(workspace.path / kind):
            for file in _entries(folder):
                with suppress(OSError):  # it is being replaced
                    found.add((file.path, file.inode(), file.stat().st_mtime_ns))
    return frozenset(found)


def watcher(workspace: Workspace, kinds: tuple[str, ...]) -> Callable[[], object]:
    """A `stamp` that can be asked for several times a second, however large the workspace."""
    return sparing(partial(stamp, workspace, *kinds))


def _entries(folder: os.PathLike[str]) -> list[os.DirEntry[str]]:
    with suppress(OSError):
        return [entry for entry in os.scandir(folder) if not entry.name.startswith(".")]
    return []


@lru_cache(maxsize=1)
def _folders(workspace: Workspace, _: object) -> tuple[Folder, ...]:
    found = [(each.name, protocols.pack(each)) for each in workspace.protocols.values()]
    found += [(n, {skill_md.FILE: skill_page(workspace, n).encode()}) for n in workspace.skills]
    return tuple({folder.name: folder for folder in (_folder(*each) for each in found)}.values())


def _folder(name: str, files: dict[str, bytes]) -> Folder:
    """Over MCP a skill's name must be ASCII."""
    own = served = slug(name)
    if not own.isascii():
        served = slug(tool_name(own).removeprefix(PREFIX))
        page = files[skill_md.FILE].replace(own.encode(), served.encode(), 1)
        files = files | {skill_md.FILE: page}
    return Folder(served, tuple(files.items()))
