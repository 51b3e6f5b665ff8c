"""Tables as people save them, read into a skill's inputs; and frames, saved as tables."""

import io
import json
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import NamedTuple

import polars as pl

from skilllab.core.errors import UsageError
from skilllab.core.values import Json
from skilllab.experiments import workbooks
from skilllab.experiments.cells import AmbiguousError, cast_column, check_cells, is_blank, is_needed
from skilllab.experiments.rows import MAX_ROWS
from skilllab.store import files

MAX_BYTES = 500_000_000
MAX_COLUMNS = 100_000
FORMULA = r"(^|[;\t\r\n])([ \"]*[=+@\uff1d\uff0b\uff0d\uff20-])"
"""Also after a mark at which a spreadsheet in another locale would begin a new cell."""
SEPARATORS = ",;\t|"
TOTAL = re.compile(r"\s*((grand |sub)?totals?|sum):?\s*", re.IGNORECASE)
TITLE_LINES = 20
"""How far down the header is looked for."""


def read_table(path: Path, schema: dict[str, Json]) -> list[dict[str, Json]]:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise UsageError(f"{path} is over {MAX_BYTES // 10**6} MB. Dispatch it in parts.")
        match path.suffix.lower():
            case ".csv" | ".tsv" | ".txt":
                return _read_delimited(path.read_text("utf-8-sig"), schema, str(path))
            case ".jsonl" | ".ndjson":
                return _read_lines(path.read_text("utf-8-sig"), schema, str(path))
            case ".xlsx" | ".xlsm" | ".xlsb" | ".xls" | ".ods":
                return _read_workbook(path, schema)
            case ".parquet":
                frame = pl.scan_parquet(path, glob=False).head(MAX_ROWS + 1).collect()
                return read_frame(frame, schema, str(path))
            case _:
                raise UsageError(
                    f"{path} is not a table. Give a .csv, .tsv, .xlsx, .jsonl or .parquet."
                )
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror or error}.") from None
    except UnicodeDecodeError:
        raise UsageError(f'{path} is not UTF-8 text. Save it as "CSV UTF-8".') from None
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException):
        # Polars quotes the cells around a fault, and they may be secrets.
        raise UsageError(
            f"{path} is not a well-formed {path.suffix} file. Look for a quote that is not closed, "
            "an end that is cut off or, in JSON Lines, a line that is not one JSON object."
        ) from None


def read_frame(
    frame: pl.DataFrame, schema: dict[str, Json], source: str = "The frame"
) -> list[dict[str, Json]]:
    if frame.is_empty():
        return []
    return _inputs(frame.columns, dict(enumerate(frame.rows())), schema, source)


def _read_lines(text: str, schema: dict[str, Json], source: str) -> list[dict[str, Json]]:
    """Each row is numbered as its line is."""
    lines = {number: line for number, line in enumerate(text.split("\n"), start=1) if line.strip()}
    frame = pl.read_ndjson("\n".join(lines.values()).encode(), infer_schema_length=None)
    for name in (properties := schema.get("properties", {})):
        # Each line names its own keys, so one input may be spelt in several ways.
        spellings = [n for n in frame.columns if _plain(n) == _plain(name) and n not in properties]
        if spellings and name in frame.columns:
            frame = frame.with_columns(pl.coalesce(name, *spellings)).drop(spellings)
    return _inputs(frame.columns, dict(zip(lines, frame.rows(), strict=False)), schema, source)


def write_table(frame: pl.DataFrame, path: str | os.PathLike[str]) -> Path:
    """Saves a frame in the format that the name's ending stands for."""
    path, content = Path(path).expanduser(), io.BytesIO()
    match suffix := path.suffix.lower():
        case ".csv" | ".tsv":
            separator = "," if suffix == ".csv" else "\t"
            _inert(frame).write_csv(content, separator=separator)
        case ".jsonl" | ".ndjson":
            frame.write_ndjson(content)
        case ".parquet":
            frame.write_parquet(content)
        case _:
            raise UsageError(f"{path} names no format. End it in .csv, .tsv, .jsonl or .parquet.")
    files.write(path, content.getvalue())
    return path


def _inert(frame: pl.DataFrame) -> pl.DataFrame:
    """Flat, and with an apostrophe before any text that a spreadsheet would take for a formula."""

    def flat(column: pl.Series) -> pl.Series:
        if column.dtype.is_nested():
            texts = [
                None if cell is None else json.dumps(cell, ensure_ascii=False, default=str)
                for cell in column.to_list()
            ]
            column = pl.Series(column.name, texts, pl.String)
        if column.dtype in (pl.String, pl.Categorical, pl.Enum):
            column = column.cast(pl.String).str.replace_all(FORMULA, "${1}'${2}")
        return column.alias(re.sub(FORMULA, r"\1'\2", column.name))

    return pl.DataFrame(map(flat, frame))


