"""Show a web task in JupyterLab, get a checked skill, run it headless."""

from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from skilllab.api import *  # noqa: F403
else:

    def __getattr__(name: str) -> object:
        """The lab is imported on first use, so that the command line starts quickly."""
        if name.isidentifier() and find_spec(f"skilllab.{name}"):
            return import_module(f"skilllab.{name}")
        if name != "__all__" and (name.startswith("_") or name not in __dir__()):
            raise AttributeError(f"module 'skilllab' has no attribute {name!r}")
        return getattr(import_module("skilllab.api"), name)

    def __dir__() -> list[str]:
        return import_module("skilllab.api").__all__
