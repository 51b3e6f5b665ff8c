"""The tasks that come with skilllab: one for each bundled site, and those of MiniWoB++."""

from importlib import import_module
from pathlib import Path

from skilllab import sites
from skilllab.core.errors import UsageError
from skilllab.experiments import miniwob
from skilllab.experiments.task import Task

__all__ = ["get", "names"]


def names() -> list[str]:
    """MiniWoB++'s are among them if it is installed."""
    return [*_bundled(), *(miniwob.PREFIX + name for name in miniwob.names())]


def get(name: str) -> Task:
    """A task by its name, such as "market" or "miniwob/click-button"."""
    if isinstance(name, str) and name.startswith(miniwob.PREFIX):
        return miniwob.MiniWoBTask(name.removeprefix(miniwob.PREFIX))
    if name not in _bundled():
        raise UsageError(
            f"No task is named {name!r}. Use {', '.join(_bundled())} or miniwob/NAME, "
            "or write an sl.Task."
        )
    module = import_module(f"{sites.__name__}.{name.replace('-', '_')}.task")
    return Task(name, name, module.setup, module.check)


def _bundled() -> list[str]:
    found = Path(sites.__file__).parent.glob("*/task.py")
    return sorted(path.parent.name.replace("_", "-") for path in found)
