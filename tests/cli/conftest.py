from faces import book, lab, taught  # noqa: F401
