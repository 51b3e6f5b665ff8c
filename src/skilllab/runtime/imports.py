"""A quick import of jsonschema."""

import sys
from functools import cache
from importlib import import_module
from types import ModuleType

GRAMMAR = "rfc3987_syntax"
"""JupyterLab installs it. jsonschema then imports it, which takes over a second, to check IRIs."""


@cache
def import_jsonschema() -> None:
    """Imports it so that the grammar is built only when an IRI is checked."""
    if "jsonschema" in sys.modules or GRAMMAR in sys.modules:
        return
    stand_in = ModuleType(GRAMMAR)
    vars(stand_in)["is_valid_syntax"] = lambda *given: import_module(GRAMMAR).is_valid_syntax(
        *given
    )
    sys.modules[GRAMMAR] = stand_in
    try:
        import_module("jsonschema")
    finally:
        sys.modules.pop(GRAMMAR, None)
