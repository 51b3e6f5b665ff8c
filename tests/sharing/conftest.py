import itertools

import pytest

import skilllab as sl


@pytest.fixture
def new_lab(tmp_path):
    """Opens labs on empty workspaces. None starts a browser until it needs one."""
    labs, numbers = [], itertools.count()

    def open_lab():
        labs.append(sl.Lab(tmp_path / f"lab-{next(numbers)}"))
        return labs[-1]

    yield open_lab
    for lab in labs:
        lab.close()
