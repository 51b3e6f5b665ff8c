"""Files on their way between the viewer's machine and the page, in pieces."""

from collections.abc import Awaitable, Callable, Collection
from pathlib import Path

from skilllab.core.errors import UsageError

UPLOAD_LIMIT = 500_000_000
"""Bytes in one upload, which is held in memory."""


class Transfers:
    """The Python end of web/live/files.js."""

    def __init__(
        self,
        upload: Callable[[dict[str, bytes]], Awaitable[None]],
        downloads: Callable[[], Collection[str]],
    ) -> None:
        self._upload = upload
        self._downloads = downloads
        self._pieces: dict[str, list[memoryview]] = {}

    async def begin_upload(self, sizes: dict[str, int]) -> None:
        if sum(sizes.values()) > UPLOAD_LIMIT:
            raise UsageError(
                f"An upload from here can be at most {UPLOAD_LIMIT // 10**6} MB. "
                "Put the file where the kernel runs, and give its path."
            )
        self._pieces = {name: [] for name in sizes}

    async def upload_piece(self, piece: memoryview, name: str) -> None:
        self._pieces[name].append(piece)

    async def finish_upload(self) -> None:
        pieces, self._pieces = self._pieces, {}
        await self._upload({name: b"".join(parts) for name, parts in pieces.items()})

    async def download_piece(self, path: str, offset: int, size: int) -> bytes:
        if path not in self._downloads() or not Path(path).is_file():
            raise UsageError(f"{path} is not among this page's downloads. Download it again.")
        with Path(path).open("rb") as file:
            file.seek(offset)
            return file.read(size)
