"""Joins ES modules into one script, for pages and notebooks that cannot fetch each in turn."""

import re
from pathlib import Path

IMPORT = re.compile(r'^import \{[^}]*\} from "([^"]+)";\n', re.MULTILINE)
EXPORT = re.compile(r"^export ", re.MULTILINE)


def linked(*modules: Path) -> str:
    """The modules with their imports in place, once each. Top-level names must not repeat."""
    seen: set[Path] = set()

    def source(module: Path) -> str:
        if (module := module.resolve()) in seen:
            return ""
        seen.add(module)
        code = EXPORT.sub("", module.read_text("utf-8"))
        return IMPORT.sub(lambda line: source(module.parent / line[1]), code)

    return "".join(map(source, modules))
