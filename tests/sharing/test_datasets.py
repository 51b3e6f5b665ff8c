"""Export and load, through the lab."""

import json
import shutil
from datetime import UTC, datetime

import polars as pl
import pytest
import skills_ref
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from shared_files import files_in, public_skill, state_of
from stored import a_demo, a_run, python

import skilllab as sl
from skilllab.core.demo import Scene
from skilllab.core.turn import Tokens, Turn
from skilllab.sites.market import script
from skilllab.store.publications import Suites

CASE = {"name": "mug", "steps": [{"do": "run"}, {"do": "expect_text", "text": "Mug"}]}


@pytest.fixture
def stocked(new_lab):
    lab = new_lab()
    demo = lab.demos.save(a_demo(scenes=[Scene(frame=b"jpeg", state={"n": 1})], made_by="person"))
    skill = lab.skills.save(public_skill(demos=[demo.id]))
    Suites(lab.workspace)["find"] = [CASE]
    lab.skills.save(public_skill("other"))
    lab.demos.save(a_demo("stray"))
    lab.protocols.save(sl.Protocol("Greet", "Says hello.", "Wave.", ["wave"]))
    turn = Turn(text="I will search.", tokens=Tokens(total=9), seconds=1)
    for run in (
        a_run(skill="find", version=skill.version),
        a_run("no_match", skill="find", version=skill.version, screenshot=b"jpeg"),
        a_run(skill="agent", turns=[turn], started=datetime(2027, 1, 2, 3, 4, 5, 678901, UTC)),
    ):
        lab.workspace.runs.add(run)
    return lab


def test_a_teammate_gets_equal_values_and_the_same_results(new_lab, tmp_path):
    mine, theirs = new_lab(), new_lab()
    for query, budget in script.LESSONS:
        with mine.open("market", seed=1) as page:
            script.demonstrate(page, query, budget)
    skill = mine.synthesize(list(mine.demos), name="find-and-add")
    task = sl.tasks.get("market")
    tried = mine.experiment(task, {"alone": skill}, seeds=[1, 7, 8], name="first").wait()
    inputs = {"query": "kettle", "budget": 90}
    run = mine.run(skill, inputs)
    exported = mine.export(tmp_path / "shopping.zip")
    assert exported.manifest.left_out == () and "2 demonstrations" in exported._repr_html_()

    loaded = theirs.load(exported)
    assert loaded.skills == [skill] and dict(theirs.demos) == dict(mine.demos)
    assert loaded.origins == {"find-and-add": ("market (bundled)",)}
    assert list(theirs.runs) == list(mine.runs)
    assert theirs.results("first").frame.equals(tried.frame)
    again = theirs.run(loaded.skills["find-and-add"], inputs)
    assert run.ok and (again.output, list(map(str, again.steps))) == (
        run.output,
        list(map(str, run.steps)),
    )
    assert theirs.synthesize(loaded.demos, name="anew", save=False).program == skill.program

    alone = mine.export(tmp_path / "trial", experiments="first", note="On *this* machine.")
    assert alone.manifest.counts["skill"] == 1 and alone.manifest.runs == len(tried)
    card = (alone.path / "README.md").read_text()
    assert "| market | alone | none | 2 of 2 |" in card and "On *this* machine." in card


def test_a_dataset_is_useful_without_skilllab(stocked, tmp_path):
    folder = stocked.export(tmp_path / "out", license="CC0-1.0").path
    for kind in ("skills/find", "skills/other", "protocols/greet"):
        assert skills_ref.validate(folder / kind) == []
    listed = json.loads((folder / "manifest.json").read_text())
    assert (listed["format"], listed["license"]) == (1, "CC0-1.0")
    assert {demo["name"]: demo["made_by"] for demo in listed["demos"]} == {
        "first": "person",
        "stray": "script",
    }
    assert set(listed["files"]) == set(files_in(folder)) - {"manifest.json"}
    runs = pl.read_parquet(folder / "runs.parquet")
    assert runs["success"].to_list() == [True, False, True]
    assert json.loads(runs["trace"][2])["turns"][0]["text"] == "I will search."
    card = (folder / "README.md").read_text()
    assert "| find | Find a {query}. | shop | 1 of 2 |" in card and "1 agent transcript" in card


