"""The files of every format so far, and the datasets that are shipped."""

import shutil
from pathlib import Path

import pytest
import skills_ref

import skilllab as sl

ROOT = Path(__file__).parents[2]
KETTLE = {"query": "kettle", "budget": 90}


@pytest.mark.parametrize("kept", ["format-1/workspace", "format-1/dataset.zip"])
def test_every_format_still_opens_and_runs(kept, tmp_path):
    source = ROOT / "tests/fixtures" / kept
    if source.is_dir():
        shutil.copytree(source, tmp_path / "lab")
    with sl.Lab(tmp_path / "lab") as lab:
        if source.is_dir():
            assert [skill.name for skill in lab.published] == ["find-and-add"]
            assert lab.workspace.sites["crm"].origin == "https://crm.example"
        else:
            lab.load(source)
        assert [len(demo.steps) for demo in lab.demos.values()] == [2, 2]
        assert lab.demos[0].scenes[0].frame and lab.protocols["greet"].text == "Wave."
        assert [run.ok for run in lab.runs] == [True, False, True, True]
        assert lab.results("first").frame["success"].to_list() == [True, True]
        assert [case.name for case in lab.suites["find-and-add"].cases] == ["kettle"]
        assert "added by hand" in (lab.skills.folder("find-and-add") / "SKILL.md").read_text()
        assert lab.run("find-and-add", KETTLE).output == lab.runs.runs[0].output


@pytest.mark.parametrize("site", ["market", "fulfilment", "factory", "back-office"])
def test_a_shipped_skill_is_labelled_and_passes_its_sites_task(new_lab, site):
    lab, folder = new_lab(), ROOT / "datasets" / site
    loaded = lab.load(folder)
    [skill] = loaded.skills
    assert {demo.made_by for demo in loaded.demos} == {"script"} and not lab.published
    assert "Scripted" in (folder / "README.md").read_text()
    assert skills_ref.validate(folder / "skills" / skill.slug) == []
    results = lab.experiment(sl.tasks.get(site), {"loaded": skill}, seeds=[500]).wait()
    assert results.frame["success"].to_list() == [True]
