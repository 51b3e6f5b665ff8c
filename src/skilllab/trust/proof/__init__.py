"""Running a suite, on whatever can open a page."""
