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
    module = import_module(_bundled()[name])
    return Task(name, name.partition("/")[0], module.setup, module.check)


def _bundled() -> dict[str, str]:
    """The module of each task: a site's task.py, or its task_ship.py for "site/ship"."""
    modules = {}
    for path in sorted(Path(sites.__file__).parent.glob("*/task*.py")):
        site, variant = path.parent.name, path.stem.removeprefix("task").replace("_", "/")
        modules[site.replace("_", "-") + variant] = f"{sites.__name__}.{site}.{path.stem}"
    return modules
