"""`pytest --nbval` runs each tutorial afresh, and compares the text of every output."""

from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from nbval.plugin import IPyNbCell, IPyNbFile
from tutorials import fresh_start


def pytest_collectstart(collector):
    if isinstance(collector, IPyNbFile):
        # A card is saved as a picture, and other packages' warnings vary with their versions.
        collector.skip_compare += ("text/html", "stderr")
        collector.sanitize_patterns[r"\b[0-9a-f]{12}\b"] = "VERSION"
        collector.sanitize_patterns[r"\[\d\d:\d\d<"] = "[ELAPSED<"  # in a progress bar


@pytest.hookimpl(trylast=True)
def pytest_runtest_setup(item):
    if isinstance(item, IPyNbCell) and item.cell_num == 0:
        scratch = TemporaryDirectory(ignore_cleanup_errors=True)
        item.config.add_cleanup(scratch.cleanup)
        kernel = item.parent.kernel
        kernel.await_reply(kernel.execute_cell_input(fresh_start(Path(scratch.name))))
