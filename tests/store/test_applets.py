from hypothesis import given, settings
from hypothesis import strategies as st

import skilllab as sl
from skilllab.store import Workspace

SCALARS = st.none() | st.booleans() | st.integers() | st.floats(-1e9, 1e9) | st.text()
JSON = st.recursive(
    SCALARS, lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner), max_leaves=6
)
STATES = st.dictionaries(st.text(), JSON, max_size=3)


@settings(derandomize=True, deadline=None, max_examples=25)
@given(st.text(), STATES, STATES)
def test_another_process_reads_what_was_kept_and_cannot_overwrite_it_unseen(
    tmp_path_factory, js, first, later
):
    folder = tmp_path_factory.mktemp("applets")
    ours, theirs = Workspace(folder).applets, Workspace(folder).applets
    applet = ours.save(sl.Applet("any", js=js, state=first))
    assert theirs["any"].version == applet.version == sl.Applet(**applet.edition.content).version
    assert ours.keep("any", later, replacing=None)
    assert not theirs.keep("any", first, replacing=None)
    assert theirs.kept("any") == later
    assert theirs.keep("any", first, replacing=later)
    assert ours.kept("any") == first
