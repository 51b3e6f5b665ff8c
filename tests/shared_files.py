"""Helpers for tests of datasets."""

import hashlib
import json

import polars as pl
from stored import START

from skilllab.core.skill import Skill


def public_skill(name="find", tool="search", step=None, **fields):
    """One with no secret, of which nothing is held back."""
    arguments = {"query": {"kind": "input", "name": "query"}}
    program = {
        "inputs": [{"name": "query", "accepts": {"type": "string"}}],
        "steps": [step or {"kind": "call", "tool": tool, "arguments": arguments}],
    }
    usual = {"name": name, "description": "Find a {query}.", "program": program, "start": START}
    return Skill(**usual | fields)


def files_in(folder):
    paths = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def state_of(lab):
    """All that a load could change."""
    kept = {n: c for n, c in files_in(lab.path).items() if not n.startswith(("locks", "runs."))}
    return kept, lab.workspace.runs.ids(), lab.workspace.runs.experiments()


def all_text(folder):
    """Everything in a dataset, with its table unpacked."""
    found = files_in(folder)
    if found.pop("runs.parquet", None):
        found["runs"] = str(pl.read_parquet(folder / "runs.parquet").rows()).encode()
    return b"\n".join((*map(str.encode, found), *found.values())).decode(errors="replace")


def replace_file(folder, name, content):
    """Changes a file of a dataset, and its checksum with it."""
    (folder / name).write_bytes(content)
    listed = json.loads((folder / "manifest.json").read_text())
    listed["files"][name] = {"sha256": hashlib.sha256(content).hexdigest(), "size": len(content)}
    (folder / "manifest.json").write_text(json.dumps(listed))
