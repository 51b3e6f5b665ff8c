"""The tutorials as they are saved. nbval runs them."""

import nbformat
import pytest
from tutorials import TUTORIALS


@pytest.mark.parametrize("path", TUTORIALS, ids=lambda path: path.stem)
def test_a_tutorial_has_pictures_and_hides_no_output_from_nbval(path):
    book = nbformat.read(path, as_version=4)
    assert "widgets" not in book.metadata  # GitHub may refuse such a notebook
    code = [cell for cell in book.cells if cell.cell_type == "code"]
    for cell in code:
        assert cell.execution_count, "nbval passes over an unrun cell. Run `make notebooks`."
        assert "nbval" not in f"{cell.metadata} {cell.source}".lower()
    kinds = {kind for cell in code for output in cell.outputs for kind in output.get("data", ())}
    assert kinds & {"image/png", "image/jpeg"}