def _read_delimited(text: str, schema: dict[str, Json], source: str) -> list[dict[str, Json]]:
    """The header is the first line that names the most inputs, with whichever separator."""
    if not text.strip():
        raise UsageError(f"{source} is empty. It needs a header that names the inputs.")
    lines = text.split("\n", TITLE_LINES)
    guesses = ((top, mark) for top in range(len(lines[:TITLE_LINES])) for mark in SEPARATORS)
    top, separator = max(guesses, key=lambda guess: _fit(lines[guess[0]].split(guess[1]), schema))
    # Spare columns catch the cells of a row that is longer than the header.
    width = 1 + max(line.count(separator) for line in text.split("\n"))
    if width > MAX_COLUMNS:
        raise UsageError(f"{source} has a line of over {MAX_COLUMNS:,} cells. Is it a table?")
    header, *body = pl.read_csv(
        io.StringIO("\n".join([separator * width, *lines[top:]])),
        separator=separator,
        has_header=False,
        infer_schema=False,
    ).rows()[1:]
    last = max((at for at, name in enumerate(header) if name), default=0)
    for number, row in enumerate(body, start=top + 2):
        if not all(map(is_blank, row[last + 1 :])):
            raise UsageError(
                f"{source}, row {number}, has more cells than the header has names. "
                f"Name every column, and put a value that holds {separator!r} in double quotes."
            )
    return _read_grid([header, *body], top + 1, schema, source, points=separator == ",")


def _read_workbook(path: Path, schema: dict[str, Json]) -> list[dict[str, Json]]:
    """From the one sheet whose header names the most inputs."""
    grids = workbooks.sheets(path, MAX_BYTES)
    if not grids:
        raise UsageError(f"{path} is empty. It needs a header that names the inputs.")
    fits = {
        name: [_fit([cell or "" for cell in row], schema) for row in grid[:TITLE_LINES]]
        for name, grid in grids.items()
    }
    most = max(max(fit).named for fit in fits.values())
    name, *rivals = (name for name, fit in fits.items() if max(fit).named == most)
    if rivals and most:
        raise UsageError(
            f"{path} has the inputs on several sheets: {_listed([name, *rivals])}. "
            "Hide or delete all but one."
        )
    top = fits[name].index(max(fits[name]))
    return _read_grid(grids[name][top:], top + 1, schema, f"{path}, sheet {name!r}", points=True)


class Fit(NamedTuple):
    """How well some cells would do as the header."""

    named: int
    filled: bool
    width: int


def _fit(cells: Sequence[str], schema: dict[str, Json]) -> Fit:
    named = len(set(map(_plain, schema.get("properties", {}))).intersection(map(_plain, cells)))
    return Fit(named, any(map(str.strip, cells)), len(cells) if named else 0)


def _read_grid(
    grid: Sequence[Sequence[Json]], first: int, schema: dict[str, Json], source: str, points: bool
) -> list[dict[str, Json]]:
    """Rows of text, from the header on, which is row number `first` of the file."""
    header, *body = grid
    # Files that were joined repeat the header.
    rows = {number: row for number, row in enumerate(body, start=first + 1) if row != header}
    last_row = next((row for row in reversed(body) if any(row)), ())
    if len(rows) > 1 and TOTAL.fullmatch(next(filter(None, last_row), "")):
        raise UsageError(
            f"{source} ends in a row of totals. Delete it, or move it up if it is data."
        )
    return _inputs([name or "" for name in header], rows, schema, source, points)


def _inputs(
    header: Sequence[str],
    rows: Mapping[int, Sequence[Json]],
    schema: dict[str, Json],
    source: str,
    points: bool = False,
) -> list[dict[str, Json]]:
    """An empty row is left out, and so are an empty cell and a column that is no input."""
    rows = {number: row for number, row in rows.items() if not all(map(is_blank, row))}
    inputs: dict[int, dict[str, Json]] = {number: {} for number in rows}
    columns = _match_columns(header, schema, source)
    for name, at in columns.items():
        accepts = schema["properties"][name]
        cells = {number: row[at] for number, row in rows.items() if not is_blank(row[at])}
        try:
            values = cast_column(cells, accepts, points)
        except AmbiguousError as error:
            raise UsageError(f"{source}, column {header[at]!r}, {error}") from None
        for number, value in values.items():
            inputs[number][name] = value
    check_cells(inputs, schema, source, {name: header[at] for name, at in columns.items()})
    return list(inputs.values())


def _match_columns(header: Sequence[str], schema: dict[str, Json], source: str) -> dict[str, int]:
    properties = schema.get("properties", {})
    columns = {}
    for name in properties:
        found = [at for at, title in enumerate(header) if title == name] or [
            at for at, title in enumerate(header) if _plain(title) == _plain(name)
        ]
        if len(found) > 1:
            raise UsageError(f"{source} has {len(found)} columns for {name!r}. Keep one.")
        if found:
            columns[name] = found[0]
    spare = [_plain(title) for at, title in enumerate(header) if at not in columns.values()]
    for name in (name for name in properties if name not in columns):
        misspelt = get_close_matches(_plain(name), spare, cutoff=0.8)
        if is_needed(name, schema) or not columns or misspelt:
            # With no header, the first line is data, and may hold a secret.
            seen = f" Its columns are {_listed(filter(None, header))}." if columns else ""
            raise UsageError(
                f"{source} has no column for the input {name!r}.{seen} "
                f"Its header should name the skill's inputs: {_listed(properties)}."
            )
    return columns


def _plain(name: str) -> str:
    """The same for "Unit Price" as for "unit_price"."""
    return re.sub(r"[\W_]+", "", name.casefold())


def _listed(names: Iterable[str]) -> str:
    return ", ".join(map(repr, names))
