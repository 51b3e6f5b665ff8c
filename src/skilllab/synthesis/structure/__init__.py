"""The search for a program's shape: steps in a row, branches and loops."""
