"""Goals side by side, and goals saved under a name."""

from skilllab.lab.base import Base


class Composing(Base):
    pass
