"""Cells are run here as a kernel runs them: in a module called __main__."""

import pytest
from stored import python

from skilllab.experiments.fingerprints import Fingerprints, in_use

CELL = """
import functools, re, threading
import polars as pl
LIMIT, WORDS, URL, LOCK = 20, {"a", "b", "c"}, "http://localhost:8000/shop", threading.Lock()
PRICES, TABLE, log = {"mug": [1, 2]}, pl.DataFrame({"a": [1, 2, 3]}), []
class Rule:
    scale = 2
    def __init__(self, least): self.least = least
    def holds(self, n): return n > self.least * self.scale
rule = Rule(5)
@functools.cache
def helper(n): return n and helper(n - 1) + LIMIT
def maker(step):
    def made(page, extra=1):
        global count
        count = globals().get("count", 0) + 1
        log.append(count)
        words = [w for w in WORDS if re.match("x", w) or w in {"p", "q", "r"}]
        return helper(step), words, URL, LOCK, PRICES, TABLE, rule.holds(extra)
    return made
function = maker(3)
"""


def defined(cell=CELL):
    scope = {"__name__": "__main__"}
    exec(cell, scope)
    return scope


def version(cell=CELL):
    return Fingerprints().of(defined(cell)["function"])[0]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("= 20", "= 21"),
        ('"c"}', '"d"}'),
        ("/shop", "/admin"),
        ("[1, 2]}", "[1, 3]}"),
        ("[1, 2, 3]", "[1, 9, 3]"),
        ("scale = 2", "scale = 3"),
        ("Rule(5)", "Rule(6)"),
        ("n > self", "n < self"),
        ("+ LIMIT", "- LIMIT"),
        ("maker(3)", "maker(4)"),
        ("extra=1", "extra=2"),
        ("re.match", "re.search"),
        ('"x"', '"y"'),
        ("maker(3)", "functools.partial(maker(3), extra=2)"),
    ],
)
def test_a_change_to_anything_that_it_uses_counts(old, new):
    assert version(CELL.replace(old, new)) != version()


def test_comments_lines_ports_and_unused_names_do_not():
    assert version("# A note\nother = 1\n" + CELL.replace("8000", "8123")) == version()


def test_it_is_the_same_in_another_process():
    show = "from skilllab.experiments.fingerprints import *; print(Fingerprints().of(function)[0])"
    assert python(CELL + show).communicate()[0].strip() == version()


def test_what_the_runs_change_does_not_count_and_what_the_user_changes_does():
    fingerprints, scope = Fingerprints(), defined()
    first, watched = fingerprints.of(function := scope["function"])
    with in_use(watched):
        function(None)
        assert fingerprints.of(function)[0] == first
    assert scope["log"] and fingerprints.of(function)[0] == first
    scope["PRICES"]["mug"].append(3)
    assert fingerprints.of(function)[0] != first
