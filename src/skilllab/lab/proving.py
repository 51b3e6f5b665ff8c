"""Verifying and publishing skills."""

from skilllab.lab.base import Base


class Proving(Base):
    pass
