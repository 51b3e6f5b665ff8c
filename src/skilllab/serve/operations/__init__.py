"""The fixed list of operations, one subject to a module."""
