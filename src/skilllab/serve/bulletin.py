"""What a tool wants the console to show. It is a file, as the console may be another process."""

import time
from typing import Literal, TypeAlias

from skilllab.core.values import Json
from skilllab.store import Workspace, files

Topic: TypeAlias = Literal["view", "notice"]


def post(workspace: Workspace, topic: Topic, text: str, by: str) -> None:
    content = files.encode({"text": text, "by": by, "at": time.time()})
    files.write(workspace.path / "console" / f"{topic}.json", content)


def latest(workspace: Workspace, topic: Topic) -> dict[str, Json] | None:
    path = workspace.path / "console" / f"{topic}.json"
    return files.read_fields(path) if path.exists() else None
