"""Running applets in containment, proving them, and having a model write one."""
