"""Loops end."""

from types import SimpleNamespace

from simulated import Simulated

from skilllab.core.program.expressions import Const, Get, Input, Var
from skilllab.core.program.steps import CallTool, Program, Repeat, Until

POKE = CallTool(tool="poke", into="poke")


def stopped(step, poke, **inputs):
    site = Simulated({"poke": poke})
    error = site.run(SimpleNamespace(program=Program(steps=(step,))), inputs)
    return error.code, error.step, len(site.calls)


def test_too_many_turns_are_refused_before_the_first():
    loop = Repeat(times=Input(name="times"), body=(POKE,), limit=5)
    assert stopped(loop, dict, times=6) == ("limit", 1, 0)
    assert stopped(loop, dict, times=-1) == ("invalid_input", 1, 0)


def test_a_loop_that_never_gets_there_meets_its_limit():
    loop = Until(test=Const(value=False), advance=(POKE,), limit=7)
    assert stopped(loop, iter(range(99)).__next__) == ("limit", 1, 7)


def test_a_loop_that_changes_nothing_gives_up():
    code, _, calls = stopped(Until(test=Const(value=False), advance=(POKE,)), dict)
    assert code == "no_match" and calls < 9


def test_a_test_with_no_answer_stops_rather_than_guesses():
    loop = Until(body=(POKE,), test=Get(of=Var(name="poke"), key="done"))
    assert stopped(loop, dict) == ("postcondition", 1, 1)
