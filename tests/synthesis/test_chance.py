"""A far-fetched rule is not acted on until it has predicted enough, or a person confirms it."""

import pytest
from simulated import Lesson, judged, taught
from tool_tasks import done, rows, site

import skilllab as sl
from skilllab.synthesis.answers import answer

UNSEEN = range(1000, 1020)


def lightest_of_the_north(chance):
    """No goal says so, and neither the region nor the weight is an input."""
    regions = ["north", "south", "east"]
    vans = rows(chance, 5, 5, region=lambda: chance.choice(regions), weight=chance.random)
    vans += rows(chance, 2, 2, region=lambda: "north", weight=chance.random)
    vans += rows(chance, 1, 1, region=lambda: "south", weight=lambda: 0)
    chance.shuffle(vans)
    best = min((van for van in vans if van["region"] == "north"), key=lambda van: van["weight"])
    depot = f"depot {chance.getrandbits(16):x}"

    def script(call):
        call("list_vans", depot=depot)
        call("book", id=best["id"])

    return Lesson(site({"list_vans": lambda depot: vans}, book=done), "", {"depot": depot}, script)


def test_it_stops_until_it_is_confirmed():
    skill = taught(lightest_of_the_north, 2)
    [question] = skill.questions
    assert question.choices[-1] == "something else"
    assert judged(lightest_of_the_north, skill, UNSEEN) == {"stopped": 20}

    with pytest.raises(sl.UsageError, match="Show another case"):
        answer(skill, question, "something else")
    [meant] = [c for c in question.choices if "lowest weight" in c and c.endswith('is "north"')]
    assert judged(lightest_of_the_north, answer(skill, question, meant), UNSEEN) == {"right": 20}


def test_more_demonstrations_prove_it():
    skill = taught(lightest_of_the_north, 5)
    assert judged(lightest_of_the_north, skill, UNSEEN) == {"right": 20}, skill.protocol
