"""The console."""

from skilllab.lab.base import Base


class Serving(Base):
    pass
