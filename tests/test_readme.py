import re
from pathlib import Path

README = Path(__file__).parents[1] / "README.md"


def test_the_example_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (example,) = re.findall(r"```python\n(.*?)```", README.read_text(), re.DOTALL)
    names = {}
    exec(example, names)
    with names["lab"]:
        assert "Kettle" in names["run"].output["name"]
        assert names["results"].frame["success"].to_list() == [True] * 20
        assert any("find-and-add" in tool.name.replace("_", "-") for tool in names["page"].tools)
    assert (tmp_path / "shopping.zip").is_file()
