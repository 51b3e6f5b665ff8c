import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import skilllab as sl
from skilllab.trust.proof.assertions import in_data

CHECK = {"do": "expect_text", "text": "Saved"}
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner),
    max_leaves=8,
)


def case(*steps, name="one"):
    return {"name": name, "steps": list(steps)}


@pytest.mark.parametrize(
    ("cases", "said"),
    [
        ([case({"do": "restart"})], "'one' has no assertion"),
        ([case()], "no assertion"),
        ([case(CHECK), case(CHECK)], "2 cases are named 'one'"),
        ([case({"do": "evaluate", "js": "1"}, CHECK)], r"\[0\].steps\[0\]"),
        ([case({"do": "expect_text", "text": ""})], "text"),
        ([case({"do": "expect_state", "path": "cart"})], "equals, contains and count"),
        ([case({"do": "wait", "seconds": 1e9}, CHECK)], "seconds"),
        ([case({"do": "run", "inputs": {"a": {1}}}, CHECK)], "only JSON"),
        ([case(*[CHECK] * 201)], "200"),
        ("cases", "not valid"),
    ],
)
def test_a_bad_suite_is_refused_with_its_place(cases, said):
    with pytest.raises(sl.UsageError, match=said):
        sl.Suite(cases)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(JSON, JSON)
def test_a_stored_assertion_holds_of_its_own_value_and_of_no_other(value, other):
    suite = sl.Suite([case({"do": "expect_state", "path": "a.0", "equals": value})])
    assert sl.Suite.of(suite.model_dump(mode="json", exclude_defaults=True)) == suite
    (check,) = suite.cases[0].steps
    assert in_data(check, {"a": [value]})[0]
    assert other == value or not in_data(check, {"a": [other]})[0]
    assert not in_data(check, {"b": [value]})[0]
