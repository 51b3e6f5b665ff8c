"""Datasets and the files that people already have."""

from skilllab.lab.base import Base


class Sharing(Base):
    pass
