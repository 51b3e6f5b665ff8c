"""Waiting for what another thread or process does."""

import time


def eventually(read, seconds=60):
    """What the function gives, once that is true."""
    deadline = time.monotonic() + seconds
    while not (found := read()):
        assert time.monotonic() < deadline, f"It was still {found!r} after {seconds} s."
        time.sleep(0.05)
    return found
