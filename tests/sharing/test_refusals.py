"""Files that are damaged, too new or too big are refused, and the workspace stays as it was."""

import io
import json
import zipfile

import polars as pl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from shared_files import files_in, public_skill, replace_file, state_of
from stored import a_demo, a_run

import skilllab as sl
from skilllab.sharing import bundle

PROGRAM = "skills/find/program.json"
SEEDED = settings(
    derandomize=True, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck)
)


@pytest.fixture
def folder(new_lab, tmp_path):
    lab = new_lab()
    lab.skills.save(public_skill())
    lab.demos.save(a_demo(id="one"))
    lab.workspace.runs.add(a_run(id="one"))
    return lab.export(tmp_path / "out").path


@pytest.fixture
def refused(new_lab):
    lab = new_lab()
    before = state_of(lab)

    def load(source, cause):
        with pytest.raises(sl.SkillLabError, match=cause):
            lab.load(source)
        assert state_of(lab) == before

    return load


def zipped(folder, **more):
    with zipfile.ZipFile(path := folder.with_suffix(".zip"), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in (files_in(folder) | more).items():
            archive.writestr(name, content)
    return path


@pytest.mark.parametrize("name", [PROGRAM, "runs.parquet", "README.md", "demos/first/demo.json"])
def test_a_file_that_was_cut_or_lost(folder, refused, name):
    (folder / name).write_bytes((folder / name).read_bytes()[:-9])
    refused(folder, f"{name} does not match its checksum")
    (folder / name).unlink()
    refused(folder, f"lacks {name}")


def test_a_zip_or_a_manifest_that_was_cut(folder, refused):
    for path in (zipped(folder), folder / "manifest.json"):
        path.write_bytes(path.read_bytes()[:-30])
    refused(folder.with_suffix(".zip"), "damaged or cut off")
    refused(folder, r"manifest\.json is not valid\. At line")
    (folder / "manifest.json").unlink()
    refused(folder, "lacks manifest.json")


def test_a_newer_format(folder, refused):
    (folder / "manifest.json").write_text('{"format": 2, "holograms": []}')
    refused(folder, "format 2.*Upgrade skilllab")


@pytest.mark.parametrize("name", ["../up", "/top", "a/../../up", "C:/drive", "a\\..\\up"])
def test_a_path_that_leaves(folder, refused, name):
    refused(zipped(folder, **{name: b""}), "inside its folder")
    listed = json.loads((folder / "manifest.json").read_text())
    listed["files"][name] = listed["files"][PROGRAM]
    (folder / "manifest.json").write_text(json.dumps(listed))
    refused(folder, "inside its folder")


def test_a_link_that_leaves(folder, refused, tmp_path):
    (folder / PROGRAM).rename(tmp_path / "outside.json")
    (folder / PROGRAM).symlink_to(tmp_path / "outside.json")
    refused(folder, "link that leaves")
    (folder / "skills/find/SKILL.md").with_name("program.json").unlink()
    (folder / "skills/find/key").symlink_to(tmp_path / "outside.json")
    refused(folder / "skills/find", "link that leaves")


def test_sizes_past_the_limits(folder, refused, serve):
    with (folder / PROGRAM).open("r+b") as file:
        file.truncate(bundle.MAX_FILE_BYTES + 1)
        refused(folder, "limit of 50 MB")
        file.truncate(bundle.MAX_BYTES + 1)
        refused(folder, "limit of 2 GB")
    url = serve({"big.zip": (200, {"Content-Length": 10**12}, b"PK" * 50_000)})
    refused(f"{url}big.zip", "past the limit")


@pytest.mark.parametrize("depth", [300, 100_000])
def test_nesting_past_the_limit(folder, refused, depth):
    deep = "[" * depth + "]" * depth
    table = io.BytesIO()
    pl.read_parquet(folder / "runs.parquet").with_columns(output=pl.lit(deep)).write_parquet(table)
    replace_file(folder, "runs.parquet", table.getvalue())
    refused(folder, "limit of 128 levels")
    replace_file(folder, PROGRAM, f'{{"format": 1, "name": {deep}}}'.encode())
    refused(folder, "limit of 128 levels")


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda runs: runs.drop("trace"), "no table of runs"),
        (lambda runs: runs.with_columns(id=None), "id has empty cells"),
        (lambda runs: runs.with_columns(trace=pl.lit('{"id": 1}')), "is not valid. At"),
    ],
)
def test_runs_that_are_not_runs(folder, refused, change, cause):
    change(pl.read_parquet(folder / "runs.parquet")).write_parquet(table := io.BytesIO())
    replace_file(folder, "runs.parquet", table.getvalue())
    refused(folder, cause)


def test_what_is_nothing_of_ours(refused, tmp_path):
    (tmp_path / "empty").mkdir()
    (tmp_path / "notes.txt").write_text("Buy milk")
    for name in ("empty", "notes.txt", "absent"):
        refused(tmp_path / name, "Give a dataset's folder")


def damaged(content, data):
    at = data.draw(st.integers(0, len(content) - 1))
    return (
        content[:at]
        + data.draw(st.binary(max_size=3))
        + content[at + data.draw(st.integers(1, 40)) :]
    )


def loads_or_is_refused(lab, source):
    before = state_of(lab)
    try:
        lab.load(source)
    except sl.SkillLabError:
        assert state_of(lab) == before
    else:
        assert all(map(repr, (*lab.skills.values(), *lab.demos.values(), *lab.runs)))


@SEEDED
@given(st.data())
def test_any_damage_to_a_zip(folder, new_lab, data):
    path = zipped(folder)
    path.write_bytes(damaged(path.read_bytes(), data))
    with new_lab() as lab:
        loads_or_is_refused(lab, path)


@SEEDED
@given(st.data())
def test_any_damage_under_a_matching_checksum(folder, new_lab, data):
    name = data.draw(st.sampled_from(sorted(set(files_in(folder)) - {"manifest.json"})))
    whole = (folder / name).read_bytes()
    replace_file(folder, name, damaged(whole, data))
    with new_lab() as lab:
        loads_or_is_refused(lab, folder)
    replace_file(folder, name, whole)
