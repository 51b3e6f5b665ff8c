"""Runs each page's examples in order, from the state in which concepts.md leaves a lab.

CONTRIBUTING.md has the rules for writing one.
"""

import doctest
import json
import re
import shutil
import sys
from contextlib import chdir
from functools import partial
from pathlib import Path

import pytest
from manual import crm
from manual.pages import DOCS, ROOT, blocks
from providers import StandIn, finish

import skilllab as sl

CONCEPTS = ROOT / "docs/concepts.md"
LEFT_OUT = "# Not run by the tests: "
RESULT = re.compile(r"^( *)(.+?);? +(?:#|//) => (.+)$", re.MULTILINE)


def has_examples(page):
    return any(block.language in ("python", "js") for block in blocks(page))


def expect(shown, said):
    assert doctest.OutputChecker().check_output(said, shown, doctest.ELLIPSIS), (
        f"The manual says {said}, and it is {shown}"
    )


def run_examples(page, names, places):
    """`places` maps addresses and paths that the reader would have to those of the test."""
    names["_expect"] = expect
    for language, file, text, line in blocks(page):
        for theirs, ours in places.items():
            text = text.replace(theirs, ours)
        if file:
            Path(file).parent.mkdir(parents=True, exist_ok=True)
            Path(file).write_text(text, "utf-8")
        elif language == "python" and not text.startswith(LEFT_OUT):
            code = RESULT.sub(lambda m: f"{m[1]}_expect(repr(({m[2]})), {m[3]!r})", text)
            exec(compile("\n" * line + code, page, "exec"), names)
        elif language == "js":
            body = RESULT.sub(r"return \2;", text)
            value = names["page"].evaluate(f"async () => {{ {body} }}")
            expect(json.dumps(value), RESULT.search(text)[3])
        else:
            assert language != "json", f"Line {line}: name the file, and read it in an example."


@pytest.fixture(scope="module")
def taught(tmp_path_factory):
    """The workspace that concepts.md makes."""
    names = {}
    with chdir(tmp_path_factory.mktemp("concepts")):
        try:
            run_examples(CONCEPTS, names, {})
        finally:
            names["lab"].close()
    return names["lab"].path


@pytest.mark.parametrize(
    "page", [page for page in DOCS if has_examples(page) and page != CONCEPTS], ids=lambda p: p.stem
)
def test_the_examples_run(page, taught, tmp_path, monkeypatch, start_server):
    monkeypatch.chdir(tmp_path)
    Path("datasets").symlink_to(ROOT / "datasets")
    provider = StandIn(start_server, "gemini", [finish()]).url
    monkeypatch.setattr(sl, "Gemini", partial(sl.Gemini, base_url=provider, api_key="for-tests"))
    places = {
        "http://localhost:8000/": start_server({"index.html": crm.home}).url,
        "http://localhost:8001/": start_server({"index.html": crm.home}).url,
        "http://localhost:11434/": provider,
        "/path/to/.venv/bin": str(Path(sys.executable).parent),
        "/path/to/my-lab": str(tmp_path / "my-lab"),
    }
    with sl.Lab(shutil.copytree(taught, "my-lab")) as lab:
        names = {"sl": sl, "lab": lab, "demos": lab.demos[:], "skill": lab.skills["find-and-add"]}
        run_examples(page, names, places)


def test_an_example_with_a_wrong_result_fails(tmp_path):
    (page := tmp_path / "page.md").write_text("```python\nsorted('ba')  # => ['b', ...]\n```\n")
    with pytest.raises(AssertionError, match=r"it is \['a', 'b'\]"):
        run_examples(page, {}, {})
