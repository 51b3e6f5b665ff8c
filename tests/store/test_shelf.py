import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from skills_ref import validate
from stored import a_demo, a_skill

from skilllab.core.demo import Scene
from skilllab.core.errors import SkillLabError, StoreError, UsageError
from skilllab.core.screen.snapshot import Snapshot
from skilllab.store import Workspace
from skilllab.store.files import file_name


@pytest.fixture
def workspace(tmp_path):
    return Workspace(tmp_path)


def contents(folder):
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*.*") if path.suffix != ".lock"}


def test_a_demonstration_comes_back_equal_with_equal_parts_stored_once(workspace):
    page = Snapshot.of_dialog("http://shop/", "confirm", "Sure?")
    later = page.model_copy(update={"stamp": 7})
    scenes = (Scene(snapshot=page, frame=b"\xff\xd8a"), Scene(snapshot=later, frame=b"\xff\xd8b"))
    demo = a_demo(scenes=(*scenes, Scene()), inputs={"n": 2**70, "text": "café \ud83d"})
    workspace.demos.save(demo)
    assert Workspace(workspace.path).demos["first"] == demo
    folder = workspace.demos.path("first").parent
    assert len(list(folder.glob("snapshots/*.json"))) == 1
    assert {path.read_bytes() for path in folder.glob("frames/*.jpg")} == {s.frame for s in scenes}


def test_names_keep_their_order_of_creation_and_can_be_indexed(workspace):
    z, _, m = (workspace.demos.save(a_demo(name)) for name in "zam")
    a = workspace.demos.save(a_demo("a", goal="again"))
    demos = Workspace(workspace.path).demos
    assert list(demos) == ["z", "a", "m"]
    assert (demos[0], demos[-1], demos[-2:]) == (z, m, [a, m])
    assert [demo.goal for demo in demos.versions("a")] == ["", "again"]
    assert a in demos and "a" in demos and a_demo("a") not in demos and 0 not in demos
    assert repr(demos).splitlines()[:2] == ["<3 demonstrations", f"  z: {z!r}"]
    with pytest.raises(IndexError, match="3 are stored"):
        demos[3]


def test_a_missing_name_is_a_key_error_with_a_hint(workspace):
    workspace.skills.save(a_skill())
    with pytest.raises(
        KeyError, match=r"^No skill is named 'ordr'.*Did you mean 'order'"
    ) as caught:
        workspace.skills["ordr"]
    assert isinstance(caught.value, SkillLabError)
    assert workspace.skills.get("ordr") is None
    assert workspace.skills.versions("ordr") == []


def test_saving_the_newest_again_changes_nothing_and_an_older_one_becomes_newest(workspace):
    one, two = workspace.skills.save(a_skill()), workspace.skills.save(a_skill(tool="buy"))
    before = contents(workspace.path)
    workspace.skills.save(a_skill(tool="buy"))
    assert contents(workspace.path) == before
    workspace.skills.save(one)
    assert workspace.skills.versions("order") == [two, one]
    assert workspace.skills["order"] == one


def test_another_workspace_object_sees_saves_and_deletes_at_once(workspace):
    other = Workspace(workspace.path)
    assert not other.skills
    workspace.skills.save(a_skill())
    assert other.skills["order"] == a_skill()
    workspace.skills.delete("order")
    assert not other.skills and not list((workspace.path / "skills").iterdir())
    with pytest.raises(KeyError):
        other.skills.delete("order")


@pytest.mark.parametrize("name", ["order", "Find_and Add!", "../../up"])
def test_a_skill_folder_passes_the_reference_validator(workspace, name):
    workspace.skills.save(a_skill(name))
    folder = workspace.skills.path(name).parent
    assert folder.parent == workspace.path / "skills"
    assert validate(folder) == []