@pytest.mark.parametrize("name", ["out", "out.zip"])
def test_the_same_content_gives_the_same_bytes(stocked, new_lab, tmp_path, name):
    other = new_lab()
    other.load(stocked.export(tmp_path / "a" / name))
    other.export(tmp_path / "b" / name)
    assert files_in(tmp_path / "a") == files_in(tmp_path / "b")
    assert list(other.runs) == list(stocked.runs) and other.protocols == stocked.protocols
    assert Suites(other.workspace)["find"] == Suites(stocked.workspace)["find"]


def test_a_skill_brings_its_own_and_those_that_it_runs(stocked, tmp_path):
    stocked.skills.save(public_skill("outer", step={"kind": "skill", "skill": "find"}))
    taught_on = stocked.demos["first"]
    stocked.demos.save(a_demo("first"))
    listed = stocked.export(tmp_path / "out", skills=["outer", "find"]).manifest
    assert [entry.name for entry in listed.skills] == ["find", "outer"]
    assert [entry.id for entry in listed.demos] == [taught_on.id]
    assert (listed.runs, listed.protocols) == (2, ())
    assert stocked.export(tmp_path / "out", demos="stray", runs=False).files == [
        *("README.md", "demos/stray/demo.json", "manifest.json")
    ]
    assert len(files_in(tmp_path / "out")) == 3 and not (tmp_path / "out/skills").exists()
    with pytest.raises(sl.UsageError, match="Did you mean 'find'"):
        stocked.export(tmp_path / "out", skills="finds")


def test_an_export_destroys_nothing_of_a_persons(stocked, tmp_path):
    folder = stocked.export(tmp_path / "out").path
    (folder / "notes.txt").write_text("Mine")
    stocked.export(folder)
    (folder / "README.md").write_text("Mine too")
    before = files_in(folder)
    with pytest.raises(sl.StoreError, match="would be lost"):
        stocked.export(folder, skills="other")
    assert files_in(folder) == before and before["notes.txt"] == b"Mine"


def test_loading_twice_adds_nothing_and_a_clash_overwrites_nothing(stocked, new_lab, tmp_path):
    stocked.skills.save(public_skill("outer", step={"kind": "skill", "skill": "find"}))
    exported, lab = stocked.export(tmp_path / "out.zip"), new_lab()
    own = [
        lab.skills.save(public_skill("Find", tool="mine")),
        lab.demos.save(a_demo("first")),
        lab.protocols.save(sl.Protocol("Greet", "Bows.", "Bow.")),
    ]
    loaded = lab.load(exported)
    assert [lab.skills["Find"], lab.demos["first"], lab.protocols["Greet"]] == own
    assert loaded.skills.names == ["find-2", "other", "outer"] and len(loaded.notes) == 3
    assert lab.skills["outer"].uses == ("find-2",) and "first-2" in lab.demos
    moved = lab.skills["find-2"]
    assert [(run.skill, run.version) for run in lab.runs][:2] == [("find-2", moved.version)] * 2
    before, again = state_of(lab), lab.load(exported)
    assert (again.added, again.skills, state_of(lab)) == (0, loaded.skills, before)
    assert stocked.load(exported).added == 0


def test_a_load_that_fails_at_the_last_moment_leaves_nothing(stocked, new_lab, tmp_path):
    lab = new_lab()
    (lab.path / "protocols").write_text("A file stands where a folder must go.")
    before = state_of(lab)
    with pytest.raises(sl.StoreError):
        lab.load(stocked.export(tmp_path / "out"))
    assert state_of(lab) == before


