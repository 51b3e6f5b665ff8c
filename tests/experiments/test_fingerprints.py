"""Cells are run here as a kernel runs them: in a module called __main__."""

import pytest
from stored import python

from skilllab.experiments.fingerprints import Uses

CELL = """
import functools, re, string, threading
import polars as pl
LIMIT, WORDS, URL, LOCK = 20, {"a", "b", "c"}, "http://localhost:8000/shop", threading.Lock()
PRICES, TABLE, log = {"mug": [1, 2]}, pl.DataFrame({"a": [1, 2, 3]}), []
class Rule:
    scale = 2
    def __init__(self, least): self.least = least
    def holds(self, n): return n > self.least * self.scale
rule, ASK = Rule(5), string.Template("Buy $what")
@functools.cache
def helper(n): return n and helper(n - 1) + LIMIT
def maker(step):
    def made(page, extra=1):
        global count
        count = globals().get("count", 0) + 1
        log.append(count)
        words = [w for w in WORDS if re.match("x", w) or w in {"p", "q", "r"}]
        return helper(step), words, URL, LOCK, PRICES, TABLE, ASK, rule.holds(extra)
    return made
function = maker(3)
"""


def defined(cell=CELL):
    scope = {"__name__": "__main__"}
    exec(cell, scope)
    return scope


def used(function, known):
    uses = Uses(known, [function], {})
    return uses, uses.fingerprint(function).version


def version(cell=CELL):
    return used(defined(cell)["function"], {})[1]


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
        ("Buy $", "Sell $"),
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
    show = "from skilllab.experiments.fingerprints import Uses\n"
    show += "print(Uses({}, [function], {}).fingerprint(function).version)"
    assert python(CELL + show).communicate()[0].strip() == version()


def test_what_the_runs_change_does_not_count_and_what_the_user_changes_does():
    known, scope = {}, defined()
    uses, first = used(function := scope["function"], known)
    with uses.in_use():
        function(None)
        assert used(function, known)[1] == first
    assert scope["log"] and used(function, known)[1] == first
    scope["PRICES"]["mug"].append(3)
    assert used(function, known)[1] != first


def test_a_variable_that_another_function_of_the_experiment_sets_does_not_count():
    scope = defined("last = 0\ndef setup():\n global last\n last += 1\ndef arm(): return last")
    both = scope["setup"], scope["arm"]
    first = Uses({}, both, {}).fingerprint(scope["arm"])
    scope["setup"]()
    assert Uses({}, both, {}).fingerprint(scope["arm"]) == first


def test_only_an_edited_cell_redefines_anything():
    scope = defined()
    uses, _ = used(scope["function"], {})
    exec(CELL, scope)
    assert uses.redefined() is None
    exec(CELL.replace("+ LIMIT", "- LIMIT"), scope)
    assert uses.redefined() == "helper"
