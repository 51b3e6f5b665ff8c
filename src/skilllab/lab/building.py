"""Applets."""

from skilllab.lab.base import Base


class Building(Base):
    pass
