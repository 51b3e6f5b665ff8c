"""A page at one moment."""

from skilllab.core.values import Value


class Snapshot(Value):
    url: str
    title: str = ""
