import pytest
from faces import book, lab, taught  # noqa: F401

from skilllab.runtime.background import wait
from skilllab.serve.toolset import Toolset


@pytest.fixture
def call(lab):  # noqa: F811
    """Calls a tool as either face does."""
    tools = Toolset(lab._client("client"))
    return lambda tool, /, **arguments: wait(tools.call(tool, arguments))
