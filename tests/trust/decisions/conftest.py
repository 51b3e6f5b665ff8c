import pytest
from desks import Asker

import skilllab as sl


@pytest.fixture
def lab(tmp_path):
    """A lab of its own for each test, as a passkey or a lease would reach into the next."""
    with sl.Lab(tmp_path / "lab") as lab:
        yield lab


@pytest.fixture
def asker(lab):
    return Asker(lab)
