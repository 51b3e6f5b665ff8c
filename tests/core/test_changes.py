import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from skilllab.core.changes import changes, surprises

KEYS = st.sampled_from(["id", "name", "a", "b"])
STATES = st.recursive(
    st.booleans() | st.integers(0, 3) | st.sampled_from(["", "x", "y"]),
    lambda part: st.lists(part, max_size=3) | st.dictionaries(KEYS, part, max_size=3),
    max_leaves=8,
)
ACME, BOLT = {"id": 1, "name": "Acme", "hold": False}, {"id": 2, "name": "Bolt", "hold": False}


@pytest.mark.parametrize(
    ("before", "after", "told"),
    [
        (
            {"c": {"C-1": ACME}},
            {"c": {"C-1": ACME | {"hold": True}}},
            ["Acme · hold · false → true"],
        ),
        (
            {"c": [ACME, BOLT]},
            {"c": [BOLT]},
            ["Acme · c.id · 1 → null", "Acme · c.hold · false → null"],
        ),
        ({"c": [ACME, BOLT]}, {"c": [BOLT, ACME]}, ['c.order · ["1", "2"] → ["2", "1"]']),
        ({"o": {"G-1": {"n": 1}}}, {"o": {"G-1": {"n": 2}}}, ["G-1 · n · 1 → 2"]),
        ({"tags": ["a"]}, {"tags": ["a", "b"]}, ['tags · ["a"] → ["a", "b"]']),
        ([{"n": 1}, {"n": 2}], [{"n": 2}], ["#1 · n · 1 → null"]),
    ],
)
def test_changes_are_told_by_record_and_field(before, after, told):
    assert list(map(str, changes(before, after))) == told


@settings(derandomize=True, deadline=None, max_examples=400)
@given(STATES, STATES)
def test_states_differ_exactly_when_a_change_is_found(before, after):
    found = changes(before, after)
    assert bool(found) == (before != after)
    assert surprises(found, found) == []


def test_only_times_and_new_ids_may_differ_from_what_was_shown():
    def adding(**note):
        return changes({"notes": []}, {"notes": [note]})

    shown = adding(id="9f3a", at=1.7e12, size=1)
    assert surprises(adding(id="07bc", at=1.8e12, size=1), shown) == []
    assert len(surprises(adding(id="07bc", at=1.8e12, size=5), shown)) == 1
