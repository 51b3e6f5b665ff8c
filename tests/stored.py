"""Small values for tests of the store and of dispatch."""

import subprocess
import sys
import uuid
from datetime import UTC, datetime
from pathlib import Path

from skilllab.core.demo import Demo
from skilllab.core.run import Failure, Run
from skilllab.core.site import Start
from skilllab.core.skill import Skill
from skilllab.core.tool import Call

START = Start(site="shop", origin="http://127.0.0.1:8000")


def a_skill(name="order", tool="place_order", read_only=False, **fields):
    program = {
        "inputs": [
            {"name": "item", "accepts": {"type": "string"}},
            {"name": "password", "accepts": {"type": "string"}, "secret": True},
        ],
        "steps": [
            {
                "kind": "call",
                "tool": tool,
                "arguments": {
                    name: {"kind": "input", "name": name} for name in ("item", "password")
                },
                "read_only": read_only,
            }
        ],
    }
    return Skill(name=name, description="Order an item.", program=program, start=START, **fields)


def a_demo(name="first", **fields):
    steps = (Call(tool="place_order", arguments={"item": "mug"}),)
    return Demo(**{"id": uuid.uuid4().hex, "name": name, "start": START, "steps": steps} | fields)


def a_run(code=None, wrote=True, **fields):
    usual = {
        "id": uuid.uuid4().hex,
        "skill": "order",
        "version": "1",
        "site": "shop",
        "inputs": {"item": "mug"},
        "error": code and Failure(code=code, message="It did not work.", step=1),
        "steps": (Call(tool="place_order", arguments={}, read_only=not wrote),),
        "started": datetime(2027, 1, 2, tzinfo=UTC),
        "seconds": 0.25,
    }
    return Run(**usual | fields)


def python(code, *arguments):
    """Another process, which can import this module."""
    return subprocess.Popen(
        [sys.executable, "-c", code, *map(str, arguments)],
        cwd=Path(__file__).parent,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    )
