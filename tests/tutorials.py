"""Runs the tutorials in JupyterLab and saves their outputs: `make notebooks`, or name some.

GitHub draws no widget, script or style sheet, so a card or a widget is saved as a picture of
itself, beside the text that nbval compares.
"""

import re
import sys
from base64 import b64encode
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat

ROOT = Path(__file__).parents[1]
TUTORIALS = sorted((ROOT / "notebooks").glob("*.ipynb"))
WIDGET = "application/vnd.jupyter.widget-view+json"
OUTPUTS = "panel.content.model.sharedModel.cells.at(-1).getOutputs()"
DRAWING_MS = 3000
"""For a widget to get its first data. It decides only what a picture shows."""


def fresh_start(scratch):
    """Code for a kernel, after which a tutorial meets no earlier workspace and no API key."""
    folder = scratch / "notebooks"
    folder.mkdir()
    for part in ("datasets", "notebooks/lending-desk"):
        (scratch / part).symlink_to(ROOT / part)
    settings = {"GEMINI_API_KEY": "", "GOOGLE_API_KEY": "", "POLARS_TABLE_WIDTH": "100"}
    return f"import os; os.chdir({str(folder)!r}); os.environ.update({settings}); del os"


def needs_a_picture(data):
    return WIDGET in data or bool(re.search(r'class="sl-', data.get("text/html", "")))


def run_cell(notebook, cell, count):
    area = notebook.run(cell.source)
    cell.execution_count = count
    cell.outputs = nbformat.from_dict(notebook.tab.evaluate(OUTPUTS))
    for place, output in enumerate(cell.outputs):
        if output.output_type == "execute_result":
            output.execution_count = count
        if needs_a_picture(output.get("data", {})):
            if WIDGET in output.data:
                notebook.tab.wait_for_timeout(DRAWING_MS)
            picture = area.locator(".jp-OutputArea-output").nth(place).screenshot()
            text = output.data["text/plain"]
            output.data = {"image/png": b64encode(picture).decode(), "text/plain": text}
            output.metadata = {}


def save(paths):
    from widgets.jupyter import chromium, jupyterlab

    with chromium() as browser:
        for path in paths:
            book = nbformat.read(path, as_version=4)
            with TemporaryDirectory() as scratch, jupyterlab(browser, Path(scratch)) as notebook:
                notebook.tab.set_viewport_size({"width": 1280, "height": 2000})
                notebook.value(after=fresh_start(Path(scratch)))
                code = [cell for cell in book.cells if cell.cell_type == "code"]
                for count, cell in enumerate(code, 1):
                    run_cell(notebook, cell, count)
            nbformat.write(book, path)
            print("Saved", path.name, flush=True)


if __name__ == "__main__":
    save([Path(name) for name in sys.argv[1:]] or TUTORIALS)
