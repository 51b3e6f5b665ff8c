"""Tables as people save them, read into a skill's inputs."""

import io
import re
from collections.abc import Iterable, Mapping, Sequence
from difflib import get_close_matches
from pathlib import Path

import polars as pl

from skilllab.core.errors import UsageError
from skilllab.core.values import Json
from skilllab.experiments.cells import AmbiguousError, cast_column, is_blank

MAX_BYTES = 500_000_000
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
                lines = path.read_text("utf-8-sig").encode()
                frame = pl.read_ndjson(lines, infer_schema_length=None)
            case ".parquet":
                frame = pl.read_parquet(path, glob=False)
            case _:
                raise UsageError(f"{path} is not a table. Give a .csv, .tsv, .jsonl or .parquet.")
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror or error}.") from None
    except UnicodeDecodeError:
        raise UsageError(f'{path} is not UTF-8 text. Save it as "CSV UTF-8".') from None
    except pl.exceptions.PolarsError:
        # Polars quotes the cells around a fault, and they may be secrets.
        raise UsageError(
            f"{path} is not a well-formed {path.suffix} file. Look for a quote that is not closed, "
            "an end that is cut off or, in JSON Lines, a line that is not one JSON object."
        ) from None
    return read_frame(frame, schema, str(path))


def read_frame(
    frame: pl.DataFrame, schema: dict[str, Json], source: str = "The frame"
) -> list[dict[str, Json]]:
    if frame.is_empty():
        return []
    return _inputs(frame.columns, dict(enumerate(frame.rows())), schema, source)


def _read_delimited(text: str, schema: dict[str, Json], source: str) -> list[dict[str, Json]]:
    """The header is the first line that names the most inputs, with whichever separator."""
    names = {_plain(name) for name in schema.get("properties", {})}
    lines = text.split("\n", TITLE_LINES)

    def fit(guess: tuple[int, str]) -> tuple[int, bool, int]:
        cells = lines[guess[0]].split(guess[1])
        named = len(names.intersection(map(_plain, cells)))
        return named, bool(lines[guess[0]].strip()), len(cells) if named else 0

    guesses = ((top, mark) for top in range(len(lines[:TITLE_LINES])) for mark in SEPARATORS)
    top, separator = max(guesses, key=fit)
    if not text.strip():
        raise UsageError(f"{source} is empty. It needs a header that names the inputs.")
    # Spare columns catch the cells of a row that is longer than the header.
    width = 1 + max(line.count(separator) for line in text.split("\n"))
    header, *body = pl.read_csv(
        io.StringIO("\n".join([separator * width, *lines[top:]])),
        separator=separator,
        has_header=False,
        infer_schema=False,
    ).rows()[1:]
    last = max((at for at, name in enumerate(header) if name), default=0)
    rows = {}
    for number, row in enumerate(body, start=top + 2):
        if not all(map(is_blank, row[last + 1 :])):
            raise UsageError(
                f"{source}, row {number}, has more cells than the header has names. "
                f"Name every column, and put a value that holds {separator!r} in double quotes."
            )
        if row != header:  # files that were joined repeat it
            rows[number] = row
    last_row = next((row for row in reversed(body) if any(row)), ())
    if len(rows) > 1 and TOTAL.fullmatch(next(filter(None, last_row), "")):
        raise UsageError(
            f"{source} ends in a row of totals. Delete it, or move it up if it is data."
        )
    titles = [name or "" for name in header[: last + 1]]
    return _inputs(titles, rows, schema, source, points=separator == ",")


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
    for name, at in _match_columns(header, schema, source).items():
        cells = {number: row[at] for number, row in rows.items() if not is_blank(row[at])}
        try:
            values = cast_column(cells, schema["properties"][name], points)
        except AmbiguousError as error:
            raise UsageError(f"{source}, column {header[at]!r}, {error}") from None
        for number, value in values.items():
            inputs[number][name] = value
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
        needed = name in schema.get("required", ()) and not properties[name].get("writeOnly")
        if needed or not columns or get_close_matches(_plain(name), spare, cutoff=0.8):
            # With no header, the first line is data, and may hold a secret.
            seen = f" Its columns are {_listed(header)}." if columns else ""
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
