"""A set of files, read within limits from a folder, a zip or an address; and written."""

import io
import os
import stat
import zipfile
import zlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping
from pathlib import Path, PurePath
from urllib.parse import quote, urlsplit

from skilllab.core.errors import StoreError
from skilllab.core.site import origin_of
from skilllab.store import files

MAX_FILES = 200_000
MAX_BYTES = 2_000_000_000
"""Of all files together, unpacked."""
MAX_DOWNLOAD_BYTES = 1_000_000_000
MAX_FILE_BYTES = 50_000_000
"""Of any one but a Parquet file or a zip."""
UNREAD = {
    ".git",
    ".env",
    "__MACOSX",
    ".DS_Store",
    "node_modules",
    "__pycache__",
    ".ipynb_checkpoints",
}
TIMEOUT_SECONDS = 30


class Bundle(ABC):
    def __init__(self, place: PurePath, sizes: Mapping[str, int]) -> None:
        self.place = place
        """What messages call it."""
        self.names: Collection[str] = sizes.keys()
        self._sizes = sizes
        check_limits(sizes, place)

    def read(self, name: str) -> bytes:
        if name not in self.names:
            raise files.refusal(self.place, f"It lacks {name}")
        check_size(name, self._sizes[name], self.place)
        return self._read(name)

    @abstractmethod
    def _read(self, name: str) -> bytes: ...


class Folder(Bundle):
    def __init__(self, root: Path, wanted: Callable[[str], bool] = bool) -> None:
        """`wanted` chooses among the names at its top."""
        self._root = root.resolve()
        sizes: dict[str, int] = {}
        folders = [""]
        with files.accessing(root):
            while folders and len(sizes) + len(folders) <= MAX_FILES:
                prefix = folders.pop()
                for entry in list(os.scandir(root / prefix)):
                    if entry.name in UNREAD or not (prefix or wanted(entry.name)):
                        continue
                    if entry.is_dir(follow_symlinks=False):
                        folders.append(f"{prefix}{entry.name}/")
                    elif entry.is_file():
                        sizes[prefix + entry.name] = entry.stat().st_size
        if folders:
            raise _too_many(root)
        super().__init__(root, sizes)

    def _read(self, name: str) -> bytes:
        path = self._root / files.inner_path(name, self.place)
        if path.is_symlink() and not path.resolve().is_relative_to(self._root):
            raise files.refusal(self.place, f"{name} is a link that leaves the folder")
        return files.read(path)


class Zip(Bundle):
    def __init__(self, source: Path | bytes, place: PurePath) -> None:
        self.place = place
        try:
            with files.accessing(Path(place)):
                self._zip = zipfile.ZipFile(
                    io.BytesIO(source) if isinstance(source, bytes) else source
                )
        except (zipfile.BadZipFile, ValueError, NotImplementedError) as error:
            raise self._damaged(error) from None
        sizes = {}
        for entry in self._zip.infolist():
            if entry.is_dir() or UNREAD.intersection(entry.filename.split("/")):
                continue
            name = files.inner_path(entry.filename, place)
            if stat.S_ISLNK(entry.external_attr >> 16):
                raise files.refusal(place, f"{name} is a link, which could leave the archive")
            if name in sizes or entry.compress_type not in (
                zipfile.ZIP_STORED,
                zipfile.ZIP_DEFLATED,
            ):
                raise files.refusal(place, f"{name} is there twice, or is not packed by deflate")
            sizes[name] = entry.file_size
        super().__init__(place, sizes)

    def _read(self, name: str) -> bytes:
        try:
            with self._zip.open(name) as file:
                return file.read(self._sizes[name] + 1)  # the stated size may be a lie
        except (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError) as why:
            raise self._damaged(why) from None

    def _damaged(self, error: Exception) -> StoreError:
        return files.refusal(self.place, f"The zip is damaged or cut off ({error})")


class Remote(Bundle):
    """A folder on a web server, whose files a manifest has listed."""

    def __init__(self, manifest_url: str, sizes: Mapping[str, int]) -> None:
        super().__init__(place_of(manifest_url).parent, sizes)
        self._address = urlsplit(manifest_url)

    def _read(self, name: str) -> bytes:
        path = f"{self._address.path.rpartition('/')[0]}/{quote(name)}"
        return download(self._address._replace(path=path).geturl(), self._sizes[name] * 2)


def place_of(url: str) -> PurePath:
    """An address for messages, less any credentials."""
    return PurePath(origin_of(url).partition("://")[2] + urlsplit(url).path)


def download(url: str, limit: int) -> bytes:
    import httpx2

    content = bytearray()
    try:
        with httpx2.stream("GET", url, follow_redirects=True, timeout=TIMEOUT_SECONDS) as reply:
            if not reply.is_success:
                raise StoreError(f"{place_of(url)} answers {reply.status_code}. Check the address.")
            stated = reply.headers.get("content-length", "")
            for chunk in reply.iter_bytes():
                content += chunk
                if max(len(content), int(stated) if stated.isdecimal() else 0) > limit:
                    raise files.refusal(place_of(url), f"It is past the limit of {limit:,} bytes")
    except (httpx2.HTTPError, httpx2.InvalidURL) as error:
        raise StoreError(f"Cannot download {place_of(url)}: {error}. Check the address.") from None
    return bytes(content)


def check_limits(sizes: Mapping[str, int], place: PurePath) -> None:
    if len(sizes) > MAX_FILES:
        raise _too_many(place)
    if sum(sizes.values()) > MAX_BYTES:
        raise files.refusal(place, f"Its files are past the limit of {MAX_BYTES // 10**9} GB")


def check_size(name: str, size: int, place: PurePath) -> None:
    if size > MAX_FILE_BYTES and not name.endswith(".parquet"):
        raise files.refusal(place, f"{name} is past the limit of {MAX_FILE_BYTES // 10**6} MB")


def _too_many(place: PurePath) -> StoreError:
    return files.refusal(place, f"It is past the limit of {MAX_FILES:,} files")


def write_zip(path: Path, content: Mapping[str, bytes]) -> None:
    """With no times or owners, so the same files give the same bytes."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name in sorted(content):
            entry = zipfile.ZipInfo(name)
            entry.create_system, entry.external_attr = 3, (stat.S_IFREG | 0o644) << 16
            is_packed = name.endswith((".jpg", ".parquet"))
            method = zipfile.ZIP_STORED if is_packed else zipfile.ZIP_DEFLATED
            archive.writestr(entry, content[name], method)
    files.clear_drafts(path.parent)
    files.write(path, packed.getvalue())


def write_folder(root: Path, content: Mapping[str, bytes], outdated: Collection[str]) -> None:
    """Nothing is touched until every file has been written aside. They then move, in order."""
    if not root.exists():
        with files.drafting(root.parent) as draft:
            files.write_all(draft, content)
            draft.rename(root)
        return
    with files.drafting(root) as draft:
        files.write_all(draft, content)
        for name in content:
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (draft / name).replace(root / name)
        for name in outdated:
            (root / name).unlink(missing_ok=True)
            for parent in PurePath(name).parents[:-1]:
                if (root / parent).is_dir() and not any((root / parent).iterdir()):
                    (root / parent).rmdir()
