"""SKILL.md: ours, others', and a person's edits."""

import pytest
import skills_ref
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from shared_files import files_in, public_skill

import skilllab as sl
from skilllab.store import protocols

PAGE = """---
name: fill-forms
description: Use when: a form must be filled
version: 2
allowed-tools: [Bash, Read]
metadata:
  author: {name: Ada}
  note: "a --- b"
---
# Forms

Run scripts/fill.py, and see GUIDE.md.
"""


def test_ours_tells_another_agent_all_that_it_needs():
    text = public_skill().markdown
    headings = [line[3:] for line in text.splitlines() if line.startswith("## ")]
    assert headings == ["When to use", "Inputs", "Procedure", "Rules", "Output", "Error codes"]
    assert "1. Call `search` with query = {{query}}." in text and "| `tool_error` |" in text


@pytest.mark.parametrize("text", [PAGE, "\ufeff" + PAGE.replace("\n", "\r\n")])
def test_anothers_is_a_protocol_with_its_keys_and_files(new_lab, tmp_path, text):
    (folder := tmp_path / "downloaded/scripts").mkdir(parents=True)
    (folder / "fill.py").write_text("raise SystemExit")
    for name, content in {"SKILL.md": text, "GUIDE.md": "Guide", "taxes.txt": "Mine"}.items():
        (folder.parent / name).write_bytes(content.encode())
    lab = new_lab()
    [protocol] = lab.load(folder.parent / "SKILL.md").protocols
    assert (protocol.name, protocol.summary) == ("fill-forms", "Use when: a form must be filled")
    assert protocol.text.startswith("# Forms") and protocol.extra["version"] == "2"
    assert protocol.extra["metadata"] == {"author": {"name": "Ada"}, "note": "a --- b"}
    assert protocol.files == {"GUIDE.md": b"Guide", "scripts/fill.py": b"raise SystemExit"}
    assert dict(lab.protocols) == {"fill-forms": protocol} and not lab.skills
    assert lab.load(folder.parent / "SKILL.md").added == 0
    exported = lab.export(tmp_path / "out")
    assert skills_ref.validate(exported.path / "protocols/fill-forms") == []
    assert new_lab().load(exported).protocols == [protocol]
    assert "taxes.txt" in new_lab().load(folder.parent).protocols[0].files


def test_a_folder_of_skills_and_an_address(new_lab, serve, tmp_path):
    for name in ("one", "two"):
        (tmp_path / "skills" / name).mkdir(parents=True)
        (tmp_path / "skills" / name / "skill.md").write_text("---\ndescription: Does it.\n---\nDo.")
    lab = new_lab()
    assert lab.load(tmp_path / "skills").protocols.names == ["one", "two"]
    assert lab.load(serve({"x/SKILL.md": PAGE}) + "x/SKILL.md").protocols.names == ["fill-forms"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("# Just prose", "between --- lines"),
        ("---\nname: a\ndescription: b\n", "between --- lines"),
        ("---\nname: a\n---\nDo.", "no description"),
        ('---\ndescription: "open\n---\n', "not YAML"),
        ("---\na: &a [1]\nb: [*a, *a]\n---\n", "alias"),
        (f"---\na: {'[' * 5000}\n---\n", "128 levels"),
        (f"---\na: {'b' * 70_000}\n---\n", "over 64,000"),
    ],
    ids=range(7),
)
def test_what_cannot_be_read_is_refused(new_lab, tmp_path, text, cause):
    (tmp_path / "SKILL.md").write_text(text)
    with pytest.raises(sl.StoreError, match=cause):
        new_lab().load(tmp_path / "SKILL.md")


def test_a_persons_prose_outlives_saves_and_travels(new_lab, tmp_path):
    lab = new_lab()
    lab.skills.save(public_skill())
    page = lab.skills.folder("find") / "SKILL.md"
    text = page.read_text().replace('"Find a {{query}}."', "My summary: short\nowner: Ada")
    text = text.replace("query = {{query}}.", "query = {{query}}. Be patient.")
    page.write_text(text.replace("- Stay on the site.\n", "") + "\n## Notes\n\nAsk Bo first.\n")
    for tool in ("look_up", "seek"):
        newest = lab.skills.save(public_skill(tool=tool))
    theirs = new_lab()
    theirs.load(lab.export(tmp_path / "out"))
    assert (theirs.skills.folder("find") / "SKILL.md").read_text() == page.read_text()
    assert newest.version in page.read_text()
    theirs.skills.save(public_skill(tool="hunt"))
    for each, tool in ((lab, "seek"), (theirs, "hunt")):
        text = (each.skills.folder("find") / "SKILL.md").read_text()
        assert all(part in text for part in ("My summary", "Ada", "Be patient.", "Ask Bo", tool))
        assert "look_up" not in text and "Stay on the site" not in text
        assert skills_ref.validate(each.skills.folder("find")) == []


WORDS = st.text(st.sampled_from("a -:#\"'\\\n\t{é\x85\u2028\U0001f600"), max_size=12)
VALUES = st.recursive(
    WORDS, lambda v: st.lists(v, max_size=2) | st.dictionaries(WORDS, v, max_size=2)
)
KEYS = st.sampled_from(["license", "metadata", "allowed-tools", "compatibility", "version", "a b"])


@settings(derandomize=True, deadline=None, max_examples=50, suppress_health_check=list(HealthCheck))
@given(WORDS, st.dictionaries(KEYS, VALUES), st.integers(1, 2))
def test_any_protocol_is_written_validly_and_read_back(tmp_path, words, extra, times):
    protocol = sl.Protocol(f"A{words}", f"b{words}b" * times * 300, f"c{words}c", extra=extra)
    with sl.Lab(tmp_path / "lab") as lab:
        folder = lab.protocols.folder(lab.protocols.save(protocol).name)
    assert skills_ref.validate(folder) == []
    assert protocols.unpack(files_in(folder), folder) == protocol
