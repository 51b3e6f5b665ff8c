"""Front ends whose buttons cannot work while a cell runs, with a real kernel behind them."""

from pathlib import Path

import pytest
from jupyter_client.manager import run_kernel

ASKING = """
import sys; sys.path.append({tests!r})
import skilllab as sl
from desks import Asker, write
from skilllab.trust import desk
from skilllab.views import cells

desk.WAIT_SECONDS, cells.HEARING_SECONDS = 3600, {hearing}
lab = sl.Lab({folder!r})
told = Asker(lab).ask(write()).result()
assert told["status"] == "pending"
"""


@pytest.mark.parametrize(("takes_input", "hearing"), [(False, 3600), (True, 0.1)])
def test_a_call_returns_as_pending_and_is_decided_in_the_next_cell(tmp_path, takes_input, hearing):
    shown = []
    asking = ASKING.format(
        tests=str(Path(__file__).parents[1]), folder=str(tmp_path), hearing=hearing
    )
    with run_kernel() as kernel:
        for code in (asking, "assert lab.approve(told['request_id']).status == 'done'"):
            options = {"allow_stdin": takes_input, "output_hook": shown.append, "timeout": 120}
            assert kernel.execute_interactive(code, **options)["content"]["status"] == "ok"
    (card,) = [each["content"]["data"] for each in shown if each["msg_type"] == "display_data"]
    assert "ship(order=1)" in card["text/html"]
