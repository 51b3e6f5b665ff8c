import sys

import pytest
from stored import python

from skilllab.core.errors import SetupError
from skilllab.runtime.nesting import allow_asyncio_run

CELL = """
import asyncio
from skilllab.runtime import background
from skilllab.runtime.nesting import allow_asyncio_run
async def answer():
    return await asyncio.wait_for(asyncio.sleep(0, 42), 30)
async def cell():
    background.wait(answer())
    allow_asyncio_run()
    print(asyncio.run(answer()), background.wait(answer()))
asyncio.new_event_loop().run_until_complete(cell())
"""


@pytest.mark.skipif(sys.version_info >= (3, 14), reason="refused there")
def test_asyncio_run_works_inside_a_running_loop_and_the_core_still_does():
    assert python(CELL).communicate()[0] == "42 42\n"


def test_it_is_refused_where_it_would_break_asyncio(monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(SetupError, match="await"):
        patch.setattr(sys, "version_info", (3, 14, 0))
        allow_asyncio_run()
