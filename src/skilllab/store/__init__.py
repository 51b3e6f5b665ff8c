"""The workspace folder and its file formats."""

from skilllab.store.workspace import Workspace

__all__ = ["Workspace"]
