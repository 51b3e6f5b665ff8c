"""A model as a skill's co-author. What it proposes passes the same checks as any program."""
