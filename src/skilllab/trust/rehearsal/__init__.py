"""Shows a write to the person before it happens, and holds the run to what they approved."""

from skilllab.trust.rehearsal.ward import Ward

__all__ = ["Ward"]
