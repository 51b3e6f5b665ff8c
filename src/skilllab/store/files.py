"""Safe names, atomic writes, and JSON files that carry a format version."""

import json
import os
import re
import shutil
import sqlite3
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import chain
from pathlib import Path, PurePath
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from skilllab.core.errors import SkillLabError, StoreError
from skilllab.core.program.checks import placed
from skilllab.core.values import Json, digest

FORMAT = 1
MAX_DEPTH = 128
"""Of lists and objects inside one another."""
MAX_INDENTED = 1_000_000
"""Characters. No person reads a longer file, and indenting it is slow and doubles its size."""
UNSAFE_PART = re.compile(r"\.{0,2}|\.git|.*[\\:\x00-\x1f\ud800-\udfff].*", re.I | re.DOTALL)
PLAIN_NAME = re.compile(r"(?!(con|prn|aux|nul|com\d|lpt\d)$)[a-z0-9][a-z0-9_-]{0,63}")
MACHINE = digest(os.uname().nodename)

M = TypeVar("M", bound=BaseModel)


class NewerFormatError(StoreError):
    """A file that a later skilllab wrote. It is not damaged, and must not be replaced."""


def file_name(name: str) -> str:
    """A name that is safe on any file system, and differs where the names differ, if by case."""
    if PLAIN_NAME.fullmatch(name):
        return name
    words = "-".join(re.findall(r"[a-z0-9]+", name.lower()))[:40]
    return f"{words or 'x'}+{digest(name)}"


def inner_path(name: str, source: PurePath) -> str:
    """A path that stays inside its folder on any system, or else a refusal."""
    parts = name.split("/")
    if len(parts) > 32 or any(UNSAFE_PART.fullmatch(p) or len(p.encode()) > 255 for p in parts):
        raise refusal(source, f"The path {name[:200]!r} does not stay plainly inside its folder")
    return name


@contextmanager
def accessing(path: Path) -> Iterator[None]:
    """Turns a fault of the disk or the database into a `StoreError`."""
    try:
        yield
    except OSError as error:
        raise StoreError(
            f"Cannot use {path}: {error.strerror or error}. "
            "Check that the folder exists, that you may write there and that the disk has room."
        ) from error
    except sqlite3.Error as error:
        remedy = (
            "Check that you may write there and that the disk has room."
            if isinstance(error, sqlite3.OperationalError)
            else "Restore the file from a backup, or move it away to start an empty one."
        )
        raise StoreError(f"Cannot use {path}: {error}. {remedy}") from error


def write(path: Path, content: bytes, mode: int = 0o666) -> None:
    """Replaces a file whole or not at all."""
    draft = _draft_in(path.parent)
    with accessing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with os.fdopen(os.open(draft, os.O_WRONLY | os.O_CREAT, mode), "wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)


@contextmanager
def drafting(folder: Path) -> Iterator[Path]:
    """A hidden place in a folder, for what is not whole yet. It is removed afterwards."""
    clear_drafts(folder)
    draft = _draft_in(folder)
    try:
        with accessing(folder):
            yield draft
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def clear_drafts(folder: Path) -> None:
    """Removes what this machine's killed processes have left there."""
    for draft in folder.glob(f".{MACHINE}-*-*.tmp"):
        with suppress(OSError, ValueError):
            try:
                os.kill(int(draft.name.split("-")[1]), 0)
            except ProcessLookupError:
                (shutil.rmtree if draft.is_dir() else os.unlink)(draft)


def _draft_in(folder: Path) -> Path:
    return folder / f".{MACHINE}-{os.getpid()}-{uuid.uuid4().hex}.tmp"


def write_all(draft: Path, content: Mapping[str, bytes]) -> None:
    """Fills a new folder that nobody reads yet."""
    with accessing(draft):
        for folder in {(draft / name).parent for name in content}:
            folder.mkdir(parents=True, exist_ok=True)
        for name, each in content.items():
            (draft / name).write_bytes(each)


def read(path: Path) -> bytes:
    with accessing(path):
        return path.read_bytes()


def stamp(path: Path) -> tuple[int, ...]:
    """Changes whenever the file does."""
    with accessing(path):
        status = path.stat()
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def encode(fields: dict[str, Json], indent: int | None = 2) -> bytes:
    whole = {"format": FORMAT, **fields}
    text = json.dumps(whole, ensure_ascii=False)
    if indent and len(text) <= MAX_INDENTED:
        text = json.dumps(whole, ensure_ascii=False, indent=indent)
    # Pages do cut text in the middle of an emoji. The half that is left becomes a JSON escape.
    return f"{text}\n".encode(errors="backslashreplace")


def read_fields(path: Path) -> dict[str, Json]:
    return decode(read(path), path)


def decode(content: bytes, path: PurePath) -> dict[str, Json]:
    """What `encode` was given."""
    fields = parse_json(content, path)
    if not isinstance(fields, dict) or not isinstance(fields.get("format"), int):
        raise refusal(path, 'It must be a JSON object with a whole number as its "format"')
    check_format(path, fields.pop("format"))
    return fields


def parse_json(content: bytes | str, path: PurePath) -> Json:
    try:
        return json.loads(content)
    except json.JSONDecodeError as error:
        raise refusal(path, f"At line {error.lineno}, column {error.colno}: {error.msg}") from None
    except ValueError as error:
        raise refusal(path, str(error)) from None
    except RecursionError:
        raise too_deep(path) from None


def check_depth(data: Json, path: PurePath) -> None:
    level = [data]
    for _ in range(MAX_DEPTH + 1):
        nested = [each for each in level if isinstance(each, dict | list)]
        if not nested:
            return
        level = list(chain.from_iterable(n.values() if isinstance(n, dict) else n for n in nested))
    raise too_deep(path)


def too_deep(path: PurePath) -> StoreError:
    return refusal(path, f"Its nesting is past the limit of {MAX_DEPTH} levels")


def check_format(path: PurePath, found: int) -> None:
    if found > FORMAT:
        raise NewerFormatError(
            f"{path} has format {found}, which is newer than this skilllab reads ({FORMAT}). "
            "Upgrade skilllab to open it."
        )


def validate(kind: type[M], fields: Json, path: PurePath) -> M:
    """A file's content as a value, or else a refusal that names the place."""
    try:
        return kind.model_validate(fields)
    except ValidationError as error:
        raise refusal(path, placed(error)) from None
    except SkillLabError as error:
        raise refusal(path, str(error)) from None


def refusal(path: PurePath, fault: str) -> StoreError:
    return StoreError(f"{path} is not valid. {fault.rstrip('.')}. Correct the file or restore it.")
