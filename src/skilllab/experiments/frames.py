"""Stored runs as polars frames."""

import json
from collections.abc import Mapping
from contextlib import suppress

import polars as pl

from skilllab.core.values import Json
from skilllab.store.runs import Runs

STORED = {
    "skill": pl.String,
    "error": pl.String,
    "seconds": pl.Float64,
    "tokens": pl.Int64,
    "step": pl.Int64,
    "message": pl.String,
    "seed": pl.Int64,
    "site": pl.String,
    "version": pl.String,
    "started": pl.Float64,
    "inputs": pl.String,
    "output": pl.String,
}
MEASURES = ("skill", "error", "seconds", "tokens")
MAX_FIELDS = 200
"""An object with more keys than this, over all runs, is a look-up table rather than a record."""


class MixedError(Exception):
    """No one type holds all the values."""


def measures(
    runs: Runs, ids: Mapping[int, str], columns: tuple[str, ...] = MEASURES
) -> pl.DataFrame:
    """By default, only what statistics and charts need."""
    schema = {name: STORED[name] for name in columns}
    frame = pl.DataFrame(runs.table(list(ids.values()), columns), schema, orient="row")
    return frame.with_columns(
        success=pl.col("error").is_null(),
        # A run that was cut off was not timed.
        seconds=pl.when(pl.col("error").ne_missing("outcome_unknown")).then("seconds"),
    )


def full_frame(runs: Runs, ids: Mapping[int, str]) -> pl.DataFrame:
    """With a column for each input. One whose name is taken is called `input.NAME`."""
    frame = measures(runs, ids, tuple(STORED))
    inputs, outputs = (json.loads(f"[{','.join(frame[name])}]") for name in ("inputs", "output"))
    frame = frame.drop("inputs").with_columns(
        row=pl.Series(list(ids), dtype=pl.Int64),
        id=pl.Series(list(ids.values()), dtype=pl.String),
        started=(pl.col("started") * 1e6).round().cast(pl.Int64).cast(pl.Datetime("us", "UTC")),
        output=json_series(outputs),
    )
    given = [
        json_series([row.get(name) for row in inputs]).alias(
            f"input.{name}" if name in frame.columns else name
        )
        for name in dict.fromkeys(name for row in inputs for name in row)
    ]
    return frame.select(
        *("row", *given, "success", "seconds", "tokens", "output", "error", "step", "message"),
        *("skill", "version", "site", "seed", "started", "id"),
    )


def json_series(values: list[Json]) -> pl.Series:
    """JSON values in their own type if they share one, and otherwise as JSON text."""
    with suppress(MixedError, UnicodeError, RecursionError):
        dtype = _common_type(values)
        return pl.Series([_widened(value, dtype) for value in values], dtype=dtype)
    texts = (json.dumps(value, ensure_ascii=False) for value in values)
    encoded = [text.encode(errors="backslashreplace").decode() for text in texts]
    return pl.Series(encoded, dtype=pl.String).replace("null", None)


def _widened(value: Json, dtype: object) -> Json:
    """Inside a struct, polars goes by a list's first number rather than by the type it is given."""
    if isinstance(value, dict) and isinstance(dtype, pl.Struct):
        return {field.name: _widened(value.get(field.name), field.dtype) for field in dtype.fields}
    if isinstance(value, list) and isinstance(dtype, pl.List):
        return [_widened(item, dtype.inner) for item in value]
    return float(value) if isinstance(value, int) and isinstance(dtype, pl.Float64) else value


def _common_type(values: list[Json]) -> pl.DataType:
    present = [value for value in values if value is not None]
    kinds = set(map(type, present))
    if kinds <= {str}:
        "".join(present).encode()  # polars cannot hold half a surrogate pair
        return pl.String()
    if kinds == {bool}:
        return pl.Boolean()
    if kinds == {int} and max(map(abs, present)) < 2**63:
        return pl.Int64()
    if kinds <= {int, float} and all(type(n) is float or abs(n) <= 2**53 for n in present):
        return pl.Float64()
    if kinds == {list}:
        return pl.List(_common_type([item for value in present for item in value]))
    if kinds == {dict}:
        names = dict.fromkeys(name for value in present for name in value)
        if 0 < len(names) <= MAX_FIELDS:
            return pl.Struct(
                {name: _common_type([value.get(name) for value in present]) for name in names}
            )
    raise MixedError
