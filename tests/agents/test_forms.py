"""Whatever a page registers can be put to a model."""

import re

from hypothesis import given, settings
from hypothesis import strategies as st

import skilllab as sl
from skilllab.agents.models.model import Prompt
from skilllab.agents.models.schemas import PLAINEST, SCALARS, plainer
from skilllab.core.chat import function_name

quick = settings(derandomize=True, max_examples=80, deadline=None)
KEYWORDS = ("type", "properties", "items", "$ref", "anyOf", "enum", "const", "required", "a b")
LEAVES = st.sampled_from([None, True, 3, "object", "array", "string", "#", "#/properties/items"])


def objects(values):
    return st.dictionaries(st.sampled_from(KEYWORDS), values, max_size=4)


SCHEMAS = objects(st.recursive(LEAVES, lambda inner: st.lists(inner, max_size=2) | objects(inner)))


@quick
@given(st.sets(st.text("a._-1é", min_size=1, max_size=3) | st.text("ab", min_size=63), max_size=8))
def test_names_become_legal_and_stay_distinct(names):
    legal = set(map(function_name, names))
    assert len(legal) == len(names)
    assert all(re.fullmatch(r"[A-Za-z_][A-Za-z0-9_-]{0,63}", name) for name in legal)


@quick
@given(SCHEMAS)
def test_any_schema_becomes_an_object_and_at_last_a_flat_one(schema):
    tool = sl.Tool(name="odd", description="", input_schema=schema)
    prompt = Prompt(system="", messages=(), tools=(tool,))
    forms = [plainer(prompt, level).tools[0].input_schema for level in range(PLAINEST + 1)]
    assert [form["type"] for form in forms] == ["object"] * len(forms)
    assert all(one["type"] in SCALARS for one in forms[-1]["properties"].values())
