"""A person's decisions: approvals, rejections, leases and passkeys."""

from skilllab.lab.base import Base


class Deciding(Base):
    pass
