"""A skill's program: typed data from a closed set of nodes, and the ways to read it."""
