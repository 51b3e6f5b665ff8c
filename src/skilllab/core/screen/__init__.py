"""What a page shows, as data: snapshots, records, targets and effects."""

from skilllab.core.screen.naming import by_name
from skilllab.core.screen.snapshot import Snapshot

__all__ = ["Snapshot", "by_name"]
