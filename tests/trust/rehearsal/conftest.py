from functools import partial

import pytest
from asking import Errand


@pytest.fixture
def errand(lab, start_server):
    yield partial(Errand, lab, start_server)
    for request in lab.decisions.pending:
        lab.reject(request)
