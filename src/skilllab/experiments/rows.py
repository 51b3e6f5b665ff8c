"""The inputs of a dispatch, from dicts, a frame or a table file."""

import os
import sys
from collections.abc import Iterable, Mapping
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from pydantic_core import to_jsonable_python

from skilllab.core.errors import UsageError
from skilllab.core.values import Json
from skilllab.experiments.cells import check_cells

if TYPE_CHECKING:
    import polars as pl

Rows: TypeAlias = "Iterable[Mapping[str, Json]] | pl.DataFrame | str | os.PathLike[str]"

MAX_ROWS = 1_000_000
ACCEPTED = "Give a list of dicts, a polars frame, or the path of a table file."


def read_rows(rows: Rows, schema: dict[str, Json]) -> list[dict[str, Json]]:
    """All are held to the schema. The cells of a table are first cast to its types."""
    is_table = True
    polars = sys.modules.get("polars")  # nobody has a frame who has not imported polars
    if isinstance(rows, str | os.PathLike):
        from skilllab.experiments.tables import read_table

        rows = read_table(Path(rows).expanduser(), schema)
    elif polars and isinstance(rows, polars.DataFrame | polars.LazyFrame):
        from skilllab.experiments.tables import read_frame

        rows = read_frame(rows.lazy().head(MAX_ROWS + 1).collect(), schema)
    else:
        is_table = False
    if isinstance(rows, Mapping) or not isinstance(rows, Iterable):
        raise UsageError(f"The rows are a single {type(rows).__name__}. {ACCEPTED}")
    listed = list(islice(rows, MAX_ROWS + 1))
    if len(listed) > MAX_ROWS:
        raise UsageError(f"There are over {MAX_ROWS:,} rows. Dispatch them in parts.")
    for place, row in enumerate(listed):
        if not isinstance(row, Mapping):
            raise UsageError(f"Row {place} is of type {type(row).__name__}. {ACCEPTED}")
    copies: list[dict[str, Json]] = to_jsonable_python([dict(row) for row in listed], fallback=str)
    if not is_table:
        check_cells(dict(enumerate(copies)), schema, "The list of rows", {})
    return copies