def test_names_that_would_share_a_folder_never_overwrite(workspace):
    workspace.skills.save(a_skill("find-it"))
    with pytest.raises(UsageError, match="share a folder"):
        workspace.skills.save(a_skill("Find it"))
    with pytest.raises(KeyError):
        workspace.skills.delete("Find it")
    assert "Find it" not in workspace.skills and list(workspace.skills) == ["find-it"]


def test_an_edit_is_a_new_version_and_outlives_the_next_save(workspace):
    workspace.skills.save(a_skill())
    program = workspace.skills.path("order")
    program.write_text(program.read_text().replace("place_order", "edited"))
    program.with_name("SKILL.md").write_text("My own notes")
    assert workspace.skills["order"] == a_skill(tool="edited")
    workspace.skills.save(a_skill(tool="buy"))
    tools = [skill.program.steps[0].tool for skill in workspace.skills.versions("order")]
    assert tools == ["place_order", "edited", "buy"]
    assert "My own notes" in program.with_name("SKILL.md").read_text()


@pytest.mark.parametrize(
    ("old", "new", "place"),
    [
        ('"tool":', '"tool"', r"line \d+, column \d+"),
        ('"tool":', '"tol":', r"program\.steps\[0\]"),
        ('"name": "order"', '"name": "other"', "At name"),
        ('"kind": "input",\n            "name": "item"', '"kind": "input", "name": "x"', "'x'"),
        ('"format": 1', '"format": 2', "Upgrade skilllab"),
    ],
)
def test_a_bad_edit_is_refused_with_its_place_and_hides_no_other(workspace, old, new, place):
    workspace.skills.save(a_skill())
    workspace.skills.save(a_skill("fine"))
    program = workspace.skills.path("order")
    program.write_text(bad := program.read_text().replace(old, new))
    with pytest.raises(StoreError, match=rf"program\.json.*{place}"):
        workspace.skills["order"]
    with pytest.warns(UserWarning, match=place):
        assert dict(workspace.skills) == {"fine": a_skill("fine")}
    assert workspace.skills.versions("order") == [a_skill()]
    assert program.read_text() == bad


def test_saving_an_edited_skill_brings_its_text_up_to_date(workspace):
    workspace.skills.save(a_skill())
    program = workspace.skills.path("order")
    program.write_text(program.read_text().replace("place_order", "send_parcel"))
    workspace.skills.save(workspace.skills["order"])
    assert "send_parcel" in program.with_name("SKILL.md").read_text()


def test_saving_over_a_bad_edit_keeps_it(workspace):
    workspace.skills.save(a_skill())
    program = workspace.skills.path("order")
    program.write_text("half an idea")
    workspace.skills.save(a_skill())
    assert workspace.skills["order"] == a_skill()
    assert "half an idea" in [path.read_text() for path in program.parent.glob("versions/*")]


def test_a_skill_of_a_newer_format_is_not_overwritten(workspace):
    workspace.skills.save(a_skill())
    workspace.skills.path("order").write_text('{"format": 2}')
    with pytest.raises(StoreError, match="Upgrade"):
        workspace.skills.save(a_skill(tool="buy"))


@pytest.mark.parametrize("frame", ["../../workspace.json", "frames/gone.jpg"])
def test_a_frame_outside_the_folder_or_missing_is_refused(workspace, frame):
    workspace.demos.save(a_demo())
    path = workspace.demos.path("first")
    path.write_text(json.dumps(json.loads(path.read_text()) | {"scenes": [{"frame": frame}]}))
    with pytest.raises(StoreError, match=frame):
        workspace.demos["first"]


NAMES = st.text() | st.sampled_from(["..", "a/b", "CON", "con", "a", "A", "a\n", "x" * 999])


@settings(derandomize=True, deadline=None)
@given(NAMES, NAMES)
def test_different_names_get_different_safe_folders(one, other):
    assert re.fullmatch(r"[a-z0-9][a-z0-9_+-]{0,63}", file_name(one)) and file_name(one) != "con"
    assert (file_name(one) == file_name(other)) == (one == other)
