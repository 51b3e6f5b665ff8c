"""What a page shows, as data: snapshots, records, targets and effects."""