def test_a_dataset_loads_as_people_pass_it_on(stocked, new_lab, serve, tmp_path):
    folder = stocked.export(tmp_path / "team" / "shop").path
    zipped = shutil.make_archive(tmp_path / "zipped", "zip", tmp_path / "team")
    url = serve(files_in(tmp_path / "team") | {"latest": (tmp_path / "zipped.zip").read_bytes()})
    for path in (*folder.rglob("*.json"), *folder.rglob("*.md")):
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    for source in (zipped, f"{url}latest?token=1", f"{url}shop/", folder, folder / "manifest.json"):
        loaded = new_lab().load(source)
        assert loaded.skills == list(stocked.skills.values()) and loaded.runs == 3
    lab = new_lab()
    assert lab.load(folder, skills="find").counts["demonstration"] == 1
    assert lab.load(folder / "skills/other").skills == [stocked.skills["other"]]
    assert (list(lab.skills), len(lab.runs)) == (["find", "other"], 0)
    with pytest.raises(sl.StoreError, match=r"absent\.zip answers 404"):
        lab.load(f"{url}absent.zip")


def test_sites_do_not_travel_and_origins_are_the_loaders_own(stocked, new_lab, tmp_path):
    site = sl.Site("http://127.0.0.1:8000", "shop", sandbox=True, init_script="addTools()")
    stocked.workspace.sites.save(site)
    stocked.skills.save(public_skill(origins=["https://pay.example"]))
    exported, lab = stocked.export(tmp_path / "out"), new_lab()
    assert lab.load(exported).origins["find"] == ("http://127.0.0.1:8000", "https://pay.example")
    assert not lab.workspace.sites and b"addTools" not in b"".join(files_in(exported.path).values())
    lab.workspace.sites.save(sl.Site("https://shop.example", "shop"))
    assert "https://shop.example" in lab.load(exported)._repr_html_()


TEXT = st.text(st.sampled_from('aZ9 -_"\\\n<|é字\U0001f600\ud83d'), max_size=12)
NAMES = st.text("abZ9 -_./é字", max_size=70).map("n{}".format)
DATA = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats(allow_nan=False, allow_infinity=False)
    | TEXT,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text("ab é"), inner, max_size=3),
    max_leaves=6,
)


@settings(derandomize=True, deadline=None, max_examples=25, suppress_health_check=list(HealthCheck))
@given(NAMES, TEXT, DATA, st.binary(max_size=9), st.booleans())
def test_any_values_come_back_equal(new_lab, name, text, data, picture, zipped):
    with new_lab() as mine, new_lab() as theirs:
        mine.skills.save(public_skill(name, description=text, examples=[{"query": data}]))
        mine.demos.save(a_demo(name, goal=text, scenes=[Scene(frame=picture, state=data)]))
        mine.workspace.runs.add(a_run(skill=name, output=data, screenshot=picture))
        theirs.load(mine.export(mine.path / ("out.zip" if zipped else "out")))
        assert (theirs.skills, theirs.demos) == (mine.skills, mine.demos)
        assert list(theirs.runs) == list(mine.runs)
        assert skills_ref.validate(theirs.skills.folder(name)) == []


def test_a_bad_row_of_a_table_stops_a_dispatch_before_any_run(stocked, tmp_path):
    (tmp_path / "rows.csv").write_text("Query;Note\nmug;\n;forgotten\n")
    with pytest.raises(sl.UsageError, match="row 3, column 'Query': it is empty"):
        stocked.dispatch("find", tmp_path / "rows.csv")
    assert len(stocked.runs) == 3


def test_two_processes_that_load_at_once_add_everything_once(stocked, new_lab, tmp_path):
    exported, lab = stocked.export(tmp_path / "out"), new_lab()
    code = "import sys, skilllab as sl; print(sl.Lab(sys.argv[1]).load(sys.argv[2]).added)"
    loaders = [python(code, lab.path, exported.path) for _ in range(2)]
    assert sorted(int(loader.communicate()[0]) for loader in loaders) == [0, 8]
    assert (list(lab.skills), len(lab.runs)) == (["find", "other"], 3)
