"""What every part of the lab shares: one workspace, one browser, and their lifetime."""

import atexit
import os
import threading
from contextlib import ExitStack
from pathlib import Path
from typing import ClassVar, Self, cast

from skilllab.core.errors import UsageError
from skilllab.core.skill import Skill
from skilllab.runtime.background import wait
from skilllab.runtime.stage import Stage
from skilllab.store import Workspace
from skilllab.store.demos import Demos
from skilllab.store.skills import Skills


class Base:
    _open: ClassVar[dict[Path, "Base"]] = {}
    _opening: ClassVar[threading.RLock] = threading.RLock()

    workspace: Workspace
    secrets: dict[str, str]
    """Values for skills' secret inputs, by name. They stay in memory."""
    _stage: Stage
    _closing: ExitStack
    """What `close` undoes, last first."""

    def __new__(cls, path: str | os.PathLike[str] = "my-lab") -> Self:
        with cls._opening:
            workspace = Workspace(path)
            if lab := cls._open.get(workspace.path):
                if not workspace.is_new:
                    return cast(Self, lab)
                lab.close()  # its folder was deleted
            lab = super().__new__(cls)
            lab.workspace, lab.secrets, lab._closing = workspace, {}, ExitStack()
            lab._start()
            cls._open[workspace.path] = lab
        atexit.register(lab.close)
        return lab

    def _start(self) -> None:
        """A part that has something to set up extends this."""
        self._stage = Stage(self.workspace, self.secrets)
        self._closing.callback(self.workspace.close)
        self._closing.callback(lambda: wait(self._stage.close()))

    @property
    def path(self) -> Path:
        return self.workspace.path

    @property
    def demos(self) -> Demos:
        """The newest version of each demonstration, by name or by place."""
        return self.workspace.demos

    @property
    def skills(self) -> Skills:
        """The newest version of each skill, by name or by place."""
        return self.workspace.skills

    def close(self) -> None:
        """Ends the jobs and the browser. The workspace stays on disk."""
        with self._opening:
            if self._open.get(self.path) is not self:
                return
            del self._open[self.path]
        atexit.unregister(self.close)
        self._closing.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Lab {self.path.name}>"

    def _check_open(self) -> None:
        if self._open.get(self.path) is not self:
            raise UsageError(f"This lab is closed. Open it again with sl.Lab({self.path.name!r}).")

    def _skill(self, skill: Skill | str) -> Skill:
        if not isinstance(skill, Skill | str):
            raise UsageError(f"{skill!r} is no skill. Give one from lab.synthesize, or its name.")
        return self.skills[skill] if isinstance(skill, str) else skill
