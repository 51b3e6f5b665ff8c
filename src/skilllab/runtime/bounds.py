"""Where a run may go, and which files it may hand to a page."""

import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

import orjson

from skilllab.core.errors import StepError
from skilllab.core.site import is_loopback, origin_of, path_of
from skilllab.core.values import Json, scalars


class Bounds:
    def __init__(self, origins: Iterable[str], remap: Mapping[str, str], inputs: Json) -> None:
        self.refused: str | None = None
        """The first address that a tab was kept from."""
        self._remap = remap
        self._origins = {origin_of(self.remapped(origin)) for origin in origins}
        self._files = set(map(str, scalars(inputs)))
        ports = _jupyter_ports()
        self._origins -= {o for o in self._origins if is_loopback(o) and urlsplit(o).port in ports}

    def remapped(self, url: str) -> str:
        origin = origin_of(url)
        return self._remap[origin] + path_of(url) if origin in self._remap else url

    def allows(self, url: str) -> bool:
        return url.startswith(("http://", "https://")) and origin_of(url) in self._origins

    def lets_tab_go(self, url: str) -> bool:
        if not (allowed := self.allows(url)):
            self.refused = self.refused or url
        return allowed

    def check_address(self, url: str) -> None:
        if not self.allows(url):
            raise StepError(
                "origin_refused",
                f"{origin_of(url)} is not among the origins that this run may use "
                f"({', '.join(sorted(self._origins)) or 'none'}). If it is part of the site, "
                "declare it with sl.Site(..., origins=[...]).",
            )

    def check_files(self, value: Json) -> None:
        for path in map(str, scalars(value)):
            if path not in self._files:
                raise StepError("file_refused", f"{path} was not given as an input.")


def _jupyter_ports() -> set[int]:
    """A Jupyter server's pages control the lab, so no skill may reach them."""
    from jupyter_core.paths import jupyter_runtime_dir

    ports = set()
    for path in Path(jupyter_runtime_dir()).glob("jpserver-*.json"):
        with suppress(OSError, ValueError, KeyError):  # its server is starting, or has stopped
            server = orjson.loads(path.read_bytes())
            os.kill(server["pid"], 0)
            ports.add(server["port"])
    return ports
