"""What a page shows, as data: snapshots, records, targets and effects."""

from skilllab.core.screen.effect import Effect
from skilllab.core.screen.listing import Listing
from skilllab.core.screen.naming import by_name, marking
from skilllab.core.screen.snapshot import Snapshot
from skilllab.core.screen.target import Target

__all__ = ["Effect", "Listing", "Snapshot", "Target", "by_name", "marking"]
